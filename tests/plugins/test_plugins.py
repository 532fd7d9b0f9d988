"""Plugins: every hook in this process, real entry points in another, and real jieba."""

import contextlib
import importlib.util
import os
import subprocess
import sys
from types import SimpleNamespace

import pytest

import maxent_tc
from maxent_tc import Document, MaxentWarning
from maxent_tc.data import sample_path
from maxent_tc.errors import PluginError, RecipeError
from maxent_tc.plugin import (
    Attribute,
    Normaliser,
    Segmenter,
    Smoothing,
    load_backend,
    locate,
    require,
)

pytest.importorskip("pluggy")
from maxent_tc import hooks
from maxent_tc.cli.main import main

needs_jieba = pytest.mark.skipif(not importlib.util.find_spec("jieba"), reason="needs jieba")
PAIR = [Document(body="比赛|球队", label="体育"), Document(body="银行|利率", label="财经")]
BARS = Segmenter(lambda text: locate(text, ((word, "") for word in text.split("|"))))


def plugin_of(**components):
    return SimpleNamespace(
        **{
            f"maxent_tc_{hook}": hooks.hookimpl(lambda found=found: found)
            for hook, found in components.items()
        }
    )


@pytest.fixture
def offer():
    names = []

    def register(name="mine", version="1.0", **components):
        hooks.register(plugin_of(**components), name, version)
        names.append(name)

    yield register
    for name in names:
        hooks.unregister(name)


def train(documents=PAIR, **options):
    return maxent_tc.train(documents, **{"backend": "python", "cutoff": 1} | options)


def test_a_segmenter(offer, backend):
    offer(segmenters={"bars": BARS})
    model = maxent_tc.load(train(segmenter="bars", backend=backend).to_bytes(), backend)
    assert set(model.parameters.vocabulary.terms) == {"比赛", "球队", "银行", "利率", *model.labels}
    assert [model.classify(text).label for text in ("今天|利率", "今天利率")] == ["财经", None]


def test_a_normaliser(offer, backend):
    offer(normalisers={"simplify": Normaliser(lambda text: text.replace("銀", "银"))})
    model = train(normalisers=["simplify", "unwrap", "fold"], backend=backend)
    assert [found.label for found in model.classify_many(["銀"])] == ["财经"]
    assert train().classify("銀").label is None


def test_an_attribute(offer, backend):
    asked = Attribute(
        "category",
        lambda word, title, body: "yes" if "?" in title else "no",
        categories=("yes", "no"),
    )
    offer(attributes={"asked": asked})
    template = "template Q = asked {Y: yes, N: no}\ntemplate L = label\nfeature word & Q & L\n"
    # The titles have no terms, so only the attribute tells the two apart.
    documents = [
        Document(body="下雨", title="？", label="问"),
        Document(body="下雨", label="答"),
    ]
    model = train(
        documents, template=template, segmenter="spaces", stopwords=["？"], backend=backend
    )
    assert [found.label for found in model.classify_many(documents)] == ["问", "答"]


def test_a_stopword_list_and_a_template_are_copied_into_the_model(offer):
    template = "template L = label\nfeature word & L = 2\n"
    offer(stopword_lists={"sport": lambda: ["比赛"]}, templates={"double": template})
    data = train(stopwords="sport", template="double").to_bytes()
    hooks.unregister("mine")
    model = maxent_tc.load(data)
    assert (model.recipe.stopwords, model.recipe.template) == (("比赛",), template)
    assert {"比赛", "球队"} & set(model.parameters.vocabulary.terms) == {"球队"}


def test_a_smoothing(offer, backend):
    def soften(doubt=0.1):
        return Smoothing(
            targets=lambda label, n: [doubt / n + (1 - doubt) * (i == label) for i in range(n)]
        )

    offer(smoothings={"soft": soften})
    model = train(smoothing="soft:0.4", trainer="gis", iterations=500, backend=backend)
    hooks.unregister("mine")  # it does not run while classifying
    found = maxent_tc.load(model.to_bytes()).classify(PAIR[0].body)
    assert found.probabilities["体育"] == pytest.approx(0.8, abs=0.01)


