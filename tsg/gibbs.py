"""The Gibbs sampler's kernels.

The model has one Dirichlet process per root label X (Post and Gildea 2009). For a fragment t,

    G(t) = stop * (1 - stop)^(rules - 1) * product of the rules' relative frequencies
    P(t) = (count(t) + alpha * G(t)) / (total(X) + alpha)

A fragment is never built here. Each node keeps a 64-bit key and a cost for the part of its
fragment that hangs below it, so a fragment is known by the key at its root.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types, uint64
from numba.core import cgutils
from numba.extending import intrinsic

from tsg.jit import inlined, kernel, lean_kernel

# A cost is -log2 of a product of (relative frequency * (1 - stop)) terms, in whole units so that
# adding and removing parts never drifts.
COST_UNITS = 4096
# 2^-cost comes from two small tables. Costs stop at 450 bits: the product of two such weights
# cannot underflow, and a smaller weight either cancels out of the odds or is negligible in them.
_MAX_COST = 450 * COST_UNITS
_COARSE = np.exp2(-np.arange(0, _MAX_COST + 1, 256) / COST_UNITS)
_FINE = np.exp2(-np.arange(256) / COST_UNITS)
_LOOKAHEAD = 8  # nodes

# `passed` is how many keys found this row taken and went on. A search stops where none did, which
# is nearly always at its first row.
COUNT_ROW = np.dtype([("key", np.uint64), ("count", np.uint32), ("passed", np.uint32)], align=True)


class Nodes(NamedTuple):
    """A treebank's nonterminal nodes, in pre-order."""

    parent: np.ndarray  # uint32; a tree's root is its own parent
    position: np.ndarray  # uint32, among its sisters
    label: np.ndarray  # uint32
    free: np.ndarray  # bool; the others always start a fragment


class State(NamedTuple):
    """A segmentation of the treebank into fragments, with the counts that follow from it."""

    cut: np.ndarray  # uint8 per node: whether a fragment starts here
    key: np.ndarray  # uint64 per node
    term: np.ndarray  # uint64 per node: what it adds to its parent's key unless it is cut
    cost: np.ndarray  # int64 per node
    totals: np.ndarray  # int64 per label: how many fragments have this root
    counts: np.ndarray  # 2^k open-addressed `COUNT_ROW`s; key 0 is empty


@inlined
def _mix(bits: np.uint64) -> np.uint64:
    bits = (bits ^ (bits >> uint64(32))) * uint64(0xD6E8FEB86659FD93)
    return bits ^ (bits >> uint64(32))


@inlined
def _as_child(key: np.uint64, position: np.uint32) -> np.uint64:
    """A child's term in its parent's key. A linear term would collide on NP -> NP NP."""
    return _mix(key + uint64(position) * uint64(0x9E3779B97F4A7C15))


@inlined
def _weight(cost: int) -> float:
    bounded = uint64(min(cost, _MAX_COST))
    return _COARSE[bounded >> uint64(8)] * _FINE[bounded & uint64(255)]


@intrinsic
def _prefetch(context: Any, array: Any, index: Any) -> Any:
    """Start loading an item of a flat array into the processor's cache."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        hints = [cgutils.int32_t(hint) for hint in (0, 3, 1)]  # to read, to keep near, as data
        kind = ir.FunctionType(ir.VoidType(), [each.type for each in (address, *hints)])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, *hints])

    return types.void(array, types.uint64), generate


@inlined
def _expect_key(counts: np.ndarray, key: np.uint64) -> None:
    _prefetch(counts, key & uint64(len(counts) - 1))


@inlined
def _row_of(counts: np.ndarray, key: np.uint64) -> np.uint64:
    """Where a fragment that is in the table stands."""
    mask = uint64(len(counts) - 1)
    row = key & mask
    while counts[row]["key"] != key:
        row = (row + uint64(1)) & mask
    return row


@inlined
def _count(counts: np.ndarray, key: np.uint64) -> np.int64:
    mask = uint64(len(counts) - 1)
    row = key & mask
    # One test for both endings, so that the branch does not depend on which it is.
    while min(counts[row]["key"] ^ key, uint64(counts[row]["passed"])):
        row = (row + uint64(1)) & mask
    return np.int64(counts[row]["count"]) * (counts[row]["key"] == key)


@inlined
def _add(counts: np.ndarray, key: np.uint64) -> int:
    """Count one more of a fragment; return 1 if it is the first."""
    is_first = _count(counts, key) == 0
    if is_first:
        mask = uint64(len(counts) - 1)
        row = key & mask
        while counts[row]["key"]:
            counts[row]["passed"] += 1
            row = (row + uint64(1)) & mask
        counts[row]["key"] = key
    counts[_row_of(counts, key)]["count"] += 1
    return int(is_first)


@inlined
def _remove(counts: np.ndarray, key: np.uint64) -> int:
    """Count one fewer of a fragment; return 1 if it was the last."""
    own = _row_of(counts, key)
    counts[own]["count"] -= 1
    was_last = counts[own]["count"] == 0
    if was_last:
        counts[own]["key"] = 0
        mask = uint64(len(counts) - 1)
        row = key & mask
        while row != own:
            counts[row]["passed"] -= 1
            row = (row + uint64(1)) & mask
    return int(was_last)


@kernel
def rule_keys(nodes: Nodes, leaf: np.ndarray) -> np.ndarray:
    """For each node, the key of the depth-one rule that expands it. `leaf` is -1 for a phrase."""
    keys = np.zeros(len(leaf), np.uint64)
    for node in range(len(leaf)):
        label = _mix(_mix(uint64(nodes.label[node]) + uint64(1)))
        keys[node] = _mix(_mix(label + uint64(leaf[node] + 1)))
        if nodes.parent[node] != node:
            parent = nodes.parent[node]
            keys[parent] = _mix(_mix(keys[parent]) + label)
    return keys


@kernel
def join_parts(nodes: Nodes, cut: np.ndarray, key: np.ndarray, cost: np.ndarray) -> np.ndarray:
    """Turn each node's rule key and cost into those of the part below it, and return its term."""
    term = np.empty_like(key)
    for node in range(len(cut) - 1, -1, -1):
        term[node] = _as_child(key[node], nodes.position[node])
        if not cut[node]:
            key[nodes.parent[node]] += term[node]
            cost[nodes.parent[node]] += cost[node]
    return term


