"""Feature names as 64-bit keys, so that tens of millions can be counted without being kept."""

from collections.abc import Sequence

import numpy as np

from tsg.jit import inlined, kernel

ABSENT = -1

_LINE_END = ord("\n")
_FNV_BASIS = np.uint64(0xCBF29CE484222325)
_FNV_PRIME = np.uint64(0x100000001B3)
_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)


def name_keys(names: Sequence[str], prefix: str = "") -> np.ndarray:
    """The key of `prefix + name` for each name; the same in every process."""
    if not len(names):
        return np.empty(0, np.uint64)
    text = prefix + f"\n{prefix}".join(names) + "\n"
    keys = _hash_lines(np.frombuffer(text.encode(errors="surrogatepass"), np.uint8))
    if len(keys) != len(names):
        raise ValueError("a feature's name holds a line break")
    return keys


class KeyTable:
    """Numbers keys from 0 in the order of their first coming."""

    def __init__(self) -> None:
        self.size = 0
        self._keys = np.empty(1, np.uint64)
        self._slots = np.full(2, ABSENT, np.int32)  # open addressing, at most half full

    @property
    def keys(self) -> np.ndarray:
        return self._keys[: self.size]

    def add(self, keys: np.ndarray) -> np.ndarray:
        """Each key's number, given anew if need be."""
        if self.size + len(keys) > len(self._keys):
            earlier = self.keys
            capacity = 1 << (self.size + len(keys)).bit_length()
            self._keys = np.empty(capacity, np.uint64)
            self._slots = np.full(2 * capacity, ABSENT, np.int32)
            _add(self._slots, self._keys, 0, earlier)
        numbers, self.size = _add(self._slots, self._keys, self.size, keys)
        return numbers

    def find(self, keys: np.ndarray) -> np.ndarray:
        """Each key's number, or ABSENT."""
        return _find(self._slots, self.keys, keys)


@kernel
def _hash_lines(text: np.ndarray) -> np.ndarray:
    keys = np.empty(np.count_nonzero(text == _LINE_END), np.uint64)
    line = 0
    key = _FNV_BASIS
    for byte in text:
        if byte == _LINE_END:
            keys[line] = key
            line += 1
            key = _FNV_BASIS
        else:
            key = (key ^ np.uint64(byte)) * _FNV_PRIME
    return keys


@inlined
def _slot(slots: np.ndarray, known: np.ndarray, key: np.uint64) -> int:
    """Where the key's number is, or the free slot where it belongs."""
    mask = len(slots) - 1
    slot = int(np.int64((key * _GOLDEN_RATIO) >> np.uint64(32))) & mask
    while slots[slot] != ABSENT and known[slots[slot]] != key:
        slot = (slot + 1) & mask
    return slot


@kernel
def _add(
    slots: np.ndarray, known: np.ndarray, size: int, keys: np.ndarray
) -> tuple[np.ndarray, int]:
    numbers = np.empty(len(keys), np.int32)
    for position, key in enumerate(keys):
        slot = _slot(slots, known, key)
        if slots[slot] == ABSENT:
            slots[slot] = size
            known[size] = key
            size += 1
        numbers[position] = slots[slot]
    return numbers, size


@kernel
def _find(slots: np.ndarray, known: np.ndarray, keys: np.ndarray) -> np.ndarray:
    numbers = np.empty(len(keys), np.int32)
    for position, key in enumerate(keys):
        numbers[position] = slots[_slot(slots, known, key)]
    return numbers
