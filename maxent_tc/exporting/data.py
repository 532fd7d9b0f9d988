"""A model's table and policy as plain data, for the source of a Python or JavaScript module."""

from __future__ import annotations

import base64
import zlib
from collections.abc import Callable
from typing import Any, NoReturn

from ..backends.counting import COUNT_STEP
from ..classifier import Classifier
from ..errors import MaxentError
from ..features.template.tree import Call, Expression, attributes_in
from ..features.text.normalise import ONE_LINE
from ..features.text.terms import ZONES
from ..features.values import factors_of
from ..recipe import OPENCC
from ..runtime.flatten import flatten, why_not_flat
from ..storage.planes import to_planes


def model_data(model: Classifier, encode: Callable[[str], bytes]) -> dict[str, Any]:
    """The long parts are under "packed", each compressed and in base 64."""
    if reason := why_not_flat(model.featuriser, model.linear_model):
        _refuse(reason)
    names = model.recipe.normalisers
    if names not in [("html", own, "fold", *end) for own in ONE_LINE for end in ((), (OPENCC,))]:
        _refuse("has other normalisers than the default ones")
    table, calibration = flatten(model.featuriser, model.linear_model), model.header.calibration
    policy = model._policy
    arrays = {name: getattr(table, name) for name in ("weights", "kinds", "factors", "marks")}
    texts = {"terms": "\n".join(table.terms), "script_table": model.header.script_table}
    return {
        "labels": list(model.labels),
        "several": model.multi_label,
        "threshold": model.threshold,
        "columns": list(policy.columns),
        "thresholds": list(policy.thresholds),
        "rules": list(map(list, policy.rules)),
        "ends_at_leaves": policy.ends_at_leaves,
        "retired": list(policy.retired),
        "learnt_parents": list(model.hierarchy.learnt if model.hierarchy else ()),
        "level_separator": model.recipe.level_separator,
        "fields": list(table.fields),
        "categories": list(table.categories),
        "joins": "join" in names,
        "step": table.step,
        "norm": table.norm,
        "bias": list(table.bias),
        "places": list(table.posting_factors([COUNT_STEP + zone for zone in range(len(ZONES))])),
        "power": _power_of_count(model.template.rules[0].value),
        "temperature": calibration.temperature,
        "rivalry": calibration.rivalry,
        "offset": calibration.offset,
        "noise": calibration.noise,
        "shares": list(calibration.shares),
        "usual": calibration.usual and list(calibration.usual),
        "packed": {name: _packed(encode(text)) for name, text in texts.items()}
        | {name: _packed(to_planes(values)) for name, values in arrays.items()},
    }


def _power_of_count(value: Expression) -> float:
    """A posting's factor must be (a number for its zone) * count ** power."""
    power = 0.0
    for factor in factors_of(value):
        match factor:
            case "count":
                power += 1
            case Call("sqrt", ("count",)):
                power += 0.5
            case Call("^", ("count", float(exponent))):
                power += exponent
            case _ if "count" in attributes_in(factor):
                _refuse("has a template that takes something other than a power of the count")
    return power


def _packed(data: bytes) -> str:
    ways = (zlib.compressobj(9, memLevel=9, strategy=way) for way in (zlib.Z_RLE, 0))
    return base64.b64encode(
        min((way.compress(data) + way.flush() for way in ways), key=len)
    ).decode()


def _refuse(reason: str) -> NoReturn:
    raise MaxentError(
        f"a .py or .mjs file cannot run this model exactly, because it {reason}: "
        "export it as a .pyz file, or train it with the default recipe"
    )
