"""Two log-linear models of the next word's class: from two words back, and from all before.

Their ratio tells how much a word owes to what a trigram model cannot see.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from features.word_vocabulary import FIRST_CONTENT_WORD, FIRST_WORD, Text, Vocabulary
from tsg.jit import kernel

NEAR_CUES = 5  # the first cues, which look at most two words back
FADING = (0.97, 0.85, 0.6)  # the last cues stay in force, weaker by this much at each word
NO_ROW = -1

NEAR_RATE, FAR_RATE = 0.25, 0.048  # Adagrad's
DAMPING = 0.5  # its first sum of squares
TOKENS_PER_STEP = 150
SENTENCES_PER_BLOCK = 6000
SENTENCES_TO_CHOOSE_KEYS = 100_000
TOKENS_SCORED_AT_ONCE = 1000
# Weights are kept as one-byte multiples of these. Fading cues add up, and so would their errors.
NEAR_STEP, FAR_STEP, FADING_STEP = 0.16, 0.08, 0.02


def cues(text: Text, vocabulary: Vocabulary) -> Iterator[tuple[np.ndarray, int]]:
    """Each cue's value at each token, with how many of its commonest values get weights.

    A number in a name counts back: `class2` is two words back, `function1` the last function word.
    """

    def joined(*parts: np.ndarray) -> np.ndarray:
        return np.ravel_multi_index(parts, [1 << 16] * len(parts))

    def is_inside(opener: str, closer: str) -> np.ndarray:
        opened, closed = (text.latest(vocabulary.is_word(text, mark)) for mark in (opener, closer))
        return opened > closed

    class1, class2, class3, class4 = (text.back(text.classes, distance) for distance in range(1, 5))
    yield class1, 300
    yield class2, 300
    yield text.back(text.words, 1), 4000
    yield text.back(text.words, 2), 1000
    yield joined(class1, class2), 4000

    yield class3, 300
    yield class4, 300
    yield joined(class1, class3), 1500
    yield joined(class2, class3), 1500
    yield joined(class1, class2, class3), 1500

    def at(index: np.ndarray, values: np.ndarray, otherwise: int = 0) -> np.ndarray:
        return np.where(index >= 0, values[index], otherwise)

    index1 = text.latest((text.words >= FIRST_WORD) & (text.words < FIRST_CONTENT_WORD))
    index2 = at(index1, index1, -1)
    index3 = at(index2, index1, -1)
    function1, function2, function3 = (at(index, text.words) for index in (index1, index2, index3))
    yield joined(class1, function1), 2000
    yield joined(class1, function2), 1500
    yield joined(function1, function2), 1500
    yield joined(function1, function2, function3), 1000
    yield joined(at(index1, class1), function1), 1500  # what the function word hangs on
    yield at(index2, class1), 300

    bracket, quote = is_inside("-LRB-", "-RRB-"), is_inside("``", "''")
    yield joined(bracket, quote, np.log2(text.positions + 1).astype(int)), 40
    yield joined(bracket, quote, class1), 600
    first = at(text.latest(text.positions == 0), text.classes)
    yield joined(first, np.minimum(text.positions // 4, 4)), 500
    yield at(text.latest(text.back(vocabulary.is_word(text, ","), 1)), text.classes), 300

    for _ in FADING:
        yield class3, 300


class ContextModel(NamedTuple):
    """For each value of each cue, a row of weights with a column for each class."""

    keys: np.ndarray  # sorted; a cue's number and one of its values, for each row
    weights: np.ndarray  # in steps
    steps: np.ndarray  # the size of a step, for each cue
    prior: np.ndarray  # the log count of each class

    @classmethod
    def learn(cls, text: Text, vocabulary: Vocabulary) -> "ContextModel":
        """Make one pass of stochastic gradient descent over the sentences, in a fixed shuffle."""
        in_order = np.split(text.words, np.flatnonzero(text.positions == 0)[1:])
        sentences = [in_order[i] for i in np.random.default_rng(0).permutation(len(in_order))]

        kept = []
        sample = vocabulary.text(np.concatenate(sentences[:SENTENCES_TO_CHOOSE_KEYS]))
        for cue, (values, limit) in enumerate(cues(sample, vocabulary)):
            seen, counts = np.unique(values, return_counts=True)
            kept.append(_keys(cue, seen[np.argsort(-counts, kind="stable")[:limit]]))
        keys = np.sort(np.concatenate(kept))
        weights = np.zeros((len(keys), vocabulary.class_count), np.float32)
        prior = np.log(vocabulary.class_counts).astype(np.float32)
        model = cls(keys, weights, np.ones(len(kept), np.float32), prior)

        squares = np.full_like(weights, DAMPING)
        for start in range(0, len(sentences), SENTENCES_PER_BLOCK):
            block = vocabulary.text(np.concatenate(sentences[start : start + SENTENCES_PER_BLOCK]))
            for rows, classes, errors in model._predict(block, vocabulary, TOKENS_PER_STEP):
                errors[:, np.arange(len(classes)), classes] -= 1
                _descend(weights, squares, rows, classes, errors)

        steps = np.full(len(kept), FAR_STEP, np.float32)
        steps[:NEAR_CUES], steps[-len(FADING) :] = NEAR_STEP, FADING_STEP
        in_steps = weights / steps.repeat([len(cue_keys) for cue_keys in kept])[:, None]
        return cls(keys, in_steps.round().clip(-127, 127).astype(np.int8), steps, prior)

    def logprobs(self, text: Text, vocabulary: Vocabulary) -> np.ndarray:
        """Two rows: each token's class given the last two words, and given all before it."""
        chosen = [
            probabilities[:, np.arange(len(classes)), classes]
            for _, classes, probabilities in self._predict(text, vocabulary, TOKENS_SCORED_AT_ONCE)
        ]
        found = np.hstack([np.empty((2, 0)), *chosen])
        return np.log(np.maximum(found, np.finfo(np.float32).tiny))

    def _predict(
        self, text: Text, vocabulary: Vocabulary, size: int
    ) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """For `size` tokens at a time: their rows, their classes, and both models' forecasts."""
        columns = []
        for cue, (values, _) in enumerate(cues(text, vocabulary)):
            keys = _keys(cue, values)
            found = np.searchsorted(self.keys[:-1], keys)
            columns.append(np.where(self.keys[found] == keys, found, NO_ROW).astype(np.int32))
        all_rows = np.stack(columns, axis=1)
        memory = np.zeros((len(FADING), len(self.prior)), np.float32)
        for start in range(0, len(all_rows), size):
            rows, classes = all_rows[start : start + size], text.classes[start : start + size]
            scores = _scores(self.weights, self.steps, self.prior, rows, classes, memory)
            scores -= scores.max(axis=2, keepdims=True)
            np.exp(scores, out=scores)
            scores /= scores.sum(axis=2, keepdims=True)
            yield rows, classes, scores


