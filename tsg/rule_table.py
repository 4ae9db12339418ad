"""A grammar laid out for the parser.

Each fragment is flattened to a rule, root -> frontier, and the frontier is split in the middle.
First halves share a prefix tree under their root, and second halves share a suffix tree. The
costly step of CKY, trying every split point, is then done once per node of those two small trees,
and a rule itself costs only one addition, which links its suffix to its prefix.

A *node* is a grammar symbol, a suffix `X rest`, or a prefix `A -> done X .`, which scores whatever
may complete it. Every node that is not a symbol owns one *join*, `target <- symbol source`:

    suffix `X rest`           target: itself          source: `rest`
    prefix `A -> done X .`    target: `A -> done .`   source: itself
"""

from typing import NamedTuple

import numpy as np

from tsg.fragment_set import FragmentSet
from tsg.jit import kernel

# A cycle of unary rules must lose more than float32 rounding, or a search could follow it for ever.
_BEST_UNARY_SCORE = -2e-4


class RuleTable(NamedTuple):
    """Rules are sorted by their rarest symbol, so that a sentence meets only those it could use."""

    first_rule: np.ndarray  # per symbol, and one more: where the rules filed under it begin
    fragment: np.ndarray  # per rule
    score: np.ndarray  # per rule
    root: np.ndarray  # per rule
    prefix: np.ndarray  # per rule: its prefix node, which is its root for a unary rule
    suffix: np.ndarray  # per rule: its suffix node
    first_symbol: np.ndarray  # per rule, and one more: where its frontier begins
    frontier: np.ndarray
    target: np.ndarray  # per node
    symbol: np.ndarray  # per node
    source: np.ndarray  # per node
    is_phrase: np.ndarray  # per label: whether it can be more than the tag of one token
    is_site: np.ndarray  # per label: whether any rule has it in its frontier


def build_rule_table(fragments: FragmentSet, label_count: int, symbol_count: int) -> RuleTable:
    frontier, bounds = fragments.frontiers()
    roots, sizes = fragments.roots, np.diff(bounds)
    is_lexical = (sizes == 1) & (frontier[bounds[:-1]] >= label_count)
    is_phrase = np.bincount(roots[~is_lexical], minlength=label_count) > 0
    uses = np.bincount(frontier, minlength=symbol_count)

    # Words say most about whether a rule can apply, then tags; phrases say nothing.
    commonness = uses.copy()
    commonness[:label_count] += len(frontier) * (1 + is_phrase)
    ranked = commonness[frontier] * symbol_count + frontier
    rarest = np.minimum.reduceat(ranked, bounds[:-1]) % symbol_count
    order = np.lexsort((sizes, rarest))

    sorted_bounds = np.concatenate([[0], np.cumsum(sizes[order])])
    shifts = np.repeat(bounds[order] - sorted_bounds[:-1], sizes[order])
    frontier = frontier[np.arange(len(frontier)) + shifts].astype(np.uint32)
    sorted_roots = roots[order].astype(np.uint32)
    prefix, suffix, joins = _share_halves(sorted_roots, frontier, sorted_bounds, symbol_count)
    is_unary = (sizes == 1) & ~is_lexical
    scores = np.where(
        is_unary, np.minimum(fragments.logprobs, _BEST_UNARY_SCORE), fragments.logprobs
    )
    return RuleTable(
        np.searchsorted(rarest[order], np.arange(symbol_count + 1)).astype(np.uint32),
        order.astype(np.int32),
        scores[order].astype(np.float32),
        sorted_roots,
        prefix,
        suffix,
        sorted_bounds.astype(np.uint32),
        frontier,
        *(np.ascontiguousarray(column) for column in joins.T),
        is_phrase,
        uses[:label_count] > 0,
    )


@kernel
def _share_halves(
    roots: np.ndarray, frontier: np.ndarray, bounds: np.ndarray, symbol_count: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each rule's prefix and suffix node, and each node's (target, symbol, source)."""
    prefix, suffix = np.empty_like(roots), np.empty_like(roots)
    joins = np.zeros((symbol_count + len(frontier), 3), np.uint32)
    known = {(0, 0, 0): 0}
    node_count = symbol_count
    for rule in range(len(roots)):
        first, end = bounds[rule], bounds[rule + 1]
        middle = (first + end) // 2
        node = np.int64(roots[rule])
        for index in range(first, middle):
            symbol = np.int64(frontier[index])
            longer = known.setdefault((1, node, symbol), node_count)
            joins[longer] = node, symbol, longer
            node_count += longer == node_count
            node = longer
        prefix[rule] = node
        node = np.int64(frontier[end - 1])
        for index in range(end - 2, middle - 1, -1):
            symbol = np.int64(frontier[index])
            longer = known.setdefault((2, node, symbol), node_count)
            joins[longer] = longer, symbol, node
            node_count += longer == node_count
            node = longer
        suffix[rule] = node
    return prefix, suffix, joins[:node_count]