def test_a_trainer(offer, backend):
    def ascent(problem):
        weights = problem.xp.zeros(len(problem.cells))
        while True:
            expected = problem.expected(problem.probabilities(weights))
            gap = problem.largest_gap(weights, expected)
            weights = weights + (problem.wanted(weights) - expected) * 0.3
            yield weights, gap

    offer(trainers={"ascent": ascent})
    options = {"smoothing": "gaussian:2", "iterations": 500, "backend": backend}
    data = train(trainer="ascent", **options).to_bytes()
    hooks.unregister("mine")
    model = maxent_tc.load(data)
    expected = train(trainer="iis", **options).classify("比赛").probabilities
    assert model.classify("比赛").probabilities == pytest.approx(expected, abs=0.005)
    assert model.header.plugins == (("trainer", "ascent", "mine", "1.0"),)


def test_a_backend_and_auto_takes_the_fastest_that_loads(offer):
    rocket = SimpleNamespace(**vars(load_backend("python")) | {"NAME": "rocket", "SPEED": 10**6})
    offer(backends={"rocket": lambda: rocket, "warp": lambda: require("no_warp", install="warp")})
    model = train(backend="auto")
    assert model.training["backend"] == "rocket"
    assert model.parameters == train().parameters
    with pytest.raises(PluginError, match="pip install warp"):
        train(backend="warp")


@pytest.mark.parametrize(
    ("components", "options"),
    [
        ({"segmenters": {"bars": BARS}}, {"segmenter": "bars"}),
        ({"normalisers": {"trim": Normaliser(str.strip)}}, {"normalisers": ["trim"]}),
        (
            {"attributes": {"one": Attribute("real", lambda word, title, body: 1.0)}},
            {"template": "template L = label\nfeature word & L = one\n"},
        ),
    ],
    ids=["segmenter", "normaliser", "attribute"],
)
def test_a_model_needs_the_plugins_that_run_while_classifying(offer, components, options):
    offer(**components)
    data = train(**options).to_bytes()
    hooks.unregister("mine")
    with pytest.raises(PluginError, match="needs the plugin 'mine'"):
        maxent_tc.load(data)
    offer(version="2.0", **components)
    with pytest.warns(MaxentWarning, match=r"'mine' 1\.0.*'mine' 2\.0"):
        assert maxent_tc.load(data).classify("比赛").label == "体育"


def test_a_mistyped_name_gets_the_nearest_one(offer):
    offer(segmenters={"pipes": BARS})
    with pytest.raises(RecipeError, match="did you mean 'pipes'"):
        train(segmenter="pipe")


def test_a_refused_registration_leaves_nothing_behind(offer):
    with pytest.raises(PluginError, match="maxent_tc_segmentors"):
        offer(segmentors={}, segmenters={"bars": BARS})
    offer(segmenters={"bars": BARS})
    with pytest.raises(PluginError, match="'mine' is already registered"):
        offer(segmenters={"bars": BARS})
    with pytest.raises(PluginError, match="needs a name"):
        offer(name="", segmenters={"bars": BARS})
    assert train(segmenter="bars").classify("比赛").label == "体育"


def test_one_object_cannot_be_two_plugins():
    plugin = plugin_of(segmenters={})
    hooks.register(plugin, "first")
    try:
        with pytest.raises(PluginError, match="already registered as 'first'"):
            hooks.register(plugin, "second")
    finally:
        hooks.unregister("first")


def test_a_library_that_fails_to_import_is_named(tmp_path, monkeypatch):
    (tmp_path / "half_built.py").write_text("raise OSError('libfast.so is missing')")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(PluginError, match=r"half_built.*libfast\.so is missing.*pip install.* hb"):
        require("half_built", install="hb")


# Wrappers


@contextlib.contextmanager
def wrapping_segmenters(change):
    @hooks.hookimpl(wrapper=True)
    def wrapper():
        return [change(found) for found in (yield)]

    hooks.register(SimpleNamespace(maxent_tc_segmenters=wrapper), "wrap", "2.0")
    try:
        yield
    finally:
        hooks.unregister("wrap")


def test_a_wrapper_changes_a_component_and_the_model_misses_it(offer):
    offer(segmenters={"bars": Segmenter(lambda text: [])})
    with wrapping_segmenters(lambda found: dict.fromkeys(found, BARS)):
        data = train(segmenter="bars", label_names=False).to_bytes()
        assert set(maxent_tc.load(data).parameters.vocabulary.terms) == {
            "比赛",
            "球队",
            "银行",
            "利率",
        }
    with pytest.warns(MaxentWarning, match=r"'mine' 1\.0, wrapped by wrap 2\.0"):
        maxent_tc.load(data)


def test_a_failing_wrapper_is_named():
    with (
        wrapping_segmenters(lambda found: 1 / 0),
        pytest.warns(MaxentWarning, match=r"wrapped by wrap 2\.0: ZeroDivisionError"),
        pytest.raises(RecipeError),
    ):
        train(segmenter="jieba")


