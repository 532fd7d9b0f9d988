"""Parquet files, written by the real pyarrow."""

import decimal
import json
import shutil

import pytest

from maxent_tc import MaxentError, read_corpus

pytest.importorskip("pluggy")
pa = pytest.importorskip("pyarrow")
pq = pytest.importorskip("pyarrow.parquet")

TEXTS = ["主队赢了", "股市上涨"]  # model-written
COLUMNS = {"label": ["体育", "财经"], "text": TEXTS}
CLASSES = {"_type": "ClassLabel", "names": ["财经", "体育"]}


@pytest.fixture
def save(tmp_path):
    def save(columns, features=None, **options):
        metadata = features and {"huggingface": json.dumps({"info": {"features": features}})}
        pq.write_table(pa.table(columns, metadata=metadata), tmp_path / "a.parquet", **options)
        return tmp_path / "a.parquet"

    return save


def pairs(path, **options):
    return [(document.label, document.body) for document in read_corpus(path, **options)]


def test_every_row_of_every_group_is_read(save):
    labels, texts = ["体育", "财经"] * 500, [f"第{number}行" for number in range(1000)]
    path = save({"label": labels, "text": texts}, row_group_size=300)
    assert pairs(path) == list(zip(labels, texts, strict=True))


def test_columns_of_other_types(save):
    columns = {
        "label": pa.array(COLUMNS["label"]).dictionary_encode(),
        "text": [text.encode() for text in TEXTS],
        "when": pa.array([1, 2], pa.timestamp("ns")),
        "price": [decimal.Decimal("1.5"), None],
        "picture": [{"bytes": b"\xff"}, None],
    }
    assert pairs(save(columns)) == list(zip(*COLUMNS.values(), strict=True))


def test_class_numbers_get_their_names(save):
    features = {"label": CLASSES, "text": {"dtype": "string", "_type": "Value"}}
    path = save({"label": [1, 0, -1], "text": [*TEXTS, "未知"]}, features)
    assert pairs(path) == [("体育", "主队赢了"), ("财经", "股市上涨"), (None, "未知")]
    with pytest.raises(MaxentError, match="class number 2"):
        pairs(save({"label": [1, 2], "text": TEXTS}, features))


@pytest.mark.parametrize(("option", "value"), [("sheet", "a"), ("encoding", "gbk")])
def test_options_without_a_meaning_are_refused(save, option, value):
    with pytest.raises(MaxentError, match=f"--{option} does not apply"):
        pairs(save(COLUMNS), **{option: value})


def test_damage_is_refused(save):
    path = save(COLUMNS, compression="none", write_page_checksum=True)
    whole = path.read_bytes()
    for data in (b"", whole[:-20], b"label,text\n", whole.replace("主".encode(), "客".encode())):
        path.write_bytes(data)
        with pytest.raises(MaxentError, match=r"a\.parquet.*damaged"):
            pairs(path)


def test_a_bomb_is_refused(save):
    texts = pa.DictionaryArray.from_arrays([0] * 2000, ["字" * 20_000])
    path = save({"text": texts}, store_schema=False, compression="zstd")
    with pytest.raises(MaxentError, match="limit on decompressed size"):
        pairs(path)


def write_part(path, columns, classes=None):
    features = classes and {"label": {"_type": "ClassLabel", "names": classes}}
    metadata = features and {"huggingface": json.dumps({"info": {"features": features}})}
    path.parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(pa.table(columns, metadata=metadata), path)


@pytest.mark.parametrize("second", ["day=2/a.parquet", "day=1/b.parquet"])
def test_each_part_has_its_own_class_names(tmp_path, second):
    write_part(tmp_path / "day=1/a.parquet", {"label": [0, 1], "text": TEXTS}, ["体育", "财经"])
    write_part(tmp_path / second, {"text": TEXTS, "label": [1, 0]}, ["财经", "体育"])
    assert pairs(tmp_path) == list(zip(*COLUMNS.values(), strict=True)) * 2


def test_a_key_may_be_in_the_files_too(tmp_path):
    """As Polars writes it: with the key's own type, and with large strings."""
    for day in (1, 2):
        columns = {name: pa.array(cells, pa.large_string()) for name, cells in COLUMNS.items()}
        write_part(tmp_path / f"day={day}/00000000.parquet", {**columns, "day": [day] * 2})
    found = [(d.label, d.categories["day"]) for d in read_corpus(tmp_path, category_column="day")]
    assert found == [("体育", "1"), ("财经", "1"), ("体育", "2"), ("财经", "2")]


def test_keys_are_text_and_a_documents_rows_may_be_in_several_parts(tmp_path):
    rows = {"id": [1, 2], "text": TEXTS}
    pq.write_to_dataset(pa.table({**rows, "label": ["007", "a/b"]}), tmp_path, ["label"])
    assert sorted(pairs(tmp_path)) == [("007", TEXTS[0]), ("a/b", TEXTS[1])]
    pq.write_to_dataset(pa.table({**rows, "label": ["c", None]}), tmp_path, ["label"])
    found = {d.body: sorted(d.labels) for d in read_corpus(tmp_path, multi_label=True)}
    assert found == {TEXTS[0]: ["007", "c"], TEXTS[1]: ["a/b"]}


@pytest.mark.parametrize("part", ["a.parquet", "day=1/a.parquet"])
@pytest.mark.parametrize(
    ("log", "kind"),
    [("_delta_log/0.json", "Delta Lake"), ("metadata/v1.metadata.json", "Iceberg")],
)
def test_a_table_with_a_log_is_refused(tmp_path, part, log, kind):
    write_part((table := tmp_path / "table") / part, COLUMNS)
    (table / log).parent.mkdir()
    (table / log).write_text("{}")
    paths = [table, shutil.make_archive(str(table), "zip", table)]
    for path in paths + [(table / part).parent] * (kind == "Delta Lake"):
        with pytest.raises(MaxentError, match=f"{kind} table.*deleted"):
            pairs(path)
