"""The public functions: their keywords, what those accept, and the reference page."""

import dataclasses
import inspect
import runpy
import typing
from pathlib import Path

import pytest

import maxent_tc
from maxent_tc import Document, MaxentWarning, Recipe, RecipeError, Smoothing, make_recipe, train
from maxent_tc.plugin import ReadOptions

DOCUMENTS = [Document(f"{text}{n}", label=text) for text in ("比赛", "股票") for n in "一二三四"]
TAKE_A_RECIPE = (
    "train make_recipe compare compare_as_paper tune audit trace_training document_steps"
)


@pytest.mark.parametrize("name", [*TAKE_A_RECIPE.split(), "read_corpus"])
def test_signatures_keep_in_step_with_the_fields(name):
    function, reads = getattr(maxent_tc, name), name == "read_corpus"
    parameters, model = inspect.signature(function).parameters, inspect.signature(make_recipe)
    for field in dataclasses.fields(ReadOptions if reads else Recipe):
        if field.name == "guesses":  # only the reader of a teacher's file sets it
            continue
        assert parameters[field.name].default == (field.default if reads else None)
        if not reads and (name, field.name) != ("trace_training", "trainer"):
            assert parameters[field.name] == model.parameters[field.name]
    undescribed = {each for each in parameters if f"{each}: " not in function.__doc__}
    if name not in ("train", "make_recipe", "read_corpus"):
        assert "from `name` to `label_weights`, are those of `train`" in function.__doc__
        names = list(parameters)
        undescribed -= set(names[names.index("name") :]) & set(Recipe().to_dict())
    assert not undescribed
    with pytest.raises(TypeError, match="cutof"):
        function(cutof=1)


def test_every_option_is_a_field_of_the_recipe():
    assert typing.get_type_hints(make_recipe).keys() == {"recipe", "return", *Recipe().to_dict()}


def test_the_estimator_takes_every_option():
    pytest.importorskip("sklearn")
    from maxent_tc_plugins.sklearn import MaxentClassifier

    missing = Recipe().to_dict().keys() - MaxentClassifier().get_params().keys()
    assert missing == {"name", "label_weights"}  # the second is its class_weight


def test_the_reference_is_up_to_date():
    script = runpy.run_path(str(Path(__file__).parent.parent / "docs" / "make_api.py"))
    assert script["PAGE"].read_text("utf-8") == script["page"](), "run python docs/make_api.py"


@pytest.mark.parametrize("name", TAKE_A_RECIPE.split())
def test_the_reference_links_to_the_options(name):
    page = (Path(__file__).parent.parent / "docs" / "api.md").read_text("utf-8")
    assert "(#recipe-options)" in page.split(f"## `{name}`")[1].split("\n## ")[0]


@pytest.mark.parametrize(
    "options",
    [
        {"trainer": "gis"},
        {"trainer": "iis", "smoothing": "none"},
        {"segmenter": "spaces"},
        {"normalisers": ["fold"]},
        {"smoothing": Smoothing(variance=2)},
    ],
)
def test_a_recipe_behaves_as_the_keywords_do(options):
    assert Recipe(**options) == make_recipe(**options)


@pytest.mark.parametrize("smoothing", [Smoothing(variance=2.5), Smoothing(variance=2, margin=1)])
def test_a_smoothing_survives_saving(smoothing):
    data = train(DOCUMENTS, smoothing=smoothing).to_bytes()
    assert maxent_tc.load(data).training["variance"] == smoothing.variance
    assert train(DOCUMENTS, maxent_tc.load(data).recipe).to_bytes() == data


def test_targets_train_but_are_not_saved():
    smoothing = Smoothing(
        variance=100, targets=lambda label, _: [0.4 + 0.2 * (label == c) for c in (0, 1)]
    )
    model = maxent_tc.load(train(DOCUMENTS, smoothing=smoothing, trainer="gis").to_bytes())
    assert model.classify("比赛一").probability == pytest.approx(0.6, abs=0.03)
    with pytest.raises(RecipeError, match="give the Smoothing again"):
        train(DOCUMENTS, model.recipe)


def test_numpy_scalars_mean_what_python_s_do():
    np = pytest.importorskip("numpy")
    options = {
        "cutoff": 1,
        "iterations": 3,
        "tolerance": 0.5,
        "pos_filter": False,
        "max_size": 9000,
    }
    model = train(DOCUMENTS, **{name: np.array(value)[()] for name, value in options.items()})
    assert model.to_bytes() == train(DOCUMENTS, **options).to_bytes()
    assert maxent_tc.inspect(model, np.int64(2)) == maxent_tc.inspect(model, 2)
    assert maxent_tc.compare(DOCUMENTS, folds=np.int64(2)).folds == 2
    assert maxent_tc.tune(DOCUMENTS, folds=np.int8(2), seconds=np.float32(30)).folds == 2
    assert Document("a", label=np.True_, weight=np.True_) == Document("a", label="True")


@pytest.mark.parametrize("progress", [True, False, None])
def test_progress_bars_are_shown_on_request(progress, capsys):
    pytest.importorskip("tqdm")
    train(DOCUMENTS, progress=progress)
    assert bool(capsys.readouterr().err) == bool(progress)


def test_a_deep_and_lazy_warning_points_at_the_caller(tmp_path):
    (tmp_path / "a.csv").write_text("label,body\n甲,比赛\n乙,股票\n丙,\n", "utf-8")
    with pytest.warns(MaxentWarning) as caught:
        train(maxent_tc.read_corpus(tmp_path / "a.csv"))
    assert {warning.filename for warning in caught} == {__file__}
