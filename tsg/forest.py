"""A treebank as flat arrays, and the fragments that can be read off them."""

from array import array
from collections.abc import Iterable
from functools import cached_property

import numpy as np

from tsg import gibbs
from tsg.errors import InputError
from tsg.fragment_set import FragmentSet
from tsg.tree import Tree

Leaf = tuple[str, str]  # a word and its tag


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
        labels: dict[str, int] = {}
        leaves: dict[Leaf, int] = {}
        rows = array("i")
        for tree in trees:
            stack: list[tuple[Tree | str, int, int]] = [(tree, len(rows) // 4, 0)]
            while stack:
                node, parent, position = stack.pop()
                if isinstance(node, str) or not node.children:
                    raise InputError(f"every word needs a tag, and every tag a word: {tree}")
                label, children = node
                leaf = -1
                if len(children) == 1 and isinstance(children[0], str):
                    leaf = leaves.setdefault((children[0], label), len(leaves))
                else:
                    here = len(rows) // 4
                    for index in range(len(children) - 1, -1, -1):
                        stack.append((children[index], here, index))
                rows.extend((parent, position, labels.setdefault(label, len(labels)), leaf))
        columns = np.array(rows, np.int32).reshape(-1, 4).T
        parents, positions, node_labels = (column.astype(np.uint32) for column in columns[:3])
        nodes = gibbs.Nodes(parents, positions, node_labels, parents != np.arange(len(parents)))
        return cls(list(labels), list(leaves), nodes, columns[3].copy())

    def relabelled(self, labels: list[str], label: np.ndarray) -> "Forest":
        nodes = self.nodes._replace(label=label.astype(np.uint32))
        return Forest(labels, self.leaves, nodes, self.leaf)

    @property
    def is_root(self) -> np.ndarray:
        return self.nodes.parent == np.arange(len(self.leaf))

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
