"""The model file. docs/model-file.md describes the format."""

from __future__ import annotations

import io
import json
import math
import operator
import re
import struct
import zlib
from array import array
from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import Any, BinaryIO

from ..errors import ModelFileError
from ..features.featuriser import Vocabulary
from ..features.fields import Schema
from ..features.template.attributes import STATISTICS
from ..features.template.tree import Template
from ..maxent.calibration import Calibration
from ..maxent.evidence import UsualEvidence
from ..maxent.links import link_for
from ..maxent.weights import Pairs
from ..policy import Edits
from ..recipe import Recipe
from ..support import limits
from .contents import Header, Parameters, PluginUse
from .lines import Lines
from .planes import from_planes, to_planes

FORMAT = 4
_MAGIC = b"maxent_tc model\n"
_PREFIX = struct.Struct("<16sHQI")  # magic, format, length of the rest, its CRC-32
_LENGTHS = struct.Struct("<QQ")  # of a section: stored, unpacked


def encode(header: Header, parameters: Parameters) -> bytes:
    vocabulary = parameters.vocabulary
    described = {**header._asdict(), "recipe": header.recipe.to_dict(), "format": FORMAT}
    found = described.pop("calibration")
    described |= {"doubt": found.noise, "shares": found.shares, "usual_text": found.usual}
    described |= {"offset": found.offset, "rivalry": found.rivalry}
    if any(schema := described.pop("schema")):
        described |= schema._asdict()
    if any(edits := described.pop("edits")):
        described["edits"] = edits._asdict()
    if not header.columns:
        del described["columns"]
    described["statistics"] = sorted(vocabulary.statistics)
    pairs: list[array[int]] = []
    if parameters.pairs:
        offsets, labels = parameters.pairs
        pairs, described["sparse"] = (
            [array("i", map(operator.sub, offsets[1:], offsets)), labels],
            True,
        )
    texts = json.dumps(described, ensure_ascii=False, sort_keys=True), "\n".join(vocabulary.terms)
    sections = [
        _section(text.encode("utf-8", "surrogatepass"), zlib.Z_DEFAULT_STRATEGY) for text in texts
    ]
    statistics = map(vocabulary.statistics.__getitem__, described["statistics"])
    arrays: list[array[Any]] = [vocabulary.punctuation, *statistics, *pairs, parameters.weights]
    # Numbers seldom repeat in runs, so searching for repeats would only take time.
    sections += [_section(to_planes(values), zlib.Z_RLE) for values in arrays]
    rest = b"".join(sections)
    try:
        _split(memoryview(rest))
        _header(json.loads(texts[0]))
    except ValueError as error:
        raise ModelFileError(f"this model could not be loaded again: {error}") from error
    return _PREFIX.pack(_MAGIC, FORMAT, len(rest), zlib.crc32(rest)) + rest


def _section(data: bytes, strategy: int) -> bytes:
    compressor = zlib.compressobj(level=4, memLevel=9, strategy=strategy)
    stored = compressor.compress(data) + compressor.flush()
    return _LENGTHS.pack(len(stored), len(data)) + stored


def decode(file: BinaryIO, name: str) -> tuple[Header, Callable[[Template], Parameters]]:
    """Check the whole file and read its header. The rest is unpacked on request."""
    version, rest = _checked_rest(file, name)
    try:
        sections = _split(memoryview(rest))
        described = json.loads(_unpack(*sections[0]).decode("utf-8", "surrogatepass"))
        header, statistics = _header(described), list(described["statistics"])
        header = header._replace(schema=_schema(described), columns=_columns(described))
        header = _migrated(header._replace(edits=_edits(described, header.labels)), version)
    except _MALFORMED as error:
        raise _malformed(name, error) from error

    if described.get("format", min(version, 2)) != version:  # the checksum does not cover it
        raise ModelFileError(f"{name} is damaged: its header is not of format {version}")

    def parameters(template: Template) -> Parameters:
        try:
            return _parameters(
                sections[1:],
                statistics,
                template,
                len(header.labels),
                bool(described.get("sparse")),
            )
        except _MALFORMED as error:
            raise _malformed(name, error) from error

    return header, parameters


def _migrated(header: Header, version: int) -> Header:
    """Before format 4 a file did not state its margin, and that of "auto" was 15."""
    if version < 4 and header.recipe.smoothing == "auto":
        return header._replace(training={**header.training, "margin": 15.0})
    return header


_MALFORMED = (
    ValueError,
    TypeError,
    LookupError,
    OverflowError,
    RecursionError,
    struct.error,
    zlib.error,
)


def _malformed(name: str, error: Exception) -> ModelFileError:
    cause = f"it lacks {error}" if isinstance(error, KeyError) else error
    return ModelFileError(f"{name} has a valid checksum but is not a valid model: {cause}")


