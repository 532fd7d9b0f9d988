"""What a template can know about a word."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from operator import attrgetter
from typing import Literal

from ..text.terms import ZONES, Word


@dataclass(frozen=True)
class Attribute:
    kind: Literal["integer", "real", "category"]
    # (word, title, body) -> value. None where counting or the corpus statistics supply it.
    read: Callable[[Word, str, str], float | str] | None = None
    lowest: float = 0  # a template's ranges must cover every number from here up
    categories: tuple[str, ...] = ()  # all of them, where they are known


def _field(name: str) -> Callable[[Word, str, str], float | str]:
    read = attrgetter(name)
    return lambda word, title, body: read(word)


# These follow from a word's posting: its count and its zone, packed into one small number.
POSTING_ATTRIBUTES = frozenset({"count", "position", "zone"})
# These are the same for a term in every document, and the model stores them.
STATISTICS = frozenset({"length", "df", "idf", "entropy", "rarity", "focus"})

ATTRIBUTES = {
    "count": Attribute("integer", lowest=1),
    "position": Attribute("category", categories=("title", "body")),
    "zone": Attribute("category", categories=ZONES),
    "offset": Attribute("integer", _field("offset")),
    "pos": Attribute("category", _field("tag")),
    "length": Attribute("integer", lowest=1),
    "df": Attribute("integer", lowest=1),
    "idf": Attribute("real", lowest=1),
    "entropy": Attribute("real"),
    "rarity": Attribute("real"),
    "focus": Attribute("real"),
}
# These need the whole document. A template's own name, or a plugin's attribute, comes before them.
DOCUMENT_ATTRIBUTES = {"field": Attribute("category"), "characters": Attribute("integer")}
