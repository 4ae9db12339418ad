"""Labelled bracket scores, as EVALB computes them with COLLINS.prm."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import accumulate

from tsg.errors import InputError
from tsg.tree import Tree

_DELETED_LABELS = frozenset(("TOP", "-NONE-", ",", ":", "``", "''", "."))
_EQUAL_LABELS = {"PRT": "ADVP"}
_FUNCTION_TAGS = re.compile(r"[-=].*")


@dataclass
class BracketScore:
    """Running totals over sentences of every length. Scores run from 0 to 100.

    EVALB leaves out a sentence that has no parse, or whose parse tags other words as punctuation
    than the gold tree does. Here every sentence counts: the brackets of an unparsed one are all
    missed, and the gold tags say which words are punctuation in both trees.
    """

    sentences: int = 0
    parsed_sentences: int = 0
    gold_brackets: int = 0
    parsed_brackets: int = 0
    matched_brackets: int = 0

    def add(self, gold: Tree, parsed: Tree | None) -> None:
        """Count one sentence; `parsed` is None if it got no parse."""
        counted = [tag not in _DELETED_LABELS for _, tag in gold.tagged()]
        positions = [0, *accumulate(counted)]
        expected = _brackets(gold, positions)
        if parsed is not None:
            if (length := len(parsed.leaves())) != len(counted):
                raise InputError(f"the parse has {length} words, the gold tree {len(counted)}")
            found = _brackets(parsed, positions)
            self.parsed_sentences += 1
            self.parsed_brackets += found.total()
            self.matched_brackets += (found & expected).total()
        self.sentences += 1
        self.gold_brackets += expected.total()

    @property
    def precision(self) -> float:
        return _percent(self.matched_brackets, self.parsed_brackets)

    @property
    def recall(self) -> float:
        return _percent(self.matched_brackets, self.gold_brackets)

    @property
    def f1(self) -> float:
        return _percent(2 * self.matched_brackets, self.gold_brackets + self.parsed_brackets)

    @property
    def coverage(self) -> float:
        """The share of sentences that got a parse."""
        return _percent(self.parsed_sentences, self.sentences)


def _percent(part: int, whole: int) -> float:
    return 100 * part / whole if whole else 0.0


def _brackets(tree: Tree, positions: list[int]) -> Counter[tuple[str, int, int]]:
    """Count (label, start, end), where `positions[i]` words that count stand before word i."""
    brackets: Counter[tuple[str, int, int]] = Counter()
    words = 0
    stack: list[tuple[Tree | str, int | None]] = [(tree, None)]  # a start marks the way back up
    while stack:
        node, start = stack.pop()
        if isinstance(node, str) or node.is_preterminal:
            words += 1
        elif start is None:
            stack.append((node, positions[words]))
            stack += [(child, None) for child in reversed(node.children)]
        else:
            label = _FUNCTION_TAGS.sub("", node.label)
            if start < positions[words] and label not in _DELETED_LABELS:
                brackets[_EQUAL_LABELS.get(label, label), start, positions[words]] += 1
    return brackets
