"""Choosing a language, and the table of Chinese."""

from string import Formatter

import pytest

from maxent_tc import MaxentError
from maxent_tc.data.chinese import CHINESE
from maxent_tc.plugin import language_of, translator


@pytest.mark.parametrize("name", ["zh", "ZH", "zh-CN", "zh_TW", "zh-Hant-HK", "en", "EN_gb"])
def test_a_language_is_known_by_its_first_letters(name):
    assert language_of(name) == name[:2].lower()


@pytest.mark.parametrize("name", ["", "fr", "zhx", "english", "zh-"])
def test_another_language_is_refused(name):
    with pytest.raises(MaxentError, match="give en for English or zh for Chinese"):
        language_of(name)


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (("zh_CN.UTF-8", "en_US", "en_US"), "zh"),
        (("C", "zh_CN", "zh_CN"), "en"),
        (("", "zh_TW.Big5", "en_US"), "zh"),
        (("", "", "zh_CN.GB18030"), "zh"),
        (("", "", "fr_FR"), "en"),
    ],
)
def test_without_a_choice_the_locale_decides(monkeypatch, values, expected):
    for variable, value in zip(("LC_ALL", "LC_MESSAGES", "LANG"), values, strict=True):
        monkeypatch.setenv(variable, value)
    assert language_of(None) == expected


def test_a_string_is_translated_and_then_formatted():
    assert translator("zh")("label_{}", 2) == "候选2"
    assert translator("en")("Threshold: {:.1%}", 0.5) == "Threshold: 50.0%"
    assert translator("zh")("not in the table: {english}", english="{}") == "not in the table: {}"


def test_a_translation_has_the_fields_of_its_english():
    def fields(text):
        return sorted(part[1:3] for part in Formatter().parse(text) if part[1] is not None)

    assert [key for key, value in CHINESE.items() if fields(key) != fields(value)] == []
