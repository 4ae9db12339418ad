"""From a tree as published to a tree to learn from: plain labels, real words, root TOP."""

import re
from collections.abc import Iterator
from itertools import islice

from tsg import leaves
from tsg.brackets import ROOT_LABELS, UNTAGGED, Node
from tsg.tree import Tree

_NOT_TEXT = frozenset(("-NONE-", "CODE", "SU", "-DFL-", "EDITED"))
_EMPTY_MARK = (UNTAGGED, "-NONE-")
_SYMBOL_TAGS = ("CD", "SYM", "LS", "NFP")
_SYMBOL = re.compile(r"0|\*+")

# ^ and a leading @ are cut too, because grammars use them to mark refined labels.
_PENN_LABEL = re.compile(r"[@^]*+(-[A-Z]+-|[^^][^-=^]*)")
_HISTORICAL_LABEL = re.compile(r"[@^]*+(-[A-Z]+-|[IC]P-[A-Z]+|[^^][^-=^]*(?:-[NADG]\b)?)")

_HISTORICAL_SIGN = re.compile(r"\((?:IP-(?:MAT|SUB|IMP)|[A-Z]+-[NADG] [^\s(]|ID [^\s(),]+,)")
_WORD = re.compile(r" ([^\W\d][^\s()]*+)\)")
_TOP_FIRST = re.compile(r"\s*\(TOP\b")
_ANNOTATED_SIGN = re.compile(r"\((?:-NONE-|CODE|ID)\s")


class Cleaner:
    """Cleans the trees of one file, in the conventions that its text shows."""

    def __init__(self, text: str) -> None:
        self._historical = bool(_HISTORICAL_SIGN.search(text))
        # Trees such as our parser prints hold no escapes, so their words are taken as they stand.
        is_plain = _TOP_FIRST.match(text) and not _ANNOTATED_SIGN.search(text)
        self._needs_repair = not is_plain
        self._has_lemmas = self._historical and _mostly_hyphenated(text)
        self._labels: dict[str, str] = {}
        # Equal preterminals are cleaned once and shared, which saves most of the time and memory.
        self._preterminals: dict[Node, tuple[Tree, ...]] = {}
        self._needs_second_pass = False

    def clean(self, root: Node) -> Tree | None:
        """Return the clean tree, or None if it has no words."""
        label, content = root
        if label not in ROOT_LABELS:
            content = [root]
        elif isinstance(content, str):
            content = [(UNTAGGED, content)]
        self._needs_second_pass = False
        children = self._clean_nodes(content)
        if not children:
            return None
        tree = _phrase("TOP", children)
        return self._mend_words(tree) if self._needs_second_pass else tree

    def _clean_nodes(self, nodes: list[Node]) -> list[Tree]:
        cleaned: list[Tree] = []
        for node in nodes:
            written, content = node
            if isinstance(content, str):
                known = self._preterminals.get(node)
                cleaned += self._clean_preterminal(written, content) if known is None else known
                continue
            label = self._labels.get(written) or self._clean_label(written)
            if label in _NOT_TEXT or (content and content[0] == _EMPTY_MARK):
                continue
            children = self._clean_nodes(content)
            if not children:
                cleaned += _symbol_marked_as_empty(label, content)
            elif label:
                cleaned.append(_phrase(label, children))
            else:
                cleaned += children
        return cleaned

    def _clean_label(self, written: str) -> str:
        if not written:
            return ""
        match = (_HISTORICAL_LABEL if self._historical else _PENN_LABEL).match(written)
        label = self._labels[written] = match[1] if match else UNTAGGED
        return label

    def _clean_preterminal(self, written_tag: str, written_word: str) -> tuple[Tree, ...]:
        tag, text = self._clean_label(written_tag), written_word
        if tag in _NOT_TEXT or (tag == "ID" and self._historical):
            tag, text = (tag == "CODE" and leaves.marked_up_bracket(text)) or (tag, "")
        elif self._needs_repair and self._historical:
            text = leaves.repair_historical(text, self._has_lemmas)
        elif self._needs_repair:
            tag, text = leaves.repair_penn(tag, text)
        words = [leaves.spell(word) for word in text.split()]
        cleaned = tuple(Tree(tag, (word,)) for word in words)
        if any(leaves.depends_on_sentence(tag, word) for word in words):
            self._needs_second_pass = True  # and kept out of the cache, to be noticed every time
        else:
            self._preterminals[written_tag, written_word] = cleaned
        return cleaned

    def _mend_words(self, tree: Tree) -> Tree | None:
        tagged = [(tag, word) for word, tag in tree.tagged()]
        tagged = leaves.direct_quotes(tagged)
        if self._needs_repair:
            mend = leaves.join_split_words if self._historical else leaves.restore_dashes
            tagged = mend(tagged)
        return _with_leaves(tree, iter(tagged))


def _mostly_hyphenated(text: str) -> bool:
    words = [match[1] for match in islice(_WORD.finditer(text), 500)]
    return sum("-" in word for word in words) > 0.7 * len(words)


def _phrase(label: str, children: list[Tree]) -> Tree:
    """Build a node, unless it would only repeat the label of its one child."""
    if len(children) == 1 and children[0].label == label:
        return children[0]
    return tuple.__new__(Tree, (label, tuple(children)))  # twice as fast as calling Tree


def _symbol_marked_as_empty(label: str, content: list[Node]) -> list[Tree]:
    """Recover a real zero or asterisk, which MASC writes as (CD (-NONE- 0))."""
    if label in _SYMBOL_TAGS and len(content) == 1:
        tag, word = content[0]
        if tag == "-NONE-" and isinstance(word, str) and _SYMBOL.fullmatch(word):
            return [Tree(label, (word,))]
    return []


def _with_leaves(tree: Tree, replacements: Iterator[leaves.TagAndWord]) -> Tree | None:
    """Replace the preterminals in order, dropping those whose new word is empty."""
    if tree.is_preterminal:
        tag, word = next(replacements)
        return Tree(tag, (word,)) if word else None
    rebuilt = [
        _with_leaves(child, replacements) for child in tree.children if isinstance(child, Tree)
    ]
    children = [child for child in rebuilt if child]
    return _phrase(tree.label, children) if children else None
