"""Reading the k best derivations out of a filled chart, which keeps no back-pointers.

A derivation is the list of choices made while expanding items top-down, left to right. Each
derivation but the best copies an earlier one up to some step, takes the next best choice there,
and the best choices from then on (Lawler 1972). The chart's scores make that order exact.
"""

import heapq
from typing import NamedTuple

import numpy as np

from tsg.chart import IMPOSSIBLE, Chart
from tsg.jit import kernel
from tsg.selection import SentenceGrammar


class _Edges(NamedTuple):
    """Every rule and join as a linked list under its target."""

    first: np.ndarray  # per node; -1 ends a list
    next: np.ndarray
    left: np.ndarray  # a join's symbol; for a rule, ~fragment
    source: np.ndarray
    score: np.ndarray


@kernel
def _edges_by_target(grammar: SentenceGrammar) -> _Edges:
    size = len(grammar.rules) + len(grammar.joins)
    first = np.full(grammar.node_count, -1, np.int32)
    following, left, source = np.empty((3, size), np.int32)
    score = np.zeros(size, np.float32)
    edge = 0
    for node in range(grammar.node_count):
        for index in range(grammar.first_rule[2 * node], grammar.first_rule[2 * node + 2]):
            rule = grammar.rules[index]
            following[edge], first[rule["target"]] = first[rule["target"]], edge
            left[edge], source[edge], score[edge] = ~grammar.fragments[index], node, rule["score"]
            edge += 1
        for index in range(grammar.first_join[node], grammar.first_join[node + 1]):
            join = grammar.joins[index]
            following[edge], first[join["target"]] = first[join["target"]], edge
            left[edge], source[edge] = join["symbol"], node
            edge += 1
    return _Edges(first, following, left, source, score)


@kernel
def _best_after(
    edges: _Edges, chart: Chart, node: int, start: int, end: int, after: tuple[float, int, int]
) -> tuple[float, int, int]:
    """The best (score, edge, split) for an item, of those that rank below `after`."""
    rows, scores = chart.rows, chart.scores
    length = len(rows)
    best = (-np.inf, -1, -1)
    edge = np.int64(edges.first[node])
    while edge >= 0:
        left, source = edges.left[edge], edges.source[edge]
        if left < 0:
            score = np.float64(scores[rows[start, source] + length - end] + edges.score[edge])
            if score >= best[0] and best < (score, edge, start) < after:
                best = (score, edge, start)
        elif rows[start, left]:
            for split in range(start + 1, end):
                left_score = scores[rows[start, left] + length - split]
                if left_score > IMPOSSIBLE:
                    score = np.float64(left_score + scores[rows[split, source] + length - end])
                    if score >= best[0] and best < (score, edge, split) < after:
                        best = (score, edge, split)
        edge = np.int64(edges.next[edge])
    return best


@kernel
def best_derivations(
    grammar: SentenceGrammar, chart: Chart, label_count: int, root: int, count: int
) -> list[tuple[np.ndarray, float]]:
    """Up to `count` derivations, best first, each with the summed score of its tokens' readings.

    A derivation has a (fragment, start, end, parent) row for each fragment, in pre-order.
    """
    length, symbol_count = len(chart.rows), len(grammar.first_place) - 1
    edges = _edges_by_target(grammar)
    anything = (np.inf, 0, 0)
    choices_of = [[anything]]
    # (cost, the derivation to copy, the step at which to leave it, the choice there)
    agenda = [(-np.float64(chart.scores[chart.rows[0, root]]), 0, -1, anything)]
    derivations = []
    while agenda and agenda[0][0] < np.inf and len(derivations) < count:
        cost, copied, departure, departing = heapq.heappop(agenda)
        choices = choices_of[copied][: max(departure, 0)]
        uses = []
        step, reading_score = 0, 0.0
        stack = [(root, 0, length, -1)]  # with the use that the item is part of
        while stack:
            node, start, end, owner = stack.pop()
            if label_count <= node < symbol_count:
                reading_score += chart.scores[chart.rows[start, node] + length - end]
                continue
            if node < label_count:
                uses.append((0, start, end, owner))
                owner = len(uses) - 1
            if step == departure:
                choices.append(departing)
            elif step > departure:
                choices.append(_best_after(edges, chart, node, start, end, anything))
            score, edge, split = choices[step]
            if step >= departure and len(derivations) + 1 < count:
                other = _best_after(edges, chart, node, start, end, choices[step])
                heapq.heappush(agenda, (cost + score - other[0], len(choices_of), step, other))
            step += 1

            stack.append((np.int64(edges.source[edge]), split, end, owner))
            left = np.int64(edges.left[edge])
            if left < 0:
                uses[owner] = (~left, *uses[owner][1:])
            else:
                stack.append((left, start, split, owner))
        choices_of.append(choices)
        derivations.append((np.array(uses, np.int32), reading_score))
    return derivations