def _checked_rest(file: BinaryIO, name: str) -> tuple[int, bytes]:
    if isinstance(file, io.TextIOBase) or isinstance(prefix := file.read(_PREFIX.size), str):
        raise ModelFileError(f"{name} is open as text: open a model in binary mode, 'rb'")
    if not _MAGIC.startswith(prefix[: len(_MAGIC)]):
        raise ModelFileError(f"{name} is not a maxent_tc model file")
    if len(prefix) < _PREFIX.size:
        raise ModelFileError(
            f"{name} is {'truncated' if prefix else 'empty'}: it has {len(prefix)} bytes"
        )
    _, version, length, checksum = _PREFIX.unpack(prefix)
    if not 1 <= version <= FORMAT:
        raise ModelFileError(
            f"{name} has format {version} and this release reads 1 to {FORMAT}: "
            "upgrade maxent_tc, unless the file is damaged"
        )
    rest = file.read()
    if len(rest) < length:
        have, whole = len(prefix) + len(rest), len(prefix) + length
        raise ModelFileError(f"{name} is truncated or damaged: it has {have:,} of {whole:,} bytes")
    if len(rest) > length:
        raise ModelFileError(f"{name} is damaged: it has {len(rest) - length:,} bytes too many")
    if zlib.crc32(rest) != checksum:
        raise ModelFileError(f"{name} is damaged: its checksum does not match")
    return version, rest


def _split(rest: memoryview) -> list[tuple[memoryview, int]]:
    sections: list[tuple[memoryview, int]] = []
    while rest:
        stored, unpacked = _LENGTHS.unpack_from(rest)
        sections.append((rest[_LENGTHS.size : _LENGTHS.size + stored], unpacked))
        rest = rest[_LENGTHS.size + stored :]
        _require(len(sections) <= 6 + len(STATISTICS), "it has too many sections")
    _require(len(sections) >= 4, "it has too few sections")
    sizes = [unpacked for _, unpacked in sections]
    _require(
        sum(sizes) <= limits.MODEL_BYTES, f"over the limit of {limits.MODEL_BYTES:,} bytes unpacked"
    )
    # Weights may be nearly all zero, but text that packs so well is no header or list of terms.
    for packed, size in sections[:2]:
        allowed = min(2**22 + limits.COMPRESSION_RATIO * len(packed), limits.WHOLE_FILE_BYTES)
        _require(size <= allowed, "its header or its terms are over the limit")
    return sections


def _unpack(stored: memoryview, size: int) -> bytes:
    data = zlib.decompressobj().decompress(stored, size + 1)
    _require(len(data) == size, "a section has the wrong length")
    return data


def _require(condition: object, fault: str) -> None:
    if not condition:
        raise ValueError(fault)


def _header(described: dict[str, Any]) -> Header:
    _require(isinstance(described["labels"], list), "the labels are not a list")
    labels = tuple(described["labels"])
    plugins = tuple(PluginUse(*map(str, use)) for use in described["plugins"])
    step, off_value = float(described["step"]), float(described["off_value"])
    _require(all(isinstance(label, str) and label for label in labels), "a label is not text")
    recipe = Recipe.from_dict(dict(described["recipe"]))
    fewest = 1 if recipe.multi_label else 2
    _require(
        fewest <= len(set(labels)) == len(labels) <= limits.LABELS,
        "the labels repeat or are too few",
    )
    # Scores have to fit 32-bit floats.
    in_range = 0 < step < 1e30 and 0 <= off_value < 1e30 and step * off_value < 1e20
    threshold = float(described.get("threshold", 0))
    _require(in_range and 0 <= threshold <= 1, "a number is out of range")
    calibration = _calibration(described, len(labels), recipe.multi_label)
    training, sketch = _training(dict(described["training"])), described.get("sketch", "")
    _require(
        re.fullmatch("|(([A-Za-z0-9+/]{4}){3,1026}( (?!$)|$)){1,60}", sketch), "the sketch is amiss"
    )
    table = described.get("script_table", "")
    in_pairs = isinstance(table, str) and len(table) % 2 == 0
    _require(in_pairs and min(table, default="\u3400") >= "\u3400", "the script table is amiss")
    return Header(
        recipe, labels, step, off_value, calibration, plugins, training, sketch, table, threshold
    )


def _calibration(described: dict[str, Any], labels: int, several: bool) -> Calibration:
    noise = float(described["doubt"])
    offset, rivalry = (float(described.get(name, 0)) for name in ("offset", "rivalry"))
    _require(0 <= noise < 1 and abs(offset) < 1e9 and abs(rivalry) <= 1, "a number is out of range")
    shares = tuple(map(float, described.get("shares", ())))
    are_shares = len(shares) == labels and all(0 <= share <= 1 for share in shares)
    are_shares &= several or abs(sum(shares) - 1) < 1e-6
    _require(not shares or are_shares, "the labels' shares are amiss")
    usual = described.get("usual_text")
    if usual is not None:
        usual = UsualEvidence(*map(float, usual))
        divisors = usual.strength, usual.tokens, usual.tolerated
        in_range = all(1e-6 < number < 1e9 for number in divisors) and abs(usual.familiarity) < 1e9
        _require(in_range and shares, "a number is out of range")
    return Calibration(link_for(several), 1.0, rivalry, offset, noise, shares, usual)


