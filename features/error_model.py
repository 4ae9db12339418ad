"""A log-linear model of where a sentence has an error, and of what kind.

Each token has a score for each kind: the sum of a weight for each of its cues. The choices are
"no error", with the score 0, and each kind at each token; a softmax gives their probabilities.
Cues are hashed into one table, and an L1 penalty leaves most of it empty.
"""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from tsg import storage
from tsg.files import StrPath, bundled
from tsg.jit import inlined, kernel

KIND, VERSION = "error model", 1
BUNDLED_NAME = "english.errors"

TABLE_BITS = 24
LANES = 16  # the most kinds; a cue's weights are adjacent, so that they add up as one vector
WEIGHT_STEP = 1 / 64  # weights are kept as one-byte multiples of this
PRIOR = -6.0  # every score starts here
NO_ERROR = -1
NO_LINK = 0
MAX_LINKS = 3
MAX_TERMS = 5

# Of the learner, FTRL-Proximal (McMahan et al. 2013).
RATE, DAMPING, L1 = 0.06, 0.5, 0.8
MIN_GRADIENT = 0.004
EPOCHS = 2

_TERM = re.compile(r"([a-z_.]+)([-+]\d)?")
_MIXER = np.uint64(0x9E3779B97F4A7C15)


class Plan(NamedTuple):
    """Cues as arrays; -1 pads a row."""

    terms: np.ndarray  # a row for each: its fact's column, its offset, and its links' columns
    cues: np.ndarray  # a row for each: its terms

    @classmethod
    def compile(cls, cues: str, facts: Sequence[str]) -> "Plan":
        parts = [cue.split() for cue in cues.split(",") if cue.strip()]
        names = list(dict.fromkeys(term for cue in parts for term in cue))
        terms = np.full((len(names), 2 + MAX_LINKS), -1, np.int32)
        for row, (path, offset) in zip(terms, _TERM.findall(" ".join(names)), strict=True):
            *links, fact = map(facts.index, path.split("."))
            row[: 2 + len(links)] = fact, int(offset or 0), *links
        table = np.full((len(parts), MAX_TERMS), -1, np.int32)
        for row, cue in zip(table, parts, strict=True):
            row[: len(cue)] = list(map(names.index, cue))
        return cls(terms, table)


class Examples(NamedTuple):
    """Sentences to learn from. Each has a row of facts for each token, and one for its end."""

    facts: np.ndarray
    bounds: np.ndarray  # sentence i has the rows from bounds[i] to bounds[i + 1]
    errors: np.ndarray  # a row for each sentence: its error's kind or NO_ERROR, start and end


class ErrorModel:
    def __init__(self, kinds: list[str], facts: list[str], cues: str, weights: np.ndarray) -> None:
        self.kinds, self.facts, self.cues, self.weights = kinds, facts, cues, weights
        self._plan = Plan.compile(cues, facts)

    @classmethod
    def learn(
        cls, kinds: list[str], facts: list[str], cues: str, examples: Examples
    ) -> "ErrorModel":
        plan, random = Plan.compile(cues, facts), np.random.default_rng(0)
        weights = np.zeros((1 << TABLE_BITS) + LANES, np.float32)
        sums = np.zeros((len(weights), 2), np.float32)
        for _ in range(EPOCHS):
            order = random.permutation(len(examples.errors))
            _learn(plan, examples, order, len(kinds), weights, sums, RATE, DAMPING, L1)
        return cls(
            kinds, facts, cues, (weights / WEIGHT_STEP).round().clip(-127, 127).astype(np.int8)
        )

    def scores(self, facts: Mapping[str, np.ndarray], bounds: np.ndarray) -> np.ndarray:
        """The log odds, against no error at all, of each kind of error at each token."""
        table = np.stack([facts[name] for name in self.facts], axis=1)
        return (
            _scores(self._plan, table, bounds, self.weights)[:, : len(self.kinds)] * WEIGHT_STEP
            + PRIOR
        )

    def save(self, path: StrPath, source: str) -> None:
        header = {"kinds": self.kinds, "facts": self.facts, "cues": self.cues, "source": source}
        is_set = self.weights != 0
        arrays = {"is_set": np.packbits(is_set), "values": self.weights[is_set]}
        storage.save(path, KIND, VERSION, header, arrays)

    @classmethod
    def load(cls, path: StrPath) -> "ErrorModel":
        header, arrays = storage.load(path, KIND, VERSION)
        weights = np.unpackbits(arrays["is_set"]).view(np.int8)
        weights[weights.view(bool)] = arrays["values"]
        return cls(header["kinds"], header["facts"], header["cues"], weights)


