"""Facts about Chinese characters, from a word list, for span features."""

import math
from collections.abc import Mapping, Sequence
from functools import cache
from statistics import fmean
from typing import Any

from features.span_templates import TokenTable

FACTS = (
    *("character", "word", "level", "shape", "kind", "class", "place", "echo", "comma", "function"),
    *("word_before", "word_after", "kind_before", "kind_after", "class_before", "class_after"),
    *("marker_before", "marker_after", "opener", "closer", "link_before", "link_after"),
    *("cue_before", "cue_after", "stop"),
)

_LONGEST_WORD = 4
_UNKNOWN = (7, "?", "?", 14.0)
_MARKER_COST = 6.3  # words commoner than this are taken for function words
_FUNCTION_KINDS = frozenset(["adverb", "conjunction", "modal", "particle", "preposition"])
_NUMERALS = frozenset("零〇一二两三四五六七八九十百千万亿")
_FULL_WIDTH = str.maketrans(",?!:;.", "，？！：；。")


class ChineseReader:
    """`words` gives each word's level, part of speech, class and negative log frequency.

    Under the key "" it has two strings: traditional characters, and their simplified forms.
    """

    facts = FACTS

    def __init__(self, words: Mapping[str, Any]) -> None:
        self.words = words
        self._costs = {word: entry[3] for word, entry in words.items() if word}
        self._folded = str.maketrans(*words[""]) | _FULL_WIDTH

    def read(self, texts: Sequence[list[str]]) -> tuple[TokenTable, list[list[float]]]:
        """The facts of some lists of characters, and measures of how hard each is to read."""
        rows: list[tuple[str, ...]] = []
        depths: list[int] = []
        measures = []
        for tokens in texts:
            characters = [
                "0" if token.isdigit() else token.translate(self._folded) for token in tokens
            ]
            words = self.segment(characters)
            entries = [self._entry("".join(word)) for word in words]
            origin = len(rows)
            for number, (word, around) in enumerate(zip(words, _around(entries), strict=True)):
                text, level, kind, word_class, cost = entries[number]
                function = text if cost < _MARKER_COST or _is_function_kind(kind) else ""
                is_break = "P" in (kind, entries[number - 1][2])
                for place, character in enumerate(word):
                    at = len(rows) - origin
                    earlier = characters[max(at - 4, 0) : at]
                    echo = "".join("01"[character == other] for other in reversed(earlier))
                    shape = "0" if character in _NUMERALS else character
                    position = f"{place}/{len(word)}"
                    own = (character, text, str(level), shape, kind, word_class, position)
                    comma = "，" * (character in "，；：")
                    rows.append((*own, echo.rstrip("0"), comma, "" if place else function, *around))
                    depths.append(-1 if at == 0 else 2 if place else 0 if is_break else 1)
            measures.append(_measures([entry for entry in entries if entry[2] != "P"] or entries))
        return TokenTable.from_rows(rows, depths, list(map(len, texts))), measures

    def segment(self, characters: Sequence[str]) -> list[Sequence[str]]:
        """The likeliest words under their frequencies."""
        return cheapest_split(characters, self._costs, _LONGEST_WORD, _UNKNOWN[3])

    def _entry(self, word: str) -> tuple[str, int, str, str, float]:
        level, kind, word_class, cost = self.words.get(word) or _UNKNOWN
        if not word.isalnum():
            return word, 1, "P", word, 0.0
        is_number = word == "0" or _NUMERALS.issuperset(word)
        return word, 1 if is_number else level, "number" if is_number else kind, word_class, cost


def cheapest_split(
    characters: Sequence[str], costs: Mapping[str, float], longest: int, unknown_cost: float
) -> list[Sequence[str]]:
    """Cut characters into the listed words and single characters that cost least in all."""
    best = [(0.0, 0)]  # for each end: the cost, and where the last word starts
    for end in range(1, len(characters) + 1):
        choices = [
            (best[start][0] + costs[word], start)
            for start in range(max(end - longest, 0), end)
            if (word := "".join(characters[start:end])) in costs
        ]
        best.append(min([*choices, (best[-1][0] + unknown_cost, end - 1)]))
    words, end = [], len(characters)
    while end:
        words.append(characters[best[end][1] : end])
        end = best[end][1]
    return words[::-1]


@cache
def _is_function_kind(kind: str) -> bool:
    return not _FUNCTION_KINDS.isdisjoint(kind.split("/"))


def _around(entries: list[tuple[str, int, str, str, float]]) -> list[tuple[str, ...]]:
    """Each word's facts from `word_before` to `stop`.

    A link is the nearest conjunction, and a cue the rarest function word. Either may be the other
    half of a construction such as 不管…都.
    """
    sides = []
    for ordered in entries, entries[::-1]:
        side, neighbour, marker, edge = [], ("-", 0, "-", "-", 0.0), "-", ""
        link, cue = "-", (0.0, "-")
        for entry in ordered:
            edge = edge if edge and neighbour[2] != "P" else entry[0]
            side.append((neighbour[0], neighbour[2], neighbour[3], marker, edge, link, cue[1]))
            link = entry[0] if "conjunction" in entry[2] else link
            if _is_function_kind(entry[2]):
                cue = max(cue, (entry[4], entry[0]))
            neighbour, marker = entry, entry[0] if entry[4] < _MARKER_COST else marker
        sides.append(side)
    return [
        (*(value for pair in zip(before, after, strict=True) for value in pair), entries[-1][0])
        for before, after in zip(sides[0], reversed(sides[1]), strict=True)
    ]


def _measures(entries: list[tuple[str, int, str, str, float]]) -> list[float]:
    levels, costs = (sorted(float(entry[column]) for entry in entries) for column in (1, 4))
    return [
        math.log(len(entries)),
        fmean(len(entry[0]) for entry in entries),
        *(fmean(values[-top:]) for values in (levels, costs) for top in (1, 3, 1000)),
        *(math.log1p(sum(level > bar for level in levels)) for bar in (1, 2, 3, 4, 5)),
    ]
