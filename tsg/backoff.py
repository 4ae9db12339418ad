"""A conditional distribution, smoothed by backing off through stages of hashed contexts.

An event is a row of integer facts. One fact is the outcome, and a context is a choice of others.
A context that was seen refines the estimate `lower` of the stages before its own:

    P(outcome) = (count - discount + escape * lower) / (total + novelty * distinct outcomes)

where `escape` is what discounting, novelty and pruning leave over. A stage's estimate is the mean
of its contexts'. As in Kneser-Ney smoothing, a stage counts only events that were new to the next.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from tsg.jit import inlined, kernel
from tsg.storage import Arrays

OUTCOME_BITS = 24
MAX_OUTCOMES = 1 << OUTCOME_BITS
NO_FACT = -1
MAX_LOAD = 0.9
NEVER_PRUNED = 1 << 40  # added to a count while training


class Design(NamedTuple):
    """What a distribution predicts, and from what."""

    outcome: int
    baseline: tuple[int, ...]  # the one context of a plain estimate, to compare with
    stages: list[list[tuple[int, ...]]]  # each a list of contexts; the most general stage first
    discount: float
    novelty: float  # further escape weight for each distinct outcome, as in Witten-Bell

    def plan(self) -> tuple[np.ndarray, np.ndarray]:
        """The contexts as padded rows, the baseline's first, and the rows where stages start."""
        contexts = [self.baseline, *(context for stage in self.stages for context in stage)]
        width = max(map(len, contexts))
        rows = [[*context, *[NO_FACT] * (width - len(context))] for context in contexts]
        return np.array(rows, np.int64), np.cumsum([1, *map(len, self.stages)])


class Counts(NamedTuple):
    """Outcome counts, grouped by context."""

    contexts: np.ndarray  # sorted 32-bit hashes
    sizes: np.ndarray  # how many outcomes each context has
    pruned: np.ndarray  # the total count that pruning took from each context
    outcomes: np.ndarray  # sorted within a context
    counts: np.ndarray


class BackoffModel:
    """A distribution over the outcomes below `outcome_count`."""

    def __init__(self, design: Design, outcome_count: int, counts: Counts) -> None:
        self.design = design
        self.outcome_count = outcome_count
        self.counts = counts
        self._plan = design.plan()
        self._index = _build_index(*counts, design.discount, design.novelty)

    @classmethod
    def estimate(
        cls, design: Design, outcome_count: int, batches: Iterable[np.ndarray], min_count: int = 1
    ) -> "BackoffModel":
        """Count batches of events. Past the first stage, drop counts under `min_count`."""
        plan, stages = design.plan()
        table, used = np.zeros((1, 2), np.int64), 0
        for events in batches:
            most = used + len(events) * len(plan)
            if most >= MAX_LOAD * len(table):
                table = _resized(table, int(2 * most / MAX_LOAD) + 1)
            used += _count(events, design.outcome, plan, stages, table)
        keys, counts = table[table[:, 1] > 0].T
        return cls(design, outcome_count, _group(keys, counts % NEVER_PRUNED, counts >= min_count))

    def logprobs(self, events: np.ndarray, *, baseline: bool = False) -> np.ndarray:
        """The natural log probability of each event's outcome."""
        plan, stages = self._plan
        stages = np.array([0, 1]) if baseline else stages
        uniform = 1 / self.outcome_count
        return _logprobs(events, self.design.outcome, plan, stages, uniform, *self._index)

    def to_arrays(self) -> Arrays:
        # Gaps between hashes, and numbers split into planes of bytes, compress far better.
        gaps = self.counts._replace(contexts=np.diff(self.counts.contexts, prepend=0))
        return {
            name: values.astype("<u4").view(np.uint8).reshape(-1, 4).T.copy()
            for name, values in gaps._asdict().items()
        }

    @classmethod
    def from_arrays(cls, design: Design, outcome_count: int, arrays: Arrays) -> "BackoffModel":
        gaps = Counts(*(arrays[name].T.copy().view("<u4").ravel() for name in Counts._fields))
        contexts = np.cumsum(gaps.contexts, dtype=np.uint32)
        return cls(design, outcome_count, gaps._replace(contexts=contexts))


def _group(keys: np.ndarray, counts: np.ndarray, kept: np.ndarray) -> Counts:
    """Gather the `kept` counts by context, and note what each context lost."""
    order = np.argsort(keys)
    keys, counts, kept = keys[order], counts[order], kept[order]
    contexts = keys >> OUTCOME_BITS
    starts = np.flatnonzero(np.diff(contexts, prepend=-1))
    sizes = np.add.reduceat(kept, starts, dtype=np.int64)
    pruned = np.add.reduceat(counts * ~kept, starts)
    alive = sizes > 0
    columns = contexts[starts[alive]], sizes[alive], pruned[alive]
    return Counts(
        *(part.astype(np.uint32) for part in (*columns, keys[kept] % MAX_OUTCOMES, counts[kept]))
    )


