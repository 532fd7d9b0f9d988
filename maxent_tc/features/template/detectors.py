"""Read the statements that say what to look for in a text: `list`, `pattern` and `ngrams`."""

from __future__ import annotations

from ...errors import TemplateError, suggest
from ...support import limits
from ..text.patterns import READY_MADE
from .scanner import Scanner
from .tree import Subject


def read_list(scanner: Scanner, name: str) -> Subject:
    words: list[str] = []
    scanner.expect("{")
    while not (words and scanner.accept("}")):
        word = scanner.word("a word, in quotes if it has a digit first or a mark")
        if not word.text.strip() or len(word.text) > limits.LISTED_WORD:
            raise word.error(f"a listed word has 1 to {limits.LISTED_WORD} characters")
        words.append(word.text)
        scanner.accept(",")
    return Subject("list", name, tuple(words))


def read_pattern(scanner: Scanner, name: str) -> tuple[Subject, int]:
    """With the positions that its automaton has."""
    quoted = scanner.next.kind == "string"
    given = scanner.word("a ready-made pattern's name, or a pattern in quotes")
    if not quoted:
        if given.text not in READY_MADE:
            raise given.error(f"unknown pattern {given.text!r}; {suggest(given.text, READY_MADE)}")
        return Subject("pattern", name, ready_made=given.text), 0
    from ..text.automaton import PatternError, positions_in

    try:
        return Subject("pattern", name, pattern=given.text), positions_in(given.text)
    except PatternError as error:
        column = given.column + 1 + error.place
        raise TemplateError(f"in the pattern {name}, {error.cause}", given.line, column) from None


def read_ngrams(scanner: Scanner) -> tuple[int, ...]:
    first, low = scanner.next, scanner.number()
    high = scanner.number() if scanner.accept("..") else low
    if low % 1 or high % 1 or not 1 <= low <= high <= limits.NGRAM_CHARACTERS:
        raise first.error(
            f"n-grams have 1 to {limits.NGRAM_CHARACTERS} characters, as in ngrams 3 or ngrams 1..2"
        )
    return tuple(range(int(low), int(high) + 1))
