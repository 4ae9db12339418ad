"""What a feature set counts: named events, each with a value and the tokens it is about."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

# Name, value, first token, and one past the last token. A name has no line break.
Event = tuple[str, float, int, int]


class Events(NamedTuple):
    """The events of a batch of sentences, as parallel arrays in any order.

    A feature's value in a sentence is the sum over the sentence's events of that name.
    """

    names: Sequence[str]  # may hold repeats, so that nobody need look for them
    name_ids: np.ndarray  # positions in `names`
    sentences: np.ndarray  # positions in the batch
    values: np.ndarray
    starts: np.ndarray
    ends: np.ndarray

    @classmethod
    def from_lists(cls, per_sentence: Iterable[Iterable[Event]]) -> "Events":
        """Gather events that were counted one sentence at a time."""
        fields: list = []
        sizes = []
        for events in per_sentence:
            before = len(fields)
            fields.extend(chain.from_iterable(events))
            sizes.append((len(fields) - before) // 4)
        return cls(
            names=fields[0::4],
            name_ids=np.arange(len(fields) // 4),
            sentences=np.repeat(np.arange(len(sizes)), sizes),
            values=np.array(fields[1::4], np.float64),
            starts=np.array(fields[2::4], np.int32),
            ends=np.array(fields[3::4], np.int32),
        )

    def of_sentence(self, position: int) -> list[Event]:
        """One sentence's events, to read."""
        return [
            (
                self.names[self.name_ids[event]],
                float(self.values[event]),
                int(self.starts[event]),
                int(self.ends[event]),
            )
            for event in np.flatnonzero(self.sentences == position)
        ]
