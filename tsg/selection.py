"""Cutting the rule table down to what one sentence can use.

Sets of positions are 64-bit masks. The last bit stands for every position from 63 on, which
keeps more rules than needed in a long sentence but never too few.
"""

from typing import NamedTuple

import numpy as np
from numba import uint32, uint64

from tsg.jit import inlined, kernel
from tsg.rule_table import RuleTable

# One way to read a token: as this leaf symbol of the grammar, at this log probability.
READING = np.dtype([("leaf", np.uint32), ("score", np.float32)])

_RULE = np.dtype([("target", "u4"), ("score", "f4"), ("starts", "u8")])
_JOIN = np.dtype([("target", "u4"), ("symbol", "u4"), ("starts", "u8")])
_NONE = np.uint32(0xFFFFFFFF)


class SentenceGrammar(NamedTuple):
    """Nodes are numbered afresh: the labels, then this sentence's leaves, then the rest.

    `starts` marks the positions where an edge's source could be of use.
    """

    node_count: int
    readings: np.ndarray  # of all tokens in turn, with the new numbers
    first_reading: np.ndarray  # per token, and one more
    rules: np.ndarray  # prefix <- suffix; by source, a node's unary rules before its others
    fragments: np.ndarray  # per rule
    first_rule: np.ndarray  # two per node, and one more
    joins: np.ndarray  # target <- symbol source, by source
    first_join: np.ndarray  # per node, and one more
    first_place: np.ndarray  # per symbol, and one more: a running count of joins by symbol


@inlined
def _step(starts: np.uint64, spread: np.uint64) -> np.uint64:
    """Where a symbol could end: one place after a start, or with `spread` anywhere after."""
    reached = starts | ((uint64(0) - starts) & spread)
    return (reached << uint64(1)) | (reached & uint64(1 << 63))


@kernel
def _grouped(groups: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """A counting sort: the indices in order of group, and where each group begins."""
    first = np.zeros(size + 2, np.uint32)
    for group in groups:
        first[group + uint32(2)] += 1
    for group in range(size):
        first[group + 2] += first[group + 1]
    order = np.empty(len(groups), np.uint32)
    for index, group in enumerate(groups):
        order[first[group + uint32(1)]] = index
        first[group + uint32(1)] += 1
    return order, first[:-1]


@kernel
def _places(
    table: RuleTable, readings: np.ndarray, first_reading: np.ndarray, number: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Number the sentence's leaves. Return its symbols, where each could start, and its spread."""
    label_count = len(table.is_phrase)
    symbols = np.arange(label_count + len(readings)).astype(np.uint32)
    places = np.zeros(len(symbols) + 1, np.uint64)  # the last is for symbols that are absent
    spread = np.zeros_like(places)
    number[:label_count] = symbols[:label_count]
    count = label_count
    anywhere = uint64(0)
    for token in range(len(first_reading) - 1):
        here = uint64(1) << uint64(min(token, 63))
        anywhere |= here
        for reading in readings[first_reading[token] : first_reading[token + 1]]:
            leaf = reading["leaf"]
            if number[leaf] == _NONE:
                number[leaf], symbols[count] = count, leaf
                count += 1
            places[number[leaf]] |= here
            for rule in range(table.first_rule[leaf], table.first_rule[leaf + 1]):
                if table.prefix[rule] >= label_count:
                    break
                places[table.root[rule]] |= here
    for label in np.flatnonzero(table.is_phrase):
        places[label] = anywhere if table.is_site[label] else uint64(1)
        spread[label] = ~uint64(0)
    return symbols[:count], places, spread


@kernel
def select(
    table: RuleTable, readings: np.ndarray, first_reading: np.ndarray, allowed: np.ndarray
) -> SentenceGrammar:
    """Keep the rules whose words and tags could occur in the sentence in their order.

    `allowed` has two rows of masks: where each label may start, and where it may end.
    """
    number = np.full(len(table.target), _NONE)  # the new number of each of the table's nodes
    symbols, places, spread = _places(table, readings, first_reading, number)
    ends = ~np.zeros_like(places)
    places[: allowed.shape[1]] &= allowed[0]
    ends[: allowed.shape[1]] = allowed[1]
    label_count, symbol_count, absent = len(table.is_phrase), len(symbols), uint32(len(places) - 1)
    frontier, first_symbol, first_rule = table.frontier, table.first_symbol, table.first_rule
    rule_bound = node_bound = 0
    for symbol in symbols:
        rule_bound += first_rule[symbol + 1] - first_rule[symbol]
        node_bound += first_symbol[first_rule[symbol + 1]] - first_symbol[first_rule[symbol]]
    rules = np.empty(rule_bound, _RULE)
    fragments, rule_groups = np.empty(rule_bound, np.int32), np.empty(rule_bound, np.uint32)
    joins = np.empty(node_bound, _JOIN)
    owners = np.empty(node_bound, np.uint32)  # the table's node for each join
    reached = np.empty(node_bound + 1, np.uint64)  # where each symbol of one rule could start
    # The beam's masks are guesses, and are tuned to choose among rules only.
    slack = ~uint64(0) if allowed.shape[1] else uint64(0)
    rule_count = join_count = uint64(0)

    for symbol in symbols:
        if not places[number[symbol]]:
            continue
        for rule in range(uint64(first_rule[symbol]), uint64(first_rule[symbol + 1])):
            first, end = uint64(first_symbol[rule]), uint64(first_symbol[rule + uint64(1)])
            middle = (first + end) >> uint32(1)
            reach = places[table.root[rule]]
            for index in range(first, end):
                reached[index - first] = reach
                known = min(number[frontier[index]], absent)
                reach = _step(reach & places[known], spread[known]) & ends[known]
            if not reach & ends[table.root[rule]]:
                continue

            prefix, suffix = table.prefix[rule], table.suffix[rule]
            node, place = prefix, middle - first
            at_middle = reached[place]
            while number[node] == _NONE:
                number[node], owners[join_count] = uint64(symbol_count) + join_count, node
                joins[join_count]["starts"] = reached[place] | slack
                join_count += uint64(1)
                node, place = table.target[node], place - uint64(1)
            node = suffix
            for index in range(middle, end - uint32(1)):
                if number[node] == _NONE:
                    number[node], owners[join_count] = uint64(symbol_count) + join_count, node
                    joins[join_count]["starts"] = 0
                    join_count += uint64(1)
                joins[number[node] - symbol_count]["starts"] |= reached[index - first + uint32(1)]
                node = table.source[node]

            kept = rules[rule_count]
            kept["target"], kept["score"] = number[prefix], table.score[rule]
            kept["starts"], fragments[rule_count] = at_middle, table.fragment[rule]
            rule_groups[rule_count] = 2 * number[suffix] + (prefix >= label_count)
            rule_count += uint64(1)

    joins, owners = joins[:join_count], owners[:join_count]
    node_count = symbol_count + len(joins)
    for index, node in enumerate(owners):
        joins[index]["target"] = number[table.target[node]]
        joins[index]["symbol"] = number[table.symbol[node]]
    renumbered = readings.copy()
    for reading in renumbered:
        reading["leaf"] = number[reading["leaf"]]
    rule_order, first_kept = _grouped(rule_groups[:rule_count], 2 * node_count)
    join_order, first_join = _grouped(number[table.source[owners]], node_count)
    return SentenceGrammar(
        node_count,
        renumbered,
        first_reading,
        rules[rule_order],
        fragments[rule_order],
        first_kept,
        joins[join_order],
        first_join,
        _grouped(joins["symbol"].copy(), symbol_count)[1],
    )
