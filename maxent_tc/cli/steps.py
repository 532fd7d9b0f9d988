"""maxent-tc steps"""

from __future__ import annotations

import argparse
from collections.abc import Iterator
from itertools import islice

from ..classifier import load
from ..errors import MaxentError
from ..explain.steps import DocumentSteps, document_steps
from ..features.fields import have_more
from ..output.display import printable, table
from .inputs import add_input_arguments, input_records
from .recipe_arguments import add_recipe_arguments, recipe_options
from .terminal import print_json

_STEPS = {
    "cleaned": "1. Remove HTML tags, and normalise",
    "segmented": "2. Segment",
    "filtered": "3. Filter empty words by part of speech",
    "kept": "4. Remove stopwords",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--recipe", help="a name or a JSON file (default: paper)")
    source.add_argument("--model", help="use this model's recipe, vocabulary and statistics")
    parser.add_argument("--label", help="the label to name the features for")
    add_input_arguments(parser)
    add_recipe_arguments(parser, base=False)


def run(arguments: argparse.Namespace) -> None:
    recipe = "paper" if arguments.recipe is None else arguments.recipe
    source = recipe if arguments.model is None else load(arguments.model, "python")
    with input_records(arguments, None, summary=False) as records:
        documents = [document for document, _, _ in islice(records, 2)]
    if len(documents) != 1:
        count = "several" if documents else "none"
        raise MaxentError(f"steps follows one document, and the input has {count}")
    if have_more(documents):
        raise MaxentError(
            "steps follows a title and a body: for fields and categories, use explain"
        )
    body, title = documents[0].body, documents[0].title
    steps = document_steps(source, body, title, label=arguments.label, **recipe_options(arguments))
    if arguments.json:
        print_json([steps.to_dict()])
    else:
        print("\n".join(_lines(steps)))


def _lines(steps: DocumentSteps) -> Iterator[str]:
    for step, heading in _STEPS.items():
        yield heading
        for part, passage in (("title", steps.title), ("body ", steps.body)):
            result = getattr(passage, step)
            if not isinstance(result, str):
                result = " ".join(f"{term}/{tag}" if tag else term for term, tag in result)
            if passage.cleaned:
                yield f"   {part}  {printable(result)}"
    names = list(dict.fromkeys(name for word in steps.words for name in word.templates))
    rows = [
        [word.term, word.zone, word.count, *(word.templates[name] for name in names)]
        for word in steps.words
        if word.known
    ]
    yield "\n" + table([["word", "first in", "count", *names], *rows], left=2)
    if unknown := [word.term for word in steps.words if not word.known]:
        yield printable("Not in the model: " + " ".join(unknown))
    values = [[feature.name, f"{feature.value:.4g}"] for feature in steps.features]
    yield "\n" + table([["feature", "value"], *values])
    yield f"For any other label, each has the value {steps.off_value:g}."
