"""Cut Chinese into words by tagging each character: Begin, Middle, End or Single."""

import argparse
from pathlib import Path

from maxent_tc import MaxentModel, fit

# Model-written, and only enough to show the idea. A useful segmenter needs thousands.
SENTENCES = """我们 在 图书馆 学习 历史
他 喜欢 中文 和 音乐
老师 说 今天 天气 很 好
我 的 朋友 喜欢 看 电影
学生 在 学校 学习 中文
我们 明天 去 火车站 接 朋友
她 在 图书馆 看 书
今天 我们 和 老师 去 博物馆"""


def contexts(text):
    """What the model sees of each character: itself, its neighbours, and the two pairs."""
    for a, b, c in zip("^" + text, text, text[1:] + "$", strict=False):
        yield {"before": a, "this": b, "after": c, "left pair": a + b, "right pair": b + c}


def events(lines):
    for words in map(str.split, lines):
        tags = "".join("S" if len(w) == 1 else "B" + "M" * (len(w) - 2) + "E" for w in words)
        yield from zip(contexts("".join(words)), tags, strict=True)


def segment(model, text):
    cut = ""
    for character, context in zip(text, contexts(text), strict=True):
        cut += " " + character if model.classify(context) in "BS" else character
    return cut.split()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", nargs="?", default="我们喜欢学习中文")
    parser.add_argument("--corpus", type=Path, help="train on this text, with spaces between words")
    parser.add_argument("--model", type=Path, default="segmenter.json", help="the model's file")
    given = parser.parse_args()
    if given.corpus or not given.model.exists():
        corpus = given.corpus.read_text("utf-8-sig") if given.corpus else SENTENCES
        fit(events(corpus.splitlines())).save(given.model)
    print(*segment(MaxentModel.load(given.model), given.text))
