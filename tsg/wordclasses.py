"""Word classes from raw text, by the exchange algorithm (Kneser and Ney 1993).

Each word in turn moves to the class that makes the text likeliest under a class bigram model.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import count

import numpy as np

from tsg.errors import InputError
from tsg.jit import kernel

MAX_CLASSES = 4096  # the table of class pairs grows with the square
# Frequent words settle first, as (words for each class, most sweeps), and then all words.
EARLY_STAGES = ((4, 6), (16, 8), (64, 6))
FINAL_SWEEPS = 6
TABULATED_COUNTS = 1 << 20

# For word w, its neighbours and how often each occurs are at indptr[w] : indptr[w + 1].
Neighbours = tuple[np.ndarray, np.ndarray, np.ndarray]


def learn_word_classes(
    sentences: Iterable[Sequence[str]], classes: int = 256, min_count: int = 3
) -> dict[str, int]:
    """Give a class to each word that the token lists hold at least `min_count` times.

    Case matters. The result lists words from commonest to rarest, and classes are numbered
    from 0 in that order. Nothing is random.
    """
    if not 1 <= classes <= MAX_CLASSES:
        raise InputError(f"the number of word classes is from 1 to {MAX_CLASSES}, not {classes}")
    words, stream = rank_words(sentences, min_count)
    return dict(zip(words, exchange(stream, len(words), classes).tolist(), strict=True))


def rank_words(sentences: Iterable[Sequence[str]], min_count: int) -> tuple[list[str], np.ndarray]:
    """The words from commonest to rarest, and the text as their ranks.

    Any rarer word is `len(words)`, and `len(words) + 1` closes each sentence.
    """
    numbers: dict[str, int] = defaultdict(count(1).__next__)
    numbered: list[int] = []
    for tokens in sentences:
        if isinstance(tokens, str):
            raise InputError("word classes are learned from a list of token lists, not strings")
        numbered += map(numbers.__getitem__, tokens)
        numbered.append(0)
    stream = np.array(numbered, np.int32)
    frequency = np.bincount(stream, minlength=1)[1:]
    kept = np.argsort(-frequency, kind="stable")[: np.count_nonzero(frequency >= min_count)]
    ranks = np.full(len(numbers) + 1, len(kept), np.int32)
    ranks[0] = len(kept) + 1
    ranks[kept + 1] = np.arange(len(kept))
    spellings = list(numbers)
    return [spellings[number] for number in kept], ranks[stream]


def exchange(stream: np.ndarray, word_count: int, classes: int) -> np.ndarray:
    """The class of each word of a text as `rank_words` gives it."""
    from scipy import sparse

    size = word_count + 2
    bigrams = sparse.csr_array((np.ones(len(stream)), (np.roll(stream, 1), stream)), (size, size))
    bigrams = bigrams.astype(np.int64)
    following, preceding = ((m.indptr, m.indices, m.data) for m in (bigrams, bigrams.T.tocsr()))

    # Two more classes hold the words that are rare or not yet placed, and the sentence boundary.
    class_of = np.full(size, classes)
    class_of[-1] = classes + 1
    seeds = min(classes, word_count)
    class_of[:seeds] = np.arange(seeds)
    pairs = np.zeros((classes + 2, classes + 2), np.int64)
    listed = bigrams.tocoo()
    np.add.at(pairs, (class_of[listed.row], class_of[listed.col]), listed.data)

    counts = np.arange(TABULATED_COUNTS)
    table = counts * np.log(np.maximum(counts, 1))
    for per_class, sweeps in (*EARLY_STAGES, (word_count, FINAL_SWEEPS)):
        active = min(per_class * classes, word_count)
        for _ in range(sweeps):
            if not _sweep(following, preceding, class_of, pairs, active, table):
                break
    _, commonest, dense = np.unique(class_of[:word_count], return_index=True, return_inverse=True)
    return commonest.argsort().argsort()[dense]


@kernel
def _x_log_x(x: int, table: np.ndarray) -> float:
    return table[np.uint64(x)] if x < len(table) else x * np.log(x)


@kernel
def _growth(x: int, added: int, table: np.ndarray) -> float:
    return _x_log_x(x + added, table) - _x_log_x(x, table)


@kernel
def _tally(neighbours: Neighbours, word: int, class_of: np.ndarray, by_class: np.ndarray) -> int:
    """Count a word's other neighbours by class, and return how often it is its own."""
    indptr, others, counts = neighbours
    by_class[:] = 0
    repeats = 0
    for index in range(indptr[word], indptr[word + 1]):
        if others[index] == word:
            repeats = counts[index]
        else:
            by_class[class_of[others[index]]] += counts[index]
    return repeats


@kernel
def _shift(
    pairs: np.ndarray, home: int, after: np.ndarray, before: np.ndarray, repeats: int, sign: int
) -> None:
    """Add a word's bigrams to those of class `home`, or take them away."""
    for other in range(len(pairs)):
        if after[other]:
            pairs[home, other] += sign * after[other]
        if before[other]:
            pairs[other, home] += sign * before[other]
    pairs[home, home] += sign * repeats


@kernel
def _add_gains(gains: np.ndarray, pairs: np.ndarray, added: np.ndarray, table: np.ndarray) -> None:
    for other in range(len(pairs)):
        amount = added[other]
        if amount:
            row = pairs[other]
            for candidate in range(len(gains)):
                gains[candidate] += _growth(row[candidate], amount, table)


@kernel
def _sweep(
    following: Neighbours,
    preceding: Neighbours,
    class_of: np.ndarray,
    pairs: np.ndarray,
    active: int,
    table: np.ndarray,
) -> int:
    """Move each of the first `active` words to its best class, and count those that moved.

    The log likelihood is, up to a constant, the sum of n log n over the counts of class pairs
    less twice that sum over the counts of classes.
    """
    classes = len(pairs) - 2
    transposed = pairs.T.copy()  # so that columns are read as fast as rows
    totals = pairs.sum(axis=1)
    after, before = np.empty((2, len(pairs)), np.int64)
    gains = np.empty(classes)
    moved = 0
    for word in range(active):
        repeats = _tally(following, word, class_of, after)
        _tally(preceding, word, class_of, before)
        frequency = after.sum() + repeats
        old = class_of[word]
        _shift(pairs, old, after, before, repeats, -1)
        _shift(transposed, old, before, after, repeats, -1)
        totals[old] -= frequency

        for home in range(classes):
            # The row and the column meet in one cell, which must grow once and not twice.
            cell = pairs[home, home]
            gains[home] = (
                _growth(cell, after[home] + before[home] + repeats, table)
                - _growth(cell, after[home], table)
                - _growth(cell, before[home], table)
                - 2 * _growth(totals[home], frequency, table)
            )
        _add_gains(gains, pairs, before, table)
        _add_gains(gains, transposed, after, table)
        new = int(gains.argmax())
        if old < classes and gains[old] > gains[new] - 1e-6:  # rounding must not cause a move
            new = old

        _shift(pairs, new, after, before, repeats, 1)
        _shift(transposed, new, before, after, repeats, 1)
        totals[new] += frequency
        class_of[word] = new
        moved += new != old
    return moved
