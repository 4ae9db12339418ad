"""Sentences as windows of tokens, and marks as spans of those tokens. All models work on these."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from typing import Any, NamedTuple, Protocol, TypeVar

import numpy as np

from tagger.examples import Example, Mark
from tsg import storage
from tsg.tokens import normalize, token_spans

MAX_WIDTH = 30  # of a span, in tokens
WINDOW, _CONTEXT = 90, 6
_STRIDE = WINDOW - MAX_WIDTH - 2 * _CONTEXT

_CHINESE_TOKEN = re.compile(r"[A-Za-z]+|[0-9０-９]+|[^\s\u200b\ufeff]")

Tokens = TypeVar("Tokens", int, np.ndarray)


class Window(NamedTuple):
    """A sentence, or one of the overlapping stretches of a long one."""

    sentence: str
    language: str
    tokens: list[str]
    offsets: list[tuple[int, int]]  # of the tokens in the sentence
    owned: range  # the spans that start at these tokens are this window's to find


class Prediction(NamedTuple):
    """What a model finds in a window."""

    spans: list[tuple[int, int, str, float]]  # by token, with a score from 0 to 1
    level_probs: dict[str, float]


class Model(Protocol):
    languages: list[str]

    def predict(self, windows: Sequence[Window], threshold: float) -> list[Prediction]: ...

    def stored(self) -> tuple[dict[str, Any], storage.Arrays]: ...


class Lesson(NamedTuple):
    """A window of an example."""

    window: Window
    spans: list[Mark]  # by token
    example: Example


def windows(sentence: str, language: str) -> list[Window]:
    if language == "zh":
        offsets = [match.span() for match in _CHINESE_TOKEN.finditer(sentence)]
        tokens = [sentence[start:end] for start, end in offsets]
    else:
        tokens, offsets = token_spans(sentence)
        tokens = normalize(tokens)
    found, first = [], 0
    while first < len(tokens):
        start = max(first - _CONTEXT, 0)
        end = start + WINDOW
        last = len(tokens) if end >= len(tokens) else first + _STRIDE
        owned = range(first - start, last - start)
        found.append(Window(sentence, language, tokens[start:end], offsets[start:end], owned))
        first = last
    return found


def lessons(examples: Iterable[Example]) -> list[Lesson]:
    """A mark grows to whole tokens, and is left out if it then has more than MAX_WIDTH."""
    found = []
    for example in examples:
        marks = sorted(example.gis or ())
        for window in windows(example.sentence, example.language):
            starts, ends = zip(*window.offsets, strict=True)
            inside = marks[bisect_left(marks, (starts[0],)) : bisect_left(marks, (ends[-1],))]
            spans = {
                (bisect_right(ends, start), bisect_left(starts, end), label)
                for start, end, label in inside
                if end <= ends[-1]
            }
            kept = sorted(span for span in spans if 0 < span[1] - span[0] <= MAX_WIDTH)
            found.append(Lesson(window, kept, example))
    return found


def all_spans(lengths: Sequence[int] | np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The first and last token of every span of some windows that stand end to end."""
    tokens = np.arange(sum(lengths))
    widths = np.minimum(np.repeat(np.cumsum(lengths, dtype=int), lengths) - tokens, MAX_WIDTH)
    firsts = np.repeat(tokens, widths)
    return firsts, firsts + np.arange(len(firsts)) - np.repeat(np.cumsum(widths) - widths, widths)


def span_numbers(firsts: Tokens, lasts: Tokens) -> Tokens:
    """One number for a span, so that sets of them are plain arrays."""
    return firsts * MAX_WIDTH + lasts - firsts


def span_ends(numbers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Undo `span_numbers`."""
    firsts = numbers // MAX_WIDTH
    return firsts, firsts + numbers % MAX_WIDTH


class Negatives:
    """Says which unmarked spans show what an item is not.

    In a fully labelled sentence all do. In a partly labelled one, a span that looks like the
    item's marked spans may well be the item, so it says nothing, unless it is marked as a rival
    or is a marked span cut wrongly. Patterns say nothing of the items that they never mark.
    """

    def __init__(self, lessons: Sequence[Lesson], looks: Sequence[Sequence[Hashable]]) -> None:
        """`looks` has a value for each token of each lesson, equal for tokens that are alike."""
        self._lessons, self._looks = lessons, looks
        self._labels_by_look: dict[tuple, set[str]] = defaultdict(set)
        self._companions: dict[str, set[str]] = defaultdict(set)  # seen on one span together
        patterned = set()
        for number, lesson in enumerate(lessons):
            on_span = defaultdict(list)
            for start, end, label in lesson.spans:
                self._labels_by_look[self._look(number, start, end)].add(label)
                on_span[start, end].append(label)
                if lesson.example.automatic and not lesson.example.partial:
                    patterned.add(label)
            for labels in on_span.values():
                for label in labels:
                    self._companions[label].update(labels)
        self.labels = sorted(self._companions)
        self._unpatterned = set(self.labels) - patterned

    def undecided(self, number: int, start: int, end: int) -> set[str]:
        """The labels that this span of a lesson may have although it is not marked with them."""
        _, spans, example = self._lessons[number]
        if not example.partial:
            return self._unpatterned if example.automatic else set()
        labels = set(self._labels_by_look.get(self._look(number, start, end), ()))
        for first, last, label in spans:
            if (first, last) == (start, end):
                labels &= self._companions[label]
            elif first < end and start < last:
                labels.discard(label)
        return labels

    def _look(self, number: int, start: int, end: int) -> tuple:
        return self._looks[number][start], self._looks[number][end - 1], end - start == 1
