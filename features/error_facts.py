"""What the error model knows of each token: a column of whole numbers for each fact.

A column has a row for each token of a `Text`, the ends of sentences among them. A fact that is a
link holds the distance to another token of the sentence, or 0 for none.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from features import error_reach, error_spelling
from features.headed_tree import FUNCTION_TAGS
from features.tree_grammar import FINITE_TAGS
from features.tree_scores import head_token_scores, token_measures
from features.word_features import class_fits, encoded_text, word_fits
from features.word_model import english
from features.word_vocabulary import Text
from tsg import head_model_steps as step

if TYPE_CHECKING:
    from features.analysis import Batch
    from tsg.head_model import TokenScores

Facts = dict[str, np.ndarray]

MAX_LEVEL = 8
MAX_CLIMB = 4  # governors, in search of a subject
MAX_VERBS, MAX_LENGTH = 3, 32  # any more count as this many
NOMINAL_TAGS = ("NN", "NNS", "NNP", "NNPS", "PRP")
PUNCTUATION_TAGS = (",", ".", ":", "``", "''")


def token_facts(batch: Batch) -> Facts:
    text = batch.shared(encoded_text)
    facts = _word_facts(batch) | _word_scores(batch, text) | _tree_facts(batch, text)

    def is_tagged(tags: Iterable[str]) -> np.ndarray:
        return np.isin(facts["tag"], _keys(tags))

    def link_back(chosen: np.ndarray) -> np.ndarray:
        latest = text.latest(chosen)
        return np.where(latest >= 0, latest - np.arange(len(latest)), 0)

    is_closed = is_tagged([*FUNCTION_TAGS, "."]) | facts.pop("is_auxiliary")
    is_finite = is_tagged(FINITE_TAGS)
    sizes = np.bincount(text.sentences)[text.sentences]
    facts |= {
        "marker": np.where(is_closed, facts["word"], facts["tag"]),
        "length": np.round(2 * np.log2(np.minimum(sizes, MAX_LENGTH))),
        "verbs": np.minimum(np.bincount(text.sentences, is_finite), MAX_VERBS)[text.sentences],
        "first": -text.positions,
        "last": np.maximum(sizes - 2, 0) - text.positions,
        "verb_before": link_back(is_finite),
        "noun_before": link_back(is_tagged(NOMINAL_TAGS)),
        "wh_before": link_back(is_tagged(("WDT", "WP", "WP$", "WRB"))),
        "doer": _nearest_subjects(facts["governor"], facts["subject"]),
    }
    facts |= _reach_facts(batch, facts)
    return {name: values.astype(np.int32) for name, values in facts.items()}


def _nearest_subjects(governors: np.ndarray, subjects: np.ndarray) -> np.ndarray:
    """A link to each token's subject, or else to that of its nearest governor that has one."""
    heads = own = np.arange(len(governors))
    for _ in range(MAX_CLIMB):
        heads = np.where(subjects[heads], heads, heads + governors[heads])
    return np.where(subjects[heads], heads + subjects[heads] - own, 0)


def _reach_facts(batch: Batch, facts: Facts) -> Facts:
    """What each word that needs a partner found, and a link to the partner."""
    labels = [label.strip() for label in batch.analyzer.parser.grammar.head_model.labels]
    tag_names = dict(zip(_keys(labels).tolist(), labels, strict=True))
    tags = [tag_names.get(tag, "") for tag in facts["tag"].tolist()]
    governors, subjects = facts["governor"].tolist(), facts["subject"].tolist()
    findings, partners, fillers = np.zeros((3, len(tags)), np.int32)
    first = 0
    for tokens in batch.tokens:
        words, rows = list(map(str.lower, tokens)), slice(first, first + len(tokens))
        if tags[first] and not error_reach.CHECKS.keys().isdisjoint(words):
            parse = error_reach.Parse(words, tags[rows], governors[rows], subjects[rows])
            for token, word in enumerate(words):
                if word in error_reach.CHECKS:
                    finding, partner = error_reach.CHECKS[word](parse, token)
                    findings[first + token] = error_spelling.key(finding)
                    partners[first + token] = partner - token
                    # A filled gap shows after the verb, so the verb leads back to the wh-word.
                    if partner > token and word in error_reach.FILLERS:
                        fillers[first + partner] = token - partner
        first = rows.stop + 1
    return {"finding": findings, "partner": partners, "filler": fillers}


def _keys(names: Iterable[str]) -> np.ndarray:
    return np.array(list(map(error_spelling.key, names)), np.int32)


def _levels(scores: np.ndarray, width: float = 1.0) -> np.ndarray:
    """Scores in whole steps, kept clear of the 0 and 1 that stand for no value."""
    return np.clip(np.round(scores / width), -MAX_LEVEL, MAX_LEVEL) + MAX_LEVEL + 2


