"""From code points to probabilities, in plain loops that numba compiles.

Term t has the row t + 1, and row 0 is all zeros, for whatever is unknown. Indices are unsigned,
because numba checks a signed one for wrapping round, and then cannot vectorise the loop.

numba freezes globals into its cache, and renews the cache only when this file changes. So this file
imports nothing from maxent_tc, whose constants arrive among the `settings`.
"""

from __future__ import annotations

import math
import sys
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba import types, uint32, uint64

# A code point's entry in `characters`: these bits, and above them the number of its folded form.
LATIN, SPACE, BREAK, ALPHANUMERIC, NUMBER_SHIFT = 1, 2, 4, 8, 4
# After the code points, `characters` has the numbers of these three, and then each number's row.
EDGE_AT, MARK_AT, SPACE_AT, ROWS_AT = range(0x110000, 0x110004)
NUMBER_BITS, ROW_BITS = 18, 28  # a slot holds two numbers, or as much of a word's hash, and a row
TALLY_STEP = 8  # a row's tally is its count times this, plus a bit for each zone that it is in
_MIXER, _KEY_MASK = np.uint64(0x9E3779B97F4A7C15), np.uint64(2 ** (2 * NUMBER_BITS) - 1)
_ONE = np.uint64(1)
_CACHE_LINE = 16  # floats
# Places in `settings`, which ends with each label's bias and then each label's share.
STEP_AT, NORM_AT, LEAD_AT, CATEGORY_TOKENS_AT, MARK_STEPS_AT, CALIBRATION_AT = range(6)

Array = Any
Function = Callable[..., Any]


def _compiled(*arguments: Any, nogil: bool = False) -> Callable[[Function], Function]:
    """Compile now, for these types alone. What it returns does not check its arguments' types,
    which would take as long as scoring a headline."""

    def compile(function: Function) -> Function:
        options = {"nogil": nogil, "error_model": "numpy", "fastmath": {"contract"}}
        try:
            return _through_cache(numba.njit(cache=True, **options)(function), arguments)  # type: ignore[no-any-return]
        except (RuntimeError, OSError):  # it has no folder to keep its cache in
            return numba.njit(**options)(function).compile(arguments)  # type: ignore[no-any-return]

    return compile


def _through_cache(dispatcher: Any, arguments: tuple[Any, ...]) -> Any:
    """numba runs its cache unchecked, and a damaged one can crash Python. So keep a checksum."""
    folder, name = Path(dispatcher.stats.cache_path), f"kernel.{dispatcher.__name__}"
    python = f"py{sys.version_info.major}{sys.version_info.minor}"

    def checksum() -> bytes:
        files = sorted(folder.glob(f"{name}-*.{python}*.nb[ic]"))  # numba's index and code
        return b"%d" % zlib.crc32(b"".join(file.read_bytes() for file in files))

    record = folder / f"{name}.{python}.crc"
    recorded = record.read_bytes() if record.exists() else None
    if recorded != checksum():
        dispatcher.recompile()  # which empties this function's cache
    compiled = dispatcher.compile(arguments)
    if recorded != (now := checksum()):
        record.write_bytes(now)
    return compiled


_inlined: Callable[[Function], Function] = numba.njit(inline="always")
# These make no array, and so need not count references to those that they are given.
_helper: Callable[[Function], Function] = numba.njit(
    _nrt=False, error_model="numpy", fastmath={"contract"}
)


@_inlined
def _mixed(hashed: Any, number: int) -> Any:
    hashed = (hashed + uint64(number) + _ONE) * _MIXER  # an unknown letter, 0, must count too
    return hashed ^ (hashed >> uint64(32))


@_inlined
def _first_place(slots: Array, hashed: int) -> Any:
    return (hashed >> uint64(2 * NUMBER_BITS)) & uint64(len(slots) - 1)


@_inlined
def _place(slots: Array, key: int, hashed: int) -> Any:
    """The slot that has this key, or the empty one where it would go."""
    place = _first_place(slots, hashed)
    while slots[place] and slots[place] >> uint64(ROW_BITS) != key:
        place = (place + _ONE) & uint64(len(slots) - 1)
    return place


@_inlined
def _row(slots: Array, key: int, hashed: int) -> Any:
    return slots[_place(slots, key, hashed)] & uint64(2**ROW_BITS - 1)


@_inlined
def _pair(first: int, second: int) -> Any:
    return uint64(first) << uint64(NUMBER_BITS) | uint64(second)


_INTS, _WORDS, _FLOATS = uint32[::1], uint64[::1], types.float64[::1]


