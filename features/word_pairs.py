"""Counts of adjacent words, which refine what their classes predict."""

from collections.abc import Mapping

import numpy as np

from features.word_vocabulary import Text, Vocabulary
from tsg import storage

MIN_COUNT = 2
DISCOUNT = 1.2


class PairCounts:
    """The pairs seen at least MIN_COUNT times, as sorted keys of both words' numbers."""

    def __init__(self, keys: np.ndarray, counts: np.ndarray, word_count: int) -> None:
        self.keys = keys
        self.counts = counts
        # After each word, how much of its count the listed pairs keep for themselves.
        self._claimed = np.bincount(keys >> 32, counts - DISCOUNT, word_count)

    @classmethod
    def learn(cls, text: Text, vocabulary: Vocabulary) -> "PairCounts":
        keys, counts = np.unique(_keys(text), return_counts=True)
        return cls(keys[counts >= MIN_COUNT], counts[counts >= MIN_COUNT], len(vocabulary.words))

    def seen(self, text: Text) -> np.ndarray:
        """How often each token was seen after the word before it; 0 if too seldom to keep."""
        keys = _keys(text)
        found = np.searchsorted(self.keys[:-1], keys)
        return np.where(self.keys[found] == keys, self.counts[found], 0)

    def count(self, first: int, second: int) -> int:
        """The same for one pair of word numbers."""
        found = self.keys[:-1].searchsorted(key := first << 32 | second)
        return int(self.counts[found]) if self.keys[found] == key else 0

    def logprobs(self, text: Text, vocabulary: Vocabulary, fallback: np.ndarray) -> np.ndarray:
        """Each token's log probability by absolute discounting, over another model's."""
        before = text.back(text.words, 1)
        total = vocabulary.counts[before]
        own = np.maximum(self.seen(text) - DISCOUNT, 0)
        return np.log((own + (total - self._claimed[before]) * np.exp(fallback)) / total)

    def to_arrays(self) -> storage.Arrays:
        # Small gaps compress well, and better still with their bytes grouped by significance.
        gaps = np.diff(self.keys, prepend=0)
        columns = np.stack([gaps, self.counts]).astype("<i8")
        return {"bytes": columns.view(np.uint8).reshape(-1, 8).T.copy()}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], vocabulary: Vocabulary) -> "PairCounts":
        gaps, counts = arrays["bytes"].T.copy().view("<i8").reshape(2, -1)
        return cls(gaps.cumsum(), counts, len(vocabulary.words))


def _keys(text: Text) -> np.ndarray:
    return text.back(text.words, 1) << 32 | text.words
