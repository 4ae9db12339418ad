"""The order in which a sweep visits nodes: in rounds, each of one node from many trees.

Moves in different trees share only the counts, so most of a round's work can be done in bulk.
"""

from typing import NamedTuple

import numpy as np

from tsg.gibbs import Nodes
from tsg.jit import kernel

LANES = 256  # the most nodes in a round; that many trees fit in the processor's cache


class Schedule(NamedTuple):
    order: np.ndarray  # the pre-order number of the node at each place; fixed nodes come last
    rounds: np.ndarray  # the place where each round begins, and one more
    nodes: Nodes  # by place

    @classmethod
    def of(cls, nodes: Nodes) -> "Schedule":
        """The schedule of nodes that are in pre-order."""
        numbers = np.arange(len(nodes.free), dtype=np.uint32)
        starts = np.flatnonzero(nodes.parent == numbers)
        sizes = np.diff(starts, append=len(numbers))
        by_size = np.argsort(sizes, kind="stable")  # so that a group's trees run out together
        order, bounds = _interleave(starts[by_size], sizes[by_size], nodes.free)
        place = np.empty_like(order)
        place[order] = numbers
        moved = Nodes(*(column[order] for column in nodes))
        return cls(order, np.unique(bounds), moved._replace(parent=place[moved.parent]))


@kernel
def _interleave(
    starts: np.ndarray, sizes: np.ndarray, free: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Take the first nodes of a group of trees, then their second nodes, and so on."""
    order = np.empty(len(free), np.uint32)
    bounds, filled = [0], 0
    for group in range(0, len(starts), LANES):
        end = min(group + LANES, len(starts))
        for step in range(sizes[end - 1]):
            for tree in range(group, end):
                if step < sizes[tree] and free[starts[tree] + step]:
                    order[filled] = starts[tree] + step
                    filled += 1
            bounds.append(filled)
    order[filled:] = np.flatnonzero(~free)
    return order, np.array(bounds)
