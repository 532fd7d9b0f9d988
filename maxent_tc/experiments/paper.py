"""The experiments of the paper's section 4: its Tables 4 to 6, Figures 2 and 3, and findings."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

from ..document import Document
from ..errors import RecipeError
from ..evaluation.tables import Table, percent
from ..output.charts import Panel, Series, draw
from ..support.keywords import Whole
from ..support.progress import ProgressChoice
from ..training.options import make_recipe
from ..training.recipe_options import RecipeOptions, takes_recipe_options
from ..validation.metrics import Scores
from .compare import compare
from .comparison import Comparison, Pair
from .one_label import one_label_only
from .tables import PAIR_HEADER, accuracy_table, pair_cells

if TYPE_CHECKING:
    from typing_extensions import Unpack

FOLDS = 3  # the paper tests on a third of its second corpus
FIGURES = {"figure2.png": "recall", "figure3.png": "precision"}

_WEIGHTS, _TEMPLATES, _FREQUENCY = _MODELS = "paper", "paper-templates", "paper-frequency"
_AD, _UNFILTERED = " AD", f"{_TEMPLATES} unfiltered"
_BAYES, _KNN = _BASELINES = "naive-bayes", "knn"
_TABLE_4 = [model + smoothing for model in _MODELS for smoothing in (_AD, "")]
_TABLE_5 = [*_TABLE_4, _UNFILTERED, _BAYES]
_TABLE_6 = [_WEIGHTS, _FREQUENCY, _BAYES, _KNN]


class Claim(NamedTuple):
    finding: int  # the paper's number for it
    first: str
    second: str
    relation: str = "better"  # the first is; or "alike": the two do not clearly differ

    def verdict(self, pair: Pair) -> str:
        if self.relation == "alike":
            return "does not hold" if pair.significant else "holds"
        if not pair.significant:
            return "within noise"
        return "holds" if pair.difference > 0 else "does not hold"


_CLAIMS = [
    Claim(1, _WEIGHTS, _FREQUENCY),
    *(Claim(2, model, _TEMPLATES) for model in (_WEIGHTS, _FREQUENCY)),
    *(Claim(3, model + _AD, model, "alike") for model in _MODELS),
    Claim(4, _TEMPLATES, _UNFILTERED),
    *(Claim(5, model, baseline) for model in (_WEIGHTS, _FREQUENCY) for baseline in _BASELINES),
]


@takes_recipe_options
def compare_as_paper(
    documents: Iterable[Document],
    *,
    test: Iterable[Document] | None = None,
    folds: Whole | None = None,
    backend: str = "auto",
    progress: ProgressChoice = None,
    **options: Unpack[RecipeOptions],
) -> Comparison:
    """Run the paper's experiments.

    A recipe option changes every recipe, except that the unfiltered one stays unfiltered.
    The recipe options, from `name` to `label_weights`, are those of `train`.

    Args:
        documents: Labelled `Document`s, such as those of `read_corpus`. They are read once.
        test: Documents to test on, in place of cross-validation.
        folds: The number of folds, 3 by default. It cannot be given with `test`.
        backend: "python", "numpy", a plugin's, or "auto" for the fastest that is installed.
        progress: True for progress bars, or a function to call with each `Progress`.
        template: Refused, because the experiments vary it.
        smoothing: Refused, because the experiments vary it.

    Returns:
        A `Comparison` of the paper's models and baselines.

    Raises:
        RecipeError: An option, or a combination of options, cannot be honoured.
        CorpusError: The documents cannot be read, or cannot be trained on.
    """
    for name in ("template", "smoothing"):
        if options.get(name) is not None:
            raise RecipeError(f"the paper's experiments vary the {name}, so it cannot be given")
    recipes = {}
    for model in _MODELS:
        recipes[model] = make_recipe(model, **options)
        recipes[model + _AD] = make_recipe(recipes[model], smoothing="absolute")
    recipes[_UNFILTERED] = make_recipe(recipes[_TEMPLATES], pos_filter=False, stopwords=())
    if test is None and folds is None:
        folds = FOLDS
    reason = (
        "the paper's experiments take one label for each document, as its discounting and its "
        "baselines do: for several labels, compare recipes instead"
    )
    documents = one_label_only(documents, recipes[_TEMPLATES], reason)
    return compare(
        documents, recipes, _BASELINES, test=test, folds=folds, backend=backend, progress=progress
    )


def _tested_claims(comparison: Comparison) -> list[tuple[Claim, Pair]]:
    return [(claim, comparison.pair(claim.first, claim.second)) for claim in _CLAIMS]


def findings(comparison: Comparison) -> list[dict[str, Any]]:
    return [
        claim._asdict() | pair._asdict() | {"verdict": claim.verdict(pair)}
        for claim, pair in _tested_claims(comparison)
    ]


def _by_label(comparison: Comparison, name: str) -> dict[str, Scores]:
    scores = comparison.results[name].evaluation.per_label
    return {label: scores[label] for label in scores if scores[label].support}


def _label_table(comparison: Comparison, names: list[str], title: str) -> Table:
    columns = [_by_label(comparison, name) for name in names]
    rows = [
        [label, *(f"{percent(c[label].recall)} / {percent(c[label].precision)}" for c in columns)]
        for label in columns[0]
    ]
    return Table(f"{title}: recall / precision, in percent", [["label", *names], *rows])


def paper_tables(comparison: Comparison) -> list[Table]:
    claims = [
        [str(claim.finding), claim.relation, *pair_cells(pair), claim.verdict(pair)]
        for claim, pair in _tested_claims(comparison)
    ]
    header = ["finding", "claim", *PAIR_HEADER, "verdict"]
    return [
        _label_table(comparison, _TABLE_4, "Table 4 (AD is absolute discounting)"),
        accuracy_table(comparison, _TABLE_5, "Table 5: micro-average precision"),
        accuracy_table(comparison, _TABLE_6, "Table 6: micro-average precision"),
        _label_table(comparison, _TABLE_6, "Figures 2 and 3"),
        Table("The five findings (exact McNemar tests)", [header, *claims], 4),
    ]


def draw_figures(comparison: Comparison, folder: str | os.PathLike[str]) -> None:
    os.makedirs(folder, exist_ok=True)
    scores = {name: _by_label(comparison, name) for name in _TABLE_6}
    for file_name, measure in FIGURES.items():
        series = [
            Series(name, list(by_label), [100 * getattr(s, measure) for s in by_label.values()])
            for name, by_label in scores.items()
        ]
        panel = Panel(f"{measure.capitalize()} by label", "label", f"{measure} (%)", series)
        draw(os.path.join(folder, file_name), [panel])
