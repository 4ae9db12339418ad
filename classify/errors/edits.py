"""What every kind of error is made of: an edit, and what is known of the words around it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from random import Random
from typing import NamedTuple

from features import inflection
from features.headed_tree import HeadedTree, Node
from features.word_model import english

AUXILIARIES = frozenset({*inflection.BE, "have", "has", "had", "having", "do", "does", "did"})
MIN_VERB_USES = 12


class Edit(NamedTuple):
    """Put `words` in the place of the tokens from `start` to `end`."""

    start: int
    end: int
    words: Sequence[str]


def replace(word: Node, *words: str) -> Edit:
    return Edit(word.start, word.end, words)


def remove(node: Node) -> Edit:
    return Edit(node.start, node.end, ())


def insert(position: int, word: str) -> Edit:
    return Edit(position, position, (word,))


class Frames:
    """How often each verb has each kind of complement, in the sentences being corrupted."""

    def __init__(self, trees: Iterable[HeadedTree]) -> None:
        self._counts: dict[inflection.Verb, Counter[str]] = defaultdict(Counter)
        for tree in trees:
            for word in tree.words:
                if is_active_verb(word) and (forms := inflection.verb(word.word)):
                    self._counts[forms][complement(word)] += 1
        self.common = [verb for verb, seen in self._counts.items() if seen.total() >= MIN_VERB_USES]

    def share(self, verb: inflection.Verb | None, *complements: str) -> float | None:
        """The share of a verb's uses with one of these; None if it is too rare to tell."""
        seen = self._counts.get(verb) if verb else None
        if seen is None or seen.total() < MIN_VERB_USES:
            return None
        return sum(seen[name] for name in complements) / seen.total()


class Setting(NamedTuple):
    """A sentence to find edits in."""

    tree: HeadedTree
    tokens: Sequence[str]
    frames: Frames
    random: Random

    def word(self, position: int) -> str:
        """The lower-case word at a position, or nothing beyond either end."""
        return self.tree.words[position].word if 0 <= position < len(self.tokens) else ""

    def tag(self, position: int) -> str:
        return self.tree.words[position].label if 0 <= position < len(self.tokens) else ""

    def tagged(self, *tags: str) -> list[Node]:
        return [word for word in self.tree.words if word.label in tags]


def seen_together(first: str, second: str) -> int:
    """How often the word model saw one word directly before another."""
    index = english().vocabulary.index
    is_known = first in index and second in index
    return english().pairs.count(index[first], index[second]) if is_known else 0


def siblings_after(node: Node) -> list[Node]:
    return (
        [child for child in node.parent.children if child.start > node.start] if node.parent else []
    )


def governor(word: Node) -> Node | None:
    """The word that this one depends on."""
    phrase = word.parent
    while phrase and phrase.head is word:
        phrase = phrase.parent
    return phrase and phrase.head


def is_active_verb(word: Node) -> bool:
    """Whether a word is a main verb that cannot be passive."""
    is_verb = word.label in ("VB", "VBD", "VBG", "VBP", "VBZ") and word.parent_label == "VP"
    return is_verb and word.word not in AUXILIARIES


def is_passive_verb(word: Node) -> bool:
    above = governor(word) if word.label == "VBN" else None
    return above is not None and above.word in inflection.BE


def complement(verb: Node) -> str:
    """What directly follows a verb in its phrase: an object, a clause, or neither."""
    after = siblings_after(verb)
    if not after or after[0].label not in ("NP", "S", "SBAR", "ADJP"):
        return "none"
    if after[0].label == "S":
        return "object and clause" if after[0].children[0].label == "NP" else after[0].head.label
    return after[0].label