def _schema(described: dict[str, Any]) -> Schema:
    lists = [described.get(kind, []) for kind in Schema._fields]
    are_names = all(isinstance(own, list) and set(map(type, own)) <= {str} for own in lists)
    _require(are_names, "the names of the fields or categories are amiss")
    return Schema(*map(tuple, lists))


def _columns(described: dict[str, Any]) -> dict[str, str]:
    columns: dict[str, str] = described.get("columns", {})
    are_names = isinstance(columns, dict) and set(map(type, columns.values())) <= {str}
    _require(are_names, "the names of the columns are amiss")
    return columns


def _edits(described: dict[str, Any], columns: Sequence[str]) -> Edits:
    if "edits" not in described:
        return Edits()
    names, aliases, retired, rules, thresholds = Edits(**described["edits"])
    edits = Edits(
        dict(names), dict(aliases), list(retired), [(w, c) for w, c in rules], dict(thresholds)
    )
    ruled = {label for _, label in edits.rules}
    texts = [*edits.names.values(), *edits.aliases.values(), *edits.retired, *ruled]
    are_texts = all(isinstance(own, str) and own for own in [*texts, *dict(edits.rules)])
    given = {edits.names.get(column, column) for column in columns} | ruled
    are_given = ruled.isdisjoint(edits.retired) and given - set(edits.retired)
    in_range = all(0 <= p <= 1 for p in edits.thresholds.values())
    _require(are_texts and are_given and in_range, "the edits are amiss")
    return edits


def _training(figures: dict[str, Any]) -> dict[str, Any]:
    """Callers format these as numbers. Figures that a later release adds pass through."""
    numbers = [
        figures.get(name, 0)
        for name in "documents terms variance temperature full_size full_accuracy micro_f1".split()
    ]
    _require(0 <= figures.get("margin", 0) <= 20, "a training figure is amiss")
    if "validation" in figures:
        found = figures["validation"]
        _require(isinstance(found, dict), "a training figure is amiss")
        numbers += [found["documents"], found["accuracy"], found["macro_f1"]]
    if "held_out" in figures:
        usual = dict(figures["held_out"])
        for found in usual, dict(usual.get("with_repeats", usual)):
            counts = [found["documents"] - found["unsure"], found["unsure"], usual["cut"]]
            counts += dict(found["labels"]).values()
            _require(min(counts) >= 0, "a training figure is amiss")
            numbers += counts
    if "precision" in figures:
        numbers += [figures["precision"]["wanted"], figures["precision"]["shown"]]
    _require(
        all(isinstance(number, int | float) and math.isfinite(number) for number in numbers),
        "a training figure is amiss",
    )
    return figures


def _parameters(
    sections: Sequence[tuple[memoryview, int]],
    names: list[str],
    template: Template,
    labels: int,
    sparse: bool,
) -> Parameters:
    _require(
        STATISTICS >= set(names) >= STATISTICS & template.attributes.keys(),
        "the statistics do not fit the template",
    )
    terms = Lines(_unpack(*sections[0]).decode("utf-8", "surrogatepass"))
    width, pairs = template.columns(len(terms)), None
    if sparse:
        pairs, sections = _pairs(sections[-3:-1], width, labels), [*sections[:-3], sections[-1]]
    cells = len(pairs.labels) if pairs else width * labels
    _require(sections[-1][1] == 2 * cells, "the weights do not fit the terms")
    _require(all(size <= 4 * len(terms) for _, size in sections[1:-1]), "a section is too long")
    typecodes = ["i", *"f" * len(names), "h"]
    punctuation, *columns, weights = (
        from_planes(_unpack(*section), typecode)
        for section, typecode in zip(sections[1:], typecodes, strict=True)
    )
    _require(
        all(map(range(len(terms)).__contains__, punctuation)), "a term's number is out of range"
    )
    _require(
        all(len(c) == len(terms) and math.isfinite(sum(c)) for c in columns), "a statistic is amiss"
    )
    return Parameters(
        Vocabulary(terms, punctuation, dict(zip(names, columns, strict=True))), weights, pairs
    )


def _pairs(sections: Sequence[tuple[memoryview, int]], columns: int, labels: int) -> Pairs:
    _require(sections[0][1] == 4 * columns, "the pairs do not fit the terms")
    sizes = from_planes(_unpack(*sections[0]), "i")
    fit = all(0 <= size <= labels for size in sizes) and sections[1][1] == 4 * sum(sizes)
    _require(fit, "the pairs do not fit the terms")
    own = from_planes(_unpack(*sections[1]), "i")
    _require(0 <= min(own, default=0) <= max(own, default=0) < labels, "a label is out of range")
    return Pairs(array("q", accumulate(sizes, initial=0)), own)
