"""What the error model knows of each token: a table of whole numbers, with a column for each fact.

The table has a row for each token of a `Text`, the ends of sentences among them.
"""

from __future__ import annotations

import math
import struct
import zlib
from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from features import inflection
from features.error_edits import EDITS, edit_gains
from features.headed_tree import FUNCTION_TAGS, FUNCTION_WORDS
from features.tree_scores import head_token_scores
from features.word_features import class_logprobs, encoded_text, looks_misspelt, word_fits
from features.word_model import english
from features.word_vocabulary import Text
from tsg import head_model_steps as step

if TYPE_CHECKING:
    from features.analysis import Batch
    from tsg.head_model import TokenScores

Facts = dict[str, np.ndarray]

MIN_WORD_COUNT = 10  # a rarer word goes by its class


def token_facts(batch: Batch) -> Facts:
    text = batch.shared(encoded_text)
    facts = _spelling_facts(batch) | _word_scores(batch, text)
    facts |= _tree_facts(batch, text) | _fragment_facts(batch, text)
    is_closed = np.isin(facts["tag"], _keys([*FUNCTION_TAGS, "."])) | facts.pop("is_auxiliary")
    facts["marker"] = np.where(is_closed, facts["word"], facts["tag"])
    sizes = np.bincount(text.sentences)[text.sentences]
    facts["length"] = np.round(2 * np.log2(sizes))
    index = np.arange(len(sizes))
    facts["first"] = -text.positions
    facts["last"] = np.maximum(sizes - 2, 0) - text.positions
    for link, tags in (("verb_before", "is_finite"), ("noun_before", "is_nominal")):
        latest = text.latest(facts.pop(tags) > 0)
        facts[link] = np.where(latest >= 0, latest - index, 0)
    return {name: values.astype(np.int32) for name, values in facts.items()}


def _key(name: str) -> int:
    return zlib.crc32(name.encode(errors="replace"))


def _keys(names: Sequence[str]) -> np.ndarray:
    return np.array(list(map(_key, names)), np.uint32).view(np.int32)


def _steps(values: np.ndarray, width: float = 1.0, limit: int = 8) -> np.ndarray:
    """Scores in whole steps, kept apart from the 0 that stands for no value."""
    return np.clip(np.round(values / width), -limit, limit) + 100


def _spelling_facts(batch: Batch) -> Facts:
    rows = [
        _spelling(token, position == 0)
        for tokens in batch.tokens
        for position, token in enumerate((*tokens, ""))
    ]
    names = ("word", "class", "ending", "onset", "form", "frequency", "is_auxiliary")
    return dict(zip(names, np.frombuffer(b"".join(rows), np.int32).reshape(-1, 7).T, strict=True))


@lru_cache(inflection.MAX_REMEMBERED)
def _spelling(token: str, is_first: bool) -> bytes:
    vocabulary, count = english().vocabulary, inflection.count
    lower = token.lower()
    usual = lower if (is_first or token.isupper()) and count(lower) > count(token) / 3 else token
    seen = count(usual)
    group = vocabulary.classes[vocabulary.number(usual) if token else 0]
    word = lower if seen >= MIN_WORD_COUNT else f"class {group}"
    shape = "Aa" if usual[:1].isupper() else "a" if usual.isalpha() else "other"
    if not seen and looks_misspelt(lower, vocabulary):
        shape += " misspelt"
    onset = lower[:2] if lower[:1] in "hu" else str(lower[:1] in "aeio")
    texts = (word, str(group), lower[-2:], onset, _form(usual), f"{shape} {seen.bit_length() // 2}")
    return struct.pack("7I", *map(_key, texts), lower in FUNCTION_WORDS)


def _form(word: str) -> str:
    """Which forms of a noun or verb a word can be, and how common it is beside the others."""
    count = inflection.count

    def against(other: str | None) -> int | None:
        return round(math.log2((count(word) + 1) / count(other)) / 2) if other else None

    forms = inflection.verb(word)
    slots = forms and [slot for slot, form in enumerate(forms) if form == word]
    mostly_verb = forms and count(forms.past) + count(forms.gerund) > count(forms.base) / 2
    return f"{slots} {mostly_verb} {against(inflection.plural(word))} {against(inflection.singular(word))}"


def _word_scores(batch: Batch, text: Text) -> Facts:
    vocabulary = english().vocabulary
    near, full = batch.shared(class_logprobs)
    chance = np.log(vocabulary.class_counts / vocabulary.counts.sum())[text.classes]
    fit, expected = batch.shared(word_fits)
    facts = {
        "near": _steps(near - chance),
        "far": _steps(full - near, 0.5),
        "fit": _steps(fit),
        "fit_on": _steps(
            fit + np.roll(fit, -1) + np.roll(fit, -2) * (np.roll(text.words, -1) > 0), 1.5
        ),
        "seen": _steps(np.log1p(english().pairs.seen(text))),
        "expected": _steps(expected, 0.5),
    }
    gains = edit_gains(text)
    return facts | {
        name.replace(" ", "_"): _steps(gains[row], limit=10) for row, name in enumerate(EDITS)
    }


