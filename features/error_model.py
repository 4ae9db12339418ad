"""A log-linear model of where a sentence has an error, and of what kind.

Each token has a score for each kind: the sum of a weight for each of its cues. The choices are
"no error", with the score 0, and each kind at each token; a softmax gives their probabilities.
Cues are hashed into one table, and an L1 penalty leaves most of it empty.
"""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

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
NO_LINK, OUTSIDE = 0, 1  # the distance of a missing link, and every fact of a missing token
MAX_LINKS = 3
MAX_TERMS = 5

# Of the learner, FTRL-Proximal (McMahan et al. 2013).
RATE, DAMPING, L1 = 0.04, 0.5, 1.2
MIN_GRADIENT = 0.1
EPOCHS = 2

_TERM = re.compile(r"([a-z_.]+)([-+]\d)?")
_MIXER = np.uint64(0x9E3779B97F4A7C15)


class Plan(NamedTuple):
    """Cues as arrays."""

    terms: np.ndarray  # a row for each: its fact's column, its offset, and its links' columns or -1
    cues: np.ndarray  # a row for each: its terms, padded with one past the last

    @classmethod
    def compile(cls, cues: str, facts: Sequence[str]) -> "Plan":
        parts = [cue.split() for cue in cues.split(",") if cue.strip()]
        names = list(dict.fromkeys(term for cue in parts for term in cue))
        terms = np.full((len(names), 2 + MAX_LINKS), -1, np.int32)
        for row, (path, offset) in zip(terms, _TERM.findall(" ".join(names)), strict=True):
            *links, fact = map(facts.index, path.split("."))
            row[: 2 + len(links)] = fact, int(offset or 0), *links
        table = np.full((len(parts), MAX_TERMS), len(names), np.uint32)
        for cue_row, cue in zip(table, parts, strict=True):
            cue_row[: len(cue)] = list(map(names.index, cue))
        return cls(terms, table)


class Examples(NamedTuple):
    """Sentences to learn from. Each has a row of facts for each token, and one for its end."""

    facts: np.ndarray
    bounds: np.ndarray  # sentence i has the rows from bounds[i] to bounds[i + 1]
    errors: np.ndarray  # a row for each sentence: its error's kind or NO_ERROR, start and end
    importance: np.ndarray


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
            _learn(plan, examples, order, len(kinds), weights, sums, random)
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


@inlined
def _mix(key: np.uint64) -> np.uint64:
    key *= _MIXER
    return (key ^ (key >> np.uint64(32))) * _MIXER


@kernel
def _slots(plan: Plan, facts: np.ndarray) -> np.ndarray:
    """Where the weights of each cue start, for each of one sentence's tokens."""
    terms, cues = plan
    size = len(facts) - 1
    keys = np.zeros((len(terms) + 1, size), np.uint64)  # the last row is for padding
    rows = np.empty(size, np.int64)
    for term in range(len(terms)):
        for token in range(size):
            rows[token] = token + terms[term, 1]
        for link in terms[term, 2:]:
            for token in range(size if link >= 0 else 0):
                distance = facts[rows[token], link] if rows[token] >= 0 else NO_LINK
                rows[token] = rows[token] + distance if distance != NO_LINK else -1
        fact = terms[term, 0]
        for token in range(size):
            value = facts[rows[token], fact] if 0 <= rows[token] <= size else OUTSIDE
            keys[term, token] = _mix(np.uint64((term + 1 << 33) + value))
    slots = np.empty((size, len(cues)), np.uint32)
    for cue in range(len(cues)):
        a, b, c, d, e = cues[cue]
        for token in range(size):
            key = keys[a, token] + keys[b, token] + keys[c, token] + keys[d, token] + keys[e, token]
            slots[token, cue] = _mix(key) >> np.uint64(64 - TABLE_BITS)
    return slots


@intrinsic
def _add_lanes(_: Any, totals: Any, row: Any, weights: Any, slot: Any) -> Any:
    """`totals[row] += weights[slot : slot + LANES]` as one vector, which Numba does not find.

    So few instructions let the processor wait for many cues' cache misses at once.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        def vector_at(array: int, index: Any) -> Any:
            data = context.make_array(signature.args[array])(
                context, builder, arguments[array]
            ).data
            lanes = ir.VectorType(context.get_data_type(signature.args[array].dtype), LANES)
            return builder.bitcast(builder.gep(data, [index]), lanes.as_pointer()), lanes

        target, floats = vector_at(0, builder.mul(arguments[1], arguments[1].type(LANES)))
        source, stored = vector_at(2, arguments[3])
        added = builder.load(source, align=1, typ=stored)
        added = added if stored == floats else builder.sitofp(added, floats)
        builder.store(
            builder.fadd(builder.load(target, align=1, typ=floats), added), target, align=1
        )

    return types.void(totals, types.intp, weights, types.intp), generate


@inlined
def _add_up(slots: np.ndarray, weights: np.ndarray, scores: np.ndarray) -> None:
    for token in range(len(slots)):
        for cue in range(slots.shape[1]):
            _add_lanes(scores, token, weights, slots[token, cue])  # type: ignore[call-arg]


@kernel
def _scores(plan: Plan, facts: np.ndarray, bounds: np.ndarray, weights: np.ndarray) -> np.ndarray:
    scores = np.zeros((len(facts), LANES), np.float32)
    for sentence in range(len(bounds) - 1):
        first, end = bounds[sentence], bounds[sentence + 1]
        _add_up(_slots(plan, facts[first:end]), weights, scores[first:end])
    return scores


@kernel
def _learn(
    plan: Plan,
    examples: Examples,
    order: np.ndarray,
    kind_count: int,
    weights: np.ndarray,
    sums: np.ndarray,
    random: np.random.Generator,
) -> None:
    """One pass. `sums` holds each weight's shifted gradients and the root of their squares."""
    facts, bounds, errors, importance = examples
    for sentence in order:
        slots = _slots(plan, facts[bounds[sentence] : bounds[sentence + 1]])
        scores = np.full((len(slots), LANES), PRIOR, np.float32)
        _add_up(slots, weights, scores)
        odds = np.exp(scores[:, :kind_count].astype(np.float64))
        gradients = odds / (1 + odds.sum())
        kind, start, end = errors[sentence]
        if kind != NO_ERROR:  # any token of the error's place is a right answer
            gradients[start:end, kind] -= odds[start:end, kind] / odds[start:end, kind].sum()
        for (token, lane), exact in np.ndenumerate(importance[sentence] * gradients):
            # Most gradients are tiny. A few of those are drawn to stand for all.
            if abs(exact) < MIN_GRADIENT * random.random():
                continue
            gradient = np.float32(np.sign(exact) * max(abs(exact), MIN_GRADIENT))
            for slot in slots[token]:
                at = slot + lane
                root = np.sqrt(sums[at, 1] * sums[at, 1] + gradient * gradient)
                pull = sums[at, 0] + gradient - (root - sums[at, 1]) * (1 / RATE) * weights[at]
                sums[at, 0], sums[at, 1] = pull, root
                weights[at] = (min(max(pull, -L1), L1) - pull) * RATE / (DAMPING + root)
