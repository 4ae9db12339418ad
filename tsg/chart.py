"""CKY: the best score of every node over every span.

The chart is filled one start position at a time, from the right. A node at a start holds a row of
float32 scores over end positions, last end first, so that rows line up whatever their start, and
every step of parsing is `row = max(row, other_row + score)`, eight ends at a time.
"""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types, uint64
from numba.core import cgutils
from numba.extending import intrinsic

from tsg.jit import inlined, kernel, lean_kernel
from tsg.selection import SentenceGrammar

LANES = 8
IMPOSSIBLE = np.float32(-np.inf)


class Chart(NamedTuple):
    """Node `v` over tokens `i` to `j` of `n` scores `scores[rows[i, v] + n - j]`."""

    rows: np.ndarray  # uint32 (tokens, nodes); 0 where the node covers nothing from that start
    scores: np.ndarray  # float32
    waiting: np.ndarray  # uint32 (many, 2): scratch space


class Merit(NamedTuple):
    """What the beam keeps. A phrase's merit is its score + before[start] + after[end]."""

    before: np.ndarray  # float32 (tokens + 1, labels)
    after: np.ndarray
    width: float  # how far below the best of its span a phrase may be; infinite for exact search
    floor: float  # the least merit that any phrase may have


@intrinsic
def _raise_lanes(context: Any, scores: Any, target: Any, source: Any, gain: Any) -> Any:
    """`scores[target:][:LANES] = max(itself, scores[source:][:LANES] + gain)` as LLVM vectors.

    Numba's own loop spends longer on checks and remainders than on rows as short as ours.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        array, target, source, gain = arguments
        data = context.make_array(signature.args[0])(context, builder, array).data
        vector = ir.VectorType(ir.FloatType(), LANES)
        target, source = (
            builder.bitcast(builder.gep(data, [offset]), vector.as_pointer())
            for offset in (target, source)
        )
        gains = ir.Constant(vector, ir.Undefined)
        for lane in range(LANES):
            gains = builder.insert_element(gains, gain, ir.IntType(32)(lane))
        new = builder.fadd(builder.load(source, align=4), gains)
        old = builder.load(target, align=4)
        # Promising that there is no NaN makes this one instruction.
        maximum = cgutils.get_or_insert_function(
            builder.module, ir.FunctionType(vector, [vector] * 2), f"llvm.maxnum.v{LANES}f32"
        )
        builder.store(builder.call(maximum, [new, old], fastmath=("nnan", "nsz")), target, align=4)

    return types.void(scores, types.uint64, types.uint64, types.float32), generate


@inlined
def _raise(scores: np.ndarray, target: int, source: int, gain: float, width: np.uint64) -> None:
    lane = uint64(0)
    while lane < width:
        _raise_lanes(scores, uint64(target) + lane, uint64(source) + lane, gain)
        lane += uint64(LANES)


@inlined
def _width(ends: int) -> np.uint64:
    return uint64((ends + LANES - 1) // LANES * LANES)


@lean_kernel
def _apply_unaries(
    grammar: SentenceGrammar, cell: np.ndarray, found: np.ndarray, count: int, queue: np.ndarray
) -> int:
    """Raise one span's scores by unary rules, adding to its `count` symbols `found`."""
    unaries, first_unary = grammar.unaries, grammar.first_unary
    size = 0
    for index in range(count):
        child = found[index]
        queue[size] = child
        size += first_unary[child] < first_unary[child + 1]
    while size:
        size -= 1
        child = queue[size]
        for index in range(first_unary[child], first_unary[child + 1]):
            parent = unaries[index]["target"]
            score = cell[child] + unaries[index]["score"]
            if score > cell[parent]:
                found[count] = parent
                count += cell[parent] == IMPOSSIBLE
                cell[parent] = score
                queue[size] = parent
                size += 1
    return count


@lean_kernel
def _prune(
    merit: Merit, start: int, end: int, cell: np.ndarray, found: np.ndarray, count: int
) -> int:
    """Move the labels worth building on to the front of `found`, and return how many they are."""
    before, after = merit.before[start], merit.after[end]
    best = IMPOSSIBLE
    for index in range(count):
        label = found[index]
        best = max(best, cell[label] + before[label] + after[label])
    least = max(best - merit.width, merit.floor)
    kept = 0
    for index in range(count):
        label = found[index]
        found[index], found[kept] = found[kept], label
        kept += cell[label] + before[label] + after[label] >= least
    return kept


