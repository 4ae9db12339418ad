"""Interpolated modified Kneser-Ney estimation (Chen and Goodman 1998), as lmplz does it."""

from typing import NamedTuple

import numpy as np

from features.ngram_trie import END, START, Level

# For counts 0, 1, 2 and 3 or more, where there is too little text to estimate them.
FALLBACK_DISCOUNTS = (0.0, 0.5, 1.0, 1.5)
LOW_HALF = (1 << 32) - 1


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
    levels = [Counts(root, np.arange(symbol_count, dtype=np.int32), root, frequency)]
    ending_at = stream.astype(np.int64)  # the index of the n-gram that ends at each position
    reaches = stream != START  # whether the sentence so far is long enough for an n-gram
    for length in range(2, order + 1):
        # An n-gram is the pair of its context and its suffix, and pairs sort as n-grams do.
        pairs = (ending_at[:-1] << 32 | ending_at[1:])[reaches[1:]]
        if length < order:
            ranking = _argsort_pairs(pairs)
            pairs = pairs[ranking]
        else:
            pairs.sort()
        firsts = np.flatnonzero(np.diff(pairs, prepend=-1))
        occurrences = np.diff(firsts, append=len(pairs))
        if length < order:
            ending_at[np.flatnonzero(reaches)[ranking]] = np.arange(len(firsts)).repeat(occurrences)
            reaches[1:] = reaches[1:] & reaches[:-1]
        pairs = pairs[firsts]
        context, suffix = pairs >> 32, pairs & LOW_HALF
        levels.append(Counts(context, levels[-1].symbol[suffix], suffix, occurrences))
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


def _argsort_pairs(pairs: np.ndarray) -> np.ndarray:
    """Sort by each half in turn with the index in the other, as `sort` outruns `argsort`."""
    index = np.arange(len(pairs))
    by_low = np.sort(pairs << 32 | index) & LOW_HALF
    return by_low[np.sort(pairs[by_low] & ~LOW_HALF | index) & LOW_HALF]
