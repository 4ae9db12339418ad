"""A back-off n-gram model as flat arrays, with the kernels that score and sample from it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tsg.jit import inlined, kernel

# Symbols are these three marks, then the words. No spelling names a mark.
UNKNOWN, START, END = 0, 1, 2
FIRST_WORD = 3
ROOT, ABSENT = 0, -1
MAX_REDRAWS = 100_000  # of one word; only a model that does not sum to one gets this far
PATIENCE = 100_000  # useless sentences in a row, after which drawing stops


class Level(NamedTuple):
    """The n-grams of one length, sorted by context and then by symbol."""

    context: np.ndarray  # the n-gram less its last symbol, as an index into the level before
    symbol: np.ndarray
    logprob: np.ndarray
    backoff: np.ndarray


class Trie(NamedTuple):
    """One node per n-gram: the root, every symbol in order, the bigrams, and so on."""

    symbol: np.ndarray
    logprob: np.ndarray  # natural log of P(symbol | the node's parent)
    backoff: np.ndarray  # natural log of the weight for symbols that are not the node's children
    first_child: np.ndarray  # the children of node n end where those of n + 1 begin

    @classmethod
    def from_levels(cls, levels: Sequence[Level]) -> "Trie":
        sizes = [1, *(len(level.symbol) for level in levels)]
        children = [
            np.bincount(level.context, minlength=size)
            for level, size in zip(levels, sizes, strict=False)
        ]
        leaves = np.zeros(sizes[-1], np.int64)

        def column(name: str, dtype: type) -> np.ndarray:
            parts = [[0], *(getattr(level, name) for level in levels)]
            return np.concatenate(parts, dtype=dtype, casting="same_kind")

        return cls(
            column("symbol", np.int32),
            column("logprob", np.float32),
            column("backoff", np.float32),
            np.concatenate([[1], *children, leaves]).cumsum(dtype=np.int32),
        )

    def levels(self, order: int) -> list[Level]:
        """Undo `from_levels`."""
        levels = []
        start, end = ROOT, ROOT + 1
        for _ in range(order):
            bounds = self.first_child[start : end + 1]
            context = np.repeat(np.arange(end - start), np.diff(bounds))
            start, end = bounds[0], bounds[-1]
            nodes = slice(start, end)
            levels.append(
                Level(context, self.symbol[nodes], self.logprob[nodes], self.backoff[nodes])
            )
        return levels


@inlined
def _child(symbols: np.ndarray, first_child: np.ndarray, node: int, symbol: int) -> int:
    if node == ROOT:
        return 1 + symbol
    if node == ABSENT:
        return ABSENT
    low, end = first_child[node], first_child[node + 1]
    high = end
    while low < high:
        middle = (low + high) >> 1
        if symbols[middle] < symbol:
            low = middle + 1
        else:
            high = middle
    return low if low < end and symbols[low] == symbol else ABSENT


@inlined
def _begin_sentence(contexts: np.ndarray) -> None:
    """`contexts[k]` is the node of the last k symbols."""
    contexts[:] = ABSENT
    contexts[0] = ROOT
    contexts[1] = 1 + START


@kernel
def score(trie: Trie, order: int, stream: np.ndarray) -> np.ndarray:
    """The log probability of each symbol in a stream of sentences, each closed by END."""
    symbols, logprob, backoff, first_child = trie
    scores = np.zeros(len(stream))
    contexts = np.empty(order + 1, np.int64)
    _begin_sentence(contexts)
    for position, symbol in enumerate(stream):
        found = False
        for length in range(order - 1, -1, -1):
            context = contexts[length]
            node = contexts[length + 1] = _child(symbols, first_child, context, symbol)
            if found or context == ABSENT:
                continue
            found = node != ABSENT
            scores[position] += logprob[node] if found else backoff[context]
        if symbol == END:
            _begin_sentence(contexts)
    return scores


@kernel
def _draw_word(
    trie: Trie, cumulative: np.ndarray, contexts: np.ndarray, random: np.random.Generator
) -> int:
    """Draw a word or END after `contexts`, or give ABSENT if the model offers neither.

    Backing off draws from the shorter context until that gives a symbol which the longer one
    does not list. That is exact for any back-off model and needs no normalising sum.
    """
    symbols, _, _, first_child = trie
    longest = len(contexts) - 1
    length = longest
    for _ in range(MAX_REDRAWS):
        context = contexts[length]
        if context == ABSENT:
            length -= 1
            continue
        start, end = first_child[context], first_child[context + 1]
        target = cumulative[start - 1] + random.random()
        if target >= cumulative[end - 1]:
            length = max(length - 1, 0)
            continue
        symbol = symbols[start + np.searchsorted(cumulative[start:end], target, side="right")]
        while (
            length < longest
            and _child(symbols, first_child, contexts[length + 1], symbol) == ABSENT
        ):
            length += 1
        if length == longest and symbol >= END:
            return symbol
    return ABSENT


@kernel
def sample(
    trie: Trie,
    cumulative: np.ndarray,
    order: int,
    count: int,
    max_length: int,
    random: np.random.Generator,
) -> np.ndarray:
    """Draw up to `count` sentences of 1 to `max_length` words, as one stream.

    `cumulative` is the running sum of the nodes' probabilities.
    """
    symbols, _, _, first_child = trie
    stream = np.empty(max_length + 1, np.int32)
    contexts = np.empty(order, np.int64)
    used = misses = 0
    while count > 0 and misses < PATIENCE:
        if used + max_length >= len(stream):
            stream = np.concatenate((stream, stream))
        _begin_sentence(contexts)
        misses += 1
        for length in range(max_length + 1):
            symbol = stream[used + length] = _draw_word(trie, cumulative, contexts, random)
            if symbol == ABSENT:
                misses += MAX_REDRAWS // 100  # as costly as many sentences
            elif symbol == END and length > 0:
                used += length + 1
                count -= 1
                misses = 0
            if symbol < FIRST_WORD:
                break
            for shorter in range(order - 2, -1, -1):
                contexts[shorter + 1] = _child(symbols, first_child, contexts[shorter], symbol)
    return stream[:used]
