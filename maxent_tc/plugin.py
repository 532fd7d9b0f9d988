"""Everything that a plugin needs from the core, besides `maxent_tc.hooks.hookimpl`."""

from .backends import load_backend
from .backends.counting import (
    COUNT_STEP,
    FINGERPRINT_BITS,
    Backend,
    Block,
    Categories,
    Counter,
    Counting,
)
from .backends.protocol import Arithmetic, Array, Sparse
from .corpus.options import Reader, ReadOptions
from .corpus.sources import check_expansion
from .document import Text
from .errors import CorpusError, MaxentError, MissingLibraryError, PluginError, warn
from .experiments.peers import Baseline
from .features.evidence import evidence_of
from .features.featuriser import Featuriser
from .features.template.attributes import Attribute
from .features.text.normalise import ALPHANUMERIC, FOLD, UNWRAP, Normaliser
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
from .maxent.evidence import Evidence
from .maxent.problem import Problem, Steps
from .maxent.smoothing import Smoothing
from .maxent.weights import WeightTable
from .output.atomic import replacing
from .output.charts import Painter, Panel
from .output.display import printable
from .output.language import language_of, translator
from .output.sheets import SheetWriter
from .support import limits
from .support.cluster import Cluster, Held
from .support.progress import Progress, Reporter
from .support.registry import require, sole_offer
from .support.threads import has_second_core

__all__ = [
    "ALPHANUMERIC",
    "CHARACTERS",
    "COUNT_STEP",
    "EDGE",
    "FINGERPRINT_BITS",
    "FOLD",
    "FUNCTION_TAGS",
    "LATIN_WORD",
    "LEAD_CHARACTERS",
    "UNWRAP",
    "WORD_MARK",
    "Arithmetic",
    "Array",
    "Attribute",
    "Backend",
    "Baseline",
    "Block",
    "Categories",
    "Cluster",
    "CorpusError",
    "Counter",
    "Counting",
    "Evidence",
    "Extractor",
    "Featuriser",
    "Held",
    "MaxentError",
    "MissingLibraryError",
    "Normaliser",
    "Painter",
    "Panel",
    "PluginError",
    "Problem",
    "Progress",
    "ReadOptions",
    "Reader",
    "Reporter",
    "Segmenter",
    "SheetWriter",
    "Smoothing",
    "Sparse",
    "Steps",
    "TermVectors",
    "Text",
    "Token",
    "VectorSource",
    "WeightTable",
    "Word",
    "WordVectors",
    "check_expansion",
    "evidence_of",
    "has_second_core",
    "language_of",
    "limits",
    "load_backend",
    "locate",
    "printable",
    "replacing",
    "require",
    "sole_offer",
    "translator",
    "warn",
]  # fmt: skip
