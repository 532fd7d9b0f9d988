import pytest

from maxent_tc import CorpusError, MaxentWarning, read_corpus

WITH_IDS = "id,text,label\na,球赛,体育\nb,股市,财经\nc,利率,体育\nd,利率,财经\n"


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def corpus(table, *fixes, **options):
        names = [f"fix{number}.csv" for number in range(len(fixes))]
        for name, text in zip(["data.csv", *names], [table, *fixes], strict=True):
            (tmp_path / name).write_text(text, "utf-8")
        found = read_corpus("data.csv", labelled=True, corrections=names, **options)
        return [d.label or d.labels for d in found], found.summary

    return corpus


def test_a_conflict_is_not_a_repeat(read, cli):
    _, summary = read(WITH_IDS + "e,球赛,体育\n")
    assert (summary.repeated, list(summary.conflicts.values())) == (1, ["d"])
    out = cli("train", "data.csv", "-o", "m").stdout
    assert "Copies of another text: 1\nTexts with conflicting labels: 1" in out


@pytest.mark.parametrize(
    "fix", ["id,label\nc,财经\n", "text,label\n利率,财经\n", "编号,内容,类别\nc,利率,财经\n"]
)
def test_by_id_or_text(read, fix):
    labels, summary = read(WITH_IDS, fix)
    assert labels == ["体育", "财经", "财经", "财经"]
    assert (summary.corrected, summary.conflicts) == (1, {})


def test_a_position_alone_relabels_nothing(read):
    table = "text,label\n球赛,体育\n股市,财经\n利率,体育\n"
    assert read(table, "id,text,label\ndata.csv:2,利率,财经\n")[0] == ["体育", "财经", "财经"]
    with pytest.warns(MaxentWarning, match="match no row"):
        assert read(table, "id,label\ndata.csv:2,财经\n")[1].corrected == 0


def test_doubtful_corrections_are_named(read):
    with pytest.warns(MaxentWarning, match="lacks: '财径'"):
        read(WITH_IDS, "id,label\nb,财径\n")
    with pytest.raises(CorpusError, match="contradict"):
        read(WITH_IDS, "id,label\nc,财经\n", "text,label\n利率,体育\n")
    with pytest.raises(CorpusError, match="text of another"):
        read(WITH_IDS, "id,text,label\na,利率,财经\n")


def test_several_labels_in_named_columns(read):
    table = "描述,部门\n球赛,体育\n股市,财经\n"
    options = {"body_column": "描述", "label_column": "部门", "label_separator": ";"}
    labels, _ = read(table, "描述,部门\n球赛,体育;财经\n", **options)
    assert labels == [("体育", "财经"), ("财经",)]
