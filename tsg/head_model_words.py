"""The head model's vocabulary: a number for every word, known or not."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from tsg.storage import Arrays, pack_strings, unpack_strings

MIN_WORD_COUNT = 2
OWN_CLASS_WORDS = 200  # the commonest words, mostly function words, are each a class
ENDINGS = ("ing", "ed", "ly", "ion", "er", "est", "al", "ity", "ss", "s", "y")
FORMS = ("lower", "Title", "UPPER", "digit", "mark")
SHAPES = {
    shape: number
    for number, shape in enumerate(
        (form, hyphen, ending)
        for form in FORMS
        for hyphen in (False, True)
        for ending in ("", *ENDINGS)
    )
}
_DIGIT = re.compile(r"\d")


class Vocabulary(NamedTuple):
    """Numbers words. A rare or unseen word takes the number of its class, or else of its shape.

    Shapes come first, then the known words from the commonest down, then classes.
    """

    numbers: dict[str, int]
    classes: np.ndarray  # the class of each number
    shares: np.ndarray  # how many words share each number
    counts: np.ndarray  # how often each number occurred in training

    @classmethod
    def learn(
        cls, sentences: Sequence[Sequence[str]], word_classes: Mapping[str, int]
    ) -> "Vocabulary":
        seen = Counter(chain.from_iterable(sentences))
        known = sorted(word for word, count in seen.items() if count >= MIN_WORD_COUNT)
        known.sort(key=seen.__getitem__, reverse=True)
        first_class = len(SHAPES) + len(known)
        class_names = sorted(set(word_classes.values()))
        class_numbers = {name: number for number, name in enumerate(class_names, first_class)}
        numbers = {word: class_numbers[name] for word, name in word_classes.items()}
        classes = np.arange(first_class + len(class_names), dtype=np.int32)
        classes[len(SHAPES) + OWN_CLASS_WORDS : first_class] = [
            numbers.get(word) or numbers.get(word.lower()) or shape_number(word)
            for word in known[OWN_CLASS_WORDS:]
        ]
        numbers |= {word: number for number, word in enumerate(known, len(SHAPES))}
        listed = [numbers.get(word) or shape_number(word) for word in seen.keys() | numbers]
        shares = np.bincount(listed, minlength=len(classes)).clip(1)
        counts = np.bincount(_encode(numbers, sentences), minlength=len(classes))
        return cls(numbers, classes, shares, counts)

    def encode(self, sentences: Iterable[Sequence[str]]) -> np.ndarray:
        """The numbers of all the sentences' words, end to end."""
        return _encode(self.numbers, sentences)

    def to_arrays(self) -> Arrays:
        words = sorted(self.numbers)
        return {
            **self._asdict(),
            "words": pack_strings(words),
            "numbers": np.array([self.numbers[word] for word in words], np.int32),
        }

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Vocabulary":
        numbers = zip(unpack_strings(arrays["words"]), arrays["numbers"].tolist(), strict=True)
        return cls(dict(numbers), arrays["classes"], arrays["shares"], arrays["counts"])


def _encode(numbers: dict[str, int], sentences: Iterable[Sequence[str]]) -> np.ndarray:
    number = numbers.get
    encoded: list[int] = []
    for first, *rest in sentences:
        # A capital says little about the first word, so it takes the commoner of its spellings.
        spellings = filter(None, (number(first), number(first.lower())))
        encoded.append(min(spellings, default=0) or shape_number(first))
        encoded += [number(word) or shape_number(word) for word in rest]
    return np.array(encoded, np.int32)


def shape_number(word: str) -> int:
    if _DIGIT.search(word):
        form = "digit"
    elif word.isupper():
        form = "UPPER"
    elif word[:1].isupper():
        form = "Title"
    else:
        form = "lower" if any(map(str.isalpha, word)) else "mark"
    ending = next((ending for ending in ENDINGS if word.endswith(ending)), "")
    return SHAPES[form, "-" in word, ending]
