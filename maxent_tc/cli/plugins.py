"""maxent-tc plugins"""

from __future__ import annotations

import argparse
from collections.abc import Collection
from typing import TYPE_CHECKING

from ..backends import BACKENDS
from ..corpus.formats import ARTICLE_FINDERS, FORMATS
from ..experiments.baselines import BASELINES
from ..features.template.attributes import ATTRIBUTES
from ..features.template.builtin import TEMPLATES
from ..features.text.normalise import NORMALISERS
from ..features.text.segment import SEGMENTERS
from ..features.text.stopwords import STOPWORD_LISTS
from ..maxent.fit import TRAINERS
from ..maxent.smoothing import SMOOTHINGS
from ..output.display import table
from ..support import registry
from .terminal import say

if TYPE_CHECKING:
    from ..hooks import Offer

_BUILT_IN: dict[str, Collection[str]] = {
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
    "baseline": BASELINES,
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It takes none."""


def run(arguments: argparse.Namespace) -> None:
    rows = [("kind", "from", "names")]
    for kind in registry.kinds() or _BUILT_IN:
        built_in = _BUILT_IN.get(kind, ())
        sources = {"built in": list(built_in)}
        for name, rivals in sorted(registry.offers(kind).items()):
            for offer in rivals:
                note = " (clashes)" if name in built_in else _note(kind, name, offer)
                sources.setdefault(f"{offer.plugin} {offer.version}", []).append(name + note)
        rows += [(kind, source, " ".join(names)) for source, names in sources.items() if names]
    print(table(rows, left=3))
    if not registry.can_load_plugins():
        say("No plugin can load without pluggy. To get it, run: pip install pluggy")


def _note(kind: str, name: str, offer: Offer) -> str:
    contenders = [each.plugin for each in registry.contenders(kind, name)]
    if offer.plugin not in contenders:
        return f" (replaced by {' and '.join(sorted(contenders))})"
    return " (clashes)" if len(contenders) > 1 else ""
