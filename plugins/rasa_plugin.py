"""Read Rasa's training data in YAML, with PyYAML."""

import re
from collections.abc import Iterator
from typing import IO, Any

from maxent_tc.hooks import hookimpl
from maxent_tc.plugin import CorpusError, Reader, ReadOptions, limits, require, text_in

# [text](entity), [text]{"entity": …} and [text][{…}, {…}]
_ENTITY = re.compile(r"\[([^\[\]]+)\](?:\([^()]+\)|\{[^{}]+\}|\[\{[^\[\]]+\}\])")
_NEIGHBOURS = {"stories", "rules", "responses"}  # the other files in Rasa's data/ folder


def _read(stream: IO[bytes], options: ReadOptions) -> Iterator[dict[str, Any]]:
    yaml = require("yaml", install="PyYAML", extra="rasa")
    if options.sheet is not None:
        raise CorpusError("--sheet does not apply to YAML")
    text, room = text_in(stream, options.encoding), limits.WHOLE_FILE_BYTES
    try:
        # This loader makes only strings, lists and mappings, so an intent "yes" keeps its name.
        data = yaml.load(text, yaml.BaseLoader)
        if "nlu" not in data and data.keys() & _NEIGHBOURS:
            return
        for item in data["nlu"]:
            for example in _examples(item.get("examples", ())) if "intent" in item else ():
                if (room := room - len(example) - 100) < 0:  # an alias can repeat a part at no cost
                    raise CorpusError("its examples are over the limit on size")
                yield {"label": item["intent"], "text": _ENTITY.sub(r"\1", example).strip()}
    except (yaml.YAMLError, RecursionError) as error:
        raise CorpusError(f"not valid YAML: {' '.join(str(error).split())[:300]}") from error
    except (TypeError, KeyError, AttributeError):
        raise CorpusError(
            "YAML is read only as Rasa's training data, which has intents and their examples under "
            "nlu. To read it as text, give --format txt"
        ) from None


def _examples(given: Any) -> list[str]:
    if isinstance(given, str):
        return [line.strip()[1:] for line in given.splitlines() if line.strip().startswith("-")]
    return [own if isinstance(own, str) else own["text"] for own in given]


@hookimpl
def maxent_tc_readers() -> dict[str, Reader]:
    return dict.fromkeys(("yml", "yaml"), _read)