def _word_facts(batch: Batch) -> Facts:
    packed = b"".join(
        [
            error_spelling.word_facts(token, position == 0)
            for tokens in batch.tokens
            for position, token in enumerate((*tokens, ""))
        ]
    )
    columns = np.frombuffer(packed, np.int32).reshape(-1, len(error_spelling.FACTS)).T
    return dict(zip(error_spelling.FACTS, columns, strict=True))


def _word_scores(batch: Batch, text: Text) -> Facts:
    near, far = class_fits(batch)
    fit, expected = batch.shared(word_fits)
    onward = fit + np.roll(fit, -1) + np.roll(fit, -2) * (np.roll(text.words, -1) != 0)
    return {
        "near": _levels(near),
        "far": _levels(far, 0.5),
        "fit": _levels(fit),
        "fit_on": _levels(onward * (text.words != 0), 1.5),
        "seen": _levels(np.log1p(english().pairs.seen(text))),
        "expected": _levels(expected, 0.5),
    }


def _tree_facts(batch: Batch, text: Text) -> Facts:
    """The facts of the tokens that have a tree; 0 for the others."""
    is_parsed = np.array([found.status == "ok" for found in batch.beam_derivations], bool)
    rows = np.flatnonzero(is_parsed[text.sentences] & (text.words != 0))
    labels = batch.analyzer.parser.grammar.head_model.labels
    scores = batch.shared(head_token_scores)
    facts = {}
    for name, values in (_dependencies(scores, labels) | _head_scores(scores)).items():
        facts[name] = np.zeros(len(text.words), np.int32)
        facts[name][rows] = values
    return facts


def _head_scores(scores: TokenScores) -> Facts:
    measures = token_measures(scores)
    return {
        "word_gain": _levels(measures["word in context"]),
        "tag_gain": _levels(measures["tag in context"], 0.7),
        "tag_fit": _levels(measures["word under its tag"]),
        "shape_gain": _levels(measures["structure in context"]),
        "tree_fit": _levels(measures["tree over unigrams"], 1.5),
    }


def _dependencies(scores: TokenScores, labels: Iterable[str]) -> Facts:
    """Each token's place in its tree, from the steps by which the head model makes the tree."""
    steps, size = scores.steps.T, len(scores.unigrams)
    names = [*map(str, range(step.FIRST_LABEL)), *(label.strip() for label in labels)]
    key = _keys(names) >> 8  # leaves room to add keys up
    side, label, new, token = steps[[step.SIDE, step.LABEL, step.NEW_LABEL, step.TOKEN]]
    # A phrase's steps begin with the one that is charged to its head.
    head = token[np.maximum.accumulate(np.where(side == step.HEAD, np.arange(len(side)), 0))]

    def among(values: np.ndarray, *wanted: str) -> np.ndarray:
        return np.isin(names, wanted)[values]

    def of(owners: np.ndarray, chosen: np.ndarray, values: np.ndarray) -> np.ndarray:
        """A value for each token from its last chosen step, which is in its lowest phrase."""
        column = np.zeros(size, np.int32)
        column[owners[chosen]] = values[chosen]
        return column

    def summed(chosen: np.ndarray, values: np.ndarray) -> np.ndarray:
        chosen = chosen & ~among(new, *PUNCTUATION_TAGS)
        return np.bincount(head[chosen], values[chosen], size).astype(np.int64)

    is_word = steps[step.NEW_TAG] != step.NOTHING
    is_left, is_right = is_word & (side == step.LEFT), is_word & (side == step.RIGHT)
    is_dependent = is_left | is_right
    is_lowest = steps[step.HEAD_CHILD] == step.THE_WORD
    is_next = is_right & is_lowest & (steps[step.PREVIOUS] == step.NOTHING)
    is_subject = (is_left & among(label, "S")) | (is_next & among(label, "SQ", "SINV"))
    roots = np.sort(token[side == step.ROOT])
    return {
        "tag": _keys(names)[of(token, is_word, steps[step.NEW_TAG])],
        "relation": of(token, is_dependent, key[label] + 3 * key[new] + side),
        "sibling": of(token, is_dependent, key[steps[step.PREVIOUS]]),
        "above": of(token, is_dependent, key[steps[step.PARENT]]),
        "phrase": of(head, side == step.HEAD, key[label]),
        "lefts": summed(is_left, key[new] + 5 * key[label]),
        "rights": summed(is_right & is_lowest, key[new]),
        "complement": of(head, is_next, key[new]),
        "is_joined": of(head, is_dependent & among(new, "CC"), side),
        "governor": of(token, is_dependent, head - token),
        "subject": of(head, is_subject & among(new, "NP"), token - head),
        "opener": of(head, is_left & is_lowest, token - head),
        "object": of(head, is_next, token - head),
        "root": np.repeat(roots, np.diff(scores.offsets)) - np.arange(size),
    }
