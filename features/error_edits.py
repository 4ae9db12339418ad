"""How much likelier a token's bigrams would be after a small edit there."""

from functools import cache, lru_cache

import numpy as np

from features import inflection
from features.word_model import english
from features.word_pairs import DISCOUNT
from features.word_vocabulary import FIRST_WORD, Text
from tsg.jit import inlined, kernel

ARTICLES = ("the", "a", "an")
PREPOSITIONS = ("of", "in", "to", "for", "on", "at", "with", "by", "from", "about")
LINKS = ("is", "are", "be", "have", "it", "that", "and", ",")
EDITS = (
    *("as it is", "deleted", "swapped", "inflected", "other preposition"),
    *("article added", "preposition added", "link added"),
)
MAX_FORMS = 7
HOPELESS = -20.0


def edit_gains(text: Text) -> np.ndarray:
    """For each of EDITS and each token, the gain in its neighbours' mutual information.

    The first row has no gain, but the token's mutual information with the one before.
    """
    words, rows = np.unique(text.words, return_inverse=True)
    forms = np.array([_forms(word) for word in words.tolist()]).reshape(-1, MAX_FORMS)
    return _gains(text.words, forms[rows], *_tables())


@lru_cache(inflection.MAX_REMEMBERED)
def _forms(word: int) -> list[int]:
    vocabulary = english().vocabulary
    others = inflection.other_forms(vocabulary.words[word].lower()) if word >= FIRST_WORD else []
    return ([vocabulary.index[form] for form in others] + [0] * MAX_FORMS)[:MAX_FORMS]


@cache
def _tables() -> tuple[tuple[np.ndarray, ...], np.ndarray, np.ndarray]:
    """The bigram model, the words to try adding, and which edit each of those makes."""
    vocabulary, pairs = english().vocabulary, english().pairs
    firsts, seconds = pairs.keys >> 32, pairs.keys & 0xFFFFFFFF
    size, classes, counts = vocabulary.class_count, vocabulary.classes, vocabulary.counts
    together = np.bincount(classes[firsts] * size + classes[seconds], pairs.counts, size * size)
    together = together.reshape(size, size) + 0.3
    class_ratios = together * together.sum() / np.outer(together.sum(1), together.sum(0))
    claimed = np.bincount(firsts, pairs.counts - DISCOUNT, len(counts))
    starts = np.searchsorted(firsts, np.arange(len(counts) + 1))
    followers = (starts, seconds.astype(np.int32), pairs.counts - DISCOUNT)
    model = (
        *followers,
        1 - claimed / counts,
        counts / np.sqrt(counts.sum()),
        classes,
        class_ratios,
    )
    groups = (ARTICLES, PREPOSITIONS, LINKS)
    added = np.array([vocabulary.index[word] for group in groups for word in group])
    rows = np.repeat(np.arange(len(groups)), list(map(len, groups))) + EDITS.index("article added")
    return model, added, rows


@inlined
def _ratio(model: tuple, first: int, second: int) -> float:
    """P(second | first) / P(second), by absolute discounting over a model of classes."""
    starts, followers, counts, spare, sizes, classes, class_ratios = model
    ratio = spare[first] * class_ratios[classes[first], classes[second]]
    low, high = starts[first], starts[first + 1]
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if followers[middle] <= second else (low, middle)
    if low < high and followers[low] == second:
        ratio += counts[low] / (sizes[first] * sizes[second])
    return ratio


@kernel
def _gains(
    words: np.ndarray, forms: np.ndarray, model: tuple, added: np.ndarray, rows: np.ndarray
) -> np.ndarray:
    sizes = model[4]
    size = len(words)
    fits = np.array([_ratio(model, words[i - 1], words[i]) for i in range(size)])
    best = np.full((len(EDITS), size), np.exp(HOPELESS))
    best[0] = fits
    for i in np.flatnonzero(words):  # word 0 stands both before and after a sentence
        before, word, after = words[i - 1], words[i], words[i + 1]
        both, skipping = fits[i] * fits[i + 1], _ratio(model, before, after)
        best[1, i] = skipping / both
        if after:
            swapped = skipping * _ratio(model, after, word) * _ratio(model, word, words[i + 2])
            best[2, i] = swapped / (both * fits[i + 2])
        for form in forms[i]:
            if form:
                fit = _ratio(model, before, form) * _ratio(model, form, after)
                best[3, i] = max(best[3, i], fit * np.sqrt(sizes[form] / sizes[word]) / both)
        is_preposition = False
        for slot in range(len(added)):
            is_preposition |= added[slot] == word and rows[slot] == 6
        for slot, other in enumerate(added):
            leading = _ratio(model, before, other)
            best[rows[slot], i] = max(
                best[rows[slot], i], leading * _ratio(model, other, word) / fits[i]
            )
            if is_preposition and rows[slot] == 6 and other != word:
                best[4, i] = max(best[4, i], leading * _ratio(model, other, after) / both)
    return np.log(best)