@kernel
def fill(grammar: SentenceGrammar, chart: Chart, merit: Merit) -> bool:
    """Fill the chart, or return False if `chart.scores` is too small."""
    symbol_count = len(grammar.first_join) - 1
    return _fill(
        grammar,
        chart,
        merit,
        np.zeros((len(chart.rows) + 1, symbol_count + 1), np.uint32),
        np.full(symbol_count, IMPOSSIBLE, np.float32),
        np.empty(symbol_count + 1, np.uint32),
        np.empty(symbol_count + len(grammar.unaries) + len(grammar.links) + 1, np.uint32),
    )


@lean_kernel
def _fill(
    grammar: SentenceGrammar,
    chart: Chart,
    merit: Merit,
    first_waiting: np.ndarray,
    cell: np.ndarray,
    found: np.ndarray,
    queue: np.ndarray,
) -> bool:
    links, joins, first_join = grammar.links, grammar.joins, grammar.first_join
    rows, scores, waiting = chart
    length, symbol_count = len(rows), len(first_join) - 1
    waiting_count = uint64(0)
    # Row 0 is all impossible, which lets an absent node be read without a test.
    used = cleared = _width(length)
    scores[:used] = IMPOSSIBLE

    for start in range(length - 1, -1, -1):
        width = _width(length - start)
        if used + width * uint64(grammar.node_count) > len(scores):
            return False
        row = rows[start]
        row[:] = 0
        for end in range(start + 1, length + 1):
            lane, count = uint64(length - end), 0
            if end == start + 1:
                for index in range(grammar.first_reading[start], grammar.first_reading[end]):
                    found[count] = grammar.readings[index]["leaf"]
                    cell[found[count]] = grammar.readings[index]["score"]
                    count += 1
            else:
                for label in grammar.phrases:
                    found[count] = label
                    cell[label] = scores[row[label] + lane]
                    count += cell[label] > IMPOSSIBLE
            count = kept = _apply_unaries(grammar, cell, found, count, queue)
            if merit.width < np.inf and end > start + 1:
                kept = _prune(merit, start, end, cell, found, count)

            remaining = _width(length - end)
            for index in range(count):
                symbol = found[index]
                score, cell[symbol] = cell[symbol], IMPOSSIBLE
                if not row[symbol]:
                    row[symbol], used = used, used + width
                    cleared = _clear(scores, cleared, used)
                scores[row[symbol] + lane] = score
                if index >= kept:
                    continue
                for entry in range(first_waiting[end, symbol], first_waiting[end, symbol + 1]):
                    target = waiting[entry, 0]
                    if not row[target]:
                        row[target], used = used, used + width
                        cleared = _clear(scores, cleared, used)
                    _raise(scores, row[target], waiting[entry, 1], score, remaining)

        here = uint64(min(start, 63))
        count = 0
        for index in range(len(links)):
            queue[count] = index
            count += np.int64(links[index]["starts"] >> here) & (row[links[index]["source"]] > 0)
        for index in queue[:count]:
            target = links[index]["target"]
            if not row[target]:
                row[target], used = used, used + width
                cleared = _clear(scores, cleared, used)
            _raise(scores, row[target], row[links[index]["source"]], links[index]["score"], width)

        for symbol in range(symbol_count):
            first_waiting[start, symbol] = waiting_count
            for index in range(first_join[symbol], first_join[symbol + 1]):
                source_row = row[joins[index]["source"]]
                waiting[waiting_count, 0] = joins[index]["target"]
                waiting[waiting_count, 1] = source_row
                waiting_count += (joins[index]["starts"] >> here) & uint64(source_row > 0)
        first_waiting[start, symbol_count] = waiting_count
    return True


@inlined
def _clear(scores: np.ndarray, cleared: np.uint64, needed: np.uint64) -> np.uint64:
    """Keep scores impossible up to `needed`, a page at a time. Return how far they now are."""
    if cleared < needed:
        ahead = min(needed + uint64(1024), uint64(len(scores)))
        for index in range(cleared, ahead):
            scores[index] = IMPOSSIBLE
        cleared = ahead
    return cleared
