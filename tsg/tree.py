"""Parse trees and fragments."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from tsg.errors import InputError

if TYPE_CHECKING:
    import nltk

_PIECE = re.compile(r"[()]|[^\s()]+")


class Tree(NamedTuple):
    """An immutable, hashable tree. `(NN dog)` is `Tree("NN", ("dog",))`.

    A fragment is a tree too: its substitution sites are the nodes with no children.
    """

    label: str
    children: tuple[Tree | str, ...] = ()

    @property
    def is_preterminal(self) -> bool:
        return len(self.children) == 1 and isinstance(self.children[0], str)

    def subtrees(self) -> Iterator[Tree]:
        """Yield this node and every node below it, in pre-order."""
        stack: list[Tree | str] = [self]
        while stack:
            node = stack.pop()
            if not isinstance(node, str):
                yield node
                stack.extend(reversed(node.children))

    def tagged(self) -> list[tuple[str, str]]:
        """Return each word, in order, with the label of its parent."""
        pairs = []
        stack: list[tuple[Tree | str, str]] = [(self, "")]
        while stack:
            node, parent = stack.pop()
            if isinstance(node, str):
                pairs.append((node, parent))
            else:
                stack += [(child, node.label) for child in reversed(node.children)]
        return pairs

    def leaves(self) -> list[str]:
        """Return the words, in order."""
        return [word for word, _ in self.tagged()]

    def __str__(self) -> str:
        """Return the tree on one line, with each substitution site as its bare label."""
        # No recursion: the parse of a long sentence can be several hundred nodes deep.
        pieces = []
        stack: list[Tree | str | None] = [self]
        while stack:
            node = stack.pop()
            if node is None:
                pieces.append(")")
            elif isinstance(node, str):
                pieces.append(" " + escape_brackets(node))
            elif node.children:
                pieces.append(" (" + node.label)
                stack.append(None)
                stack.extend(reversed(node.children))
            else:
                pieces.append(" " + node.label)
        return "".join(pieces)[1:]

    @classmethod
    def from_string(cls, text: str) -> Tree:
        """Read one bracketed tree as it stands; `read_treebank` also cleans.

        Every bare symbol is read as a word, so write a substitution site as `(NP)`.
        """
        labels: list[str] = []
        children: list[list[Tree | str]] = [[]]
        previous = ""
        for piece in _PIECE.findall(text):
            if piece == "(":
                labels.append("")
                children.append([])
            elif not labels:
                raise InputError(f"Found {piece[:40]!r} outside the tree's brackets.")
            elif piece == ")":
                node = cls(labels.pop(), tuple(children.pop()))
                children[-1].append(node)
            elif previous == "(":
                labels[-1] = piece
            else:
                children[-1].append(piece)
            previous = piece
        if labels or len(children[0]) != 1:
            raise InputError("Expected one tree with balanced brackets, such as (NP (NN rain)).")
        return node

    def to_nltk(self) -> nltk.Tree:
        import nltk

        children = [child if isinstance(child, str) else child.to_nltk() for child in self.children]
        return nltk.Tree(self.label, children)

    @classmethod
    def from_nltk(cls, tree: nltk.Tree) -> Tree:
        # No recursion, so that a tree of any depth gets as far as the check of its depth.
        nodes = [tree]
        for node in nodes:
            nodes.extend(child for child in node if not isinstance(child, str))
        built: dict[int, Tree] = {}
        for node in reversed(nodes):
            children = [child if isinstance(child, str) else built[id(child)] for child in node]
            built[id(node)] = cls(str(node.label()), tuple(children))
        return built[id(tree)]


def escape_brackets(word: str) -> str:
    """Spell round brackets as treebanks do, so that they cannot be taken for structure."""
    return word.replace("(", "-LRB-").replace(")", "-RRB-")
