"""A hash table from integer keys to term numbers, probed a whole array at a time."""

from __future__ import annotations

import numpy as np

from .arrays import Array

_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)  # 2**64 over the golden ratio
_SLOTS_FOR_A_KEY = 4
_BEYOND_ALL_KEYS = np.iinfo(np.int64).max


class KeyTable:
    """A key's number is its place in the order of adding. The first key to want a slot gets it.
    The few that find theirs taken go to a sorted array, so no search takes over two probes."""

    def __init__(self) -> None:
        self.size = 0
        self._allocate(np.empty(0, np.int64))

    def _allocate(self, keys: Array) -> None:
        bits = max(16, (len(keys) * _SLOTS_FOR_A_KEY).bit_length())
        self._shift = np.uint64(64 - bits)
        self._slots = np.full(2**bits, -1, np.int32)
        self._contested = np.zeros(2**bits, bool)
        # One spare key at the end is what an empty slot's -1 points to.
        self.keys = np.full(2**bits // _SLOTS_FOR_A_KEY + 1, -1, np.int64)
        self._spilled_keys = np.array([_BEYOND_ALL_KEYS], np.int64)
        self._spilled_numbers = np.array([-1], np.int32)
        self.size = 0
        self._insert(keys)

    def _slot_of(self, keys: Array) -> Array:
        hashes = keys.view(np.uint64) * _MULTIPLIER
        hashes >>= self._shift
        return hashes.view(np.int64)

    def add(self, keys: Array) -> None:
        """The keys must be new, distinct and not negative."""
        if self.size + len(keys) < len(self.keys):
            self._insert(keys)
        else:
            self._allocate(np.concatenate([self.keys[: self.size], keys]))

    def _insert(self, keys: Array) -> None:
        numbers = np.arange(self.size, self.size + len(keys), dtype=np.int32)
        self.keys[self.size : self.size + len(keys)] = keys
        self.size += len(keys)
        slots = self._slot_of(keys)
        free = (self._slots.take(slots) < 0).nonzero()[0][::-1]
        self._slots[slots[free]] = numbers[free]
        spilled = (self._slots.take(slots) != numbers).nonzero()[0]
        self._contested[slots[spilled]] = True
        spilled = spilled[keys[spilled].argsort()]
        places = self._spilled_keys.searchsorted(keys[spilled])
        self._spilled_keys = np.insert(self._spilled_keys, places, keys[spilled])
        self._spilled_numbers = np.insert(self._spilled_numbers, places, numbers[spilled])

    def find(self, keys: Array) -> Array:
        """The keys' numbers, with -1 for those never added."""
        slots = self._slot_of(keys)
        numbers: Array = self._slots.take(slots)
        others: Array = (self.keys.take(numbers) != keys).nonzero()[0]
        numbers[others] = -1
        others = others[self._contested.take(slots.take(others))]
        keys = keys.take(others)
        places: Array = self._spilled_keys.searchsorted(keys)
        found = self._spilled_keys.take(places) == keys
        numbers[others[found]] = self._spilled_numbers.take(places[found])
        return numbers