@lean_kernel
def count_fragments(keys: np.ndarray, counts: np.ndarray) -> None:
    for key in keys:
        _add(counts, key)


@lean_kernel
def sweep(
    nodes: Nodes, state: State, alpha: float, stop: float, seed: np.uint64, first: int, room: int
) -> tuple[int, int]:
    """Resample each node from `first` on, until `room` more rows of the count table are used.

    Returns the node to go on from, and the room left.
    """
    parents, positions, labels, free = nodes
    cut, key, term, cost, totals, counts = state
    prior = alpha * stop / (1 - stop)
    for node in range(uint64(first), uint64(len(cut))):
        # Ask for the count table's rows in advance, supposing that the node and its parent are cut.
        ahead = min(node + uint64(_LOOKAHEAD), uint64(len(cut) - 1))
        _expect_key(counts, key[parents[ahead]] + term[ahead])
        _expect_key(counts, key[ahead])
        if not free[node]:
            continue
        was_cut = np.int64(cut[node])
        direction = 2 * was_cut - 1
        change = term[node] * uint64(direction)
        inner, root = key[node], parents[node]
        flipped = key[root] + change  # the key at the root, were this node to change
        while not cut[root]:
            flipped = key[parents[root]] - term[root] + _as_child(flipped, positions[root])
            root = parents[root]

        as_is = np.int64(counts[_row_of(counts, key[root])]["count"]) - 1
        if_flipped = _count(counts, flipped)
        inner_count = _count(counts, inner)
        # These choices compile to no branch, which no processor could predict.
        twins = np.int64((key[root] if was_cut else flipped) == inner)
        merged_count = if_flipped if was_cut else as_is
        outer_count = as_is - twins if was_cut else if_flipped
        inner_count += -1 if was_cut else twins
        inner_base = _weight(cost[node])
        outer_prior = prior * _weight(cost[root] - (cost[node] & (was_cut - 1)))
        # The outer fragment's denominator is the merged one's too, and cancels.
        for_merging = (merged_count + outer_prior * inner_base) * (
            totals[labels[node]] - was_cut + alpha
        )
        for_cutting = (outer_count + outer_prior) * (inner_count + prior * inner_base)
        draw = np.int64(_mix(_as_child(seed, node)) >> uint64(11)) * 2.0**-53
        if (draw * (for_merging + for_cutting) < for_cutting) == was_cut:
            continue

        room += _remove(counts, key[root]) - _add(counts, flipped)
        room += _remove(counts, inner) if was_cut else -_add(counts, inner)
        totals[labels[node]] -= direction
        cut[node] = 1 - was_cut
        above = parents[node]
        while True:
            before = term[above]
            key[above] += change
            term[above] = _as_child(key[above], positions[above])
            cost[above] += direction * cost[node]
            if above == root:
                break
            change, above = term[above] - before, parents[above]
        if room <= 0:
            return np.int64(node) + 1, room
    return len(cut), room


@kernel
def census(state: State) -> tuple[np.ndarray, np.ndarray]:
    """For each distinct fragment, the root of its first occurrence and its count."""
    seen = np.zeros(len(state.counts), np.bool_)
    roots = np.empty(len(state.cut), np.int64)
    counts = np.empty(len(state.cut), np.int64)
    distinct = 0
    for node in np.flatnonzero(state.cut):
        row = _row_of(state.counts, state.key[node])
        roots[distinct], counts[distinct] = node, state.counts[row]["count"]
        distinct += not seen[row]
        seen[row] = True
    return roots[:distinct], counts[:distinct]


@kernel
def log_likelihood(
    costs: np.ndarray, counts: np.ndarray, totals: np.ndarray, alpha: float, stop: float
) -> float:
    """The log probability of a segmented treebank, given its distinct fragments."""
    total = 0.0
    for index in range(len(costs)):
        log_prior = math.log(alpha * stop / (1 - stop)) - costs[index] * math.log(2) / COST_UNITS
        total += log_prior
        if counts[index] > 1:
            prior = math.exp(log_prior)
            total += math.lgamma(prior + counts[index]) - math.lgamma(prior + 1)
    for uses in totals:
        total -= math.lgamma(alpha + uses) - math.lgamma(alpha)
    return total


@kernel
def spell_out(nodes: Nodes, cut: np.ndarray, roots: np.ndarray) -> np.ndarray:
    """The fragments at `roots`, end to end in pre-order; a substitution site is `~node`."""
    spelt = []
    inside = np.zeros(len(cut), np.bool_)
    for root in roots:
        spelt.append(root)
        inside[root] = True
        node = root + 1
        while node < len(cut) and root <= nodes.parent[node] < node:
            reached = inside[nodes.parent[node]]
            inside[node] = reached and not cut[node]
            if reached:
                spelt.append(~node if cut[node] else node)
            node += 1
    return np.array(spelt, np.int32)
