"""Match a user's pattern in linear time. `re` backtracks, so it only tests single characters here.

This is Glushkov's automaton. Each character of the pattern, with repeats written out, is a
position, and a set of positions is the bits of an integer.
"""

from __future__ import annotations

import functools
import re
import warnings
from collections.abc import Callable
from itertools import chain
from typing import NamedTuple

from ...support import limits

_ATOM = re.compile(r"\[\^?\]?(?:\\.|[^\]\\])*\]|\\u[0-9a-fA-F]{4}|\\x[0-9a-fA-F]{2}|\\.|.")
_REPEAT = re.compile(r"[*+?]|\{(?=,?[0-9])([0-9]{0,9})(,?)([0-9]{0,9})\}")
_SHORT_REPEATS = {"*": (0, None), "+": (1, None), "?": (0, 1)}
_START, _END = "start", "end"  # read before and after the text, for ^ and $
_REMEMBERED = 8192


class PatternError(ValueError):
    def __init__(self, cause: str, place: int) -> None:
        self.cause, self.place = cause, place


class _Part(NamedTuple):
    first: int = 0  # the positions that it can begin with
    last: int = 0
    may_be_empty: bool = True


class _Builder:
    def __init__(self, source: str) -> None:
        self.source, self.place, self.depth, self.steps = source, 0, 0, 0
        self.atoms: list[str] = []
        self.follow: list[int] = []  # for each position, those that may come next
        self.whole = self.choice()
        if self.place < len(source):
            raise PatternError("this ')' closes nothing", self.place)
        if self.whole.may_be_empty:
            raise PatternError("it matches an empty text, and so every document", 0)

    def accept(self, text: str) -> bool:
        found = self.source.startswith(text, self.place)
        self.place += found * len(text)
        return found

    def link(self, before: int, after: int) -> None:
        for position in range(before.bit_length()):
            if before >> position & 1:
                self.follow[position] |= after

    def joined(self, a: _Part, b: _Part) -> _Part:
        self.link(a.last, b.first)
        first, last = a.first | b.first * a.may_be_empty, b.last | a.last * b.may_be_empty
        return _Part(first, last, a.may_be_empty and b.may_be_empty)

    def choice(self) -> _Part:
        a = self.sequence()
        while self.accept("|"):
            b = self.sequence()
            a = _Part(a.first | b.first, a.last | b.last, a.may_be_empty or b.may_be_empty)
        return a

    def sequence(self) -> _Part:
        whole = _Part()
        self.steps += 1
        if self.steps > limits.PATTERN_POSITIONS:
            raise self.too_long()
        while self.source[self.place : self.place + 1] not in ("", "|", ")"):
            whole = self.joined(whole, self.repeated())
        return whole

    def repeated(self) -> _Part:
        start, part = self.place, self.atom()
        if not (repeat := _REPEAT.match(self.source, self.place)):
            return part
        if _REPEAT.match(self.source, repeat.end()):
            raise PatternError("a repeat cannot be lazy, possessive or repeated", repeat.end())
        if repeat[0] in _SHORT_REPEATS:
            least, most = _SHORT_REPEATS[repeat[0]]
        else:
            least = int(repeat[1] or 0)
            most = int(repeat[3]) if repeat[3] else None if repeat[2] else least
        if most is not None and most < max(least, 1):
            raise PatternError(f"{repeat[0]} allows no repeat", self.place)
        whole = _Part()
        for copy in range(most or max(least, 1)):
            if copy:  # reading it again gives it positions of its own
                self.place = start
                part = self.atom()
            whole = self.joined(whole, part if copy < least else part._replace(may_be_empty=True))
        if most is None:
            self.link(part.last, part.first)
        self.place = repeat.end()
        return whole

    def atom(self) -> _Part:
        start = self.place
        if self.accept("(?:") or self.accept("("):
            if self.accept("?"):
                raise PatternError(
                    "look-around, flags and named groups are not allowed: only (...) and (?:...) "
                    "are matched in linear time",
                    start,
                )
            self.depth += 1
            if self.depth > limits.TEMPLATE_NESTING:
                raise PatternError(f"it nests deeper than {limits.TEMPLATE_NESTING}", start)
            inner = self.choice()
            self.depth -= 1
            if not self.accept(")"):
                raise PatternError("this '(' is never closed", start)
            return inner
        if _REPEAT.match(self.source, start):
            raise PatternError("there is nothing to repeat", start)
        atom = next(_ATOM.finditer(self.source, start))[0]
        if re.fullmatch(r"\\[0-9]", atom):
            raise PatternError("a back-reference cannot be matched in linear time", start)
        if re.fullmatch(r"\\[bBAZz]", atom):
            raise PatternError(f"{atom} is not allowed: use ^, $ or a class such as \\D", start)
        try:
            _compiled(atom)
        except (re.error, FutureWarning) as error:
            raise PatternError(str(error).partition(" at position")[0], start) from None
        if len(self.atoms) == limits.PATTERN_POSITIONS:
            raise self.too_long()
        self.place += len(atom)
        self.atoms.append(atom)
        self.follow.append(0)
        return _Part(1 << len(self.atoms) - 1, 1 << len(self.atoms) - 1, False)

    def too_long(self) -> PatternError:
        return PatternError(
            f"with its repeats written out, it is over the limit of {limits.PATTERN_POSITIONS} "
            "characters or groups",
            self.place,
        )


def _compiled(atom: str) -> re.Pattern[str]:
    if not re.search(r"^\[.*(\[|--|&&|~~|\|\|)", atom):
        return re.compile(atom, re.IGNORECASE | re.DOTALL)
    with warnings.catch_warnings():  # `re` warns of a class whose meaning is to change
        warnings.simplefilter("error")
        return re.compile(atom, re.IGNORECASE | re.DOTALL)


def positions_in(source: str) -> int:
    """Raises PatternError for a pattern that is not allowed."""
    return len(_Builder(source).atoms)


def _test_for(atom: str, normalise: Callable[[str], str]) -> Callable[[str], object]:
    """The text is normalised, so a full-width or Traditional character also takes its new form."""
    if atom in ("^", "$"):
        return {"^": _START, "$": _END}[atom].__eq__
    forms = [_compiled(atom)]
    changed = re.sub(r"\\?([^\0-\x7f])", lambda c: re.escape(normalise(c[1]) or " "), atom)
    try:
        forms.append(_compiled(changed))
    except (re.error, FutureWarning):  # the ends of a range have changed places
        forms.append(forms[0])
    combine = all if atom.startswith("[^") else any
    return lambda character: combine(form.fullmatch(character) for form in forms)


def pattern_counter(source: str, normalise: Callable[[str], str]) -> Callable[[str], int]:
    """A function that counts matches. Each runs as far as it can, and nothing is read twice."""
    built = _Builder(source)
    first, last, _ = built.whole
    tests = [
        (
            _test_for(atom, normalise),
            sum(1 << n for n, own in enumerate(built.atoms) if own == atom),
        )
        for atom in set(built.atoms)
    ]

    @functools.lru_cache(_REMEMBERED)
    def fitting(character: str) -> int:
        return sum(positions for test, positions in tests if test(character))

    @functools.lru_cache(_REMEMBERED)
    def following(state: int) -> int:
        after = 0
        while state:
            position = state.bit_length() - 1
            after, state = after | built.follow[position], state ^ 1 << position
        return after

    def count(text: str) -> int:
        matches, state, matched = 0, 0, False
        for fits in map(fitting, chain([_START], text, [_END])):
            state = state and following(state) & fits
            if not (matched and state):
                state |= first & fits
                matched = state & last != 0
                matches += matched
        return matches

    return count