def _keys(cue: int, values: np.ndarray) -> np.ndarray:
    return cue << 48 | values


@kernel
def _add(total: np.ndarray, values: np.ndarray, factor: np.float32) -> None:
    for column in range(len(total)):
        total[column] += factor * np.float32(values[column])


@kernel
def _scores(
    weights: np.ndarray,
    steps: np.ndarray,
    prior: np.ndarray,
    rows: np.ndarray,
    classes: np.ndarray,
    memory: np.ndarray,
) -> np.ndarray:
    """Each class's score at each token: from the near cues, and from all cues.

    `memory` holds the fading cues' sums, and carries them over to the next call.
    """
    one = np.float32(1)
    first_fading = len(steps) - len(FADING)
    scores = np.zeros((2, len(rows), len(prior)), np.float32)
    for token in range(len(rows)):
        near, full = scores[0, token], scores[1, token]
        _add(near, prior, one)
        for cue in range(first_fading):
            if rows[token, cue] != NO_ROW:
                _add(near if cue < NEAR_CUES else full, weights[rows[token, cue]], steps[cue])
        _add(full, near, one)
        for slot in range(len(FADING)):
            cue, remembered = first_fading + slot, memory[slot]
            remembered *= np.float32(FADING[slot])
            if rows[token, cue] != NO_ROW:
                _add(remembered, weights[rows[token, cue]], steps[cue])
            _add(full, remembered, one)
        if classes[token] == 0:
            memory[:] = 0
    return scores


@kernel
def _descend(
    weights: np.ndarray,
    squares: np.ndarray,
    rows: np.ndarray,
    classes: np.ndarray,
    errors: np.ndarray,
) -> None:
    """An Adagrad step. Near cues answer only for the near model, so the others add to it."""
    first_fading = rows.shape[1] - len(FADING)
    later = np.zeros((len(FADING), weights.shape[1]), np.float32)  # errors to come, faded
    for token in range(len(rows) - 1, -1, -1):
        if classes[token] == 0:
            later[:] = 0
        for cue in range(rows.shape[1]):
            gradient = errors[0 if cue < NEAR_CUES else 1, token]
            rate = np.float32(NEAR_RATE if cue < NEAR_CUES else FAR_RATE)
            if cue >= first_fading:
                summed = later[cue - first_fading]
                summed *= np.float32(FADING[cue - first_fading])
                _add(summed, gradient, np.float32(1))
                gradient = summed
            if rows[token, cue] != NO_ROW:
                weight, square = weights[rows[token, cue]], squares[rows[token, cue]]
                for column in range(len(weight)):
                    square[column] += gradient[column] * gradient[column]
                    weight[column] -= rate * gradient[column] / np.sqrt(square[column])
