"""Automatic Chinese labels from data/patterns/zh.txt, whose header explains the notation.

A sentence is rewritten with one symbol a word, so that a pattern is a regular expression over
words and a part of speech is a character class.
"""

import operator
from collections import defaultdict
from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

import regex

from tagger.chinese_words import Lexicon
from tagger.spans import MAX_WIDTH
from tsg.files import bundled, read_lines

UNMARKED = "-"
FIRST_SYMBOL = 0xF0000  # a private-use plane
UNLISTED = "\ufffd"  # replaces a character of that plane in the input
LITERAL = r"[\p{Han}，。？！；：、]+"
PIECES = regex.compile(rf"{LITERAL}|\{{[a-z][a-z+&-]*\}}|\(\?<?[=!>]|[(<>=.~…^$]")
CHOICE_OF_LITERALS = regex.compile(rf"\(*{LITERAL}(\)*\|\(*{LITERAL})*\)*")


class Rule(NamedTuple):
    code: str
    expression: regex.Pattern
    shares_words: bool


class ChinesePatterns:
    """Labels sentences in simplified characters. `words` and `verbs` widen the lexicon."""

    def __init__(self, words: Iterable[str] = (), verbs: Iterable[str] = ()) -> None:
        self.lexicon = Lexicon(words, verbs)
        classes = self.lexicon.classes.values()
        # Words of the same classes get adjacent symbols, which makes a class a few ranges.
        ordered = sorted(self.lexicon.words, key=lambda w: ([w in c for c in classes], w))
        self._symbols = {word: chr(FIRST_SYMBOL + i) for i, word in enumerate(ordered)}
        marks = self._encode("，。？！；：")
        self._translations = {
            "(": "(?:",
            "<": "(?P<copy>",
            ">": ")",
            "=": "(?P=copy)",
            ".": f"[^{marks}]",
            "~": f"[^{marks}]{{0,{MAX_WIDTH}}}?",
            "…": f"[^{self._encode('。？！')}]{{0,{MAX_WIDTH}}}?",
            "^": f"(?<![^{marks}])",
            "$": f"(?![^{marks}])",
        }
        self._macros: dict[str, str] = {}
        self.rules: list[Rule] = []
        self._rules_by_anchor: dict[str, list[int]] = defaultdict(list)
        for line in read_lines(bundled("patterns/zh.txt")):
            if line and not line.startswith("#"):
                self._read_line(line)

    def label_sentence(self, sentence: str) -> list[tuple[int, int, str]]:
        """The sorted (start, end, code) of each item found, in half-open character offsets."""
        words = self.lexicon.segment(sentence)
        text = "".join(self._symbol(word) for _, _, word in words)
        candidates = {i for symbol in {"", *text} for i in self._rules_by_anchor.get(symbol, ())}
        taken: set[int] = set()
        labels = set()
        for rule in (self.rules[i] for i in sorted(candidates)):
            for match in rule.expression.finditer(text):
                first, last = match.start(), match.end() - 1
                start, end = words[first][0], words[last][1]
                if end - start > MAX_WIDTH:
                    continue
                if not rule.shares_words:
                    if first in taken or last in taken:
                        continue
                    taken.update((first, last))
                    for place in match.spans(0 if rule.code == UNMARKED else "fixed"):
                        taken.update(range(*place))
                if rule.code != UNMARKED:
                    labels.add((start, end, rule.code))
        return sorted(labels)

    def _read_line(self, line: str) -> None:
        head, pattern = line.split(maxsplit=1)
        pattern = regex.sub(r"\{[a-z]+\}", lambda m: self._macros.get(m[0], m[0]), pattern)
        if head.startswith("{"):
            self._macros[head] = f"({pattern})"
            return
        before, span, after = regex.split(r"[\[\]]", pattern if "[" in pattern else f"[{pattern}]")
        expression = (
            f"(?<={self._compile(before, '(?<!')})"
            f"(?P<fixed>){self._compile(span, '(?!', '(?P<fixed>')}"  # empty, so that it exists
            f"(?={self._compile(after, '(?!')})"
        )
        for anchor in self._anchors(f"{span} {before} {after}"):
            self._rules_by_anchor[anchor].append(len(self.rules))
        self.rules.append(Rule(head.rstrip("+"), regex.compile(expression), head.endswith("+")))

    def _anchors(self, pattern: str) -> set[str]:
        """Symbols of which a matching sentence must hold one, or "" if none is known."""
        for element in pattern.split():
            if CHOICE_OF_LITERALS.fullmatch(element):
                return {self._encode(text)[-1] for text in regex.findall(LITERAL, element)}
        return {""}

    def _compile(self, elements: str, negation: str, fixed: str = "(?:") -> str:
        """`negation` and `fixed` open the group of a negated element and of a literal one."""

        def opening(element: str) -> str:
            if element.startswith("!"):
                return negation
            return fixed if CHOICE_OF_LITERALS.fullmatch(element) else "(?:"

        return "".join(
            opening(element)
            + PIECES.sub(lambda piece: self._translate(piece[0]), element.removeprefix("!"))
            + ")"
            for element in elements.split()
        )

    def _translate(self, piece: str) -> str:
        if piece.startswith("(?"):
            return piece
        if piece not in self._translations:
            self._translations[piece] = (
                self._word_class(piece[1:-1]) if piece[0] == "{" else f"(?:{self._encode(piece)})"
            )
        return self._translations[piece]

    def _word_class(self, formula: str) -> str:
        """A character class for a formula such as verb+stative-noun, read from left to right."""
        operations = {"+": operator.or_, "-": operator.sub, "&": operator.and_}
        words: set[str] = set()
        for sign, name in regex.findall(r"([+&-])([a-z]+)", "+" + formula):
            words = operations[sign](words, self.lexicon.classes[name])
        if not words:
            return "(?!)"
        symbols = enumerate(sorted(self._symbols[word] for word in words))
        runs = [list(run) for _, run in groupby(symbols, lambda pair: ord(pair[1]) - pair[0])]
        return "[" + "".join(f"{run[0][1]}-{run[-1][1]}" for run in runs) + "]"

    def _encode(self, text: str) -> str:
        return "".join(self._symbol(word) for _, _, word in self.lexicon.segment(text))

    def _symbol(self, word: str) -> str:
        return self._symbols.get(word) or (word if ord(word) < FIRST_SYMBOL else UNLISTED)