def _tree_facts(batch: Batch, text: Text) -> Facts:
    """The facts of the tokens that have a tree; 0 for the others."""
    is_parsed = np.array([found.status == "ok" for found in batch.derivations])
    rows = np.flatnonzero(is_parsed[text.sentences] & (text.words != 0))
    labels = batch.analyzer.parser.grammar.head_model.labels
    scores = batch.shared(head_token_scores)
    facts = {}
    for name, values in (_dependencies(scores, list(labels)) | _head_scores(scores)).items():
        facts[name] = np.zeros(len(text.words), np.int32)
        facts[name][rows] = values
    return facts


def _head_scores(scores: TokenScores) -> Facts:
    gains = {name: scores.logprobs[name] - scores.baselines[name] for name in scores.logprobs}
    return {
        "word_gain": _steps(gains["word"]),
        "tag_gain": _steps(gains["tag"], 0.7),
        "tag_fit": _steps(scores.baselines["word"] - scores.unigrams),
        "shape_gain": _steps(gains["head child"] + gains["dependent"]),
        "tree_fit": _steps(sum(scores.logprobs.values()) - scores.unigrams, 1.5),
    }


def _dependencies(scores: TokenScores, labels: list[str]) -> Facts:
    """Each token's place in its tree. A link is the distance to another token, or 0 for none."""
    steps, size = scores.steps, len(scores.unigrams)
    names = [*map(str, range(step.FIRST_LABEL)), *(label.strip() for label in labels)]
    key = _keys(names)
    side, label, new, token = (
        steps[:, fact] for fact in (step.SIDE, step.LABEL, step.NEW_LABEL, step.TOKEN)
    )
    head = token[np.maximum.accumulate(np.where(side == step.HEAD, np.arange(len(steps)), 0))]
    is_word = steps[:, step.NEW_TAG] != step.NOTHING
    is_dependent = is_word & (side != step.ROOT)

    def among(values: np.ndarray, *wanted: str) -> np.ndarray:
        return np.isin(names, wanted)[values]

    def of(owners: np.ndarray, chosen: np.ndarray, values: np.ndarray) -> np.ndarray:
        """A value for each token from its last chosen step, which is in its lowest phrase."""
        column = np.zeros(size, np.int32)
        column[owners[chosen]] = values[chosen]
        return column

    def summed(chosen: np.ndarray, values: np.ndarray) -> np.ndarray:
        return np.bincount(head[chosen], values[chosen] >> 8, size).astype(np.int32)

    tags = of(token, is_word, steps[:, step.NEW_TAG])
    is_nearest = steps[:, step.PREVIOUS] == step.NOTHING
    is_left, is_right = is_dependent & (side == step.LEFT), is_dependent & (side == step.RIGHT)
    is_lowest = steps[:, step.HEAD_CHILD] == step.THE_WORD
    is_subject = among(new, "NP") & (
        (is_left & among(label, "S")) | (is_right & is_nearest & among(label, "SQ", "SINV"))
    )
    relation = key[label] + 3 * key[new] + side
    roots = token[side == step.ROOT]
    root = np.repeat(np.sort(roots), np.diff(scores.offsets))
    is_finite = among(tags, "MD", "VBD", "VBP", "VBZ")
    is_content = ~among(new, ",", ".", "``", "''", ":")
    return {
        "tag": key[tags],
        "relation": of(token, is_dependent, relation),
        "sibling": of(token, is_dependent, key[steps[:, step.PREVIOUS]]),
        "above": of(token, is_dependent, key[steps[:, step.PARENT]]),
        "phrase": of(head, side == step.HEAD, key[label]),
        "lefts": summed(is_left & is_content, key[new] + 5 * key[label]),
        "rights": summed(is_right & is_lowest & is_content, key[new]),
        "complement": of(head, is_right & is_nearest & is_lowest, key[new]),
        "is_joined": of(head, is_dependent & among(new, "CC"), side),
        "verbs": np.repeat(
            np.minimum(np.add.reduceat(is_finite.astype(int), scores.offsets[:-1]), 3) + 1,
            np.diff(scores.offsets),
        )
        if size
        else tags,
        "is_finite": is_finite,
        "is_nominal": among(tags, "NN", "NNS", "NNP", "NNPS", "PRP"),
        "governor": of(token, is_dependent, head - token),
        "subject": of(head, is_subject, token - head),
        "opener": of(head, is_left & is_lowest, token - head),
        "object": of(head, is_right & is_nearest & is_lowest, token - head),
        "root": root - np.arange(size),
    }


def _fragment_facts(batch: Batch, text: Text) -> Facts:
    """The smallest fragment of more than one token around each token, and that which holds it."""
    own, around, names = [0] * len(text.words), [0] * len(text.words), [""]
    first = 0
    for derivation in batch.derivations:
        for use in derivation.uses:
            size = use.end - use.start
            for column in (own, around) if size > 1 else (own,):
                column[first + use.start : first + use.end] = [len(names)] * size
            names.append(use.fragment)
        first += len(derivation.tokens) + 1
    keys = _keys(names)
    return {"fragment": keys[own], "around": keys[around]}