@cache
def english_errors() -> ErrorModel:
    """The bundled model."""
    return ErrorModel.load(bundled(BUNDLED_NAME))


@kernel
def _slots(plan: Plan, facts: np.ndarray, size: int) -> np.ndarray:
    """Where in a table of this size the weights of each cue start, for one sentence's tokens."""
    terms, cues = plan
    slots = np.empty((len(facts) - 1, len(cues)), np.uint32)
    values = np.empty(len(terms), np.uint64)
    for token in range(len(slots)):
        for term in range(len(terms)):
            row = token + terms[term, 1]
            for link in range(2, 2 + MAX_LINKS):
                if terms[term, link] >= 0 and row >= 0:
                    distance = facts[row, terms[term, link]]
                    row = row + distance if distance != NO_LINK else -1
            values[term] = facts[row, terms[term, 0]] if 0 <= row < len(facts) else 1
        for cue in range(len(cues)):
            key = np.uint64(cue + 1) * _MIXER
            for part in range(MAX_TERMS):
                if cues[cue, part] < 0:
                    break
                key = (key ^ (key >> np.uint64(29)) ^ values[cues[cue, part]]) * _MIXER
            slots[token, cue] = (key >> np.uint64(32)) * np.uint64(size - LANES) >> np.uint64(32)
    return slots


@inlined
def _add_up(slots: np.ndarray, weights: np.ndarray, scores: np.ndarray) -> None:
    for token in range(len(slots)):
        for slot in slots[token]:
            for lane in range(LANES):
                scores[token, lane] += weights[slot + np.uint32(lane)]


@kernel
def _scores(plan: Plan, facts: np.ndarray, bounds: np.ndarray, weights: np.ndarray) -> np.ndarray:
    scores = np.zeros((len(facts), LANES), np.int32)
    for sentence in range(len(bounds) - 1):
        first, end = bounds[sentence], bounds[sentence + 1]
        _add_up(_slots(plan, facts[first:end], len(weights)), weights, scores[first:end])
    return scores


@kernel
def _learn(
    plan: Plan,
    examples: Examples,
    order: np.ndarray,
    kind_count: int,
    weights: np.ndarray,
    sums: np.ndarray,
    RATE,
    DAMPING,
    L1,
) -> None:
    """One pass. `sums` holds each weight's shifted gradients and the root of their squares."""
    facts, bounds, errors = examples
    for sentence in order:
        slots = _slots(plan, facts[bounds[sentence] : bounds[sentence + 1]], len(weights))
        scores = np.full((len(slots), LANES), PRIOR, np.float32)
        _add_up(slots, weights, scores)
        odds = np.exp(scores[:, :kind_count].astype(np.float64))
        gradients = odds / (1 + odds.sum())
        kind, start, end = errors[sentence]
        if kind != NO_ERROR:  # any token of the error's place is a right answer
            gradients[start:end, kind] -= odds[start:end, kind] / odds[start:end, kind].sum()
        for (token, lane), gradient in np.ndenumerate(gradients):
            if abs(gradient) < MIN_GRADIENT:
                continue
            for slot in slots[token]:
                at = slot + lane
                root = np.sqrt(sums[at, 1] ** 2 + gradient**2)
                pull = sums[at, 0] + gradient - (root - sums[at, 1]) / RATE * weights[at]
                sums[at, 0], sums[at, 1] = pull, root
                weights[at] = -np.sign(pull) * max(abs(pull) - L1, 0) * RATE / (DAMPING + root)
