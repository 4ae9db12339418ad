"""CKY: the best score of every node over every span.

The chart is filled one start position at a time, from the right. A node at a start holds a row of
float32 scores over end positions, last end first, so that rows line up whatever their start, and
every step of parsing is `row = max(row, other_row + score)`, eight ends at a time.
Indices are cast to unsigned, which spares Numba's test for a negative one.
"""

from typing import NamedTuple

import numpy as np
from numba import uint64

from tsg.jit import inlined, kernel, lean_kernel
from tsg.rows import LANES, copy_row, fill_row, raise_row
from tsg.selection import SentenceGrammar

IMPOSSIBLE = np.float32(-np.inf)

# Records have a size that is known when compiling, so they are quicker to index than columns.
WAITING = np.dtype([("target", "u4"), ("source_row", "u4")], align=True)
_LINK = np.dtype([("target", "u4"), ("score", "f4"), ("source_row", "u4")], align=True)


class Chart(NamedTuple):
    """Node `v` over tokens `i` to `j` of `n` scores `scores[rows[i, v] + n - j]`."""

    rows: np.ndarray  # uint32 (tokens, nodes); 0 where the node covers nothing from that start
    scores: np.ndarray  # float32
    waiting: np.ndarray  # `WAITING` (tokens, nodes): joins, by symbol


class Merit(NamedTuple):
    """What the beam keeps. A phrase's merit is its score + before[start] + after[end]."""

    before: np.ndarray  # float32 (tokens + 1, labels)
    after: np.ndarray
    width: float  # how far below the best of its span a phrase may be; infinite for exact search


