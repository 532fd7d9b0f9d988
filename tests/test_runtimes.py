"""Every runtime gives the same answers: the backends, and the exports to Python and JavaScript."""

import json
import os
import random
import runpy
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest

import maxent_tc
from maxent_tc import Document, MaxentError

pytestmark = pytest.mark.filterwarnings("ignore::maxent_tc.MaxentWarning")

CONFORMANCE = Path(__file__).parent / "conformance"
MODELS = sorted(path.stem for path in CONFORMANCE.glob("*.bin"))
IN_JAVASCRIPT = """({body, ...more}) => {
    try { return classify(body, {...more, top: 20}); } catch (error) { return error.message; }
}"""
NODE = f"""
import {{readFileSync}} from "node:fs";
import {{classify}} from "./router.mjs";
console.log(JSON.stringify(JSON.parse(readFileSync(0)).map({IN_JAVASCRIPT})));
"""
PYTHON = """
import json, sys
sys.path.insert(0, ".")
import router
def answer(text):
    try:
        return router.classify(**text, top=20)
    except ValueError as error:
        return str(error)
print(json.dumps(list(map(answer, json.load(sys.stdin)))))
"""
EXPORTS = {
    "py": [sys.executable, "-I", "-S", "-W", "error", "-c", PYTHON],
    "mjs": ["node", "--input-type=module", "-e", NODE],
}


def need(runtime):
    if runtime == "mjs" and not shutil.which("node"):
        stop = pytest.fail if os.environ.get("MAXENT_TC_REQUIRE_BROWSER") else pytest.skip
        stop("the JavaScript export needs node")
    for module in ("pluggy", "scipy", runtime) if runtime in ("numpy", "numba") else ():
        pytest.importorskip(module)


def answers(runtime, model, texts, folder):
    """What the runtime gives for each text. A backend gives each twice: alone, and in a batch."""
    need(runtime)
    if runtime in EXPORTS:
        maxent_tc.export(model, folder / f"router.{runtime}")
        given = json.dumps(texts).encode()
        return [json.loads(subprocess.check_output(EXPORTS[runtime], input=given, cwd=folder))]
    model, documents = maxent_tc.load(model.to_bytes(), runtime), [Document(**t) for t in texts]
    ways = map(model.classify, documents), model.classify_many(documents)
    return [[found.to_dict(20) for found in way] for way in ways]


def cases_of(name):
    with open(CONFORMANCE / f"{name}.jsonl", encoding="utf-8", newline="\n") as file:
        return list(map(json.loads, file))


def assert_conform(found, cases):
    for own, case in zip(found, cases, strict=True):
        expected = case["answer"]
        assert isinstance(own, dict), (own, case["text"])
        assert list(own) == list(expected)
        for key, value in expected.items():
            mine = own[key]
            if key == "top":  # labels that tie may come in either order
                mine, value = ({e["label"]: e["probability"] for e in t} for t in (mine, value))
                mine = {label: mine.get(label, min(mine.values())) for label in value}
            assert mine == pytest.approx(value, abs=1e-4), (key, case["text"])


def assert_agree(runtime, model, texts, folder):
    expected = model.classify_many(Document(**text) for text in texts)
    cases = [{"text": t, "answer": p.to_dict(20)} for t, p in zip(texts, expected, strict=True)]
    for found in answers(runtime, model, texts, folder):
        assert_conform(found, cases)


each_runtime = pytest.mark.parametrize("runtime", ["python", "numpy", "numba", *EXPORTS])
each_export = pytest.mark.parametrize("runtime", EXPORTS)


@each_runtime
@pytest.mark.parametrize("name", MODELS)
def test_the_conformance_cases(runtime, name, tmp_path):
    model, cases = maxent_tc.load(CONFORMANCE / f"{name}.bin"), cases_of(name)
    for found in answers(runtime, model, [case["text"] for case in cases], tmp_path):
        assert_conform(found, cases)


