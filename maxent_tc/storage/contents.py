"""What a model consists of."""

from __future__ import annotations

from array import array
from collections.abc import Mapping
from typing import Any, NamedTuple

from ..errors import PluginError, warn
from ..features.featuriser import Vocabulary
from ..features.fields import Schema
from ..maxent.calibration import Calibration
from ..maxent.weights import Pairs
from ..policy import Edits
from ..recipe import Recipe
from ..support import registry


class PluginUse(NamedTuple):
    kind: str
    component: str
    plugin: str
    version: str

    @property
    def runs_while_classifying(self) -> bool:
        return self.kind in ("normaliser", "segmenter", "attribute")


class Header(NamedTuple):
    """The small part, which loading reads at once."""

    recipe: Recipe
    labels: tuple[str, ...]  # of the weights' columns: `edits` may give them other names
    step: float  # what 1 in `Parameters.weights` is worth
    off_value: float
    calibration: Calibration  # its temperature is 1, as `step` has taken that in
    plugins: tuple[PluginUse, ...]
    training: Mapping[str, Any]  # figures for people: docs/model-file.md lists them
    sketch: str = ""  # of the training texts, from which none can be recovered
    script_table: str = ""  # each Traditional character, followed by its Simplified form
    threshold: float = 0.0  # the probability from which a label is given, unless told otherwise
    schema: Schema = Schema()  # the fields and categories that it was trained with
    columns: Mapping[str, str] = {}  # how its table was read: docs/model-file.md lists the keys
    edits: Edits = Edits()


class Parameters(NamedTuple):
    """The large part, which waits for the first text."""

    vocabulary: Vocabulary
    weights: array[int]  # 16-bit: the template's columns by labels, or one for each of the pairs
    pairs: Pairs | None = None


def check_plugins(header: Header) -> None:
    for use in header.plugins:
        if not use.runs_while_classifying:
            continue
        offer = registry.sole_offer(use.kind, use.component)
        if offer is None:
            raise PluginError(
                f"this model needs the plugin {use.plugin!r}, for its {use.kind} "
                f"{use.component!r}: install it (and pluggy), or register it before loading"
            )
        if (offer.plugin, offer.version) != (use.plugin, use.version):
            warn(
                f"the model's {use.kind} {use.component!r} came from plugin {use.plugin!r} "
                f"{use.version}, and now from {offer.plugin!r} {offer.version}: results may differ"
            )
