"""A treebank as flat arrays, and the fragments that can be read off them."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from itertools import count

import numpy as np

from tsg import gibbs
from tsg.errors import InputError
from tsg.fragment_set import FragmentSet
from tsg.jit import kernel
from tsg.tree import Tree

Leaf = tuple[str, str]  # a word and its tag
_Kind = tuple[str, str | int]  # a node's label, and its word or how many children it has


class Forest:
    """The nonterminal nodes of some trees, in pre-order.

    A preterminal's `leaf` numbers its (word, tag) in `leaves`; a phrase's is -1.
    """

    def __init__(
        self, labels: list[str], leaves: list[Leaf], nodes: gibbs.Nodes, leaf: np.ndarray
    ) -> None:
        self.labels, self.leaves, self.nodes, self.leaf = labels, leaves, nodes, leaf

    @classmethod
    def from_trees(cls, trees: Iterable[Tree]) -> "Forest":
        kinds, kind_of = _number_nodes(trees)
        labels: dict[str, int] = {}
        leaves: list[Leaf] = []
        rows = []
        for label, below in kinds:
            number = labels.setdefault(label, len(labels))
            if isinstance(below, str):
                rows.append((number, len(leaves), 0))
                leaves.append((below, label))
            else:
                rows.append((number, -1, below))
        node_labels, leaf, arities = (column[kind_of] for column in np.array(rows, np.int32).T)
        parents, positions = _link(arities)
        free = parents != np.arange(len(parents))
        nodes = gibbs.Nodes(parents, positions, node_labels.astype(np.uint32), free)
        return cls(list(labels), leaves, nodes, leaf)

    def relabelled(self, labels: list[str], label: np.ndarray) -> "Forest":
        nodes = self.nodes._replace(label=label.astype(np.uint32))
        return Forest(labels, self.leaves, nodes, self.leaf)

    @property
    def is_root(self) -> np.ndarray:
        return self.nodes.parent == np.arange(len(self.leaf))

    def deeper_than(self, levels: int) -> np.ndarray:
        """The numbers of the trees that have more levels than this below their roots."""
        nodes = np.flatnonzero(_depths(self.nodes.parent) > levels)
        return np.unique(np.searchsorted(np.flatnonzero(self.is_root), nodes, "right") - 1)

    @cached_property
    def arity(self) -> np.ndarray:
        """How many children each node has, a word included."""
        phrase_children = np.bincount(self.nodes.parent[~self.is_root], minlength=len(self.leaf))
        return (phrase_children + (self.leaf >= 0)).astype(np.int32)

    @cached_property
    def rule_key(self) -> np.ndarray:
        return gibbs.rule_keys(self.nodes, self.leaf)

    @cached_property
    def rules(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The depth-one rules: the first node to use each, each node's rule, and their counts."""
        return np.unique(self.rule_key, True, True, True)[1:]

    def rule_probabilities(self) -> np.ndarray:
        """Each rule's relative frequency among those of its label."""
        examples, _, counts = self.rules
        return counts / np.bincount(self.nodes.label)[self.nodes.label[examples]]

    def spell_rules(self) -> np.ndarray:
        """The depth-one rules in the form of `gibbs.spell_out`."""
        return gibbs.spell_out(self.nodes, np.ones(len(self.leaf), np.uint8), self.rules[0])

    def fragment_starts(self, spelt: np.ndarray) -> np.ndarray:
        """Where each fragment begins in the output of `gibbs.spell_out`."""
        children = np.where((spelt >= 0) & (self.leaf[spelt] < 0), self.arity[spelt], 0)
        open_places = np.cumsum(children - 1)
        # The running count of children still due reaches a new low at the end of each fragment.
        lows = np.minimum.accumulate(np.minimum(open_places, 0))
        return np.flatnonzero(np.diff(lows, prepend=[1, 0])[:-1])

    def fragments(self, spelt: np.ndarray, weights: np.ndarray) -> FragmentSet:
        """Spelt-out fragments over this forest's symbols, with `weights` in place of logprobs."""
        expanded = spelt >= 0
        nodes = np.where(expanded, spelt, ~spelt)
        has_word = expanded & (self.leaf[nodes] >= 0)
        places = np.concatenate([[0], np.cumsum(1 + has_word)])
        symbols, arities = np.zeros((2, places[-1]), np.int32)
        symbols[places[:-1]] = self.nodes.label[nodes]
        arities[places[:-1]] = self.arity[nodes] * expanded
        symbols[places[:-1][has_word] + 1] = len(self.labels) + self.leaf[nodes[has_word]]
        bounds = np.append(places[self.fragment_starts(spelt)], places[-1])
        return FragmentSet(symbols, arities, weights, bounds)


def _number_nodes(trees: Iterable[Tree]) -> tuple[list[_Kind], np.ndarray]:
    """The kinds of node as they first occur, and each node's number among them."""
    numbers: dict[_Kind, int] = defaultdict(count().__next__)
    kind_of = []
    for tree in trees:
        stack: list = [tree]
        try:
            while stack:
                node = stack.pop()
                children = node.children
                if len(children) > 1:
                    below = len(children)
                    stack += children[::-1]
                elif not isinstance(below := children[0], str):
                    stack.append(below)
                    below = 1
                kind_of.append(numbers[node.label, below])
        except (AttributeError, IndexError):  # a word among phrases, or a node with no children
            raise InputError(f"every word needs a tag, and every tag a word: {tree}") from None
    return list(numbers), np.array(kind_of, np.int32)


@kernel
def _link(arities: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each node's parent, and its position among its sisters."""
    parents, positions = np.empty(len(arities), np.uint32), np.empty(len(arities), np.uint32)
    due = [(0, 0)][:0]  # the places that nodes to come will fill, the next on top
    for node in range(len(arities)):
        parents[node], positions[node] = due.pop() if due else (node, 0)
        for position in range(arities[node] - 1, -1, -1):
            due.append((node, position))
    return parents, positions


@kernel
def _depths(parents: np.ndarray) -> np.ndarray:
    depths = np.zeros(len(parents), np.int32)
    for node, parent in enumerate(parents):
        if parent != node:
            depths[node] = depths[parent] + 1
    return depths
