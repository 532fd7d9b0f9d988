"""What an exported .py file does with its data."""

from __future__ import annotations

import binascii
import sys
import zlib
from collections.abc import Mapping
from typing import Any

from ..backends.counting import COUNT_STEP
from ..document import check_text
from ..errors import MaxentError
from ..features.text.markup import decode_entities, is_html
from ..features.text.normalise import fold, join, unwrap
from ..hierarchy import Hierarchy
from ..maxent.calibration import Calibration
from ..maxent.evidence import UsualEvidence
from ..maxent.links import link_for
from ..policy import Policy, Rule, decide
from ..runtime.scorer import Named, TableScorer
from ..runtime.table import Table
from ..storage.lines import Lines
from ..storage.planes import from_planes


class Standalone:
    def __init__(self, model: Mapping[str, Any]) -> None:
        parts = {
            name: zlib.decompress(binascii.a2b_base64(text))
            for name, text in model["packed"].items()
        }
        pairs, places, power = parts["script_table"].decode(), model["places"], model["power"]
        self.one_line = join if model["joins"] else unwrap
        self.scripts = str.maketrans(pairs[::2], pairs[1::2])
        numbers = (model[name] for name in ("temperature", "rivalry", "offset", "noise", "shares"))
        usual = model["usual"] and UsualEvidence(*model["usual"])
        self.table = Table(
            Lines(parts["terms"].decode("utf-8", "surrogatepass")),
            from_planes(parts["weights"], "h"),
            model["step"],
            from_planes(parts["kinds"], "i"),
            from_planes(parts["factors"], "f"),
            from_planes(parts["marks"], "h"),
            lambda postings: [
                places[p % COUNT_STEP] * (p // COUNT_STEP) ** power for p in postings
            ],
            model["norm"],
            model["bias"],
            Calibration(link_for(model["several"]), *numbers)._replace(usual=usual),
            self.normalise,
            model["fields"],
            model["categories"],
        )
        self.scorer = TableScorer(self.table)
        names, separator = tuple(model["labels"]), model["level_separator"]
        hierarchy = Hierarchy(names, separator, model["learnt_parents"]) if separator else None
        self.policy = Policy(names, model["threshold"], model["several"], hierarchy)._replace(
            columns=model["columns"],
            thresholds=model["thresholds"],
            rules=[Rule(*rule) for rule in model["rules"]],
            ends_at_leaves=model["ends_at_leaves"],
            retired=model["retired"],
        )

    def normalise(self, text: str) -> str:
        if is_html(text):
            raise MaxentError("this text has HTML tags: take them out, or export a .pyz file")
        text = fold(self.one_line(decode_entities(text)))
        return text.translate(self.scripts) if self.scripts else text

    def classify(
        self,
        body: str,
        title: str = "",
        *,
        fields: Named = None,
        categories: Named = None,
        threshold: float | None = None,
        top: int | None = None,
    ) -> dict[str, Any]:
        """Label one text, and return what `maxent-tc classify --json` prints."""
        check_text(title, body)
        for given, known in (fields, self.table.fields), (categories, self.table.categories):
            for name, value in (given or {}).items():
                if name not in known or not isinstance(value, str):
                    raise MaxentError(f"{name!r} must be one of {known}, and have a string")
        policy, texts = self.policy.at(threshold), (title, body, *(fields or {}).values())
        rules = policy.rules_for(map(self.normalise, texts)) if policy.rules else []
        return decide(policy, *self.scorer.one(title, body, fields, categories), rules).to_dict(top)

    def main(self) -> None:
        """As a command, it labels each argument, or else each line of its input."""
        import json

        try:
            for text in sys.argv[1:] or (line.decode("utf-8-sig") for line in sys.stdin.buffer):
                line = json.dumps(self.classify(text), ensure_ascii=False) + "\n"
                sys.stdout.buffer.write(line.encode("utf-8", "backslashreplace"))
                sys.stdout.buffer.flush()
        except (MaxentError, UnicodeError) as error:
            sys.exit(f"error: {error}")
