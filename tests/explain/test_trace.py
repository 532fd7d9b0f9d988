"""The training trace, and the length of the student's path."""

import json
import math
from itertools import pairwise
from pathlib import Path

import pytest

import maxent_tc
from maxent_tc import Document, MaxentError, make_recipe, trace_training
from maxent_tc.data import sample_path

# The example of docs/derivation.md, which is solved there by hand.
FIVE = [
    Document(body, label=label)
    for body, label in [
        ("ball", "sport"),
        ("ball", "sport"),
        ("ball bank", "money"),
        ("bank", "sport"),
        ("bank", "money"),
    ]
]
WORDS = {"segmenter": "spaces", "template": "paper-frequency"}


def h(p):
    return -p * math.log(p) - (1 - p) * math.log(1 - p)


def test_all_trainers_reach_the_optimum_known_by_hand(backend):
    smoothing = f"gaussian:{3 * math.log(2)}"
    found = trace_training(FIVE, backend=backend, smoothing=smoothing, **WORDS)
    likelihood = 3 * math.log(2 / 3) + math.log(1 / 2) + math.log(1 / 3)
    assert list(found.traces) == ["gis", "iis", "lbfgs", "dual"]
    assert (found.documents, found.features) == (5, 4)
    for points in found.traces.values():
        last = points[-1]
        assert [point.iteration for point in points] == list(range(1, len(points) + 1))
        assert last.log_likelihood == pytest.approx(likelihood / 5, abs=1e-4)
        assert last.penalised == pytest.approx((likelihood - math.log(2) / 6) / 5, abs=1e-6)
        assert last.entropy == pytest.approx((4 * h(2 / 3) + h(1 / 2)) / 5, abs=1e-4)
        assert last.largest_gap < 1e-3


def test_without_a_prior_entropy_meets_likelihood():
    found = trace_training(FIVE, trainer="iis", smoothing="none", **WORDS)
    last = found.traces["iis"][-1]
    assert list(found.traces) == ["iis"]
    assert last.entropy == pytest.approx((4 * h(3 / 4) + h(1 / 2)) / 5, abs=1e-4)
    assert last.log_likelihood == last.penalised == pytest.approx(-last.entropy, abs=1e-4)


def test_scaling_climbs_towards_the_dual_solvers_optimum(sample, backend):
    traces = trace_training(sample[::3], backend=backend, iterations=10).traces
    for trainer in ("gis", "iis"):
        climb = [point.penalised for point in traces[trainer]]
        assert len(climb) == 10
        assert all(a < b < traces["dual"][-1].penalised + 1e-6 for a, b in pairwise(climb))


@pytest.mark.parametrize(
    ("own", "used"), [("auto", "gaussian:1"), ("none", "gaussian:1"), ("gaussian:7", "gaussian:7")]
)
def test_only_a_fixed_prior_of_the_recipe_is_kept(own, used):
    recipe = make_recipe(smoothing=own, trainer="gis" if own == "none" else "dual", **WORDS)
    assert trace_training(FIVE, recipe).smoothing == used


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"smoothing": "auto"}, "give a variance"),
        ({"smoothing": "none"}, "needs a prior"),
        ({"trainer": "gist"}, "gis"),
        ({"trainer": []}, "at least one"),
        ({"iterations": 0}, "iterations"),
    ],
)
def test_mistakes_are_refused_before_reading(options, message):
    documents = iter(FIVE)
    with pytest.raises(MaxentError, match=message):
        trace_training(documents, **options)
    assert list(documents) == FIVE


def test_the_table_shows_some_of_the_json_rows(cli):
    command = "trace", sample_path("test"), "--trainer", "gis,iis", "--iterations", 7
    rows = [json.loads(line) for line in cli(*command, "--json").stdout.splitlines()]
    assert [(row["trainer"], row["iteration"]) for row in rows] == [
        (trainer, iteration) for trainer in ("gis", "iis") for iteration in range(1, 8)
    ]
    shown = [line.split() for line in cli(*command).stdout.splitlines()[1:]]
    assert [float(cells[4]) for cells in shown] == pytest.approx(
        [row["penalised"] for row in rows if row["iteration"] in (1, 2, 5, 7)], abs=1e-6
    )


def test_the_plot_is_drawn(cli, tmp_path):
    pytest.importorskip("matplotlib")
    cli("trace", sample_path("test"), "--iterations", 3, "--plot", "plot.png")
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")


def test_a_plot_that_cannot_be_drawn_is_refused_before_the_work(cli):
    done = cli("trace", sample_path("test"), "--plot", "plot.txt", status=1)
    assert ".png" in done.stderr
    assert not done.stdout


def test_the_students_path_is_short():
    folder = Path(maxent_tc.__file__).parent / "maxent"
    files = [folder / f"{name}.py" for name in ("events", "model", "problem", "gis", "iis")]
    assert sum(len(file.read_bytes().splitlines()) for file in files) < 520
