"""Read Parquet files with pyarrow."""

import contextlib
import json
import re
import shutil
import tempfile
from collections.abc import Iterator
from typing import IO, Any

from maxent_tc.hooks import hookimpl
from maxent_tc.plugin import (
    CorpusError,
    Reader,
    ReadOptions,
    Shown,
    Undecoded,
    check_expansion,
    require,
)

_BATCH_ROWS = 256
Rows = Iterator[dict[str, Any]]


@contextlib.contextmanager
def _reading(options: ReadOptions) -> Iterator[Any]:
    arrow = require("pyarrow", install="pyarrow", extra="parquet")
    if options.sheet is not None:
        raise CorpusError("--sheet does not apply to Parquet, which holds one table")
    try:
        yield arrow
    except CorpusError:
        raise
    except (arrow.ArrowException, OSError, ValueError, OverflowError) as error:
        raise CorpusError(
            f"it is damaged, truncated or not a Parquet file ({str(error)[:200]!r}): "
            "save it again, or if it is text, give --format"
        ) from error


def _read(stream: IO[bytes], options: ReadOptions) -> Rows:
    # The index is at the end of the file, and the stream cannot seek.
    with tempfile.TemporaryFile() as copy:
        shutil.copyfileobj(stream, copy)
        size = copy.tell()
        with _reading(options) as arrow:
            parquet = require("pyarrow.parquet", install="pyarrow", extra="parquet")
            file = parquet.ParquetFile(copy, page_checksum_verification=True)
            yield from _rows(arrow, file, size, options)


def _rows(arrow: Any, file: Any, size: int, options: ReadOptions) -> Rows:
    schema, stated = file.schema_arrow, file.metadata
    if repeated := [name for name in schema.names if schema.names.count(name) > 1]:
        raise CorpusError(f"several columns are named {repeated[0]!r}: rename one")
    if options.encoding and "binary" not in str(schema.types):
        raise CorpusError("--encoding does not apply to Parquet, whose text is always UTF-8")
    groups = map(stated.row_group, range(stated.num_row_groups))
    check_expansion("the table", size, sum(group.total_byte_size for group in groups))
    class_names = _class_names(schema.metadata or {})
    # pandas saves an index that has no name under such a one.
    fields = [field for field in schema if not field.name.startswith("__index_level_")]
    rows = unpacked = 0
    for batch in file.iter_batches(_BATCH_ROWS):
        # The stated sizes count a repeated value once, and an empty cell not at all.
        rows, unpacked = rows + len(batch), unpacked + batch.nbytes + 8 * len(batch)
        check_expansion("the table", size, unpacked)
        cells = [_values(arrow, field, batch.column(field.name)) for field in fields]
        for row in zip(*cells, strict=True):
            yield {
                name: _named(cell, class_names[name])
                if name in class_names
                else _plain(cell, options.encoding)
                for name, cell in zip((field.name for field in fields), row, strict=True)
            }
    if rows != stated.num_rows:
        raise ValueError(f"{rows:,} of its {stated.num_rows:,} rows can be read")


def _values(arrow: Any, field: Any, column: Any) -> list[Any]:
    kind, metadata = column.type, field.metadata or {}
    name = (
        getattr(kind, "extension_name", None) or metadata.get(b"ARROW:extension:name", b"").decode()
    )
    if name == "pandas.period":  # it is stored as a count of periods since 1970
        pandas = require("pandas", install="pandas")
        freq = (
            getattr(kind, "freq", None) or json.loads(metadata[b"ARROW:extension:metadata"])["freq"]
        )
        counts = getattr(column, "storage", column).to_pylist()
        return [None if n is None else str(pandas.Period(ordinal=n, freq=freq)) for n in counts]
    if getattr(kind, "unit", None) != "ns":
        return list(column.to_pylist())
    # Python's own dates and times cannot hold nanoseconds, so those few become text.
    if arrow.types.is_timestamp(kind):
        coarser = arrow.timestamp("us", kind.tz)
    else:
        coarser = (arrow.duration if arrow.types.is_duration(kind) else arrow.time64)("us")
    counts = column.cast("int64").to_pylist()
    values = arrow.array([n and n // 1000 for n in counts], coarser).to_pylist()
    return [
        _with_nanoseconds(value, n % 1000) if n and n % 1000 else value
        for value, n in zip(values, counts, strict=True)
    ]


def _with_nanoseconds(value: Any, more: int) -> str:
    def digits(found: re.Match[str]) -> str:
        return f"{found[1]}{found[2] or '.000000'}{more:03}"

    return re.sub(r"(:\d\d:\d\d)(\.\d{6})?", digits, str(value), count=1)


def _class_names(metadata: dict[bytes, bytes]) -> dict[str, list[str]]:
    """By column, the names of Hugging Face's ClassLabel numbers, alone or in a list."""
    found = {}
    try:
        features = json.loads(metadata.get(b"huggingface", b"{}")).get("info", {}).get("features")
        for column, feature in (features or {}).items():
            item = feature[0] if isinstance(feature, list) else feature.get("feature", feature)
            if isinstance(item, dict) and item.get("_type") == "ClassLabel" and item.get("names"):
                found[column] = list(map(str, item["names"]))
    except (AttributeError, LookupError, TypeError) as error:
        raise ValueError("its Hugging Face metadata cannot be read") from error
    return found


def _named(cell: Any, names: list[str]) -> Any:
    if isinstance(cell, list):
        return [_named(item, names) for item in cell]
    if not isinstance(cell, int):
        return _plain(cell)
    if not -1 <= cell < len(names):
        raise ValueError(f"it names {len(names)} classes, but has the class number {cell}")
    return None if cell == -1 else names[cell]  # -1 marks a row without a label


def _plain(cell: Any, encoding: str | None = None) -> Any:
    """As JSON would hold it."""
    if cell is None or isinstance(cell, str | int | float):
        return cell
    if isinstance(cell, list | tuple):
        return [_plain(item, encoding) for item in cell]
    if isinstance(cell, dict):
        return {key: _plain(value, encoding) for key, value in cell.items()}
    if isinstance(cell, bytes):  # older writers store text so
        try:
            return cell.decode(encoding or "utf-8")
        except UnicodeError:
            return Undecoded(cell.decode("utf-8", "backslashreplace"))
    shown = Shown(cell)
    shown.value = cell
    return shown


@hookimpl
def maxent_tc_readers() -> dict[str, Reader]:
    return {"parquet": _read}
