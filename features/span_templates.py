"""Features of spans, as 64-bit keys, from templates over facts about tokens.

A template joins atoms with spaces, as in `tag@first-1 word@last width`. An atom is one of:

    FACT@first, FACT@last  the fact of the span's first or last token; +N or -N moves from there
    FACT@all               its values over the span, without empty ones or immediate repeats
    FACT@top               its value at the token after the span's shallowest inner gap
    width                  1, 2, 3, 4, 5-6, 7-10 or more tokens
    edges                  whether each edge of the span is shallower than every gap inside it

`FACT@before` and `FACT@after` stand alone. Each gives a feature for every value among the fact's
nearest few that are not empty, on that side of the span, and key 0 in the columns left over.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from features.keys import name_keys
from tsg.jit import inlined, kernel

_FIRST, _LAST, _ALL, _TOP, _WIDTH, _EDGES, _END = range(7)
_PLACES = {"first": _FIRST, "last": _LAST, "all": _ALL, "top": _TOP}
_ATOM = re.compile(r"(\w+)@(first|last|all|top)([+-]\d)?")
_BAG_SIZE = 12
_WIDTH_BINS = np.array([0, 1, 2, 3, 4, 4, 5, 5, 5, 5, 6], np.uint64)
_ODD = np.uint64(0x9E3779B97F4A7C15)


class TokenTable(NamedTuple):
    """Facts about the tokens of some texts that stand end to end."""

    facts: np.ndarray  # (tokens, facts) keys; 0 for an empty value
    depths: np.ndarray  # of the gap before each token, in its tree; -1 before a text's first
    lengths: np.ndarray  # of the texts

    @classmethod
    def from_rows(
        cls, rows: Sequence[Sequence[str]], depths: Sequence[int], lengths: Sequence[int]
    ) -> "TokenTable":
        keys = name_keys([value for row in rows for value in row]).reshape(len(rows), -1)
        keys[keys == name_keys([""])[0]] = 0
        return cls(keys, np.array(depths, np.int16), np.array(lengths))

    @classmethod
    def join(cls, tables: Sequence["TokenTable"]) -> "TokenTable":
        return cls(*map(np.concatenate, zip(*tables, strict=True)))


class Templates:
    """Those that read one end of a span and no more need be worked out only once a token."""

    def __init__(self, templates: Sequence[str], fact_names: Sequence[str]) -> None:
        groups: tuple[list[str], ...] = [], [], []
        self._bags: dict[str, list[tuple[int, np.uint64]]] = {"before": [], "after": []}
        for template in templates:
            fact, _, side = template.partition("@")
            if side in self._bags:
                self._bags[side].append((fact_names.index(fact), name_keys([template])[0]))
                continue
            places = {atom.partition("@")[2][:4] for atom in template.split()}
            groups[0 if places == {"firs"} else 1 if places == {"last"} else 2].append(template)
        self._start, self._end, self._joint = (_compile(group, fact_names) for group in groups)

    def start_keys(self, table: TokenTable, firsts: np.ndarray) -> np.ndarray:
        keys = _keys(*table, *self._start, firsts, firsts)
        bags = [_bag(table, *bag, firsts, -1) for bag in self._bags["before"]]
        return np.hstack([keys, *bags]) if bags else keys

    def end_keys(self, table: TokenTable, lasts: np.ndarray) -> np.ndarray:
        keys = _keys(*table, *self._end, lasts, lasts)
        bags = [_bag(table, *bag, lasts, 1) for bag in self._bags["after"]]
        return np.hstack([keys, *bags]) if bags else keys

    def joint_keys(self, table: TokenTable, firsts: np.ndarray, lasts: np.ndarray) -> np.ndarray:
        return _keys(*table, *self._joint, firsts, lasts)

    def keys(self, table: TokenTable, firsts: np.ndarray, lasts: np.ndarray) -> np.ndarray:
        """A row for each span, and a column for each template; a bag has several."""
        ends = self.start_keys(table, firsts), self.end_keys(table, lasts)
        return np.hstack([*ends, self.joint_keys(table, firsts, lasts)])


def _compile(templates: Sequence[str], fact_names: Sequence[str]) -> tuple[np.ndarray, ...]:
    """Rows of (place, fact, shift) with _END after each template; seeds; the facts read @all."""
    atoms = []
    for template in templates:
        for atom in template.split():
            if match := _ATOM.fullmatch(atom):
                atoms.append((_PLACES[match[2]], fact_names.index(match[1]), int(match[3] or 0)))
            else:
                atoms.append(({"width": _WIDTH, "edges": _EDGES}[atom], 0, 0))
        atoms.append((_END, 0, 0))
    sequences = np.array(sorted({fact for place, fact, _ in atoms if place == _ALL}), np.int64)
    return np.array(atoms, np.int64).reshape(-1, 3), name_keys(templates), sequences


def _bag(
    table: TokenTable, fact: int, seed: np.uint64, tokens: np.ndarray, step: int
) -> np.ndarray:
    """For each token, the keys of the values that are met by stepping away from it in its text."""
    ends = table.lengths.cumsum()
    places = np.r_[-1, np.flatnonzero(table.facts[:, fact]), ends[-1]]  # both ends are in no text
    nearest = places.searchsorted(tokens + (step > 0)) - (step < 0)
    met = places.take(nearest[:, None] + step * np.arange(_BAG_SIZE), mode="clip")
    texts = ends.searchsorted(tokens, side="right")[:, None]
    is_inside = (ends[texts] - table.lengths[texts] <= met) & (met < ends[texts])
    keys = np.sort((table.facts[met * is_inside, fact] ^ seed) * is_inside)
    keys[:, 1:][keys[:, 1:] == keys[:, :-1]] = 0
    return keys


@inlined
def _mix(key: np.uint64, value: np.uint64) -> np.uint64:
    key = (key ^ value) * _ODD
    return key ^ (key >> np.uint64(29))


@kernel
def _keys(
    facts: np.ndarray,
    depths: np.ndarray,
    lengths: np.ndarray,
    atoms: np.ndarray,
    seeds: np.ndarray,
    sequences: np.ndarray,
    firsts: np.ndarray,
    lasts: np.ndarray,
) -> np.ndarray:
    """Quickest when spans with one start follow each other, shortest first."""
    keys = np.empty((len(firsts), len(seeds)), np.uint64)
    text_ends = np.cumsum(lengths)
    so_far, latest = np.zeros(facts.shape[1], np.uint64), np.zeros(facts.shape[1], np.uint64)
    begun = reached = top = low = high = -1
    for span in range(len(firsts)):
        first, last = firsts[span], lasts[span]
        if first != begun or last < reached:
            text = int(np.searchsorted(text_ends, first, side="right"))
            low, high = text_ends[text] - lengths[text], text_ends[text]
            begun, reached, top = first, first - 1, -1
            so_far[:] = latest[:] = 0
        for token in range(reached + 1, last + 1):
            if token > first and (top < 0 or depths[token] < depths[top]):
                top = token
            for fact in sequences:
                if facts[token, fact] and facts[token, fact] != latest[fact]:
                    latest[fact] = facts[token, fact]
                    so_far[fact] = _mix(so_far[fact], latest[fact])
        reached = last
        template, key = 0, np.uint64(0)
        for atom in range(len(atoms)):
            place, fact = atoms[atom, 0], atoms[atom, 1]
            value = np.uint64(0)
            if place <= _LAST:
                token = (first if place == _FIRST else last) + atoms[atom, 2]
                value = facts[token, fact] if low <= token < high else np.uint64(1)
            elif place == _ALL:
                value = so_far[fact]
            elif place == _TOP and top >= 0:
                value = facts[top, fact]
            elif place == _WIDTH:
                value = _WIDTH_BINS[min(last - first, len(_WIDTH_BINS) - 1)]
            elif place == _EDGES and top >= 0:
                closes = last + 1 == high or depths[last + 1] < depths[top]
                value = np.uint64(1 + (depths[first] < depths[top]) + 2 * closes)
            elif place == _END:
                keys[span, template] = _mix(key, seeds[template])
                template, key = template + 1, np.uint64(0)
                continue
            key = _mix(key + np.uint64(1), value)
    return keys
