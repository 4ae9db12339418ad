"""Scores of predictions, with confidence intervals and a paired test.

A metric is a function of sums of per-row statistics, so resampling is one matrix product.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix

from classify.labels import Labels

RESAMPLES = 2000
MIN_RESAMPLED_GROUPS = 20  # fewer give no sense of the spread, so rows are resampled instead
MIN_BALANCED_SHARE = 0.4
NORMAL_95 = 1.959964


class Metric(NamedTuple):
    key: str
    title: str
    heading: str
    digits: int
    of_sums: Callable[[np.ndarray], np.ndarray]  # along the last axis

    def format(self, value: float) -> str:
        return f"{value:.{self.digits}f}"


def _accuracy(sums: np.ndarray) -> np.ndarray:
    gold, _, correct = np.split(sums, 3, axis=-1)
    return 100 * correct.sum(-1) / gold.sum(-1)


def _macro_f1(sums: np.ndarray) -> np.ndarray:
    gold, predicted, correct = np.split(sums, 3, axis=-1)
    return 100 * _ratio(2 * correct, gold + predicted).sum(-1) / (gold + predicted > 0).sum(-1)


def _matthews(sums: np.ndarray) -> np.ndarray:
    gold, predicted, correct = np.split(sums, 3, axis=-1)
    rows = gold.sum(-1)
    spread = (rows**2 - (gold**2).sum(-1)) * (rows**2 - (predicted**2).sum(-1))
    return _ratio(rows * correct.sum(-1) - (gold * predicted).sum(-1), np.sqrt(spread))


def _pearson(sums: np.ndarray) -> np.ndarray:
    rows, x, y, xx, yy, xy = np.moveaxis(sums, -1, 0)
    spread = np.maximum((rows * xx - x**2) * (rows * yy - y**2), 0)
    return _ratio(rows * xy - x * y, np.sqrt(spread))


def _ratio(above: np.ndarray, below: np.ndarray) -> np.ndarray:
    return np.divide(above, below, out=np.zeros(np.shape(above)), where=below > 0)


ACCURACY = Metric("accuracy", "accuracy", "accuracy", 1, _accuracy)
MACRO_F1 = Metric("macro_f1", "macro F1", "macro F1", 1, _macro_f1)
MATTHEWS = Metric("mcc", "Matthews correlation", "MCC", 3, _matthews)
PEARSON = Metric("pearson", "Pearson r", "r", 3, _pearson)


def fitting_metrics(labels: Labels, training_gold: np.ndarray) -> list[Metric]:
    """The metrics that suit a task, first the one by which to choose among models."""
    if labels.are_ratings:
        return [PEARSON]
    if not labels.are_binary:
        return [MACRO_F1, ACCURACY, MATTHEWS]
    if MIN_BALANCED_SHARE <= training_gold.mean() <= 1 - MIN_BALANCED_SHARE:
        return [ACCURACY, MATTHEWS, MACRO_F1]
    return [MATTHEWS, ACCURACY, MACRO_F1]


class Evaluation:
    """Predictions against the truth. Rows of one group are resampled together."""

    def __init__(
        self,
        labels: Labels,
        gold: np.ndarray,
        predicted: np.ndarray,
        groups: np.ndarray | None = None,
    ) -> None:
        self._units = _row_statistics(labels, gold, predicted)
        self._is_grouped = False
        if groups is not None and len(np.unique(groups)) >= MIN_RESAMPLED_GROUPS:
            self._is_grouped = True
            self._units = _one_hot(np.unique(groups, return_inverse=True)[1]).T @ self._units
        self._sums = np.ones(self._units.shape[0]) @ self._units

    def score(self, metric: Metric) -> float:
        return float(metric.of_sums(self._sums))

    def interval(self, metric: Metric) -> tuple[float, float]:
        """A 95% interval: Wilson's for the accuracy of separate rows, else a bootstrap's."""
        count = self._units.shape[0]
        if metric is ACCURACY and not self._is_grouped:
            share, prior = self.score(metric) / 100, NORMAL_95**2 / count
            reach = np.sqrt(prior * (share * (1 - share) + prior / 4))
            low, high = 100 * (share + prior / 2 + np.array([-reach, reach])) / (1 + prior)
        else:
            random = np.random.default_rng(0)
            transposed = self._units.T
            sums = [
                transposed @ np.bincount(random.integers(count, size=count), minlength=count)
                for _ in range(RESAMPLES)
            ]
            low, high = np.percentile(metric.of_sums(np.array(sums)), [2.5, 97.5])
        return float(low), float(high)

    def p_value(self, other: "Evaluation", metric: Metric) -> float:
        """A two-sided randomisation test: how often swapping answers leaves as wide a gap."""
        swap = (other._units - self._units).T
        random = np.random.default_rng(0)
        moved = np.array([swap @ random.integers(2, size=swap.shape[1]) for _ in range(RESAMPLES)])
        gaps = metric.of_sums(self._sums + moved) - metric.of_sums(other._sums - moved)
        observed = abs(self.score(metric) - other.score(metric))
        return float((1 + (np.abs(gaps) >= observed - 1e-9).sum()) / (1 + RESAMPLES))


def _row_statistics(labels: Labels, gold: np.ndarray, predicted: np.ndarray) -> csr_matrix:
    if labels.are_ratings:
        x, y = gold - gold.mean(), predicted - gold.mean()
        return csr_matrix(np.column_stack([np.ones(len(x)), x, y, x * x, y * y, x * y]))
    classes = len(labels.classes)
    columns = np.column_stack([gold, classes + predicted, 2 * classes + gold])
    values = np.column_stack([np.ones((len(gold), 2)), gold == predicted])
    arrays = (values.ravel(), columns.ravel(), np.arange(0, columns.size + 1, 3))
    return csr_matrix(arrays, (len(gold), 3 * classes))


def _one_hot(numbers: np.ndarray) -> csr_matrix:
    return csr_matrix((np.ones(len(numbers)), numbers, np.arange(len(numbers) + 1)))
