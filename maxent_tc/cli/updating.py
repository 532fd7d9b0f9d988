"""maxent-tc train --from"""

from __future__ import annotations

import argparse
from dataclasses import replace

from ..classifier import Classifier, load
from ..errors import MaxentError
from ..output.display import listed, printable
from ..output.overwriting import MODEL
from ..training.refusals import refuse
from .arguments import open_corpus
from .inputs import summarised
from .outputs import check_output, printing_beside
from .recipe_arguments import recipe_options
from .terminal import progress_bars
from .turns import turn_to_write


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
    with turn_to_write(arguments.output) as save:
        old = load(arguments.old_model)
        _refuse_options(arguments, old)
        corpus = old.reading(open_corpus(arguments, *arguments.corpus))
        corpus.options = replace(corpus.options, multi_label=old.multi_label)
        with progress_bars() as progress:
            documents = summarised(corpus)
            new = old.update(documents, backend=arguments.backend, progress=progress)
        size = save(new)
    with printing_beside(arguments.output):
        _summarise(old, new, arguments.output, size)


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
