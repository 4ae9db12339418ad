"""Automatic English labels: runs the tgrep rules of data/patterns/en.tgrep over a parse tree.

The top of that file explains its notation.
"""

from __future__ import annotations

import inspect
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import NamedTuple

import nltk
from nltk.tgrep import tgrep_compile

from features import inflection
from tagger.spans import MAX_WIDTH
from tsg.files import bundled, read_lines
from tsg.tree import Tree

_FORMS = ("AFF", "NEG", "INT.AFF", "INT.NEG")
_NAME = r'"(?:\\.|[^"])+"|[^][\s;:.,&|<>()$!@=*"]+'
_FIRST_NODE = re.compile(r"[^\s=]+")
# Macros, marks and operators come first, so that no part of them is taken for a name.
_TOKEN = re.compile(rf"[@=]\w+|[$,.<>][-,.<>\d:]*|(?P<names>(?:{_NAME})(?:\|(?:{_NAME}))*)")
_Predicate = Callable[..., bool]


class _Node(nltk.Tree):
    """What tgrep needs of `nltk.ParentedTree`, with positions stored instead of searched for."""

    def __init__(self, names: set[str], parent: _Node | None, start: int) -> None:
        self.names = names
        self._parent = parent
        self._position: tuple[int, ...] = () if parent is None else (*parent._position, len(parent))
        self._root: _Node = self if parent is None else parent._root
        self._below: list[tuple[int, ...]] = []
        self.start, self.end = start, start + 1
        self.group = [self]

    def parent(self) -> _Node | None:
        return self._parent

    def root(self) -> _Node:
        return self._root

    def treeposition(self) -> tuple[int, ...]:
        return self._position

    def parent_index(self) -> int:
        return self._position[-1]

    def left_sibling(self) -> _Node | None:
        return self._sibling(-1)

    def right_sibling(self) -> _Node | None:
        return self._sibling(1)

    def _sibling(self, step: int) -> _Node | None:
        if self._parent is None:
            return None
        index = self._position[-1] + step
        return self._parent[index] if 0 <= index < len(self._parent) else None

    def treepositions(self, order: str = "preorder") -> list[tuple[int, ...]]:
        """The positions from here down to the tags: only `<` looks under a tag."""
        if not self._below:
            children = enumerate(() if "Word" in self.names else self)
            self._below = [(), *((i, *at) for i, child in children for at in child.treepositions())]
        return self._below


class _Rule(NamedTuple):
    action: str  # name, join, stretch or item
    arguments: list[str]  # names, or an item's codes in the order of _FORMS
    anchors: frozenset[str]  # a node that matches has one of these names
    matches: _Predicate


class _Sentence:
    """A tree as the rules see it, with its nodes indexed by name."""

    def __init__(self, tree: Tree) -> None:
        self.words: list[_Node] = []
        self.named: dict[str, list[_Node]] = defaultdict(list)
        self._copy(tree, None)

    def _copy(self, tree: Tree, parent: _Node | None) -> _Node:
        node = _Node(set(), parent, len(self.words))
        self.name(node, [tree.label])
        for child in tree.children:
            if isinstance(child, str):
                self.name(node, _word_names(child, tree.label))
                node.append(_Node(node.names, node, node.start))
                self.words.append(node)
            else:
                node.append(self._copy(child, node))
        node.end = len(self.words)
        return node

    def name(self, node: _Node, names: Iterable[str]) -> None:
        for name in names:
            if name not in node.names:
                node.names.add(name)
                self.named[name].append(node)

    def candidates(self, anchors: frozenset[str]) -> list[_Node]:
        """The nodes with any of these names, left to right and top down."""
        nodes = {node.treeposition(): node for name in anchors for node in self.named.get(name, ())}
        return [nodes[position] for position in sorted(nodes)]

    def join(self, auxiliary: _Node, verb: _Node) -> None:
        verb.group = auxiliary.group
        verb.group.append(verb)
        self.name(verb, [name for name in auxiliary.names if name.startswith("+")])

    def span(self, node: _Node, marked: dict[str, _Node]) -> tuple[int, int]:
        nodes = [node, *marked.values(), *(marked["group"].group if "group" in marked else ())]
        start, end = min(node.start for node in nodes), max(node.end for node in nodes)
        while start < end and "Punct" in self.words[start].names:
            start += 1
        while start < end and "Punct" in self.words[end - 1].names:
            end -= 1
        return start, end


