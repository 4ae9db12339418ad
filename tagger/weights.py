"""The sparse tagger's weights: by item as they are learned, and by feature as they are used."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

# Weights are whole multiples of a unit. A coarse one keeps files small, but a ranking turns on
# the sum of many small weights.
COARSE, FINE = np.dtype(np.int8), np.dtype(np.int16)
UNITS = {COARSE: 1 / 64, FINE: 1 / 1024}
_SMALLEST = 2  # in units


class Weights(NamedTuple):
    """Feature f has the weights `values[starts[f]:starts[f + 1]]` for the `labels` there."""

    keys: np.ndarray
    starts: np.ndarray
    labels: np.ndarray
    values: np.ndarray
    bias: np.ndarray  # one for each label


class Solution(NamedTuple):
    """One item's weights. If a key comes twice, both of its values count."""

    keys: np.ndarray = np.empty(0, np.uint64)
    values: np.ndarray = np.empty(0)
    bias: float = 0


def gathered(solutions: Sequence[Solution], dtype: np.dtype = COARSE) -> Weights:
    """Every label's weights, rounded, without the smallest."""
    keys = np.concatenate([each.keys for each in [Solution(), *solutions]])
    values = np.concatenate([each.values for each in [Solution(), *solutions]])
    unit, largest = UNITS[dtype], np.iinfo(dtype).max
    values = np.round(values / unit)
    labels = np.repeat(np.arange(len(solutions)), [len(each.keys) for each in solutions])
    order = np.argsort(keys, kind="stable")
    order = order[np.abs(values[order]) >= _SMALLEST]
    distinct, starts = np.unique(keys[order], return_index=True)
    return Weights(
        distinct,
        np.r_[starts, len(order)].astype(np.int32),
        labels[order].astype(np.uint16),
        values[order].clip(-largest, largest).astype(dtype),
        np.array([round(each.bias / unit) for each in solutions], np.int64),
    )


def feature_sizes(positives: np.ndarray, total: int) -> np.ndarray:
    """The values of features that so many `positives` have, of an item's `total` marked spans.

    A larger feature is cheaper to use, so an item is learned from what its spans share. With a
    handful of spans, the weight would otherwise spread over their chance neighbours.
    """
    return 0.3 + np.sqrt(np.maximum(positives - 1, 0) / max(total - 1, 1))
