"""Give a model the fastest way that a backend has to score one text, and to score a batch."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any

from ..backends.counting import Backend, Scored, ScoredBatch
from ..document import Batch, Document
from ..features.featuriser import Featuriser
from ..features.text.normalise import NORMALISERS
from ..features.values import extra_attributes
from ..maxent.evidence import Evidence
from ..maxent.model import MaxentModel
from .flatten import flatten, why_not_flat
from .scorer import Named, TableScorer
from .table import Table

# Under this many characters times (labels + 20), array calls cost more than they save.
_SHORT_TEXT = 7000


class Scorer:
    """Any model can go through the featuriser's rows. One that is a flat table has quicker ways."""

    def __init__(self, featuriser: Featuriser, model: MaxentModel, xp: Backend) -> None:
        """`featuriser` is on the standard library."""
        self._plain, self._featuriser, self._model = featuriser, featuriser.on(xp), model
        self._has_arrays = xp is not featuriser.xp
        self._is_flat = not why_not_flat(featuriser, model)

    @functools.cached_property
    def _table(self) -> Table:
        return flatten(self._featuriser, self._model)

    @functools.cached_property
    def _table_scorer(self) -> TableScorer:
        return TableScorer(self._table)

    @functools.cached_property
    def _fastest(self) -> Any:
        offered = getattr(self._featuriser.xp, "table_scorer", None)
        return offered(self._table, self._plain.extractor) if offered else self._table_scorer

    @functools.cached_property
    def one(self) -> Callable[..., Scored]:
        """Takes the title and the body, and then any fields and categories."""
        return self._fastest.one if self._is_flat else self._one_by_rows

    @functools.cached_property
    def many(self) -> Callable[[Batch], ScoredBatch]:
        if self._is_flat and getattr(self._featuriser.xp, "SCORES_BATCHES", False):
            return self._fastest.many  # type: ignore[no-any-return]
        return self._one_by_one if self._is_flat and not self._has_arrays else self._many_by_rows

    @property
    def gains_from_threads(self) -> bool:
        """Only array work lets go of the interpreter, and a plugin may not expect threads."""
        extractor, template = self._plain.extractor, self._plain.template
        built_in = all(each.pairs or each in NORMALISERS.values() for each in extractor.normalisers)
        in_bulk = extractor.cuts_characters and not extra_attributes(template)
        return self._has_arrays and built_in and in_bulk

    def scores(
        self, title: str, body: str, fields: Named = None, categories: Named = None
    ) -> tuple[list[float], Evidence]:
        """Each label's score, and how much the text gave to go on."""
        if self._is_flat:
            return self._table_scorer.scores(title, body, fields, categories)
        is_long = (len(title) + len(body)) * (len(self._model.labels) + 20) >= _SHORT_TEXT
        featuriser = self._featuriser if is_long else self._plain
        documents: Sequence[Document] = ()
        if fields or categories:
            documents = [Document("", fields=fields or {}, categories=categories or {})]
        block = featuriser.count([(title, body)], documents)
        scores = self._model.table_of_scores(featuriser.rows(block), featuriser.xp)
        return featuriser.xp.to_rows(scores)[0], featuriser.each_evidence(block)[0]

    def _one_by_rows(
        self, title: str, body: str, fields: Named = None, categories: Named = None
    ) -> Scored:
        scores, evidence = self.scores(title, body, fields, categories)
        p = self._model.calibration.distribution(scores, evidence)
        return p, p.index(max(p)), evidence.known_share

    def _one_by_one(self, batch: Batch) -> ScoredBatch:
        titles, bodies, documents = batch
        more = zip(*[(own.fields, own.categories) for own in documents], strict=True)
        rows, best, known = zip(*map(self.one, titles, bodies, *more), strict=True)
        return rows, best, known

    def _many_by_rows(self, batch: Batch) -> ScoredBatch:
        featuriser, xp = self._featuriser, self._featuriser.xp
        texts = list(zip(batch.titles, batch.bodies, strict=True))
        block = featuriser.count(texts, batch.documents)
        evidence = featuriser.evidence(block)
        table = self._model.distributions(featuriser.rows(block), xp, evidence)
        return xp.to_rows(table), xp.best(table), xp.to_array(evidence.known_share, "d")
