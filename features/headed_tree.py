"""Trees whose nodes know their parents, spans and heads, for feature templates to walk."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from features.events import Event, Events
from tsg.heads import HeadRules
from tsg.tree import Tree

if TYPE_CHECKING:
    from features.analysis import Batch

EDGE = "_"  # in a feature's name: the edge of a phrase or sentence, or the root's parent
CONJUNCTIONS = frozenset({"CC", "CONJP"})
FUNCTION_TAGS = frozenset(
    {"CC", "DT", "EX", "IN", "MD", "PDT", "POS", "PRP", "PRP$", "RP", "TO", "WDT", "WP", "WRB"}
)
FUNCTION_WORDS = frozenset(
    {"am", "is", "are", "was", "were", "be", "been", "being", "'m", "'s", "'re", "not", "n't"}
    | {"have", "has", "had", "having", "'ve", "'d", "do", "does", "did"}
)

# Tried before the grammar's own rules, these pass over auxiliaries, prepositions and the like.
CONTENT_HEAD_RULES = """
VP    left       VP
SQ    left       VP
SINV  left       VP
SBAR  left       S SQ SINV
PP    left       NP S SBAR PP ADJP ADVP
WHPP  left       WHNP
NP    right-any  NN NNS NNP NNPS
"""


class Node:
    """A phrase or a tagged word. A word is its own head, and has no children."""

    __slots__ = (
        *("label", "parent", "children", "start", "end", "word", "marker"),
        *("head_child", "head", "content_child", "content"),
    )
    label: str
    parent: Node | None
    children: list[Node]
    start: int
    end: int
    head_child: Node
    head: Node  # the head word
    content_child: Node
    content: Node  # the head word when function words are passed over
    # Only for words:
    word: str  # in lower case
    marker: str  # `IN/of` for a function word, and the bare tag for any other

    @property
    def parent_label(self) -> str:
        return self.parent.label if self.parent else EDGE

    @property
    def is_coordination(self) -> bool:
        return any(child.label in CONJUNCTIONS for child in self.children[1:-1])

    def rule(self) -> str:
        return f"{self.label} -> {' '.join([child.label for child in self.children])}"


class HeadedTree(NamedTuple):
    phrases: list[Node]  # in pre-order, so the root is first
    words: list[Node]
    punctuation: frozenset[str]  # tags


Template = Callable[[HeadedTree], Iterable[Event]]


def add_heads(tree: Tree, tokens: Sequence[str], rules: HeadRules) -> HeadedTree:
    """Link up a tree, with `tokens` for its leaves."""
    phrases: list[Node] = []
    words: list[Node] = []
    stack: list = [(tree, None)]
    while stack:
        (label, children), parent = stack.pop()
        node = Node()
        node.label, node.parent, node.children, node.start = label, parent, [], len(words)
        if parent:
            parent.children.append(node)
        if isinstance(children[0], str):
            word = node.word = tokens[node.start].lower()
            is_function_word = label in FUNCTION_TAGS or word in FUNCTION_WORDS
            node.marker = f"{label}/{word}" if is_function_word else label
            node.head = node.content = node
            node.end = node.start + 1
            words.append(node)
        else:
            phrases.append(node)
            stack += [(child, node) for child in reversed(children)]

    content_rules = _content_rules(rules.text)
    for node in reversed(phrases):
        labels = tuple([child.label for child in node.children])
        node.head_child = node.children[rules.head_index(node.label, labels)]
        node.content_child = node.children[content_rules.head_index(node.label, labels)]
        node.head, node.content = node.head_child.head, node.content_child.content
        node.end = node.children[-1].end
    return HeadedTree(phrases, words, rules.punctuation)


def add_heads_to_batch(batch: Batch, trees: Iterable[Tree | None]) -> list[HeadedTree | None]:
    rules = batch.analyzer.parser.grammar.head_model.head_rules
    return [
        tree and add_heads(tree, tokens, rules)
        for tree, tokens in zip(trees, batch.tokens, strict=True)
    ]


def apply_templates(trees: Iterable[HeadedTree | None], *templates: Template) -> Events:
    """The templates' events; a sentence with no tree has none."""
    return Events.from_lists(
        [event for template in templates for event in template(tree)] if tree else []
        for tree in trees
    )


def pair_span(dependent: Node, head: Node) -> tuple[int, int]:
    """Two words and what lies between if they are close, or else just the dependent."""
    if dependent.start < head.start <= dependent.start + 2:
        return dependent.start, head.end
    if head.start < dependent.start <= head.start + 2:
        return head.start, dependent.end
    return dependent.start, dependent.end


@cache
def _content_rules(rules: str) -> HeadRules:
    return HeadRules(CONTENT_HEAD_RULES + rules)
