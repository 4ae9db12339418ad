"""The words that the word-level model knows, and sentences as arrays over them."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from tsg import storage

END = "(end)"  # no token in Penn spelling has a round bracket
# An unknown word stands for the first shape that it begins with; each is a class of its own.
SHAPES = {
    "(number)": re.compile(r"\d"),
    "(capitals)": re.compile(r"[A-Z][^a-z]+$"),
    "(Name-s)": re.compile(r"[A-Z].*s$"),
    "(Name)": re.compile(r"[A-Z]"),
    "(hyphenated)": re.compile(r".+-"),
    "(-ed)": re.compile(r"[a-z]+ed$"),
    "(-ing)": re.compile(r"[a-z]+ing$"),
    "(-ly)": re.compile(r"[a-z]+ly$"),
    "(-s)": re.compile(r"[a-z]+s$"),
    "(lower case)": re.compile(r"[a-z]+$"),
    "(other)": re.compile(r""),
}
MARKS = [END, *SHAPES]
FIRST_WORD = len(MARKS)
FIRST_CONTENT_WORD = FIRST_WORD + 100  # the commonest words are taken to be function words


class Text(NamedTuple):
    """Sentences end to end, each closed by word 0, with one entry a token in every array."""

    words: np.ndarray
    classes: np.ndarray
    sentences: np.ndarray
    positions: np.ndarray

    def back(self, values: np.ndarray, distance: int) -> np.ndarray:
        """For each token, the value `distance` tokens earlier in its sentence, or else 0."""
        return np.where(self.positions >= distance, np.roll(values, distance), 0)

    def latest(self, chosen: np.ndarray) -> np.ndarray:
        """For each token, the index of the last chosen token before it in its sentence, or -1."""
        index = np.arange(len(chosen))
        last = np.roll(np.maximum.accumulate(np.where(chosen, index, -1)), 1)
        return np.where((last >= index - self.positions) & (last < index), last, -1)


class Vocabulary:
    """The marks and then the words, commonest first, with their classes and counts."""

    def __init__(self, words: list[str], classes: np.ndarray, counts: np.ndarray) -> None:
        self.words = words
        self.classes = classes
        self.counts = counts
        self.class_count = int(classes.max()) + 1
        self.index = {word: number for number, word in enumerate(words)}

    @classmethod
    def from_classes(
        cls, word_classes: Mapping[str, int], sentences: Iterable[Sequence[str]]
    ) -> "Vocabulary":
        """Count, in `sentences`, the words that `learn_word_classes` gave."""
        classes = np.array([*range(FIRST_WORD), *(FIRST_WORD + c for c in word_classes.values())])
        vocabulary = cls([*MARKS, *word_classes], classes, np.ones(len(classes), np.int64))
        found = np.bincount(vocabulary.encode(sentences).words, minlength=len(classes))
        vocabulary.counts = np.maximum(found, 1)
        return vocabulary

    def encode(self, sentences: Iterable[Sequence[str]]) -> Text:
        known = self.index.get
        numbers: list[int] = []
        for tokens in sentences:
            numbers += [
                known(token) or self._stand_in(token, position)
                for position, token in enumerate(tokens)
            ]
            numbers.append(0)
        return self.text(np.array(numbers, np.int64))

    def number(self, token: str) -> int:
        """The number of a token that does not open its sentence."""
        return self.index.get(token) or self._stand_in(token, 1)

    def text(self, words: np.ndarray) -> Text:
        """The text of some word numbers, in which 0 closes each sentence."""
        opens = np.roll(words, 1) == 0
        sentences = np.cumsum(opens) - 1
        positions = np.arange(len(words)) - np.flatnonzero(opens)[sentences]
        return Text(words, self.classes[words], sentences, positions)

    def is_word(self, text: Text, word: str) -> np.ndarray:
        return text.words == self.index.get(word, -1)

    @cached_property
    def class_counts(self) -> np.ndarray:
        return np.bincount(self.classes, self.counts)

    @cached_property
    def class_names(self) -> list[str]:
        """Each class by its commonest words, as in `{said|told|asked}`."""
        names = []
        for number in range(self.class_count):
            members = np.flatnonzero(self.classes == number)[:3]
            typical = members[self.counts[members] >= self.counts[members[0]] / 50]
            names.append("{" + "|".join(self.words[word] for word in typical) + "}")
        return names

    def to_arrays(self) -> storage.Arrays:
        return {
            "words": storage.pack_strings(self.words),
            "classes": self.classes.astype(np.int16),
            "counts": self.counts,
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> "Vocabulary":
        words = storage.unpack_strings(arrays["words"])
        return cls(words, arrays["classes"].astype(np.int64), arrays["counts"])

    def _stand_in(self, token: str, position: int) -> int:
        """An unknown token in lower case, if its capitals need not mark a name; else its shape."""
        if (position == 0 or token.isupper()) and token.lower() in self.index:
            return self.index[token.lower()]
        return next(n for n, shape in enumerate(SHAPES.values(), 1) if shape.match(token))
