import json

import pytest

import maxent_tc
from maxent_tc import Document, MaxentError

WORDS = {"体育": "篮球", "财经": "股票", "科技": "芯片"}
DOCUMENTS = [
    Document(f"今天 {word} ， {filler}", label=label)
    for label, word in WORDS.items()
    for filler in ("消息", "新闻", "报道")
]


@pytest.mark.parametrize(
    "template",
    [
        "default",
        "paper-templates",
        "template L = label\nfeature word & L = idf\nfeature L = 1\n",
        "template L = label\nfeature word & L = 0 - count\n",
    ],
)
def test_a_labels_own_word_tells_most(template):
    model = maxent_tc.train(DOCUMENTS, segmenter="spaces", template=template, label_names=False)
    telling = maxent_tc.inspect(model, top=1).telling_terms
    assert {label: term for label, [(term, _)] in telling.items()} == WORDS


def test_telling_terms_are_readable_and_speak_for_their_label(model):
    for label, terms in maxent_tc.inspect(model, top=5).telling_terms.items():
        assert len(terms) == 5
        assert all(term.isalpha() for term, _ in terms)
        assert list(terms) == sorted(terms, key=lambda term: -term.strength)
        assert model.classify("，".join(term for term, _ in terms)).label == label


def test_the_command(cli, model, model_path):
    found = json.loads(cli("inspect", model_path, "--json", "--top", 2).stdout)
    assert found["size"] == model_path.stat().st_size
    assert found["labels"] == list(model.labels)
    assert found["training"] == model.training
    assert maxent_tc.Recipe.from_dict(found["recipe"]) == model.recipe
    out = cli("inspect", model_path, "--top", 2).stdout
    for label, terms in found["telling_words"].items():
        assert [label, terms[0]["term"], terms[1]["term"]] in map(str.split, out.splitlines())
    assert "1 or more" in cli("inspect", model_path, "--top", 0, status=1).stderr


def test_plugins_are_named():
    pytest.importorskip("jieba")
    pytest.importorskip("pluggy")
    found = maxent_tc.inspect(maxent_tc.train(DOCUMENTS, segmenter="jieba"))
    assert [use["component"] for use in found.to_dict()["plugins"]] == ["jieba"]
    assert "segmenter jieba" in str(found)


def test_escapes_in_a_model_stay_text():
    documents = [Document("a\x1b[2J", label="\x1b[1m"), Document("b", label="b")]
    template = "# \x1b[3m\ntemplate L = label\nfeature word & L\n"
    shown = str(
        maxent_tc.inspect(
            maxent_tc.train(documents, segmenter="spaces", template=template, cutoff=1)
        )
    )
    assert "\x1b" not in shown
    assert shown.count("\\x1b") == 3


def test_a_path_is_not_a_model(model_path):
    with pytest.raises(MaxentError, match="from train or load"):
        maxent_tc.inspect(model_path)


def test_pairs_are_joined_but_one_text_is_not_spelt_out():
    rows = {"健康": "糖尿病", "科技": "计算机", "体育": "世界杯"}
    documents = [
        Document(f"{before}{word}{after}", label=label)
        for label, word in rows.items()
        for before, after in ("谈吧", "说了", "看呢", "聊啊")
    ]
    documents.append(Document("张伟明住在朝阳区", label="健康"))
    found = maxent_tc.inspect(maxent_tc.train(documents), top=50)
    for label, word in rows.items():
        assert [term for term, _ in found.telling_words[label] if len(term) > 2] == [word]
        assert word in str(found)
        assert word[:2] in dict(found.telling_terms[label])
