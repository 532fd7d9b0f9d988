"""One ES module: runtime.mjs, with a model's data."""

from __future__ import annotations

import json
import re
from html import entities

from .. import __version__
from ..classifier import Classifier
from ..features.text.markup import ENTITY, EVIDENCE_OF_HTML
from ..features.text.normalise import ALPHANUMERIC, FOLDED_RANGES
from ..features.text.segment import LATIN_WORD
from ..support.limits import DOCUMENT_CHARACTERS
from .data import model_data
from .sources import source_of

_FILE = """\
// A Chinese text classifier, exported by maxent_tc {version}. It has no dependencies.
//
//     classify(body, {{title, fields, categories, threshold, top}})
//
// That returns an object with the label and its probability.

{runtime}
export const {{classify, labels}} = await classifier({{
{model}
}});
"""
# JavaScript's \s is not quite Python's.
_SPACE = r"[\t-\r\x1c- \x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]"


def javascript_source(model: Classifier) -> str:
    data, tree = model_data(model, _encoded), model.hierarchy
    common = [f"{name};" for name in [*entities.name2codepoint, "apos"]] + ["nbsp"]
    described = {
        "space": _SPACE,
        "alphanumeric": ALPHANUMERIC,
        "latin": LATIN_WORD.pattern,
        "html": EVIDENCE_OF_HTML.removeprefix("(?i)").replace(r"\s", _SPACE),
        "entity": ENTITY,
        "entities": {name: entities.html5[name] for name in common},
        "folded": FOLDED_RANGES,
        "longest": DOCUMENT_CHARACTERS,
        "parents": tree and [[name, tree.depths[name], own] for name, own in tree.members.items()],
    }
    # With < escaped, no label can end a script element that the file is pasted into.
    lines = (
        f"  {key}: {json.dumps(value, separators=',:')},".replace("<", r"\u003c")  # type: ignore[arg-type]
        for key, value in (described | data).items()
    )
    runtime = source_of("exporting/runtime.mjs")
    return _FILE.format(version=__version__, runtime=runtime, model="\n".join(lines))


def _encoded(text: str) -> bytes:
    """JavaScript would join two lone surrogates, so each is spelt as a tab and its number."""
    return re.sub("[\ud800-\udfff]", lambda lone: f"\t{ord(lone[0])}", text).encode()