def test_a_plugin_implements_a_hook_once():
    plugin = plugin_of(segmenters={})
    plugin.again = hooks.hookimpl(specname="maxent_tc_segmenters")(lambda: {})
    with pytest.raises(PluginError, match="twice"):
        hooks.register(plugin, "double")


# Replacements and clashes


@needs_jieba
def test_a_replaced_segmenter_is_used_and_an_older_model_warns(offer):
    data = train(segmenter="jieba").to_bytes()
    offer(segmenters={"jieba": BARS})
    assert train(segmenter="jieba").header.plugins == (("segmenter", "jieba", "mine", "1.0"),)
    with pytest.warns(MaxentWarning, match="from plugin 'jieba'.*now from 'mine'"):
        assert maxent_tc.load(data).classify("今天利率").label is None


def test_the_command_shows_replacements_and_clashes(offer, capsys):
    offer(segmenters={"jieba": BARS, "bars": BARS, "spaces": BARS})
    offer("yours", segmenters={"bars": BARS})
    assert main(["plugins"]) == 0
    shown = " ".join(capsys.readouterr().out.split())
    assert "jieba (replaced by mine) jieba-hmm " in shown
    assert "mine 1.0 bars (clashes) jieba spaces (clashes)" in shown
    assert "yours 1.0 bars (clashes)" in shown


@pytest.fixture
def train_on_a_terminal(tmp_path, monkeypatch, capsys):
    def run():
        monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
        status = main(["train", str(sample_path("train")), "-o", str(tmp_path / "m")])
        return status, capsys.readouterr().err

    return run


def test_progress_bars_can_be_replaced(offer, train_on_a_terminal):
    seen = []
    offer(services={"progress": lambda: contextlib.nullcontext(seen.append)})
    assert train_on_a_terminal()[0] == 0
    assert seen


def test_progress_bars_may_lack_their_library_but_not_clash(offer, train_on_a_terminal):
    services = {"progress": lambda: require("no_bars", install="bars")}
    offer(services=services)
    status, said = train_on_a_terminal()
    assert (status, "no_bars" in said) == (0, False)
    offer("yours", services=services)
    status, said = train_on_a_terminal()
    assert (status, "'mine' and 'yours' both claim" in said) == (1, True)


# Entry points

HOOK = """
from maxent_tc.hooks import hookimpl
from maxent_tc.plugin import Segmenter, Token

@hookimpl
def maxent_tc_segmenters():
    return {}
"""
WHOLE = HOOK.format("{'whole': Segmenter(lambda text: [Token(text, '', 0, len(text))])}")
PRELUDE = """
import sys, maxent_tc
pair = [maxent_tc.Document(body="球", label="sport"), maxent_tc.Document(body="钱", label="money")]
"""


