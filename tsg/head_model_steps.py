"""The steps by which the head model generates a tree, each as a row of integer facts.

A phrase whose head word is known first chooses its head child. It then adds dependents to the
left, nearest first, until it chooses to stop, and does the same to the right. A dependent gets a
label, a head tag and a head word, and is expanded in the same way.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from tsg.errors import InputError
from tsg.heads import HeadRules
from tsg.jit import kernel
from tsg.tokens import normalize
from tsg.tree import Tree

# The columns of a step. Whatever is missing, such as the root's parent, is NOTHING.
SIDE = 0
LABEL = 1  # of the phrase that is being expanded
TAG = 2  # of its head word
WORD = 3
CLASS = 4
PARENT = 5
GRANDPARENT = 6
SIBLING = 7  # the phrase's neighbour on the side of its parent's head
GOVERNOR_TAG = 8  # of the word that the phrase's head word depends on
HEAD_CHILD = 9
PREVIOUS = 10  # the label of the dependent that was last added on this side
SECOND_PREVIOUS = 11
NEIGHBOUR_TAG = 12  # the head of that dependent, or else of the phrase
NEIGHBOUR_WORD = 13
LEFTMOST = 14  # for steps to the right, the label of the outermost dependent on the left
NEW_LABEL = 15  # what the step generates; NOTHING is the choice to stop
NEW_TAG = 16
NEW_WORD = 17
TOKEN = 18  # the position in the batch of the word that the step is charged to
FACT_COUNT = 19

HEAD, LEFT, RIGHT, ROOT = range(4)  # the values of SIDE

# Label numbers. The head child of a word's lowest phrase is just THE_WORD, as its tag is known.
NOTHING, THE_WORD, UNSEEN_LABEL, FIRST_LABEL = range(4)

TAG_PREFIX = " "  # keeps a tag apart from a phrase of the same name


class FlatTrees(NamedTuple):
    """A batch of trees as lists over their nodes in pre-order, and their words."""

    labels: list[str]
    arities: list[int]  # 0 for a preterminal
    head_indexes: list[int]
    sentences: list[list[str]]  # in Penn spelling


def flatten(trees: Iterable[Tree], head_rules: HeadRules) -> FlatTrees:
    flat = labels, arities, head_indexes, sentences = FlatTrees([], [], [], [])
    head_index = head_rules.head_index
    previous: list[str] = []
    for tree in trees:
        words = []
        stack: list = [tree]
        try:
            while stack:
                label, children = stack.pop()
                arity = len(children)
                if arity > 1:
                    head = head_index(label, tuple([child.label for child in children]))
                    stack += children[::-1]
                elif isinstance(children[0], str):
                    label, arity, head = TAG_PREFIX + label, 0, 0
                    words.append(children[0])
                else:
                    head = 0
                    stack.append(children[0])
                labels.append(label)
                arities.append(arity)
                head_indexes.append(head)
        except (AttributeError, IndexError):
            raise InputError(
                f"the head model needs whole trees, with each word under a tag: {str(tree)[:80]}"
            ) from None
        sentences.append(sentences[-1] if words == previous else normalize(words))
        previous = words
    return flat


@kernel
def _link(arities: np.ndarray, head_indexes: np.ndarray) -> tuple[np.ndarray, ...]:
    """Each node's head token and where its children start in the third result; and the roots."""
    count = len(arities)
    heads = np.empty(count, np.int32)
    first_child = np.cumsum(arities) - arities
    children = np.empty(count, np.int32)
    waiting = np.empty(count, np.int32)  # finished subtrees, the leftmost on top
    depth = 0
    token = (arities == 0).sum()
    for node in range(count - 1, -1, -1):
        for position in range(arities[node]):
            depth -= 1
            children[first_child[node] + position] = waiting[depth]
        if arities[node]:
            heads[node] = heads[children[first_child[node] + head_indexes[node]]]
        else:
            token -= 1
            heads[node] = token
        waiting[depth] = node
        depth += 1
    return heads, first_child, children, waiting[:depth]


@kernel
def list_steps(
    labels: np.ndarray,
    arities: np.ndarray,
    head_indexes: np.ndarray,
    words: np.ndarray,
    classes: np.ndarray,
) -> np.ndarray:
    """The steps of flat trees. `words` has a number per token, and `classes` one per word."""
    heads, first_child, children, roots = _link(arities, head_indexes)
    tags = labels[arities == 0]
    phrase_count = len(labels) - len(words)
    steps = np.zeros((3 * phrase_count + len(words), FACT_COUNT), np.int32)
    inherited = np.zeros((len(labels), HEAD_CHILD), np.int32)  # PARENT to GOVERNOR_TAG are used
    row = 0
    for root in roots:
        token = heads[root]
        steps[row, SIDE], steps[row, NEW_LABEL], steps[row, TOKEN] = ROOT, labels[root], token
        steps[row, NEW_TAG], steps[row, NEW_WORD] = tags[token], words[token]
        row += 1

    facts = np.zeros(FACT_COUNT, np.int32)
    for phrase in np.flatnonzero(arities):
        first, head = first_child[phrase], heads[phrase]
        head_position = first + head_indexes[phrase]
        head_child = children[head_position]
        facts[:] = NOTHING
        for fact in range(PARENT, HEAD_CHILD):
            facts[fact] = inherited[phrase, fact]
        facts[LABEL], facts[TAG] = labels[phrase], tags[head]
        facts[WORD], facts[CLASS] = words[head], classes[words[head]]
        for position in range(first, first + arities[phrase]):
            child = children[position]
            inherited[child, PARENT], inherited[child, GRANDPARENT] = facts[LABEL], facts[PARENT]
            if child == head_child:
                inherited[child, GOVERNOR_TAG] = facts[GOVERNOR_TAG]
            else:
                inner = position + 1 if position < head_position else position - 1
                inherited[child, SIBLING] = labels[children[inner]]
                inherited[child, GOVERNOR_TAG] = facts[TAG]

        facts[SIDE], facts[TOKEN] = HEAD, head
        facts[NEW_LABEL] = labels[head_child] if arities[head_child] else THE_WORD
        for fact in range(FACT_COUNT):
            steps[row, fact] = facts[fact]
        row += 1

        facts[HEAD_CHILD] = facts[NEW_LABEL]
        for side, stride, end in (LEFT, -1, first - 1), (RIGHT, 1, first + arities[phrase]):
            facts[SIDE], facts[LEFTMOST] = side, facts[PREVIOUS]
            facts[PREVIOUS] = facts[SECOND_PREVIOUS] = NOTHING
            facts[NEIGHBOUR_TAG], facts[NEIGHBOUR_WORD] = facts[TAG], facts[WORD]
            for position in range(head_position + stride, end + stride, stride):
                for fact in range(NEW_LABEL):
                    steps[row, fact] = facts[fact]
                if position == end:
                    steps[row, TOKEN] = head
                else:
                    child = children[position]
                    token = steps[row, TOKEN] = heads[child]
                    facts[SECOND_PREVIOUS] = facts[PREVIOUS]
                    facts[PREVIOUS] = steps[row, NEW_LABEL] = labels[child]
                    facts[NEIGHBOUR_TAG] = steps[row, NEW_TAG] = tags[token]
                    facts[NEIGHBOUR_WORD] = steps[row, NEW_WORD] = words[token]
                row += 1
    return steps
