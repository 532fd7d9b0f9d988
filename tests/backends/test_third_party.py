"""A backend from someone else's plugin, which passes every call on to the python backend."""

from collections import Counter

import pytest

import maxent_tc
from maxent_tc import MaxentWarning
from maxent_tc.errors import PluginError
from maxent_tc.plugin import load_backend, require

hooks = pytest.importorskip("maxent_tc.hooks", exc_type=ImportError)


class Counting:
    SPEED = 1000

    def __init__(self, name):
        self.NAME, self.calls = name, Counter()

    def __getattr__(self, name):
        found = getattr(load_backend("python"), name)
        if not callable(found):
            return found

        def counted(*arguments, **options):
            self.calls[name] += 1
            return found(*arguments, **options)

        return counted


@pytest.fixture
def offer():
    plugins = []

    def register(name, load, plugin="mine"):
        class Plugin:
            @hooks.hookimpl
            def maxent_tc_backends(self):
                return {name: load}

        hooks.register(Plugin(), plugin)
        plugins.append(plugin)

    yield register
    for plugin in plugins:
        hooks.unregister(plugin)


@pytest.mark.parametrize("name", ["counting", "numpy"])
@pytest.mark.parametrize("by_name", [True, False])
def test_it_trains_and_classifies(offer, sample, sample_test, name, by_name):
    counting, choice = Counting(name), name if by_name else "auto"
    offer(name, lambda: counting)
    model, expected = (maxent_tc.train(sample, backend=each) for each in (choice, "python"))
    assert counting.calls
    assert model.training["backend"] == name
    assert model.parameters == expected.parameters

    counting.calls.clear()
    found = list(maxent_tc.load(model.to_bytes(), name).classify_many(sample_test))
    assert counting.calls
    for ours, theirs in zip(found, expected.classify_many(sample_test), strict=True):
        assert ours.probabilities == pytest.approx(theirs.probabilities, abs=1e-4)


@pytest.mark.parametrize("name", ["counting", "numpy"])
def test_a_clash_is_an_error_even_for_auto(offer, name):
    for plugin in ("left", "right"):
        offer(name, lambda: Counting(name), plugin)
    for choice in (name, "auto"):
        with pytest.raises(PluginError, match="plugins 'left' and 'right' both claim"):
            load_backend(choice)


def test_the_built_in_name_wins(offer):
    for plugin in ("left", "right"):
        offer("python", lambda: Counting("python"), plugin)
    assert not any(isinstance(load_backend(choice), Counting) for choice in ("python", "auto"))


def test_auto_warns_of_a_replacement_that_lacks_its_library(offer):
    offer("numpy", lambda: require("no_warp", install="warp"))
    with pytest.warns(MaxentWarning, match="'mine'.*pip install warp"):
        assert load_backend("auto").NAME == "python"


@pytest.mark.parametrize("error", ["OSError", "ImportError"])
def test_auto_warns_of_a_library_that_is_installed_but_broken(offer, tmp_path, monkeypatch, error):
    (tmp_path / "half_built.py").write_text(f"raise {error}('libfast is missing')")
    monkeypatch.syspath_prepend(tmp_path)
    offer("fast", lambda: require("half_built", install="hb"))
    with pytest.warns(MaxentWarning, match="libfast is missing"):
        load_backend("auto")


def test_a_start_that_fails_in_any_way_is_refused_by_name_and_passed_over_by_auto(offer):
    broken = Counting("broken")
    broken.start = lambda: 1 / 0
    offer("broken", lambda: broken)
    with pytest.raises(PluginError, match="'broken' failed to start: ZeroDivisionError"):
        load_backend("broken")
    with pytest.warns(MaxentWarning, match="'broken' failed to start"):
        assert load_backend("auto") is not broken
