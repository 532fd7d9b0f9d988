"""Everything that a plugin needs from the core, besides `maxent_tc.hooks.hookimpl`."""

from importlib import import_module
from typing import TYPE_CHECKING

from .backends import fastest, load_backend
from .backends.counting import (
    COUNT_STEP,
    FINGERPRINT_BITS,
    Backend,
    Block,
    Categories,
    Counter,
    Counting,
    Scored,
    ScoredBatch,
)
from .backends.protocol import Arithmetic, Array, Matrix, Sparse
from .corpus.cells import Shown, Undecoded
from .corpus.decoding import encoding_of, text_in
from .corpus.options import Reader, ReadOptions
from .corpus.sources import check_expansion
from .document import Batch, Text, batches
from .errors import (
    CorpusError,
    MaxentError,
    MissingLibraryError,
    PluginError,
    collecting_warnings,
    warn,
)
from .experiments.peers import Baseline
from .features.documents import CATEGORY_TOKENS, DocumentCounter, category_term, is_flag
from .features.evidence import MARK_STEPS, MARKS, evidence_of
from .features.featuriser import Featuriser
from .features.fields import Schema
from .features.template.attributes import Attribute
from .features.text.normalise import ALPHANUMERIC, FOLD, JOIN, UNWRAP, Normaliser
from .features.text.segment import (
    CHARACTERS,
    EDGE,
    FUNCTION_TAGS,
    LATIN_WORD,
    WORD_MARK,
    Segmenter,
    Token,
    locate,
)
from .features.text.terms import LEAD_CHARACTERS, Extractor, Word
from .features.vectors import TermVectors, VectorSource, WordVectors
from .maxent.design import Design, Events
from .maxent.evidence import FLOOR, LONGEST, RAMP, Evidence
from .maxent.problem import Problem
from .maxent.smoothing import Smoothing
from .maxent.solution import Steps
from .maxent.targets import Targets
from .maxent.weights import WeightTable
from .monitoring.drift import DriftWatch, Outcome
from .output.atomic import replacing
from .output.charts import Painter, Panel
from .output.display import printable
from .output.language import language_of, translator
from .output.sheets import SheetWriter
from .runtime.scorer import TableScorer
from .runtime.table import Table
from .support import limits
from .support.cluster import Cluster, Held
from .support.progress import Progress, Reporter
from .support.registry import require, sole_offer
from .support.threads import has_second_core

if TYPE_CHECKING:
    from .backends.rows import stacked
    from .features.copies import find_copies
    from .features.counts import Counts, blocks_of
    from .features.dataset import Dataset
    from .features.one_pass import count_batches
    from .features.outcomes import Outcomes
    from .training.labels import suited

# Only training on a cluster needs these, so they are imported on first use.
_HOMES = {
    "stacked": "backends.rows",
    "find_copies": "features.copies",
    "count_batches": "features.one_pass",
    "Counts": "features.counts",
    "blocks_of": "features.counts",
    "Dataset": "features.dataset",
    "Outcomes": "features.outcomes",
    "suited": "training.labels",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f".{_HOMES[name]}", __package__), name)


__all__ = [
    "ALPHANUMERIC",
    "CATEGORY_TOKENS",
    "CHARACTERS",
    "COUNT_STEP",
    "EDGE",
    "FINGERPRINT_BITS",
    "FLOOR",
    "FOLD",
    "FUNCTION_TAGS",
    "JOIN",
    "LATIN_WORD",
    "LEAD_CHARACTERS",
    "LONGEST",
    "MARKS",
    "MARK_STEPS",
    "RAMP",
    "UNWRAP",
    "WORD_MARK",
    "Arithmetic",
    "Array",
    "Attribute",
    "Backend",
    "Baseline",
    "Batch",
    "Block",
    "Categories",
    "Cluster",
    "CorpusError",
    "Counter",
    "Counting",
    "Counts",
    "Dataset",
    "Design",
    "DocumentCounter",
    "DriftWatch",
    "Events",
    "Evidence",
    "Extractor",
    "Featuriser",
    "Held",
    "Matrix",
    "MaxentError",
    "MissingLibraryError",
    "Normaliser",
    "Outcome",
    "Outcomes",
    "Painter",
    "Panel",
    "PluginError",
    "Problem",
    "Progress",
    "ReadOptions",
    "Reader",
    "Reporter",
    "Schema",
    "Scored",
    "ScoredBatch",
    "Segmenter",
    "SheetWriter",
    "Shown",
    "Smoothing",
    "Sparse",
    "Steps",
    "Table",
    "TableScorer",
    "Targets",
    "TermVectors",
    "Text",
    "Token",
    "Undecoded",
    "VectorSource",
    "WeightTable",
    "Word",
    "WordVectors",
    "batches",
    "blocks_of",
    "category_term",
    "check_expansion",
    "collecting_warnings",
    "count_batches",
    "encoding_of",
    "evidence_of",
    "fastest",
    "find_copies",
    "has_second_core",
    "is_flag",
    "language_of",
    "limits",
    "load_backend",
    "locate",
    "printable",
    "replacing",
    "require",
    "sole_offer",
    "stacked",
    "suited",
    "text_in",
    "translator",
    "warn",
]  # fmt: skip
