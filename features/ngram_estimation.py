"""Interpolated modified Kneser-Ney estimation (Chen and Goodman 1998), as lmplz does it."""

from typing import NamedTuple

import numpy as np

from features.ngram_trie import ABSENT, END, START, Level
from tsg.jit import kernel

# For counts 0, 1, 2 and 3 or more, where there is too little text to estimate them.
FALLBACK_DISCOUNTS = (0.0, 0.5, 1.0, 1.5)


class Counts(NamedTuple):
    """The n-grams of one length, in the order of a `Level`."""

    context: np.ndarray
    symbol: np.ndarray
    suffix: np.ndarray  # the n-gram less its first symbol, as an index into the level before
    occurrences: np.ndarray


def count_ngrams(stream: np.ndarray, symbol_count: int, order: int) -> list[Counts]:
    """Count the n-grams of each length in a stream of sentences, each closed by END."""
    stream = np.insert(stream, np.flatnonzero(np.roll(stream, 1) == END), START)
    root = np.zeros(symbol_count, np.int32)
    frequency = np.bincount(stream, minlength=symbol_count)
    levels = [Counts(root, np.arange(symbol_count), root, frequency)]
    ending_at = stream
    by_symbol = _sort_positions(stream, frequency)
    for _ in range(order - 1):
        ending_at, *columns = _lengthen(stream, by_symbol, ending_at, levels[-1].occurrences)
        levels.append(Counts(*columns))
    return levels


def kneser_ney(levels: list[Counts]) -> list[Level]:
    """Smooth counts into probabilities, with the interpolation weights as back-off weights."""
    lower = np.array([1 / (len(levels[0].symbol) - 1)])  # uniform over all but START
    smoothed: list[Level] = []
    for length, level in enumerate(levels, 1):
        counts = level.occurrences
        if length < len(levels):
            # Only an n-gram that opens a sentence has no left neighbour; it keeps its own count.
            neighbours = np.bincount(levels[length].suffix, minlength=len(counts))
            counts = np.where(neighbours > 0, neighbours, counts)
        if length == 1:
            counts[START] = 0
        discount = _discounts(counts)[np.minimum(counts, 3)]
        total = np.bincount(level.context, counts, len(lower))
        spare = np.bincount(level.context, discount, len(lower))
        weight = np.divide(spare, total, out=np.ones(len(lower)), where=total > 0)
        lower = (counts - discount) / total[level.context] + (
            weight[level.context] * lower[level.suffix]
        )
        if smoothed:
            smoothed[-1].backoff[:] = np.log(weight)
        logprob = np.log(lower).astype(np.float32)
        smoothed.append(Level(level.context, level.symbol, logprob, np.zeros_like(logprob)))
    smoothed[0].logprob[START] = -np.inf
    return smoothed


def _discounts(counts: np.ndarray) -> np.ndarray:
    seen = np.bincount(np.minimum(counts, 5), minlength=6)[1:5]  # once, ..., four times
    if seen.all():
        times = np.arange(1, 4)
        ratio = seen[0] / (seen[0] + 2 * seen[1])
        discounts = times - (times + 1) * ratio * seen[1:] / seen[:-1]
        if (discounts > 0).all():
            return np.concatenate([[0.0], discounts])
    return np.array(FALLBACK_DISCOUNTS)


@kernel
def _sort_positions(stream: np.ndarray, frequency: np.ndarray) -> np.ndarray:
    cursor = np.cumsum(frequency) - frequency
    positions = np.empty(len(stream), np.int32)
    for position, symbol in enumerate(stream):
        positions[cursor[symbol]] = position
        cursor[symbol] += 1
    return positions


@kernel
def _lengthen(
    stream: np.ndarray, by_symbol: np.ndarray, ending_at: np.ndarray, occurrences: np.ndarray
) -> tuple[np.ndarray, ...]:
    """From the n-gram that ends at each position, find the (n+1)-grams and their `Counts`.

    Dealing positions out to their contexts in order of symbol sorts them in linear time.
    """
    starts = np.cumsum(occurrences) - occurrences
    cursor = starts.copy()
    positions = np.empty(len(stream), np.int32)
    for position in by_symbol:
        before = ending_at[position - 1]
        if stream[position] != START and before != ABSENT:
            positions[cursor[before]] = position
            cursor[before] += 1

    longer_ending_at = np.full(len(stream), ABSENT, np.int32)
    context, symbol, suffix = np.empty((3, len(stream)), np.int32)
    counts = np.zeros(len(stream), np.int64)
    last = -1
    for before in range(len(starts)):
        for position in positions[starts[before] : cursor[before]]:
            if last < 0 or context[last] != before or suffix[last] != ending_at[position]:
                last += 1
                context[last] = before
                symbol[last] = stream[position]
                suffix[last] = ending_at[position]
            counts[last] += 1
            longer_ending_at[position] = last
    size = last + 1
    return longer_ending_at, context[:size], symbol[:size], suffix[:size], counts[:size]
