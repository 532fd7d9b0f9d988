"""Read Parquet files with pyarrow."""

import json
import shutil
import tempfile
from collections.abc import Iterator
from typing import IO, Any

from maxent_tc.hooks import hookimpl
from maxent_tc.plugin import CorpusError, Reader, ReadOptions, check_expansion, require

_BATCH_ROWS = 256


def _read(stream: IO[bytes], options: ReadOptions) -> Iterator[dict[str, Any]]:
    arrow = require("pyarrow", install="pyarrow", extra="parquet")
    parquet = require("pyarrow.parquet", install="pyarrow", extra="parquet")
    if options.sheet is not None:
        raise CorpusError("--sheet does not apply to Parquet, which holds one table")
    if options.encoding is not None:
        raise CorpusError("--encoding does not apply to Parquet, whose text is always UTF-8")
    # The index is at the end of the file, and the stream cannot seek.
    with tempfile.TemporaryFile() as copy:
        shutil.copyfileobj(stream, copy)
        size = copy.tell()
        try:
            yield from _rows(
                arrow, parquet.ParquetFile(copy, page_checksum_verification=True), size
            )
        except (arrow.ArrowException, OSError, ValueError, OverflowError) as error:
            raise CorpusError(
                f"it is damaged, truncated or not a Parquet file ({str(error)[:200]!r}): "
                "save it again, or if it is text, give --format"
            ) from error


def _rows(arrow: Any, file: Any, size: int) -> Iterator[dict[str, Any]]:
    metadata, columns = file.metadata, file.schema_arrow.names
    if repeated := [name for name in columns if columns.count(name) > 1]:
        raise CorpusError(f"several columns are named {repeated[0]!r}: rename one")
    groups = map(metadata.row_group, range(metadata.num_row_groups))
    check_expansion("the table", size, sum(group.total_byte_size for group in groups))
    class_names = _class_names(file.schema_arrow.metadata or {})
    rows = unpacked = 0
    for batch in file.iter_batches(_BATCH_ROWS):
        # The stated sizes count a repeated value once, and an empty cell not at all.
        rows, unpacked = rows + len(batch), unpacked + batch.nbytes + 8 * len(batch)
        check_expansion("the table", size, unpacked)
        cells = [
            # Python's own dates and times cannot hold nanoseconds.
            (column.cast("string") if arrow.types.is_temporal(column.type) else column).to_pylist()
            for column in batch.columns
        ]
        for row in zip(*cells, strict=True):
            yield {
                name: _named(cell, class_names[name]) if name in class_names else _plain(cell)
                for name, cell in zip(columns, row, strict=True)
            }
    if rows != metadata.num_rows:
        raise ValueError(f"{rows:,} of its {metadata.num_rows:,} rows can be read")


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


def _plain(cell: Any) -> Any:
    """As JSON would hold it."""
    if cell is None or isinstance(cell, str | int | float):
        return cell
    if isinstance(cell, list | tuple):
        return list(map(_plain, cell))
    if isinstance(cell, dict):
        return {key: _plain(value) for key, value in cell.items()}
    # Older writers store text as bytes.
    return cell.decode("utf-8", "backslashreplace") if isinstance(cell, bytes) else str(cell)


@hookimpl
def maxent_tc_readers() -> dict[str, Reader]:
    return {"parquet": _read}
