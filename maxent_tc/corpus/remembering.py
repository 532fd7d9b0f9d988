"""What a model remembers of how its table was read: names and a width, and never a path."""

from __future__ import annotations

from .columns import role_of
from .frames import LABELS
from .read import Corpus


def remembered_columns(documents: object) -> dict[str, str]:
    """Of a corpus that has been read, whatever the reader would not find again by itself.
    docs/model-file.md lists the keys. Fields and categories are in the model's `Schema`."""
    if not isinstance(documents, Corpus):
        return {}
    options = documents.options
    found = {name: getattr(options, name) for name in ("sheet", "separator", "label_separator")}
    found = {name: str(value) for name, value in found.items() if value}
    if documents.summary.last_table is None:
        return found
    names, columns, headed = documents.summary.last_table
    given = options.columns()
    if options.label_column == LABELS:  # they came beside the texts, so no table has that column
        given, columns = {}, {role: place for role, place in columns.items() if role != "label"}
    for role in ("label", "title", "body", "id"):
        if role not in columns:
            if given.get(role) == "" or (role == "body" and given):
                found[role] = ""
        elif not headed:
            found |= {role: str(columns[role] + 1)} if given else {}
        elif (name := names[columns[role]]) and names.count(name) == 1:
            found |= {role: name} if given or role_of(name) != role else {}
    if headed:
        found |= {role: names[at] for role, at in columns.items() if role.startswith("label ")}
    if options.separator or (given and not headed):
        found["width"] = str(len(names))
    return found
