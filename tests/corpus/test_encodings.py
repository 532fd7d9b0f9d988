import pytest

from maxent_tc import MaxentError, read_corpus

pytestmark = pytest.mark.filterwarnings("error")

# Model-written.
SIMPLIFIED = ["主队在加时赛中攻入一球，赢得了冠军。", "央行宣布下调利率，股市随即上涨。"]
TRADITIONAL = ["主隊在延長賽中攻入一球，贏得了冠軍。", "央行宣布調降利率，股市恒常上漲。"]
UNICODE = ["utf-8", "utf-8-sig", "utf-16"]
CASES = [(name, SIMPLIFIED) for name in [*UNICODE, "gbk", "gb18030"]] + [("cp950", TRADITIONAL)]


@pytest.fixture
def detector():
    pytest.importorskip("pluggy")
    pytest.importorskip("chardet")


@pytest.fixture
def read(tmp_path):
    def read(data, **options):
        (tmp_path / "a.csv").write_bytes(data)
        return [document.body for document in read_corpus(tmp_path / "a.csv", **options)]

    return read


def rows(texts):
    return "".join(f"a,{text}\r\n" for text in texts)


def table(texts):
    return "label,text\r\n" + rows(texts)


@pytest.mark.parametrize(("encoding", "texts"), CASES)
def test_detected(read, detector, encoding, texts):
    assert read(table(texts).encode(encoding)) == texts


@pytest.mark.parametrize(("encoding", "texts"), CASES)
def test_named(read, encoding, texts):
    assert read(table(texts).encode(encoding), encoding=encoding.replace("cp950", "big5")) == texts


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf16_needs_a_bom_or_its_name(read, detector, encoding):
    text = table(SIMPLIFIED)
    assert read(("\ufeff" + text).encode(encoding)) == SIMPLIFIED
    assert read(text.encode(encoding), encoding=encoding) == SIMPLIFIED
    with pytest.raises(MaxentError, match=r"does not decode.*--encoding"):
        read(text.encode(encoding))


def test_each_file_of_a_folder_has_its_own_encoding(tmp_path, detector):
    (tmp_path / "a").mkdir()
    cases = [(encoding, text) for encoding, texts in CASES for text in texts]
    for number, (encoding, text) in enumerate(cases):
        (tmp_path / "a" / f"{number:02}.txt").write_bytes(text.encode(encoding))
    assert [d.body for d in read_corpus(tmp_path)] == [text for _, text in cases]


def test_chinese_after_a_long_ascii_start(read, detector):
    texts = ["plain text"] * 30_000 + SIMPLIFIED
    assert read(table(texts).encode("gbk")) == texts


@pytest.mark.parametrize("encoding", ["utf-8", "gbk"])
def test_a_little_damage_costs_no_document(read, detector, encoding):
    data = table(SIMPLIFIED * 20).encode(encoding) + b"a,x\xff\0\0y\n"
    with pytest.warns(UserWarning, match="1 damaged file.* 2 bad"):
        assert read(data) == [*SIMPLIFIED * 20, "x\ufffdy"]


@pytest.mark.parametrize(("real", "named"), [("gbk", "utf-8"), ("utf-8", "gb18030")])
def test_a_wrong_encoding_is_an_error(read, real, named):
    with pytest.raises(MaxentError, match=f"does not decode as {named}"):
        read(table(["主队赢得了今年的联赛冠军"] * 20).encode(real), encoding=named)


@pytest.mark.parametrize(("first", "second"), [("gbk", "utf-8"), ("utf-8", "gbk")])
@pytest.mark.parametrize("repeats", [10, 4000])
def test_two_encodings_in_one_file_are_an_error(read, detector, first, second, repeats):
    data = table(SIMPLIFIED * repeats).encode(first)
    with pytest.raises(MaxentError, match="does not decode"):
        read(data + rows(SIMPLIFIED * (repeats // 5)).encode(second))


@pytest.mark.parametrize("encoding", ["gbk", "cp950"])
def test_varied_text_is_detected(read, detector, encoding):
    text = (  # model-written, in characters that both scripts share
        "今天早上天空晴朗，我和朋友一起去山下的公路跑步，看到小河里有很多石子。"
        "中午大家在家吃牛肉和白菜，然后坐在草地上唱歌、喝茶，直到月亮升起才回去休息。"
    )
    assert read(table([text]).encode(encoding)) == [text]


def test_big5_is_read_as_windows_saves_it(tmp_path, detector):
    pair = [
        ("體育", "球隊在決賽中逆轉奪冠，觀眾起立歡呼"),
        ("財經", "央行宣布調降利率，股市應聲上漲"),
    ]
    expected = [*pair * 10, ("財經", "票價5€")]
    lines = [f"{label},{text}\n" for label, text in [("類別", "正文"), *expected]]
    (tmp_path / "a.csv").write_bytes("".join(lines).encode("cp950"))
    assert [(d.label, d.body) for d in read_corpus(tmp_path / "a.csv")] == expected


def test_the_bytes_of_big5s_euro_in_gbk(read, detector):
    texts = [*SIMPLIFIED, "维生素ａ"]
    assert "ａ".encode("gbk") == "€".encode("cp950")
    assert read(table(texts).encode("gbk")) == texts


def test_a_workbooks_errors_are_text_with_any_version_of_calamine(tmp_path, detector):
    pytest.importorskip("python_calamine")
    book = pytest.importorskip("openpyxl").Workbook()
    book.active.append(["label", "text"])
    for row, error in enumerate(["#N/A", "#SPILL!"], 2):
        book.active.append(["a", error])
        book.active.cell(row, 2).data_type = "e"
    book.save(tmp_path / "a.xlsx")
    assert [document.body for document in read_corpus(tmp_path / "a.xlsx")] == ["#N/A", "#SPILL!"]