@each_runtime
@pytest.mark.parametrize("name", MODELS)
def test_random_awkward_texts(runtime, name, tmp_path):
    script, chance = runpy.run_path(CONFORMANCE / "make.py"), random.Random(name)
    pieces = [word for words in script["WORDS"].values() for word in words] + script["FILLERS"]
    pieces += [*"\n\r\t \u3000\xa0\u2029👍🏽𠀀\ud83d<×ＮＢＡ１ⓐ隊銀ψ", "x\udc00", "&lt;", "长" * 45]

    def text():
        return "".join(chance.choices(pieces, k=chance.choice([0, 1, 3, 8, 30])))

    texts = [{"body": text(), "title": text()} for _ in range(300)]
    texts = [own for own in texts if "<a " not in own["body"] + own["title"]]
    if name == "parts":
        texts = [
            own | {"fields": {"备注": text()}, "categories": {"渠道": text()}} for own in texts
        ]
    assert_agree(runtime, maxent_tc.load(CONFORMANCE / f"{name}.bin"), texts, tmp_path)


def test_javascript_folds_every_character_as_python_does(tmp_path):
    characters = [chr(code) for code in range(0x10000) if not 0x3400 <= code < 0xF900]
    rows = ["，".join(characters[start : start + 20]) for start in range(0, len(characters), 20)]
    documents = [Document(row, label="甲乙"[number % 2]) for number, row in enumerate(rows)]
    model = maxent_tc.train(documents, cutoff=1, smoothing="gaussian:1", iterations=2)
    assert_agree("mjs", model, [{"body": row} for row in rows], tmp_path)


@pytest.fixture(scope="module", params=["fudan", "headlines", "takeaway", "events"])
def real(request, corpora):
    pytest.importorskip("scipy")
    files = sorted((corpora / request.param).glob("[ft]*.jsonl*"))  # folds, or test and train
    documents = maxent_tc.read_corpus(*(path for path in files if "train" not in path.name))
    training = files[-1]
    options = {"level_separator": "-"} if request.param == "events" else {}
    model = maxent_tc.train(maxent_tc.read_corpus(training), **options)
    return model, [{"body": own.body, "title": own.title} for own in documents]


@pytest.mark.parametrize("runtime", ["python", "numba", *EXPORTS])
def test_every_test_text_of_real_corpora(runtime, real, tmp_path):
    assert_agree(runtime, *real, tmp_path)


@each_export
def test_markup_gets_the_librarys_answer_or_an_error(runtime, model, tmp_path):
    bodies = [
        "<p>球队</p>",
        "球<BR>队",
        "<a\x1fhref=1>球",
        "</ſpan>球",
        "球&notin;",
        "球&Afr;&#128;&#1;",
    ]
    [found] = answers(runtime, model, [{"body": body} for body in bodies], tmp_path)
    assert all("HTML tags" in message for message in found[:4])
    for body, own in zip(bodies[4:], found[4:], strict=True):
        if "HTML entity" not in own:
            assert_conform([own], [{"text": body, "answer": model.classify(body).to_dict(20)}])


@each_export
def test_labels_and_terms_stay_data(runtime, sample, tmp_path):
    nasty = '"\'\'\'"""`${1}\\\n</script>\u2028*/{model}'
    names = {"体育": nasty, "财经": "__proto__-x"}
    documents = [replace(d, label=names.get(d.label, d.label), title=nasty[:12]) for d in sample]
    model = maxent_tc.train(documents, backend="python", level_separator="-")
    assert_agree(runtime, model, [{"body": d.body, "title": d.title} for d in documents], tmp_path)
    source = (tmp_path / f"router.{runtime}").read_bytes()
    assert runtime == "py" or b"</script" not in source
    assert len(source) < len(model.to_bytes()) * 4 / 3 + 40_000


@each_export
def test_an_export_refuses_a_name_that_the_model_lacks(runtime, model, tmp_path):
    [found] = answers(
        runtime, model, [{"body": "球", "fields": {"x": "球"}}, {"body": 1}], tmp_path
    )
    assert "must be one of" in found[0]
    assert "must be strings" in found[1]


