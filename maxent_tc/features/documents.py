"""Count whole documents: their further fields, and the flags that a template gives them.

A field's terms are terms like the title's. A flag, such as "category 渠道=电话" or "list 投诉", is
one more term of the vocabulary. It has a space in it, and so is no term of a text.
"""

from __future__ import annotations

import functools
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import count, groupby, starmap
from typing import Any

from ..backends.counting import COUNT_STEP, Backend, Block, Categories
from ..backends.protocol import Array
from ..document import Document, Text
from ..support.threads import has_second_core
from .template.tree import Subject, Template
from .text.patterns import ready_made_counter, word_counter
from .text.terms import Extractor
from .values import FLAG, extra_attributes, taken

CATEGORY_TOKENS = 2  # as evidence: a category that keeps to one label is enough by itself
_BARE = Document("")


def is_flag(term: str) -> bool:
    return term.startswith(("category ", "list ", "pattern ", "document "))


def category_term(category: tuple[str, str]) -> str:
    """The flag for a name and its value, or nothing if the value is blank."""
    name, value = category
    return " ".join(f"category {name}={value.strip()}".split()) if value.strip() else ""


class DocumentCounter:
    """A backend's `Counter`, which knows only titles and bodies, with all the rest around it."""

    def __init__(
        self, extractor: Extractor, template: Template, terms: Sequence[str] | None, xp: Backend
    ) -> None:
        self.extractor, self.template, self.xp, self._terms = extractor, template, xp, terms
        self._counter = xp.counter(extractor, extra_attributes(template), terms)
        self.flags_met: set[str] = set()
        self._fingerprints = xp.arange(0)

    def __len__(self) -> int:
        return len(self._counter)

    def terms(self, numbers: Array) -> list[str]:
        return self._counter.terms(numbers)

    def number(self, terms: Sequence[str]) -> Array:
        return self._counter.number(terms)

    def fingerprints(self) -> Array:
        if len(self._fingerprints) < len(self):
            self._fingerprints = self._counter.fingerprints()
        return self._fingerprints

    def single_characters(self) -> Array:
        return self._counter.single_characters()

    def in_order(self, numbers: Array) -> Array:
        return self._counter.in_order(numbers)

    def template_flags(self) -> list[str]:
        """The flags met that only repeat the template's own words, and so reveal no text."""
        return sorted(flag for flag in self.flags_met if not flag.startswith("category "))

    def count(
        self, texts: Sequence[Text], documents: Sequence[Document] = (), flagged: bool = True
    ) -> Block:
        """`documents` has each text's fields and categories, if any has some."""
        if not documents and not self.template.reads_documents:
            return self._counter.count(texts)
        documents = documents or [_BARE] * len(texts)
        rows: list[Text] = []
        flags, lengths = [], []
        for text, document in zip(texts, documents, strict=True):
            fields = [value for _, value in sorted(document.fields.items())]
            rows += [text, *(("", value) for value in fields)]
            parts = []
            if self.template.reads_documents:
                parts = list(map(self.extractor.normalise, filter(None, [*text, *fields])))
            lengths.append(sum(map(len, parts)))
            flags.append(list(self.flags(parts, document)) if flagged else [])
        return self._joined(self._counter.count(rows), documents, flags, lengths)

    def count_each(
        self, batches: Iterable[tuple[Sequence[Text], Sequence[Document]]]
    ) -> Iterator[Block]:
        """The `count` of each batch of texts and documents. It may read a batch ahead."""
        in_bulk = has_second_core() and getattr(self._counter, "count_each", None)
        for are_plain, run in groupby(batches, lambda batch: not batch[1]):
            if in_bulk and are_plain and not self.template.reads_documents:
                yield from in_bulk(texts for texts, _ in run)
            else:
                yield from starmap(self.count, run)

    @functools.cached_property
    def _detectors(self) -> dict[int, Callable[[str], int]]:
        return {
            number: _detector(rule.subject, self.extractor)
            for number, rule in enumerate(self.template.flags)
            if rule.subject.kind in ("list", "pattern")
        }

    def flags(self, parts: list[str], document: Document = _BARE) -> Iterator[tuple[str, int, int]]:
        """Each flag's term, its tokens and the number of its rule. `parts` are normalised."""
        categories, length = dict(document.categories), sum(map(len, parts))
        for number, (subject, conditions, _, _) in enumerate(self.template.flags):
            kind, name = subject.kind, subject.name
            ending = "".join(
                f" & {bands.name}={bands.names[bisect_right(bands.starts, length) - 1]}"
                for bands in conditions
            )
            if kind == "category":
                for own in [name] if name else sorted(categories):
                    if term := category_term((own, categories.pop(own, ""))):
                        yield term + ending, CATEGORY_TOKENS, number
            elif kind == "document":  # every text has it, so it is no sign that we know this one
                yield f"document {ending[3:] or name}", 0, number
            elif matches := sum(map(self._detectors[number], parts)):
                yield f"{kind} {name}{ending}", matches, number

    @functools.cached_property
    def _known_flags(self) -> dict[str, int]:
        return {term: number for number, term in enumerate(self._terms or ()) if is_flag(term)}

    def _numbers_of(self, flags: Iterable[str]) -> dict[str, int]:
        if self._terms is not None or not (different := list(dict.fromkeys(flags))):
            return self._known_flags
        self.flags_met.update(different)
        return dict(zip(different, self.xp.to_array(self.number(different), "q"), strict=True))

    def _joined(
        self,
        block: Block,
        documents: Sequence[Document],
        flags: Sequence[list[tuple[str, int, int]]],
        lengths: Sequence[int],
    ) -> Block:
        """One row for each document, from the rows of its text and of its fields."""
        xp, wanted = self.xp, self.template.attributes
        numbers = self._numbers_of(term for own in flags for term, _, _ in own)
        ends, tokens = xp.to_array(block.offsets, "q"), xp.to_array(block.sizes, "q").tolist()
        terms, postings = xp.to_array(block.terms, "i"), xp.to_array(block.postings, "i")
        words, rules = len(terms), list[int]()
        codes = {"title": 0, "body": 1}
        places = xp.to_array(xp.integers(block.postings % COUNT_STEP > 0), "i")
        entries, offsets, sizes, row = ends[:0], [0], [], 0
        for document, own in zip(documents, flags, strict=True):
            start, size = ends[row], sum(tokens[row : row + 1 + len(document.fields)])
            entries.extend(range(start, ends[row + 1]))
            row += 1
            firsts = dict(zip(terms[start : ends[row]], count(start))) if document.fields else {}
            for name in sorted(document.fields):
                code = codes.setdefault(name, len(codes))
                for entry in range(ends[row], ends[row + 1]):
                    first = firsts.setdefault(terms[entry], entry)
                    if first == entry:
                        entries.append(entry)
                    else:
                        postings[first] = _added(postings[first], postings[entry])
                    if places[first] == codes["body"]:
                        places[first] = code
                row += 1
            for term, times, rule in own:
                size += times
                if term in numbers:
                    entries.append(len(terms))
                    terms.append(numbers[term])
                    postings.append(times * COUNT_STEP)
                    rules.append(rule + 1)
            offsets.append(len(entries))
            sizes.append(size)

        def padded(column: Any) -> Any:  # a flag has none of a word's attributes
            if isinstance(column, Categories):
                found = xp.to_array(column.codes, "i").tolist()
                return Categories(xp.integers(found + [0] * len(rules)), column.names)
            return xp.floats(xp.to_array(column, "d").tolist() + [0.0] * len(rules))

        extras, chosen = dict(block.extras), xp.integers(entries)
        if "field" in wanted and "field" not in extras:
            extras["field"] = Categories(xp.integers(places), list(codes))
        extras = {name: taken(padded(column), chosen, xp) for name, column in extras.items()}
        if rules:
            extras[FLAG] = xp.take(xp.floats([0] * words + rules), chosen)
        if "characters" in wanted and "characters" not in extras:
            spans = zip(lengths, offsets, offsets[1:], strict=False)
            extras["characters"] = xp.floats([n for n, a, b in spans for _ in range(a, b)])
        columns = (
            taken(xp.integers(column), chosen, xp, whole=True) for column in (terms, postings)
        )
        return Block(xp.integers(offsets), next(columns), next(columns), extras, xp.integers(sizes))


def _added(one: int, other: int) -> int:
    """The sum of two postings' counts, with the earlier of their zones."""
    return one + other - max(one % COUNT_STEP, other % COUNT_STEP)


def _detector(subject: Subject, extractor: Extractor) -> Callable[[str], int]:
    if subject.words:
        return word_counter(map(extractor.normalise, subject.words))
    if subject.ready_made:
        return ready_made_counter(subject.ready_made)
    from .text.automaton import pattern_counter

    return pattern_counter(subject.pattern, extractor.normalise)
