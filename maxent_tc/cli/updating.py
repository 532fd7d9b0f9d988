"""maxent-tc train --from"""

from __future__ import annotations

import argparse
import contextlib
import os
import sys
from collections.abc import Iterator
from dataclasses import replace

from ..classifier import Classifier, load
from ..errors import MaxentError
from ..output.atomic import is_standard_output, replacing
from ..output.display import listed, printable
from ..output.overwriting import MODEL
from ..training.refusals import refuse
from .arguments import open_corpus
from .inputs import summarised
from .outputs import check_output, printing_beside
from .recipe_arguments import recipe_options
from .terminal import progress_bars


class _Default(str):
    """Tells an option that was left out from one that was given its default value."""


def add_update_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--from",
        dest="old_model",
        metavar="MODEL",
        help="update this model with the corpus, without its old documents",
    )
    parser.set_defaults(recipe=_Default(parser.get_default("recipe")))


def run_update(arguments: argparse.Namespace) -> None:
    if not arguments.corpus:
        raise MaxentError("there is nothing to learn from: name a corpus of new documents")
    # The old model is not among the inputs, as the new one may replace it.
    check_output(
        arguments.output, MODEL, [*arguments.corpus, *arguments.corrections], arguments.force
    )
    with _taking_turns(arguments.output):
        before = _identity(arguments.output)
        old = load(arguments.old_model)
        _refuse_options(arguments, old)
        corpus = old.reading(open_corpus(arguments, *arguments.corpus))
        corpus.options = replace(corpus.options, multi_label=old.multi_label)
        with progress_bars() as progress:
            documents = summarised(corpus)
            new = old.update(documents, backend=arguments.backend, progress=progress)
        with replacing(arguments.output) as file:
            size = file.write(new.to_bytes())
            if _identity(arguments.output) != before:
                raise MaxentError(
                    f"{arguments.output} was replaced during this update, and is left as it is: "
                    "run the update again"
                )
    with printing_beside(arguments.output):
        _summarise(old, new, arguments.output, size)


def _identity(path: str) -> tuple[int, int] | None:
    found = os.stat(path) if os.path.isfile(path) and not is_standard_output(path) else None
    return found and (found.st_ino, found.st_mtime_ns)


@contextlib.contextmanager
def _taking_turns(path: str) -> Iterator[None]:
    """Wait for any other update of this file, so that the second builds on the first."""
    while sys.platform != "win32" and (before := _identity(path)):
        import fcntl

        with open(path, "rb") as file:
            with contextlib.suppress(OSError):  # a file system with no locks
                fcntl.flock(file, fcntl.LOCK_EX)
            if _identity(path) == before:  # or else the lock is on a file that has been replaced
                yield
                return
    yield


def _refuse_options(arguments: argparse.Namespace, old: Classifier) -> None:
    given = {name: value for name, value in vars(arguments).items() if value is not False}
    given |= recipe_options(arguments) | ({"multi_label": None} if old.multi_label else {})
    refuse(["update"], given | ({"recipe": None} if isinstance(arguments.recipe, _Default) else {}))


def _summarise(old: Classifier, new: Classifier, output: str, size: int) -> None:
    terms, old_terms = (len(model.parameters.vocabulary.terms) for model in (new, old))
    documents = new.training["documents"] - old.training.get("documents", 0)
    labels = [label for label in new.labels if label not in old.labels]
    print(
        f"Saved {printable(output)}: {len(new.labels):,} labels, {terms:,} terms, "
        f"{size / 1000:,.1f} KB ({new.training['backend']} backend)"
    )
    added = f"{len(labels):,} label(s): {listed(labels)}" if labels else "no label"
    print(f"Added {documents:,} documents, {terms - old_terms:,} terms and {added}")
    if new.threshold and not (new.multi_label or old.training.get("precision", {}).get("shown")):
        print(f"The threshold stays {new.threshold:g}, and its precision was not measured again")
    print(
        "An update has no validation figure. To check it against the old model: "
        "maxent-tc compare OLD.model NEW.model --test FILE"
    )
