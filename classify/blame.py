"""Scoring sentences, and finding the tokens that count most against each.

A linear classifier's score is a sum over events, and each event is about some tokens. So each
token has its share of the score, whatever the feature sets are.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from classify.classifier import Classifier
from features.analysis import Batch
from features.keys import ABSENT

MAX_SPANS = 3
MAX_SPAN_TOKENS = 3
MAX_FEATURES = 3  # named for a span
MIN_NEIGHBOUR_SHARE = 0.2  # of the worst token's blame, for a neighbour to join its span
MIN_SPAN_SHARE = 0.3  # of the worst token's blame, for another span to be listed


class Culprit(NamedTuple):
    """`tokens[start:end]` lower the score by `weight`, most of all through these features."""

    start: int
    end: int
    weight: float
    features: list[str]


class Scored:
    """A batch's calibrated scores, with the events that they are made of."""

    def __init__(self, classifier: Classifier, batch: Batch) -> None:
        self._names = classifier.vocabulary.names
        parts = []
        for feature_set in classifier.extractor.sets:
            events = feature_set.count(batch)
            columns = classifier.vocabulary.find(events.names, feature_set)[events.name_ids]
            fields = (columns, events.sentences, events.values, events.starts, events.ends)
            parts.append([field[columns != ABSENT] for field in fields])
        columns, sentences, values, starts, ends = map(np.concatenate, zip(*parts, strict=True))

        sizes = np.array(list(map(len, batch.tokens)))
        shares = classifier.model.weights[columns] * values[:, None]
        sums = [np.bincount(sentences, share, len(sizes)) for share in shares.T]
        self.scores = classifier.calibration.apply(np.stack(sums, axis=1) + classifier.model.bias)

        # Among many classes, what counts against a sentence is what speaks against its class.
        against = -shares[np.arange(len(shares)), self.scores.argmax(axis=1)[sentences]]
        widths = ends - starts
        # An event about the whole of a sentence cannot say where in it the fault is.
        is_local = (widths > 0) & ((widths < sizes[sentences]) | (widths <= MAX_SPAN_TOKENS))
        local = np.flatnonzero(is_local)
        local = local[np.argsort(sentences[local], kind="stable")]
        self._bounds = np.searchsorted(sentences[local], np.arange(len(sizes) + 1))
        self._columns, self._starts, self._ends = columns[local], starts[local], ends[local]
        self._per_token = classifier.calibration.slope * against[local] / widths[local]

        self._firsts = np.append(0, sizes.cumsum())
        first, total = self._firsts[sentences[local]], self._firsts[-1] + 1
        rises = np.bincount(first + self._starts, self._per_token, total)
        falls = np.bincount(first + self._ends, self._per_token, total)
        self._blame = (rises - falls).cumsum().round(9)

    def culprits(self, sentence: int) -> list[Culprit]:
        """The spans of a sentence that count most against it, worst first."""
        blame = self._blame[self._firsts[sentence] : self._firsts[sentence + 1]].tolist()
        return [
            Culprit(start, end, sum(blame[start:end]), self._features(sentence, start, end))
            for start, end in worst_spans(blame)
        ]

    def _features(self, sentence: int, start: int, end: int) -> list[str]:
        events = slice(*self._bounds[sentence : sentence + 2])
        overlap = np.minimum(self._ends[events], end) - np.maximum(self._starts[events], start)
        inside = np.flatnonzero(overlap > 0)
        weights = (self._per_token[events] * overlap)[inside].tolist()
        totals: dict[int, float] = {}
        for column, weight in zip(self._columns[events][inside].tolist(), weights, strict=True):
            totals[column] = totals.get(column, 0) + weight
        worst = sorted(totals, key=totals.__getitem__, reverse=True)[:MAX_FEATURES]
        return [self._names[column] for column in worst if totals[column] > 0]


def worst_spans(blame: list[float]) -> Iterator[tuple[int, int]]:
    """Grow a span around the most blamed token, and then around the next that is left."""
    left = [*blame, 0.0]  # the last entry stands beyond both ends
    worst = max(left)
    for _ in range(MAX_SPANS):
        peak = max(left)
        if peak <= 0 or peak < MIN_SPAN_SHARE * worst:
            return
        start = left.index(peak)
        end = start + 1
        while end - start < MAX_SPAN_TOKENS:
            if max(left[start - 1], left[end]) < MIN_NEIGHBOUR_SHARE * peak:
                break
            start, end = (start - 1, end) if left[start - 1] > left[end] else (start, end + 1)
        yield start, end
        left[start:end] = [0.0] * (end - start)
