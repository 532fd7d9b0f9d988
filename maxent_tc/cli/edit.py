"""maxent-tc edit"""

from __future__ import annotations

import argparse
from collections.abc import Iterator

from ..classifier import Classifier, load
from ..errors import MaxentError
from ..output.display import listed, printable
from ..output.overwriting import MODEL
from .arguments import add_reading_arguments, open_corpus, reading_options
from .inputs import summarised
from .outputs import add_force_argument, check_output, printing_beside
from .thresholds import threshold_lines
from .turns import turn_to_write


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", help="a file written by train")
    parser.add_argument("-o", "--output", metavar="NEW", required=True, help="the file to write")
    for flag, value, purpose in [
        ("--rename", "OLD=NEW", "rename a label; two with one name are merged"),
        ("--retire", "LABEL", "never give this label"),
        ("--rule", "WORD=LABEL", "a text with this word always gets this label, which may be new"),
        ("--remove-rule", "WORD", "take out the rule that has this word"),
        ("--threshold", "[LABEL=]P", "no label under this probability, or only for this label"),
        ("--test", "FILE", "new labelled documents, from which drift is then measured"),
    ]:
        purpose += "; may repeat"
        parser.add_argument(flag, metavar=value, action="append", default=[], help=purpose)
    parser.add_argument(
        "--precision", type=float, metavar="P", help="save the threshold that reaches it on --test"
    )
    add_force_argument(parser)
    add_reading_arguments(parser)


def run(arguments: argparse.Namespace) -> None:
    # The old model is not among the inputs, as the new one may replace it.
    inputs = [*arguments.test, *arguments.corrections]
    check_output(arguments.output, MODEL, inputs, arguments.force)
    if not arguments.test and (reading_options(arguments) or arguments.corrections):
        raise MaxentError("the options for reading files are for --test: give that too")
    with turn_to_write(arguments.output) as save:
        old = load(arguments.model)
        save(model := _edited(old, arguments))
    with printing_beside(arguments.output):
        print(f"Saved {printable(arguments.output)}: {len(model.labels):,} labels")
        for line in _changes(old, model, arguments):
            print(line)


def _edited(old: Classifier, arguments: argparse.Namespace) -> Classifier:
    steps = [
        {
            "rename": _pairs("--rename", arguments.rename, old),
            "retire": arguments.retire,
            "remove_rules": arguments.remove_rule,
            "rules": _pairs("--rule", arguments.rule, old),
        }
    ]
    general = [text for text in arguments.threshold if not _has_equals(text)]
    own = _pairs("--threshold", list(filter(_has_equals, arguments.threshold)), old)
    if len(general) > 1 or (arguments.threshold and arguments.precision is not None):
        raise MaxentError("give one threshold for all labels, or a --precision to choose it")
    thresholds = [*map(_number, general), *filter(None, [{c: _number(p) for c, p in own.items()}])]
    steps = [step for step in steps if any(step.values())] + [{"threshold": t} for t in thresholds]
    if arguments.test or arguments.precision is not None:
        test = summarised(open_corpus(arguments, *arguments.test)) if arguments.test else None
        steps.append({"precision": arguments.precision, "test": test})
    model = old
    for step in steps or [{}]:
        model = model.edit(**step)
    return model


def _has_equals(text: str) -> bool:
    return "=" in text or "＝" in text


def _pairs(flag: str, texts: list[str], model: Classifier) -> dict[str, str]:
    """A label may have = in it. Then the split that leaves a known label on one side is meant."""
    found: dict[str, str] = {}
    for text in texts:
        splits = [
            (text[:n].strip(), text[n + 1 :].strip()) for n, c in enumerate(text) if c in "=＝"
        ]
        if len(splits) > 1:
            splits = [pair for pair in splits if pair[flag == "--rule"] in model.labels]
        if len(splits) != 1 or not all(splits[0]):
            raise MaxentError(f"{flag} takes two things with one = between them, not {text!r}")
        if found.setdefault(*splits[0]) != splits[0][1]:
            raise MaxentError(f"{flag} was given twice for {splits[0][0]!r}")
    return found


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise MaxentError(f"a threshold is a probability from 0 to 1, not {text!r}") from None


def _changes(old: Classifier, new: Classifier, arguments: argparse.Namespace) -> Iterator[str]:
    if added := [label for label in new.labels if label not in old.labels]:
        yield f"Now given: {listed(added)}"
    if gone := [label for label in old.labels if label not in new.labels]:
        yield f"No longer given: {listed(gone)}"
    if arguments.rule or arguments.remove_rule:
        rules = [f"{word}={label}" for word, label in new.header.edits.rules]
        yield f"Rules: {listed(rules) if rules else 'none'}"
    if arguments.precision is not None:
        unruled = " that no rule decides," if new.header.edits.rules else ""
        yield from threshold_lines(new, f"on the test documents{unruled}")
    elif arguments.threshold:
        own = "".join(f", {c} {p:g}" for c, p in new.header.edits.thresholds.items())
        yield f"Threshold {new.threshold:g}{printable(own)}: its precision has not been measured"
    elif "precision" in old.training and "precision" not in new.training:
        yield "Its answers have changed, so it claims no precision: give --precision and --test"
    if "held_out" in old.training and "held_out" not in new.training:
        yield "Drift cannot be judged after this edit, until you give labelled texts with --test"
