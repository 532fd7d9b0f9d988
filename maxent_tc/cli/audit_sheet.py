"""An audit as the rows of a sheet, in which the user corrects labels."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from ..corpus.corrections import KEY_HEADING, LABEL_HEADING, audit_key
from ..corpus.records import Record
from ..experiments.audit import Audit, Entry, Suspect
from ..output.display import joined
from .results import columns_of, distinct


def audit_rows(
    found: Audit, records: Sequence[Record], label_column: str | None, say: Callable[..., str]
) -> Iterator[list[Any]]:
    """A header, then one row for each document that the audit names. The first column takes the
    place of the user's own labels, so that there is only one to edit."""
    suspects: dict[int, list[Suspect]] = {}
    for suspect in found.suspects:
        suspects.setdefault(suspect.number, []).append(suspect)
    entries: dict[int, Entry] = {}
    findings: dict[int, dict[str, None]] = {}
    for finding, group in (
        ("doubtful label", found.suspects),
        ("same text, other label", [entry for copies in found.conflicts for entry in copies]),
        ("not judged", found.unjudged),
    ):
        for entry in group:
            entries[entry.number] = entry
            findings.setdefault(entry.number, {})[say(finding)] = None
    rows = {number: columns_of(records[number - 1], say) for number in entries}
    theirs = list(dict.fromkeys(k for row in rows.values() for k in row if k != label_column))
    ours = [LABEL_HEADING, "suggested label", "probability of the given label", "finding", "source"]
    # A column of the user's that has the key's name gives way, as the key is read back.
    key, *header = distinct([KEY_HEADING, *map(say, ours), *theirs])
    yield [*header, key]
    several = bool(found.per_label)
    for number, entry in entries.items():
        doubts, document = suspects.get(number, []), records[number - 1][0]
        wrong = {doubt.label for doubt in doubts}
        better = [label for label in entry.labels if label not in wrong]
        better += [doubt.suggested for doubt in doubts if doubt.suggested]
        given, suggested = (
            joined(labels, found.per_label) if several else "".join(labels)
            for labels in (entry.labels, better)
        )
        yield [
            given,
            (suggested or say("(none)")) if doubts else None,
            round(doubts[0].probability, 4) if doubts else None,
            "; ".join(findings[number]),
            document.id,
            *map(rows[number].get, theirs),
            audit_key(document, given, several),
        ]