@inlined
def _hash_context(events: np.ndarray, row: int | np.integer, plan: np.ndarray, context: int) -> int:
    state = np.uint64(context + 1) * np.uint64(0xD6E8FEB86659FD93)
    for position in range(plan.shape[1]):
        fact = plan[context, position]
        if fact == NO_FACT:
            break
        state = (state ^ np.uint64(events[row, fact])) * np.uint64(0x9E3779B97F4A7C15)
        state ^= state >> np.uint64(29)
    return np.int64(state >> np.uint64(32))  # type: ignore[return-value]


@inlined
def _slot_of(key: int, table: np.ndarray) -> int:
    """Where a key is or belongs in an open-addressed table of (key, count)."""
    slot = _home((key >> OUTCOME_BITS ^ key * 0x9E3779B1) & 0xFFFFFFFF, table)
    while table[slot, 1] and table[slot, 0] != key:
        slot = slot + 1 if slot + 1 < len(table) else 0
    return slot


@kernel
def _resized(table: np.ndarray, size: int) -> np.ndarray:
    larger = np.zeros((size, 2), np.int64)
    for row in range(len(table)):
        if table[row, 1]:
            slot = _slot_of(table[row, 0], larger)
            larger[slot, 0], larger[slot, 1] = table[row, 0], table[row, 1]
    return larger


@kernel
def _count(
    events: np.ndarray, outcome: int, plan: np.ndarray, stages: np.ndarray, table: np.ndarray
) -> int:
    """Add events to the table, and return the number of new keys."""
    added = 0
    # The baseline is stage -1 here. It counts every event, as the last stage does.
    counted = np.ones(len(events), np.bool_)
    for stage in range(len(stages) - 2, -2, -1):
        rows = np.flatnonzero(counted) if stage >= 0 else np.arange(len(events))
        counted[:] = False
        for context in range(stages[stage] if stage >= 0 else 0, stages[stage + 1]):
            for row in rows:
                key = (
                    _hash_context(events, row, plan, context) << OUTCOME_BITS | events[row, outcome]
                )
                slot = _slot_of(key, table)
                if table[slot, 1] == 0:
                    table[slot, 0], table[slot, 1] = key, NEVER_PRUNED if stage <= 0 else 0
                    counted[row] = True
                    added += 1
                table[slot, 1] += 1
    return added


@kernel
def _build_index(
    contexts: np.ndarray,
    sizes: np.ndarray,
    pruned: np.ndarray,
    outcomes: np.ndarray,
    counts: np.ndarray,
    discount: float,
    novelty: float,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Lay the counts out so that a look-up touches little memory.

    `slots` is an open-addressed table of (hash, first entry). A context's first entry holds its
    size and the weight of `lower`; those after it hold each outcome and its own probability.
    """
    slots = np.zeros((2 * len(contexts) + 1, 2), np.uint32)
    entries = np.zeros(1 + len(contexts) + len(counts), np.uint32)
    weights = np.zeros(len(entries), np.float32)
    entry, start = np.int64(1), np.int64(0)  # entry 0 marks an empty slot
    for context in range(len(contexts)):
        slot = _home(contexts[context], slots)
        while slots[slot, 1]:
            slot = (slot + 1) % len(slots)
        slots[slot, 0], slots[slot, 1] = contexts[context], entry
        size = np.int64(sizes[context])
        total = counts[start : start + size].sum() + pruned[context] + novelty * size
        entries[entry] = size
        weights[entry] = (pruned[context] + (discount + novelty) * size) / total
        for offset in range(size):
            entries[entry + 1 + offset] = outcomes[start + offset]
            weights[entry + 1 + offset] = (counts[start + offset] - discount) / total
        entry += 1 + size
        start += size
    return slots, entries, weights


@inlined
def _home(hashed: int, slots: np.ndarray) -> int:
    return np.int64(hashed) * len(slots) >> 32  # type: ignore[return-value]


@kernel
def _logprobs(
    events: np.ndarray,
    outcome: int,
    plan: np.ndarray,
    stages: np.ndarray,
    uniform: float,
    slots: np.ndarray,
    entries: np.ndarray,
    weights: np.ndarray,
) -> np.ndarray:
    probabilities = np.full(len(events), uniform)
    for stage in range(len(stages) - 1):
        changes = np.zeros(len(events))
        for context in range(stages[stage], stages[stage + 1]):
            for row in range(len(events)):
                hashed = _hash_context(events, row, plan, context)
                slot = _home(hashed, slots)
                while slots[slot, 1] and slots[slot, 0] != hashed:
                    slot = slot + 1 if slot + 1 < len(slots) else 0
                first = np.int64(slots[slot, 1])
                if first:
                    changes[row] -= (1.0 - weights[first]) * probabilities[row]
                    low, size = first + 1, np.int64(entries[first])
                    while size > 1:
                        half = size >> 1
                        low += half if entries[low + half] <= events[row, outcome] else 0
                        size -= half
                    if entries[low] == events[row, outcome]:
                        changes[row] += weights[low]
        probabilities += changes / (stages[stage + 1] - stages[stage])
    return np.log(probabilities)
