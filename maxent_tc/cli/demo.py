"""maxent-tc demo"""

from __future__ import annotations

import argparse
import os
import sys

from ..corpus.read import read_corpus
from ..data import sample_path
from ..display import table
from ..evaluation.evaluate import evaluate, predictions_beside
from ..training.train import train
from ..validation.significance import stated

_NEXT = """\
Now with your own documents, as a folder for each label or a table with label and text columns:

    {command} train CORPUS -o my.model
    {command} classify my.model --text "要分类的文字"
    {command} evaluate my.model TEST_CORPUS"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It takes none."""


def run(arguments: argparse.Namespace) -> None:
    model = train(read_corpus(sample_path("train")), backend="python")
    tests = list(read_corpus(sample_path("test")))
    print(
        f"Trained on {model.training['documents']} short texts in {len(model.labels)} labels. "
        "They are model-written and model-labelled, a sample and no benchmark.\n"
    )
    rows = [
        (document.title, document.label, prediction.label, f"{prediction.probability:.2f}")
        for document, prediction in predictions_beside(model, tests)
    ]
    print(table([("title", "true", "predicted", "probability"), *rows], left=3))
    print(f"\nAccuracy on these new texts: {stated(evaluate(model, tests).accuracy, len(tests))}\n")
    as_module = os.path.basename(sys.argv[0]) == "__main__.py"
    print(_NEXT.format(command="python -m maxent_tc" if as_module else "maxent-tc"))
