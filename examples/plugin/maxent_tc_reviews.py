"""A maxent_tc plugin for customer reviews: an attribute, a template, stopwords and a smoothing."""

import re
from collections.abc import Callable

from maxent_tc.hooks import hookimpl
from maxent_tc.plugin import Attribute, Smoothing, Word

NEGATION = re.compile("不(?![错过])|没")  # 不错 and 不过 negate nothing
REACH = 4  # characters; punctuation ends it sooner

TEMPLATE = """\
template N = negation {plain: plain, negated: negated}
template L = label

# 新鲜 in 不太新鲜 gets a weight of its own, beside the one that every 新鲜 shares.
let value = count ^ 0.3 * (1.2 - entropy)
feature word & L = value
feature word & N & L = value / 2
normalise l2
"""

# What any review may say, whatever its verdict (model-written).
STOPWORDS = "的 了 我 我们 这 这个 这家 那个 东西 商品 宝贝 店家 卖家 商家 觉得 感觉 评价".split()


def negation(word: Word, title: str, body: str) -> str:
    """Whether the word first appears just after a negation."""
    in_title = word.offset < len(title)
    text, start = (title, word.offset) if in_title else (body, word.offset - len(title))
    found = NEGATION.finditer(text, max(0, start - REACH), start + 1)
    negated = any(text[match.start() : start].isalnum() for match in found)
    return "negated" if negated else "plain"


def noisy(rate: float = 0.1) -> Smoothing:
    """For labels of which about `rate` are wrong, as when they come from star ratings."""
    if not 0 <= rate < 0.5:
        raise ValueError("the share of wrong labels must be from 0 to under 0.5")

    def targets(own: int, labels: int) -> list[float]:
        return [1 - rate if label == own else rate / (labels - 1) for label in range(labels)]

    return Smoothing(variance=10.0, targets=targets)


@hookimpl
def maxent_tc_attributes() -> dict[str, Attribute]:
    return {"negation": Attribute("category", negation, categories=("plain", "negated"))}


@hookimpl
def maxent_tc_templates() -> dict[str, str]:
    return {"reviews": TEMPLATE}


@hookimpl
def maxent_tc_stopword_lists() -> dict[str, Callable[[], list[str]]]:
    return {"reviews": lambda: STOPWORDS}


@hookimpl
def maxent_tc_smoothings() -> dict[str, Callable[..., Smoothing]]:
    return {"noisy": noisy}