@_compiled(_INTS, types.int64[::1], types.boolean[::1], _WORDS)
def fill(numbers: Array, ends: Array, is_word: Array, slots: Array) -> None:
    """Put the pairs and the words in their slots. Each term's characters' `numbers` end at its
    place in `ends`."""
    start = 0
    for term in range(len(ends)):
        key = hashed = uint64(0)
        if is_word[term]:
            for place in range(start, ends[term]):
                hashed = _mixed(hashed, numbers[place])
            key = hashed & _KEY_MASK
        elif ends[term] - start == 2:
            key = _pair(numbers[start], numbers[start + 1])
            hashed = key * _MIXER
        if key:
            slots[_place(slots, key, hashed)] = key << uint64(ROW_BITS) | uint64(term + 1)
        start = ends[term]


@_helper
def _cut(codes: Array, characters: Array, lead_length: int, units: Array, words: Array) -> Any:
    """Unwrap and fold a text into `units`, with a mark for each Latin word and an edge at each end,
    and hash its `words`. Returns how many there are of each, in all and in the lead."""
    size, found, lead, lead_words = _ONE, uint64(0), _ONE, uint64(0)
    left, gap, last = lead_length, 0, 0  # `left` counts down the characters of the lead
    for code in codes:
        entry = characters[code]
        if not (entry & (SPACE | LATIN) | gap | left):  # most characters of a long text
            units[size] = entry >> NUMBER_SHIFT
            size, last = size + _ONE, entry
            continue
        if entry & SPACE:
            gap |= entry
            continue
        if gap and size > _ONE and (not gap & BREAK or last & entry & ALPHANUMERIC):
            units[size] = characters[SPACE_AT]
            size += _ONE
            if left > 0:
                left, lead = left - 1, size
            last = 0
        if not entry & last & LATIN:
            units[size] = entry >> NUMBER_SHIFT
            if entry & LATIN:
                units[size], words[found] = characters[MARK_AT], 0
                found += _ONE
            size += _ONE
        if entry & LATIN:
            words[found - _ONE] = _mixed(words[found - _ONE], entry >> NUMBER_SHIFT)
        if left > 0:
            left, lead, lead_words = left - 1, size, found
        gap, last = 0, entry
    units[0] = units[size] = characters[EDGE_AT]
    return size if size > _ONE else uint64(0), lead, found, lead_words


@_inlined
def _tallied(row: int, zone: int, tally: Array, seen: Array, different: int) -> Any:
    """Count a token, with no branch to mispredict. Returns the number of rows now seen."""
    before = tally[row]
    tally[row], seen[different] = (before + TALLY_STEP) | zone, row
    return different + uint64(before == 0)


@_helper
def _count(codes: Array, is_title: bool, model: Any, room: Any, different: int) -> Any:
    """Add a text's tokens to the tally. Returns their number, and that of the rows now seen."""
    characters, slots, _, _, settings = model
    tally, seen, units, words = room[:4]
    size, lead, found, lead_words = _cut(codes, characters, int(settings[LEAD_AT]), units, words)
    near, far = (1, 1) if is_title else (2, 4)
    # A loop with no branch waits for many slots at once. The next then finds them in the cache.
    # It writes to a spare place only so that the compiler keeps it.
    for place in range(size):
        words[-1] ^= slots[_first_place(slots, _pair(units[place], units[place + _ONE]) * _MIXER)]
    for place in range(size):
        zone, key = near if place < lead else far, _pair(units[place], units[place + _ONE])
        alone = characters[uint64(ROWS_AT) + units[place]]
        different = _tallied(alone, zone, tally, seen, different)
        different = _tallied(_row(slots, key, key * _MIXER), zone, tally, seen, different)
    for place in range(found):
        row = _row(slots, words[place] & _KEY_MASK, words[place])
        different = _tallied(row, near if place < lead_words else far, tally, seen, different)
    return 2 * int(size) + int(found), different


@_helper
def _score(model: Any, room: Any, different: int, flags: Array, tokens: int, p: Array) -> Any:
    """Write the probabilities to `p`, and clear the tally. Returns the place of the highest, the
    share of known terms, and any tally that `by_tally` is too short for."""
    _, _, rows, by_tally, settings = model
    tally, seen, _, spare, sums = room
    fetched = np.float32(0)
    labels, width, norm = uint64(len(p)), uint64(len(sums)), settings[NORM_AT]
    for place in range(different):  # as with the slots
        for label in range(uint64(0), width, uint64(_CACHE_LINE)):
            fetched += rows[seen[place], label]
    sums[:], spare[-1] = 0, fetched > 0
    length = words = punctuation = commonness = focus = 0.0
    too_high = 0
    for place in range(different):
        row = seen[place]
        own, tally[row] = tally[row], 0
        if own >= len(by_tally):
            too_high = max(too_high, own if row else 0)
            continue
        factor, count = by_tally[own], own // TALLY_STEP
        for label in range(width):
            sums[label] += factor * rows[row, label]
        value = np.float64(factor) * rows[row, labels]
        length += value * value if norm == 2 else abs(value)
        words += count * rows[row, labels + uint64(1)]
        punctuation += count * rows[row, labels + uint64(2)]
        commonness += count * rows[row, labels + uint64(3)]
        focus += count * rows[row, labels + uint64(4)]
    step, category_tokens = settings[STEP_AT], int(settings[CATEGORY_TOKENS_AT])
    unit = step / ((math.sqrt(length) if norm == 2 else length) if norm and length else 1.0)
    for label in range(labels):
        p[label] = sums[label] * unit + settings[len(settings) - 2 * len(p) + int(label)]
    for row in flags:
        if row >= 0:
            for label in range(labels):
                p[label] += step * rows[row, label]
            tokens += category_tokens
            words += category_tokens * rows[row, labels + uint64(1)]
            commonness += category_tokens * rows[row, labels + uint64(3)]
            focus += category_tokens * rows[row, labels + uint64(4)]
    counted, steps = tokens - punctuation + 1e-300, settings[MARK_STEPS_AT]
    _calibrate(p, settings[CALIBRATION_AT:], counted, commonness / counted / steps, focus / steps)
    return p.argmax(), words / counted, too_high