@inlined
def _width(ends: int) -> np.uint64:
    return uint64((ends + LANES - 1) // LANES * LANES)


class _Scratch(NamedTuple):
    cell: np.ndarray  # per symbol: its score over the span in hand
    found: np.ndarray  # the symbols that have one
    queue: np.ndarray  # the symbols whose unary rules are still to be tried
    links: np.ndarray  # the rules to apply at the start in hand
    alive: np.ndarray  # the nodes to build on at the start in hand
    is_alive: np.ndarray  # per symbol
    begun: np.ndarray  # the symbols that have a row at the start in hand
    last_waiting: np.ndarray  # (start, symbol): where its joins in `Chart.waiting` end


@kernel
def fill(grammar: SentenceGrammar, chart: Chart, merit: Merit) -> bool:
    """Fill the chart, or return False if `chart.scores` is too small."""
    symbol_count = len(grammar.first_place) - 1
    scratch = _Scratch(
        np.full(symbol_count, IMPOSSIBLE, np.float32),
        np.empty(symbol_count + 1, np.uint32),
        np.empty(symbol_count + len(grammar.rules) + 1, np.uint32),
        np.empty(len(grammar.rules) + 1, _LINK),
        np.empty(grammar.node_count + 1, np.uint32),
        np.empty(symbol_count, np.bool_),
        np.empty(symbol_count + 1, np.uint32),
        np.empty((len(chart.rows), symbol_count), np.uint32),
    )
    # Row 0 is all impossible, which lets an absent node be read without a test.
    used = _width(len(chart.rows))
    chart.scores[:used] = IMPOSSIBLE
    for start in range(len(chart.rows) - 1, -1, -1):
        if used + _width(len(chart.rows) - start) * uint64(2 * grammar.node_count) > len(
            chart.scores
        ):
            return False
        used, alive_count = _join(grammar, chart, merit, scratch, start, used)
        used, alive_count = _link(grammar, chart, scratch, start, used, alive_count)
        used = _leave_waiting(grammar, chart, scratch, start, used, alive_count)
    return True


@lean_kernel
def _join(
    grammar: SentenceGrammar, chart: Chart, merit: Merit, scratch: _Scratch, start: int, used: int
) -> tuple[int, int]:
    """Finish each span from `start`, shortest first, and join its symbols to what waits at its end.

    Returns how many scores are now in use, and how many nodes are alive.
    """
    cell, found, _, _, alive, is_alive, begun, last_waiting = scratch
    length, row, scores = len(chart.rows), chart.rows[start], chart.scores
    width, alive_count, begun_count = _width(length - start), 0, uint64(0)
    first_place = grammar.first_place
    row[:] = 0
    is_alive[:] = False
    for end in range(start + 1, length + 1):
        lane, count = uint64(length - end), uint64(0)
        if end == start + 1:
            for reading in grammar.readings[
                grammar.first_reading[start] : grammar.first_reading[end]
            ]:
                found[count], cell[reading["leaf"]] = reading["leaf"], reading["score"]
                count += uint64(1)
        else:
            for label in begun[:begun_count]:
                found[count], cell[label] = label, scores[row[label] + lane]
                count += uint64(cell[label] > IMPOSSIBLE)
        count = kept = _apply_unaries(grammar, scratch, count)
        if merit.width < np.inf:
            kept = _prune(merit, start, end, scratch, count)

        for index in range(count):
            symbol = found[index]
            if not row[symbol]:
                row[symbol], used = used, _clear(scores, used, used + width)
                begun[begun_count] = symbol
                begun_count += uint64(1)
            scores[row[symbol] + lane], cell[symbol] = cell[symbol], IMPOSSIBLE
        remaining, following = _width(length - end), min(end, length - 1)
        waiting, last = chart.waiting[following], last_waiting[following]
        for symbol in found[:kept]:
            alive[alive_count] = symbol
            alive_count += not is_alive[symbol]
            is_alive[symbol] = True
            if end == length:
                continue
            score = scores[row[symbol] + lane]
            for entry in range(uint64(first_place[symbol]), uint64(last[symbol])):
                target, source_row = waiting[entry]["target"], waiting[entry]["source_row"]
                target_row = uint64(row[target])
                if not target_row:
                    row[target] = target_row = uint64(used)
                    used = _clear(scores, used, used + width)
                    alive[alive_count] = begun[begun_count] = target
                    alive_count += target >= len(cell)
                    begun_count += uint64(target < len(cell))
                raise_row(scores, target_row, source_row, score, remaining)
    return used, alive_count


@lean_kernel
def _apply_unaries(grammar: SentenceGrammar, scratch: _Scratch, count: int) -> int:
    """Raise one span's scores by unary rules, adding to the `count` symbols found."""
    cell, found, queue = scratch.cell, scratch.found, scratch.queue
    rules, first_rule = grammar.rules, grammar.first_rule
    size = uint64(0)
    for child in found[:count]:
        queue[size] = child
        size += uint64(first_rule[child + child] < first_rule[child + child + uint64(1)])
    while size:
        size -= uint64(1)
        child = queue[size]
        group = child + child
        for index in range(uint64(first_rule[group]), uint64(first_rule[group + uint64(1)])):
            parent, score = rules[index]["target"], cell[child] + rules[index]["score"]
            if score > cell[parent]:
                found[count] = queue[size] = parent
                count += uint64(cell[parent] == IMPOSSIBLE)
                size += uint64(1)
                cell[parent] = score
    return count


@lean_kernel
def _prune(merit: Merit, start: int, end: int, scratch: _Scratch, count: int) -> int:
    """Move the symbols worth building on to the front of those found, and say how many they are."""
    cell, found, before, after = scratch.cell, scratch.found, merit.before[start], merit.after[end]
    best = IMPOSSIBLE
    for label in found[:count]:
        if label < len(before):
            best = max(best, cell[label] + before[label] + after[label])
    least = best - merit.width
    kept = uint64(0)
    for index in range(count):
        label = found[index]
        found[index], found[kept] = found[kept], label
        kept += uint64(label >= len(before) or cell[label] + before[label] + after[label] >= least)
    return kept


@lean_kernel
def _link(
    grammar: SentenceGrammar,
    chart: Chart,
    scratch: _Scratch,
    start: int,
    used: int,
    alive_count: int,
) -> tuple[int, int]:
    """Carry each live suffix to the prefixes that its rules complete. Returns as `_join` does.

    Choosing, allocating and adding are separate loops so that none has a branch to mispredict.
    """
    rules, first_rule, links, alive = (
        grammar.rules,
        grammar.first_rule,
        scratch.links,
        scratch.alive,
    )
    row, width, here = chart.rows[start], _width(len(chart.rows) - start), uint64(min(start, 63))
    count = uint64(0)
    for source in alive[:alive_count]:
        group, source_row = source + source + uint64(1), row[source]
        for index in range(uint64(first_rule[group]), uint64(first_rule[group + uint64(1)])):
            rule, link = rules[index], links[count]
            link["target"], link["score"] = rule["target"], rule["score"]
            link["source_row"] = source_row
            count += (rule["starts"] >> here) & uint64(1)
    first_new = used
    for entry in range(count):
        target = links[entry]["target"]
        is_new = uint64(row[target] == 0)
        row[target] += used * is_new
        used += width * is_new
        alive[uint64(alive_count)] = target
        alive_count += np.int64(is_new)
    _clear(chart.scores, first_new, used)
    for entry in range(count):
        link = links[entry]
        raise_row(chart.scores, row[link["target"]], link["source_row"], link["score"], width)
    return used, alive_count


@lean_kernel
def _leave_waiting(
    grammar: SentenceGrammar,
    chart: Chart,
    scratch: _Scratch,
    start: int,
    used: int,
    alive_count: int,
) -> int:
    """File the joins of each live node under the symbol that they need on their left."""
    row, waiting, last = chart.rows[start], chart.waiting[start], scratch.last_waiting[start]
    joins, first_join, here = grammar.joins, grammar.first_join, uint64(min(start, 63))
    for place in range(len(last)):
        last[place] = grammar.first_place[place]
    for source in scratch.alive[:alive_count]:
        source_row = row[source]
        for index in range(uint64(first_join[source]), uint64(first_join[source + uint64(1)])):
            join = joins[index]
            symbol, is_wanted = join["symbol"], (join["starts"] >> here) & uint64(1)
            entry = last[symbol]
            waiting[entry]["target"], waiting[entry]["source_row"] = join["target"], source_row
            last[symbol] = entry + is_wanted
    # Every earlier start reads these rows, so copy them into the order in which it will.
    width = _width(len(chart.rows) - start)
    for place in range(len(last)):
        for index in range(uint64(grammar.first_place[place]), uint64(last[place])):
            copy_row(chart.scores, used, waiting[index]["source_row"], 0, width)
            waiting[index]["source_row"], used = used, used + width
    return used


@inlined
def _clear(scores: np.ndarray, first: int, end: int) -> int:
    if first < end:
        fill_row(scores, first, first, IMPOSSIBLE, end - first)
    return end
