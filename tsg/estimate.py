"""From the chains' tallies to fragment probabilities."""

from collections.abc import Sequence

import numpy as np

from tsg.chain import Chain
from tsg.forest import Forest
from tsg.fragment_set import FragmentSet
from tsg.lexicon import Lexicon, novelty
from tsg.recipe import Recipe

# This share of every rule's treebank count stays with the rule alone, so that what the samples
# always used inside larger fragments can still be used outside them.
_RULE_SHARE = 0.05


def count_rules(forest: Forest) -> FragmentSet:
    """The depth-one rules, with their counts in place of logprobs."""
    return forest.fragments(forest.spell_rules(), forest.rules[2].astype(float))


def count_fragments(forest: Forest, chains: Sequence[Chain], recipe: Recipe) -> FragmentSet:
    """Every rule and every frequent fragment, with mean counts in place of logprobs.

    The counts of rarer fragments go to the rules that they are made of, so no mass is lost.
    """
    keys = np.concatenate([chain.spelt_keys for chain in chains])
    spelt = np.concatenate([chain.spelt for chain in chains])
    sums = [_sums_of(chain, keys) for chain in chains]
    means = np.mean(sums, axis=0) / len(recipe.averaged_sweeps())
    is_kept = np.zeros(len(keys), bool)
    is_kept[np.unique(keys, return_index=True)[1]] = True
    is_kept &= means >= recipe.min_count
    sizes = np.diff(forest.fragment_starts(spelt), append=len(spelt))
    spelt = spelt[np.repeat(is_kept, sizes)]
    means, sizes = means[is_kept] * (1 - _RULE_SHARE), sizes[is_kept]

    _, rule_of, rule_counts = forest.rules
    expanded = spelt >= 0
    inside_fragments = np.bincount(
        rule_of[spelt[expanded]], np.repeat(means, sizes)[expanded], len(rule_counts)
    )
    counted = forest.fragments(
        np.concatenate([forest.spell_rules(), spelt]),
        np.concatenate([rule_counts - inside_fragments, means]),
    )
    return _without_stray_rules(counted, len(forest.labels)) if recipe.splits else counted


def _without_stray_rules(counted: FragmentSet, label_count: int) -> FragmentSet:
    """Drop the rare rules of common subcategories: they triple parsing time, for no gain."""
    counts = counted.logprobs
    is_lexical = counted.symbols[counted.bounds[:-1] + 1] >= label_count
    shares = counts / np.bincount(counted.roots, counts)[counted.roots]
    return counted.subset(is_lexical | (counts > 2.5) | (shares > 0.002))


def _sums_of(chain: Chain, keys: np.ndarray) -> np.ndarray:
    running = np.concatenate([[0], np.cumsum(chain.sums)])
    before, after = (np.searchsorted(chain.keys, keys, side) for side in ("left", "right"))
    return running[after] - running[before]


def with_unknown_words(counted: FragmentSet, forest: Forest, lexicon: Lexicon) -> FragmentSet:
    """Give each tag a rule for words it was not seen with, and make counts log probabilities."""
    is_word = forest.leaf >= 0
    tokens = forest.leaf[is_word]
    tags, first, tag_of = np.unique(forest.nodes.label[is_word], True, True)
    counts = np.bincount(tag_of, (novelty(lexicon.counts) / lexicon.counts)[tokens])
    leaves = len(forest.labels) + lexicon.unknown_leaves()[tokens[first]]
    counted = FragmentSet(
        np.append(counted.symbols, np.column_stack([tags, leaves])).astype(np.int32),
        np.append(counted.arities, np.tile([1, 0], len(tags))).astype(np.int32),
        np.append(counted.logprobs, counts),
        np.append(counted.bounds, counted.bounds[-1] + 2 * np.arange(1, len(tags) + 1)),
    )
    totals = np.bincount(counted.roots, counted.logprobs)
    return counted._replace(logprobs=np.log(counted.logprobs / totals[counted.roots]))
