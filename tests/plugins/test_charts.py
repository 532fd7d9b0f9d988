import warnings

import pytest

from maxent_tc import MaxentError
from maxent_tc.output.charts import Panel, Series, draw


def chart(name):
    return [Panel("recall", "label", "%", [Series(name, [name, "other"], [1, 2])])]


def test_a_label_stays_text(tmp_path):
    pytest.importorskip("matplotlib")
    draw(tmp_path / "a.PNG", chart(r"$\nosuchcommand$"))  # as a formula, this would not parse
    assert (tmp_path / "a.PNG").read_bytes().startswith(b"\x89PNG")


def test_a_character_that_no_font_has_gets_advice(tmp_path):
    pytest.importorskip("matplotlib")
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        draw(tmp_path / "a.png", chart("\U0002a6d5"))
    assert ["Noto Sans CJK" in str(warning.message) for warning in caught] == [True]


def test_an_unknown_picture_format_is_refused(tmp_path):
    with pytest.raises(MaxentError, match=r"\.png"):
        draw(tmp_path / "a.doc", chart("a"))