def install(folder, package, source, entry=None):
    (folder / f"{package}.py").write_text(source)
    info = folder / f"{package}-3.1.dist-info"
    info.mkdir()
    (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {package}\nVersion: 3.1\n")
    (info / "entry_points.txt").write_text(f"[maxent_tc]\n{entry or package} = {package}\n")


def run_with(folder, code):
    path = os.pathsep.join(filter(None, [str(folder), os.environ.get("PYTHONPATH")]))
    return subprocess.run(
        [sys.executable, "-B", "-c", PRELUDE + code],
        env=os.environ | {"PYTHONPATH": path, "TMPDIR": str(folder), "PYTHONUTF8": "1"},
        capture_output=True,
        encoding="utf-8",
    )


def test_broken_plugins_are_named_and_take_nothing_down(tmp_path):
    broken = {
        "a_syntax": "def (",
        "a_import": "import no_such_library",
        "a_exit": "raise SystemExit(3)",
        "a_typo": WHOLE.replace("segmenters", "segmentors"),
        "a_argument": WHOLE.replace("segmenters()", "segmenters(config)"),
        "z_raises": HOOK.format("1 / 0"),
        "z_number": HOOK.format("7"),
        "z_key": HOOK.format("{7: None}"),
    }
    for package, source in (broken | {"good": WHOLE}).items():
        install(tmp_path, package, source)
    code = """
model = maxent_tc.train(pair, backend="python", segmenter="whole")
print(model.classify("钱").label, *model.header.plugins[0])
maxent_tc.train(pair, segmenter="hole")
"""
    run = run_with(tmp_path, code)
    assert run.stdout == "money segmenter whole good 3.1\n"
    for package in broken:
        assert run.stderr.count(f"MaxentWarning: plugin '{package}'") == 1, package
    assert run.stderr.endswith("did you mean 'whole'?\n")


def test_a_package_replaces_a_first_party_plugin_of_its_own_name(tmp_path):
    install(tmp_path, "better", WHOLE.replace("whole", "jieba"), "jieba")
    run = run_with(tmp_path, "from maxent_tc.cli.main import main; main(['plugins'])")
    assert "jieba (replaced by jieba (better))" in run.stdout, run.stderr


@pytest.mark.parametrize("entry", [None, "same"])
def test_two_plugins_claiming_a_name_are_both_named(tmp_path, entry):
    install(tmp_path, "left", WHOLE, entry)
    install(tmp_path, "right", WHOLE, entry)
    code = """
print(maxent_tc.train(pair, backend="python").classify("钱").label)
maxent_tc.train(pair, segmenter="whole")
"""
    run = run_with(tmp_path, code)
    assert run.stdout == "money\n", run.stderr
    message = run.stderr.splitlines()[-1]
    assert all(part in message for part in ("PluginError", "left", "right", "segmenter 'whole'"))


@pytest.mark.parametrize(
    ("library", "option", "advice"),
    [
        ("numpy", "backend='numpy'", "pip install numpy scipy (the 'numpy' extra of maxent_tc)"),
        ("scipy", "backend='numpy'", "pip install numpy scipy (the 'numpy' extra of maxent_tc)"),
        ("jieba", "recipe='paper', backend='python'", "pip install jieba"),
        ("pluggy", "recipe='paper'", "pip install pluggy"),
    ],
)
def test_a_missing_library_says_what_to_install(tmp_path, library, option, advice):
    code = f"""
sys.modules[{library!r}] = None  # as if it were not installed
print(maxent_tc.train(pair).classify("钱").label)
maxent_tc.train(pair, {option})
"""
    run = run_with(tmp_path, code)
    assert run.stdout == "money\n", run.stderr
    assert run.stderr.endswith(advice + "\n")


# jieba


def words_of(text, recipe="paper", **options):
    return maxent_tc.make_recipe(recipe, **options).extractor().words("", text)


@needs_jieba
def test_the_pos_filter_drops_function_words_and_punctuation_only():
    text = "球队在北京和对手进行了比赛，𠀀，ＮＢＡ！"
    everything = words_of(text, stopwords="none", pos_filter=False)
    kept = words_of(text, stopwords="none")
    assert list(kept) == ["球队", "北京", "对手", "进行", "比赛", "𠀀", "nba"]
    assert everything.keys() - kept.keys() == set("在和了,!")
    assert (kept["北京"].tag, kept["北京"].offset) == ("ns", 3)


@needs_jieba
def test_the_hmm_guesses_words_that_the_dictionary_lacks():
    assert "芋泥" in words_of("这款奶茶叫芋泥啵啵", segmenter="jieba-hmm")
    assert "芋泥" not in words_of("这款奶茶叫芋泥啵啵")


@needs_jieba
def test_a_user_dictionary_stays_with_its_model():
    text = "蓝鲸云盘支持ＡＩ绘图和足球比赛"
    mine = words_of(text, user_dict=["蓝鲸云盘\t10\tnz", "", "AI绘图", "足球比赛 0"])
    assert list(mine) == ["蓝鲸云盘", "支持", "ai绘图", "足球", "比赛"]
    assert mine["蓝鲸云盘"].tag == "nz"
    assert {"蓝鲸", "足球比赛"} <= words_of(text).keys()
    jieba = sys.modules["jieba"]  # nor does it reach a program that uses jieba itself
    assert not jieba.dt.FREQ.get("蓝鲸云盘")
    assert not jieba.finalseg.Force_Split_Words


@needs_jieba
def test_jieba_prints_nothing_and_leaves_no_cache(tmp_path):
    run = run_with(tmp_path, "maxent_tc.train(pair, 'paper', 'python').classify('钱')")
    assert (run.returncode, run.stdout, run.stderr) == (0, "", "")
    assert not list(tmp_path.iterdir())


@needs_jieba
@pytest.mark.parametrize("recipe", ["paper", "paper-templates", "paper-frequency"])
def test_the_papers_recipes_learn_the_sample(sample, sample_test, backend, recipe):
    model = maxent_tc.load(maxent_tc.train(sample, recipe, backend).to_bytes(), backend)
    assert maxent_tc.evaluate(model, sample_test).accuracy >= 11 / 12
    assert {"比赛", "的", ","} & set(model.parameters.vocabulary.terms) == {"比赛"}
