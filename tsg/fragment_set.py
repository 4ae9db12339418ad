"""Weighted tree fragments as flat arrays."""

from typing import NamedTuple

import numpy as np


class FragmentSet(NamedTuple):
    """Fragments end to end, each in pre-order.

    Symbols number the grammar's labels first and its leaves after them. A label with no children
    is a substitution site.
    """

    symbols: np.ndarray  # int32
    arities: np.ndarray  # int32, how many children each symbol has
    logprobs: np.ndarray  # float64, one per fragment
    bounds: np.ndarray  # int64: fragment i is symbols[bounds[i]:bounds[i + 1]]

    @property
    def roots(self) -> np.ndarray:
        return self.symbols[self.bounds[:-1]]

    def spelling(self, index: int) -> list[tuple[int, int]]:
        """One fragment's (symbol, arity) pairs."""
        start, end = self.bounds[index : index + 2].tolist()
        return list(
            zip(self.symbols[start:end].tolist(), self.arities[start:end].tolist(), strict=True)
        )

    def subset(self, is_kept: np.ndarray) -> "FragmentSet":
        sizes = np.diff(self.bounds)
        places = np.repeat(is_kept, sizes)
        bounds = np.append(0, np.cumsum(sizes[is_kept]))
        return FragmentSet(
            self.symbols[places], self.arities[places], self.logprobs[is_kept], bounds
        )

    def frontiers(self) -> tuple[np.ndarray, np.ndarray]:
        """The childless symbols of all fragments end to end, and their bounds."""
        places = np.flatnonzero(self.arities == 0)
        return self.symbols[places], np.searchsorted(places, self.bounds)
