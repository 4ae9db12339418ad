"""Learning a grammar from trees."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict
from itertools import pairwise

import numpy as np

from tsg import storage
from tsg.binarize import binarize
from tsg.chain import Chain, run_chain
from tsg.checkpoint import load_chains, save_chains
from tsg.cli import progress
from tsg.errors import InputError
from tsg.estimate import count_fragments, count_rules, with_unknown_words
from tsg.files import StrPath
from tsg.forest import Forest
from tsg.grammar import Grammar, sentence_key
from tsg.head_model import HeadModel
from tsg.heads import HeadRules
from tsg.lexicon import Lexicon
from tsg.limits import MAX_DEPTH
from tsg.parallel import in_background, sharing
from tsg.recipe import Recipe
from tsg.subcategories import split_labels
from tsg.substitution import ROOT, SubstitutionGrammar, plain_label
from tsg.tree import Tree

_SWEEPS_PER_STAGE = 100  # chains report back, and are checkpointed, this often


def learn(
    trees: Iterable[Tree],
    recipe: Recipe | None = None,
    *,
    head_rules: HeadRules | None = None,
    word_classes: Mapping[str, int] | None = None,
    checkpoint: StrPath | None = None,
    resume: bool = False,
) -> Grammar:
    """Learn a grammar from clean trees, such as those of `read_treebank`.

    `word_classes`, from `tsg.wordclasses`, help to tag words that the trees lack. The chains are
    saved at `checkpoint` as they go, and with `resume` they start from there.
    """
    recipe, head_rules = recipe or Recipe(), head_rules or HeadRules.load()
    trees = [_rooted(tree) for tree in trees]
    if not trees:
        raise InputError("there are no trees to learn from")
    plain = Forest.from_trees(trees)
    if len(too_deep := plain.deeper_than(MAX_DEPTH)):
        raise InputError(f"tree {too_deep[0] + 1:,} is more than {MAX_DEPTH} levels deep")
    tokens = int(np.count_nonzero(plain.leaf >= 0))
    recipe = recipe.sized_for(tokens)
    forest = _forest_to_sample(trees, plain, recipe, head_rules)
    if checkpoint and resume:
        chains = load_chains(checkpoint, forest, recipe)
    else:
        chains = [Chain.start(_first_cuts(forest, recipe, head_rules))] * recipe.chains
    other_models = in_background(_other_models, trees, plain, head_rules, word_classes or {})
    chains = _run_chains(forest, recipe, chains, checkpoint)
    lexicon, head_model, sentence_keys = other_models()

    counts = count_fragments(forest, chains, recipe)
    arrays = storage.nest("lexicon", lexicon.to_arrays())
    for name, source, counted in (("tsg", forest, counts), ("pcfg", plain, count_rules(plain))):
        fragments = with_unknown_words(counted, source, lexicon)
        arrays |= storage.nest(
            name, SubstitutionGrammar(source.labels, lexicon, fragments).to_arrays()
        )
    arrays |= storage.nest("head_model", head_model.to_arrays())
    arrays["training.uses"] = counts.logprobs.astype(np.float32)
    arrays["training.sentences"] = sentence_keys
    settings = {
        "recipe": asdict(recipe),
        "trees": len(trees),
        "tokens": tokens,
        "log_likelihoods": [chain.trace.round(1).tolist() for chain in chains],
    }
    return Grammar(settings, arrays)


def _rooted(tree: Tree) -> Tree:
    if not isinstance(tree, Tree):
        if not hasattr(tree, "label"):
            raise InputError(f"expected tsg.Tree or nltk.Tree objects, not {type(tree).__name__}")
        tree = Tree.from_nltk(tree)
    return tree if tree.label == ROOT else Tree(ROOT, (tree,))


def _forest_to_sample(
    trees: list[Tree], forest: Forest, recipe: Recipe, head_rules: HeadRules
) -> Forest:
    if recipe.binarize:
        forest = Forest.from_trees(binarize(tree, head_rules) for tree in trees)
    if recipe.splits:
        forest = split_labels(forest, recipe.splits, recipe.seed)
    # A word seen once stands for unknown words, so it stays out of larger fragments as they do.
    numbers: dict[str, int] = {}
    words = np.array([numbers.setdefault(word, len(numbers)) for word, _ in forest.leaves])
    is_word = forest.leaf >= 0
    tokens = words[forest.leaf[is_word]]
    forest.nodes.free[is_word] &= np.bincount(tokens)[tokens] > 1
    return forest


def _first_cuts(forest: Forest, recipe: Recipe, head_rules: HeadRules) -> np.ndarray:
    """Cut at every node, or for a spinal start at every node that is not its parent's head."""
    cut = np.ones(len(forest.leaf), bool)
    if recipe.start == "spinal":
        parents, positions, _, free = forest.nodes
        examples, rule_of, _ = forest.rules
        rules = count_rules(forest)
        names = [plain_label(label.lstrip("@")) for label in forest.labels]
        heads = np.zeros(len(examples), int)
        for rule in np.flatnonzero(forest.leaf[examples] < 0).tolist():
            label, *children = (symbol for symbol, _ in rules.spelling(rule))
            partial = [forest.labels[child].startswith("@") for child in children]
            heads[rule] = (
                partial.index(True)
                if any(partial)
                else head_rules.head_index(names[label], tuple(names[c] for c in children))
            )
        cut[free & (positions == heads[rule_of[parents]])] = False
    return cut


def _other_models(
    trees: list[Tree], forest: Forest, head_rules: HeadRules, word_classes: Mapping[str, int]
) -> tuple[Lexicon, HeadModel, np.ndarray]:
    """What does not depend on the chains: the lexicon, the head model and the sentences' keys."""
    is_word = forest.leaf >= 0
    words = [forest.leaves[leaf][0] for leaf in forest.leaf[is_word].tolist()]
    bounds = [*(np.cumsum(is_word) - is_word)[forest.is_root].tolist(), len(words)]
    return (
        Lexicon.train(forest, word_classes),
        HeadModel.train(trees, head_rules, word_classes=word_classes),
        np.unique([sentence_key(words[start:end]) for start, end in pairwise(bounds)]),
    )


def _run_chains(
    forest: Forest, recipe: Recipe, chains: list[Chain], checkpoint: StrPath | None
) -> list[Chain]:
    """Run in stages. Each stage's result is saved while the workers are busy with the next."""
    with sharing(_run_stage, (forest, recipe), len(chains), releases_gil=True) as run:
        for sweep in progress(range(chains[0].sweeps_done + 1, recipe.iterations + 1), "sweeps"):
            if (recipe.iterations - sweep) % _SWEEPS_PER_STAGE == 0:
                tasks = [(number, chain, sweep) for number, chain in enumerate(chains)]
                next_chains = in_background(list[Chain], run(tasks))
                if checkpoint and chains[0].sweeps_done:
                    save_chains(checkpoint, forest, recipe, chains)
                chains = next_chains()
    return chains


def _run_stage(shared: tuple[Forest, Recipe], stage: tuple[int, Chain, int]) -> Chain:
    number, chain, last_sweep = stage
    return run_chain(*shared, number, chain, last_sweep)
