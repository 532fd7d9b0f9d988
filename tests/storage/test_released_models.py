"""A model saved by a release opens in every later one. Never regenerate these files."""

from pathlib import Path

import pytest

import maxent_tc


def test_format_1(backend):
    model = maxent_tc.load(Path(__file__).parents[1] / "released" / "format-1.bin", backend)
    assert model.labels == ("体育", "健康", "科技", "财经")
    assert (model.recipe.name, model.training["documents"]) == ("default", 56)
    [found] = model.classify_many([maxent_tc.Document("球队比赛之后，银行公布了利率", "NBA 联赛")])
    assert list(found.distribution) == pytest.approx([0.95836, 0.00556, 0.00791, 0.02817], abs=1e-4)