@_helper
def _calibrate(
    p: Array, settings: Array, tokens: float, familiarity: float, strength: float
) -> None:
    """`Calibration.distribution`, in place."""
    several, temperature, rivalry, offset, noise = settings[:5]
    usual_strength, usual_tokens, usual_familiarity, tolerated = settings[5:9]
    longest, ramp, floor = settings[9:12]
    labels, familiar, informed = len(p), 1.0, 1.0
    if tolerated:
        times_as_long = min(max(tokens / usual_tokens, 1.0), longest)
        shortfall = (usual_familiarity - familiarity) * math.sqrt(times_as_long)
        familiar = 1 - (1 - floor) * min(max((shortfall / tolerated - 1) / ramp, 0.0), 1.0)
        informed = min(strength / usual_strength, 1.0) ** 2
    first = second = -math.inf if labels > 1 else 0.0
    for score in p:
        first, second = max(first, score), max(second, min(first, score))
    second = second if labels > 1 else 0.0
    top, z = (first - second * rivalry) * temperature + offset, 0.0
    for label in range(labels):
        rival = 0.0 if labels == 1 else second if p[label] == first else first
        score = (p[label] - rival * rivalry) * temperature + offset
        p[label] = 1 / (1 + math.exp(min(-score, 500.0))) if several else math.exp(score - top)
        z += p[label]
    for label in range(labels):
        share = settings[len(settings) - labels + label]
        own = (
            p[label] * (1 - noise)
            if several
            else p[label] * ((1 - noise) / z) + noise * (1 / labels)
        )
        own = own * familiar + (share if several else 1 / labels) * (1 - familiar)
        p[label] = own * informed + share * (1 - informed)


@_inlined
def _room(tally: Array, longest: int, characters: int, rows: Array) -> Any:
    seen = np.empty(min(3 * characters + 1, len(rows)) + 1, np.uint32)
    units, words = np.empty(longest + 2, np.uint32), np.empty(longest + 2, np.uint64)
    return tally, seen, units, words, np.empty(rows.shape[1], np.float32)


_MODEL = types.Tuple((_INTS, _WORDS, types.float32[:, ::1], types.float32[::1], _FLOATS))
_BYTES = numba.typeof(b"")


@_compiled(_BYTES, types.int64, types.int64, _MODEL, _INTS)
def one(text: bytes, title: int, labels: int, model: Any, tally: Array) -> Any:
    """`text` is a title of this length and then a body, in UTF-32 with a byte order mark."""
    codes, p = np.frombuffer(text, np.uint32)[1:], np.empty(labels)
    room = _room(tally, len(codes), len(codes) + 2, model[2])
    in_title, different = _count(codes[:title], True, model, room, uint64(0))
    in_body, different = _count(codes[title:], False, model, room, different)
    best, known, too_high = _score(model, room, different, codes[:0], in_title + in_body, p)
    return list(p), -too_high if too_high else best, known


_TABLE = types.int64[:, ::1]


@_compiled(_BYTES, _TABLE, _TABLE, _TABLE, types.int64, _MODEL, _INTS, nogil=True)
def many(
    text: bytes, starts: Array, ends: Array, flags: Array, labels: int, model: Any, tally: Array
) -> Any:
    """For each document: where its title, body and fields lie in `text`, and its flags' rows."""
    codes, documents = np.frombuffer(text, np.uint32)[1:], len(flags)
    p, known = np.empty((documents, labels)), np.empty(documents)
    best, highest = np.empty(documents, np.int64), 0
    room = _room(tally, len(codes), len(codes) + starts.size, model[2])
    for document in range(documents):
        tokens, different = 0, uint64(0)
        for part in range(len(starts)):
            own = codes[starts[part, document] : ends[part, document]]
            more, different = _count(own, part == 0, model, room, different)
            tokens += more
        found = _score(model, room, different, flags[document], tokens, p[document])
        best[document], known[document], highest = found[0], found[1], max(highest, found[2])
    return p, best, known, highest
