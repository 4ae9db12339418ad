"""Events about single tokens, made for a whole batch at once."""

from collections.abc import Sequence
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np

from features.events import Events
from features.word_vocabulary import Text


class Labels(NamedTuple):
    """One of a few names for each of many events."""

    names: Sequence[str]
    ids: np.ndarray

    def at(self, chosen: np.ndarray) -> "Labels":
        return Labels(self.names, self.ids[chosen])


def binned(quantity: str, values: np.ndarray, edges: Sequence[float] | np.ndarray) -> Labels:
    """Name values by their range, which holds its lower edge: `gain 0.5 to 1`."""
    marks = [f"{round(edge, 2) + 0:g}" for edge in edges]
    inner = (f"{low} to {high}" for low, high in pairwise(marks))
    ranges = [f"under {marks[0]}", *inner, f"{marks[-1]} or more"]
    return Labels([f"{quantity} {span}" for span in ranges], np.digitize(values, edges))


def crossed(*parts: Labels) -> Labels:
    """Name each event by all its labels together."""
    names = [", ".join(names) for names in product(*(part.names for part in parts))]
    sizes = [len(part.names) for part in parts]
    return Labels(names, np.ravel_multi_index([part.ids for part in parts], sizes))


class TokenEvents:
    """Gathers events by their index in a `Text`. The end of a sentence counts as its last token."""

    def __init__(self, text: Text) -> None:
        self._text = text
        self._names: list[str] = []
        self._columns: list[tuple[np.ndarray, ...]] = []

    def add(
        self,
        labels: Labels | str,
        tokens: np.ndarray | None = None,
        values: np.ndarray | float = 1.0,
        reach: int = 0,
    ) -> None:
        """Add an event for each of `tokens` (by default, all), also about `reach` tokens before."""
        text = self._text
        if tokens is None:
            tokens = np.arange(len(text.words))
        if isinstance(labels, str):
            labels = Labels([labels], np.zeros(len(tokens), int))
        positions = text.positions[tokens]
        ends = positions + (text.words[tokens] != 0)
        starts = np.maximum(np.minimum(positions - reach, ends - 1), 0)
        ids = len(self._names) + labels.ids
        self._names += labels.names
        each = np.broadcast_to(values, len(tokens))
        self._columns.append((ids, text.sentences[tokens], each, starts, ends))

    def events(self) -> Events:
        ids, *others = map(np.concatenate, zip(*self._columns, strict=True))
        is_used = np.bincount(ids, minlength=len(self._names)) > 0
        names = [self._names[used] for used in np.flatnonzero(is_used)]
        return Events(names, (is_used.cumsum() - 1)[ids], *others)