@each_export
@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"segmenter": "spaces"}, "other terms"),
        ({"template": "paper-templates"}, "several features"),
        ({"template": "template L = label\nfeature word & L = log(1 + count)"}, "power of"),
        ({"normalisers": ["unwrap"]}, "other normalisers"),
    ],
)
def test_what_cannot_run_exactly_is_refused(runtime, options, reason, sample, tmp_path):
    model = maxent_tc.train(sample[::3], backend="python", cutoff=1, **options)
    with pytest.raises(MaxentError, match=reason):
        maxent_tc.export(model, tmp_path / f"router.{runtime}")
    assert not os.listdir(tmp_path)


def test_the_command_exports_by_suffix(cli, model, model_path, tmp_path):
    assert ".py, .mjs or .pyz" in cli("export", model_path, "-o", "c.onnx", status=1).stderr
    for _ in range(2):  # the second replaces the first
        cli("export", model_path, "-o", "router.py")
    command = [sys.executable, "-I", "-S", tmp_path / "router.py"]
    lines = subprocess.check_output(command, input="球队\n\n".encode()).splitlines()
    assert [json.loads(line)["label"] for line in lines] == ["体育", None]


@pytest.mark.parametrize("path", sorted(CONFORMANCE.parent.glob("released/format-?.bin")))
@each_export
def test_released_models_export(runtime, path, sample_test, tmp_path):
    texts = [{"body": own.body, "title": own.title} for own in sample_test]
    assert_agree(runtime, maxent_tc.load(path), texts, tmp_path)


def test_numba_in_threads(model, sample):
    need("numba")
    fast, texts = maxent_tc.load(model.to_bytes(), "numba"), [d.body for d in sample] * 50
    with ThreadPoolExecutor(4) as pool:
        alone = list(pool.map(fast.classify, texts))
        batches = list(pool.map(lambda _: list(fast.classify_many(texts)), range(4)))
    assert [p.label for p in alone] == [p.label for p in model.classify_many(texts)]
    assert all(batch == alone for batch in batches)


AFTER_A_FORK = """
import os, sys, maxent_tc
model = maxent_tc.load(sys.argv[1], "numba")
before = list(model.classify_many(["球队"] * 9000))
if not os.fork():
    after = [model.classify("球队"), *model.classify_many(["球队"] * 8999)]
    os._exit(after != before)
sys.exit(os.wait()[1])
"""


@pytest.mark.slow
@pytest.mark.skipif(not hasattr(os, "fork"), reason="there is no fork")
def test_numba_with_no_folder_to_write_to_and_after_a_fork(model_path, tmp_path):
    need("numba")
    import maxent_tc_plugins

    # A file in each folder's place stops even the superuser.
    copy = tmp_path / "maxent_tc_plugins"
    shutil.copytree(maxent_tc_plugins.__path__[0], copy, ignore=shutil.ignore_patterns("__pyc*"))
    (copy / "numba_backend" / "__pycache__").touch()
    (home := tmp_path / "home").touch()
    env = os.environ | {"HOME": str(home), "XDG_CACHE_HOME": str(home), "NUMBA_CACHE_DIR": ""}
    script = f"import maxent_tc_plugins as p; assert {str(copy)!r} in p.__file__\n{AFTER_A_FORK}"
    subprocess.run([sys.executable, "-c", script, model_path], cwd=tmp_path, env=env, check=True)


@pytest.mark.slow
def test_only_a_large_batch_starts_numba(model_path):
    need("numba")
    script = """
import sys, maxent_tc
from maxent_tc.data import sample_path
model, text = maxent_tc.load(sys.argv[1]), "球队赢得比赛" * 100
maxent_tc.train(maxent_tc.read_corpus(sample_path())).classify(text)
assert {p.label for p in model.classify_many([text] * 2000)} == {"体育"}
model.classify(text * 1000)
assert "numpy" in sys.modules and "numba" not in sys.modules
assert [p.label for p in model.classify_many([text] * 40000)] == ["体育"] * 40000
assert "numba" in sys.modules
"""
    subprocess.run([sys.executable, "-c", script, model_path], check=True)
