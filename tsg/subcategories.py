"""Splitting labels into subcategories such as NP^3, learned by EM (Petrov et al. 2006).

Each round splits every subcategory in two, fits them, and merges back the splits that gained
least. At the end every node of the binarised treebank takes one subcategory.
"""

from typing import NamedTuple

import numpy as np

from tsg.forest import Forest
from tsg.jit import kernel, lean_kernel

_FITTING_STEPS, _REFITTING_STEPS = 30, 4
_MERGED_SHARE = 0.5
_NOISE = 0.2  # breaks the symmetry of a new pair
_SMOOTHING = (0.05, 0.2)  # of rules and of words
_NEGLIGIBLE = 1e-7


class _Trees(NamedTuple):
    """Per node. A left child follows its parent at once."""

    right: np.ndarray  # the second child, or -1
    scale: np.ndarray  # scratch space
    rule: np.ndarray  # a phrase's row of `rules`, or ~leaf for a tag
    bounds: np.ndarray  # where each tree begins, and one more


class _Weights(NamedTuple):
    """Probabilities or counts. The last axis is the parent's subcategory."""

    rules: np.ndarray  # (rule, left, right, parent); a unary rule uses only right 0
    words: np.ndarray  # (leaf, parent)


def split_labels(forest: Forest, rounds: int, seed: int) -> Forest:
    """The same binarised trees, with up to 2^rounds subcategories for each label but the root."""
    model = _Model(forest, np.random.default_rng(seed))
    for _ in range(rounds):
        model.split()
        model.fit(_FITTING_STEPS)
        model.merge()
        model.fit(_REFITTING_STEPS)
    size = model.posterior.shape[1]
    codes = forest.nodes.label.astype(np.int64) * size + model.posterior[:-2].argmax(axis=1)
    used, label, counts = np.unique(codes, return_inverse=True, return_counts=True)
    names = []
    for code, count in zip(used.tolist(), counts.tolist(), strict=True):
        sisters = used // size == code // size
        rank = np.count_nonzero(sisters & ((counts > count) | (counts == count) & (used <= code)))
        names.append(forest.labels[code // size] + (f"^{rank}" if sisters.sum() > 1 else ""))
    return forest.relabelled(names, label)


class _Model:
    def __init__(self, forest: Forest, random: np.random.Generator) -> None:
        self._random, self._label = random, forest.nodes.label
        is_phrase = forest.leaf < 0
        _, examples, rule_of = np.unique(forest.rule_key[is_phrase], True, True)
        rule, right = ~forest.leaf, np.full(len(is_phrase), -1)
        rule[is_phrase] = rule_of
        second = np.flatnonzero(forest.nodes.position == 1)
        right[forest.nodes.parent[second]] = second
        bounds = np.append(np.flatnonzero(forest.is_root), len(rule))
        self._trees = _Trees(right, np.empty(len(rule), np.float32), rule, bounds)

        examples = np.flatnonzero(is_phrase)[examples]
        tags = np.flatnonzero(~is_phrase)[np.unique(forest.leaf[~is_phrase], True)[1]]
        self._parents = _Weights(self._label[examples], self._label[tags])
        # The root is never split, so its label can stand also for a unary rule's gap.
        self._root = self._label[0]
        self._children = (
            self._label[examples + 1],
            np.where(right[examples] > 0, self._label[right[examples]], self._root),
        )
        self._label_count = len(forest.labels)
        self._counts = _Weights(
            np.bincount(rule_of).astype(np.float32).reshape(-1, 1, 1, 1),
            np.bincount(forest.leaf[~is_phrase]).astype(np.float32).reshape(-1, 1),
        )
        self.posterior = self._inside = np.ones((len(rule), 1), np.float32)

    def split(self) -> None:
        rules, words = self._counts
        for axis in (1, 2, 3):
            rules = rules.repeat(2, axis)
        self._counts = _Weights(rules, words.repeat(2, 1))
        for counts in self._counts:
            counts *= 1 + _NOISE * (self._random.random(counts.shape, np.float32) - 0.5)
        whole = np.zeros((self._label_count, rules.shape[1] // 2), bool)
        whole[self._root] = True
        self._undo_splits(whole)
        shape = (2, len(self._label) + 2, rules.shape[1])
        self.posterior, self._inside = np.zeros(shape, np.float32)
        self._inside[-1, 0] = 1

    def fit(self, steps: int) -> None:
        for _ in range(steps):
            probabilities = self._probabilities()
            self._counts = _Weights(*map(np.zeros_like, probabilities))
            _expect(
                self._trees,
                probabilities,
                self._counts,
                self._inside,
                self.posterior,
                (0,) * self._inside.shape[1],
            )

    def merge(self) -> None:
        totals = self._totals()
        losses = _merging_losses(self._label, totals, self._inside, self.posterior)
        is_split = np.minimum(totals[:, ::2], totals[:, 1::2]) > 0
        if is_split.any():
            self._undo_splits(losses <= np.quantile(losses[is_split], _MERGED_SHARE))

    def _undo_splits(self, chosen: np.ndarray) -> None:
        """Move all counts of a chosen (label, pair)'s second subcategory to its first."""
        rules, words = self._counts
        for counts, labels in (
            (rules.swapaxes(1, 3), self._parents.rules),
            (rules, self._children[0]),
            (rules.swapaxes(1, 2), self._children[1]),
            (words, self._parents.words),
        ):
            first, second, mask = counts[:, ::2], counts[:, 1::2], chosen[labels]
            first[mask] += second[mask]
            second[mask] = 0

    def _totals(self) -> np.ndarray:
        totals = np.zeros((self._label_count, self._counts.words.shape[1]), np.float32)
        np.add.at(totals, self._parents.rules, self._counts.rules.sum(axis=(1, 2)))
        np.add.at(totals, self._parents.words, self._counts.words)
        return totals

    def _probabilities(self) -> _Weights:
        """Relative frequencies, each drawn a little towards the mean of its label's."""
        totals = self._totals()
        is_alive = totals > 0
        shares = (is_alive / is_alive.sum(axis=1, keepdims=True)).astype(np.float32)
        smoothed = []
        for counts, labels, weight in zip(self._counts, self._parents, _SMOOTHING, strict=True):
            size = totals.shape[1]
            mixing = weight * shares[:, :, None] * is_alive[:, None, :]
            mixing += (1 - weight) * np.eye(size, dtype=np.float32)
            mixing /= np.maximum(totals, 1e-6)[:, :, None]
            flat = counts.reshape(len(counts), -1, size) @ mixing[labels]
            flat[flat < 1e-12] = 0  # products of smaller numbers are denormal, which is slow
            smoothed.append(flat.reshape(counts.shape))
        return _Weights(*smoothed)


@lean_kernel
def _expect(
    trees: _Trees,
    probabilities: _Weights,
    counts: _Weights,
    inside: np.ndarray,
    posterior: np.ndarray,
    states: tuple[int, ...],
) -> None:
    """Add each rule's expected count to `counts`, leaving each node's inside scores and posterior.

    `states` is as long as a row of `inside`; as a tuple, its length is known when compiling. The
    last row of `inside` and `posterior` stands for the missing right child of a unary rule.
    """
    size = len(states)
    rules, words = probabilities
    for tree in range(len(trees.bounds) - 1):
        first, end = trees.bounds[tree], trees.bounds[tree + 1]
        for node in range(end - 1, first - 1, -1):
            rule, scores = trees.rule[node], inside[node]
            for a in range(size):
                scores[a] = words[~rule, a] if rule < 0 else 0
            if rule >= 0:
                left, right = inside[node + 1], inside[trees.right[node]]
                for b in range(size):
                    for c in range(size if left[b] else 0):
                        both, row = left[b] * right[c], rules[rule, b, c]
                        if both > _NEGLIGIBLE:
                            for a in range(size):
                                scores[a] += both * row[a]
            # Only the ratios of a node's scores matter, and the scale is needed on the way down.
            trees.scale[node] = scores.sum() + 1e-30
            for a in range(size):
                scores[a] /= trees.scale[node]
                posterior[node, a] = 0

        posterior[first, 0] = 1
        for node in range(first, end):
            rule, outside = trees.rule[node], posterior[-2]
            if rule < 0:
                for a in range(size):
                    counts.words[~rule, a] += posterior[node, a]
                continue
            for a in range(size):
                outside[a] = posterior[node, a] / (inside[node, a] * trees.scale[node] + 1e-30)
            left, right = inside[node + 1], inside[trees.right[node]]
            for b in range(size):
                for c in range(size if left[b] else 0):
                    both, row, tally = (
                        left[b] * right[c],
                        rules[rule, b, c],
                        counts.rules[rule, b, c],
                    )
                    if both > _NEGLIGIBLE:
                        total = np.float32(0)
                        for a in range(size):
                            share = both * outside[a] * row[a]
                            tally[a] += share
                            total += share
                        posterior[node + 1, b] += total
                        posterior[trees.right[node], c] += total


@kernel
def _merging_losses(
    labels: np.ndarray, totals: np.ndarray, inside: np.ndarray, posterior: np.ndarray
) -> np.ndarray:
    """For each (label, pair), about how much log-likelihood its split is worth."""
    losses = np.zeros((len(totals), totals.shape[1] // 2))
    for node, label in enumerate(labels):
        for a in range(0, totals.shape[1], 2):
            b = a + 1
            if inside[node, a] and inside[node, b]:
                merged = totals[label, a] * inside[node, a] + totals[label, b] * inside[node, b]
                merged /= totals[label, a] + totals[label, b] + 1e-30
                outside = (
                    posterior[node, a] / inside[node, a] + posterior[node, b] / inside[node, b]
                )
                kept = 1 - posterior[node, a] - posterior[node, b] + merged * outside
                losses[label, a // 2] -= np.log(max(kept, 1e-9))
    return losses
