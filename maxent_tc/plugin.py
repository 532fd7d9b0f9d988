"""Everything that a plugin needs from the core, besides `maxent_tc.hooks.hookimpl`."""

from . import limits
from .backends import load_backend
from .backends.protocol import PROFILE_STEP, Array, Backend, Block, Categories, Counter, Sparse
from .charts import Painter, Panel
from .corpus.options import Reader, ReadOptions
from .corpus.sources import check_expansion
from .display import printable
from .document import Text
from .errors import CorpusError, MaxentError, PluginError, warn
from .maxent.problem import Problem, Steps
from .maxent.smoothing import Smoothing
from .progress import Progress, Reporter
from .registry import require
from .template.attributes import Attribute
from .text.normalise import ALPHANUMERIC, FOLD, UNWRAP, Normaliser
from .text.segment import EDGE, FUNCTION_TAGS, LATIN_WORD, WORD_MARK, Segmenter, Token, locate
from .text.terms import LEAD_CHARACTERS, Extractor, Word
from .threads import has_second_core

__all__ = [
    "ALPHANUMERIC",
    "EDGE",
    "FOLD",
    "FUNCTION_TAGS",
    "LATIN_WORD",
    "LEAD_CHARACTERS",
    "PROFILE_STEP",
    "UNWRAP",
    "WORD_MARK",
    "Array",
    "Attribute",
    "Backend",
    "Block",
    "Categories",
    "CorpusError",
    "Counter",
    "Extractor",
    "MaxentError",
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
    "Smoothing",
    "Sparse",
    "Steps",
    "Text",
    "Token",
    "Word",
    "check_expansion",
    "has_second_core",
    "limits",
    "load_backend",
    "locate",
    "printable",
    "require",
    "warn",
]  # fmt: skip
