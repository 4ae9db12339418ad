"""A task: rows of text, their labels, and which rows train, tune and test."""

import hashlib
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from classify.labels import Labels
from features.extractor import Reading, Row
from features.ngram_files import LanguageModel

Notify = Callable[[str], None]


def quiet(message: str) -> None:
    """A `Notify` that says nothing."""


class Split(NamedTuple):
    """Row numbers, each array in increasing order."""

    train: np.ndarray
    dev: np.ndarray
    test: np.ndarray


@dataclass(frozen=True)
class Task:
    name: str
    rows: Sequence[Row]
    gold: np.ndarray  # each row's class number or rating
    labels: Labels
    splits: list[Split]  # several for cross-validation
    reading: Reading
    groups: np.ndarray | None = None  # rows of one group are not independent
    language_model: Callable[[], LanguageModel] | None = None  # makes the default for S2 and S3

    @property
    def test_rows(self) -> np.ndarray:
        """The test rows of every split, one split after another."""
        return np.concatenate([split.test for split in self.splits])

    def text(self, row: int) -> str:
        text = self.rows[row]
        return text if isinstance(text, str) else " ".join(text)

    def digest(self) -> str:
        """Changes with any row, label or split."""
        splits = [[part.tolist() for part in split] for split in self.splits]
        content = json.dumps([list(self.rows), self.gold.tolist(), splits, self.reading])
        return hashlib.sha256(content.encode()).hexdigest()


def deal(
    sizes: Sequence[int],
    shares: Sequence[float],
    random: np.random.Generator,
    strata: np.ndarray | None = None,
) -> np.ndarray:
    """Deal whole units of these sizes at random into parts, and give each unit's part.

    Each stratum is spread in the same shares, and no part is empty if there are units enough.
    """
    order = random.permutation(len(sizes))
    if strata is not None:
        order = order[np.argsort(strata[order], kind="stable")]
    parts = np.empty(len(sizes), int)
    filled = [0] * len(shares)
    for dealt, unit in enumerate(order.tolist()):
        size = sizes[unit]
        must_fill = filled.count(0) >= len(sizes) - dealt
        candidates = [part for part in range(len(shares)) if not (must_fill and filled[part])]
        parts[unit] = part = min(candidates, key=lambda p: (filled[p] + size / 2) / shares[p])
        filled[part] += size
    return parts


def sentence_key(row: Row) -> str:
    """What two copies of a sentence share, however they are spaced or capitalised."""
    return "".join(row.split() if isinstance(row, str) else row).casefold()
