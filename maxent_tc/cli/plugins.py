"""maxent-tc plugins"""

from __future__ import annotations

import argparse

from .. import registry
from ..backends import BACKENDS
from ..corpus.formats import ARTICLE_FINDERS, FORMATS
from ..display import table
from ..features.template.attributes import ATTRIBUTES
from ..features.template.builtin import TEMPLATES
from ..features.text.normalise import NORMALISERS
from ..features.text.segment import SEGMENTERS
from ..features.text.stopwords import STOPWORD_LISTS
from ..maxent.fit import TRAINERS
from ..maxent.smoothing import SMOOTHINGS
from .terminal import say

_BUILT_IN = {
    "reader": FORMATS,
    "extractor": ARTICLE_FINDERS,
    "normaliser": NORMALISERS,
    "segmenter": SEGMENTERS,
    "stopword list": STOPWORD_LISTS,
    "attribute": ATTRIBUTES,
    "template": TEMPLATES,
    "smoothing": SMOOTHINGS,
    "trainer": TRAINERS,
    "backend": BACKENDS,
    "service": (),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It takes none."""


def run(arguments: argparse.Namespace) -> None:
    rows = [("kind", "from", "names")]
    for kind, built_in in _BUILT_IN.items():
        sources = {"built in": list(built_in)}
        for name, rivals in sorted(registry.offers(kind).items()):
            clash = " (clashes)" if len(rivals) > 1 or name in built_in else ""
            for offer in rivals:
                sources.setdefault(f"{offer.plugin} {offer.version}", []).append(name + clash)
        rows += [(kind, source, " ".join(names)) for source, names in sources.items() if names]
    print(table(rows, left=3))
    if not registry.can_load_plugins():
        say("No plugin can load without pluggy. To get it, run: pip install pluggy")