def label_tree(tree: Tree) -> list[tuple[int, int, str]]:
    """The items in a Penn-style tree: half-open token offsets and a CEFR-J code, sorted."""
    rules, macros = _compiled()
    sentence = _Sentence(tree)
    items = set()
    for rule in rules:
        if sentence.named.keys().isdisjoint(rule.anchors):
            continue
        for node in sentence.candidates(rule.anchors):
            marked: dict[str, _Node] = {}
            if not rule.matches(node, macros, marked):
                continue
            if rule.action == "name":
                node.names.difference_update(name[1:] for name in rule.arguments if name[0] == "-")
                sentence.name(node, (name for name in rule.arguments if name[0] != "-"))
            elif rule.action == "join":
                sentence.join(node, marked["end"])
            elif rule.action == "stretch":
                node.end = marked["end"].end
            else:
                verb = marked.get("verb", marked.get("group", node))
                items.add((*sentence.span(node, marked), _code(rule.arguments, verb)))
    return sorted(item for item in items if 0 < item[1] - item[0] <= MAX_WIDTH)


def codes() -> set[str]:
    """Every code that has a pattern."""
    return {code for rule in _compiled()[0] if rule.action == "item" for code in rule.arguments}


def _code(forms: list[str], verb: _Node) -> str:
    facts = verb.group[-1].names
    return forms[(("+not" in facts) + 2 * ("+question" in facts)) % len(forms)]


def _word_names(word: str, tag: str) -> Iterator[str]:
    word = word.lower().replace("\u2019", "'")
    yield from ("Word", word)
    if forms := inflection.verb(word):
        if tag.startswith("VB"):
            yield "~" + forms.base
        if word == forms.base:
            yield "BaseForm"
        if word == forms.past:
            yield "PastForm"
        if word == forms.participle:
            yield "ParticipleForm"


def _entries() -> list[tuple[str, str]]:
    """Each entry's head and pattern, without comments and line breaks."""
    lines = (line.partition("#")[0] for line in read_lines(bundled("patterns/en.tgrep")))
    entries = re.split(r"\n(?=\S)", "\n".join(lines).strip())
    parts = (" ".join(entry.split()).partition(": ") for entry in entries)
    return [(head, re.sub(r"(?<=\S)\| ", "|", pattern)) for head, _, pattern in parts]


def _names(alternatives: str) -> frozenset[str]:
    names = re.findall(f"@?(?:{_NAME})", alternatives)
    return frozenset(name[1:-1].replace("\\", "") if name[0] == '"' else name for name in names)


def _anchors(pattern: str, macros: dict[str, str]) -> Iterator[str]:
    for name in _names(_FIRST_NODE.findall(pattern)[0]):
        yield from _anchors(macros[name], macros) if name[0] == "@" else [name]


def _has_any(names: frozenset[str]) -> _Predicate:
    return lambda node, macros, marked: not names.isdisjoint(node.names)


def _action(head: str) -> tuple[str, list[str]]:
    first, *rest = head.split()
    if first in ("name", "join", "stretch"):
        return first, rest
    return "item", [head[:-1] + form for form in _FORMS] if head[-1] == "*" else head.split(" / ")


@cache
def _compiled() -> tuple[list[_Rule], dict[str, _Predicate]]:
    entries = _entries()
    macros = {head: pattern for head, pattern in entries if head[0] == "@"}
    rules = [(head, pattern) for head, pattern in entries if head[0] != "@"]
    name_tests: dict[str, _Predicate] = {}

    def as_macro(token: re.Match[str]) -> str:
        """tgrep knows one label a node and can mark only macros, so we test the names."""
        if not token["names"]:
            return token[0]
        macro = f"names{len(name_tests)}"
        name_tests[macro] = _has_any(_names(token[0]))
        return "@" + macro

    # A search hides the nodes that it labelled, but a macro's predicate fills the caller's
    # dictionary. So each rule is compiled as a macro, which also builds the parser only once.
    definitions = [(name[1:], pattern) for name, pattern in macros.items()]
    definitions += [(str(number), pattern) for number, (_, pattern) in enumerate(rules)]
    lines = (f"@ {name} {_TOKEN.sub(as_macro, pattern)};" for name, pattern in definitions)
    search = tgrep_compile("\n".join([*lines, "*"]))
    predicates = inspect.signature(search).parameters["m"].default | name_tests
    return [
        _Rule(*_action(head), frozenset(_anchors(pattern, macros)), predicates[str(number)])
        for number, (head, pattern) in enumerate(rules)
    ], predicates
