"""Write the conformance cases: python tests/conformance/make.py

Each NAME.bin is a small model of made-up texts, and is trained only if it is missing. NAME.jsonl
has awkward texts, and what `classify --json --top 20` gives for each. Those answers come from the
plain definitions, token by token, and not from any runtime's fast path.
"""

import json
import random
import warnings
from dataclasses import replace
from pathlib import Path

import maxent_tc
from maxent_tc import Document
from maxent_tc.policy import Policy, decide, predict

HERE = Path(__file__).parent
WORDS = {
    "体育-球类": "球队 冠军 NBA 联赛 😀 𠮷".split(),
    "体育-田径": "跑步 纪录 100米 café 起跑 \ud800".split(),
    "财经": "银行 利率 GDP 涨3% ¥ 基金".split(),
    "科技": "芯片 软件 iPhone 发布 5G §".split(),
}
FILLERS = "我们 的 了 ， 。 a ¶ 长".split()
TEXTS = [
    *(
        "",
        " ",
        "\n",
        "。",
        "ψψψ",
        "体育 冠军 跑步",
        "\ufeff球队",
        "球",
        "我们",
        "球队冠军",
        "球队冠军 银行利率 芯片",
    ),
    *("ＮＢＡ　ｉＰｈｏｎｅ１００米", "ⓝⓑⓐ\nⓐ", "CAFÉ café İ ǅ ſ", "⽐赛⾦ 球隊 銀行 軟件", "a×b"),
    *("球\n队", "球 \r\n\t队", "球 \t 队", "NBA\nGDP", "NBA\n球", "5\u2028G", "a\x1fa\x1ca\x85a"),
    *("😀𠮷😀", "\ud800", "\udc00\ud800", "\ud83d\n\ude00", "¶§¶", "\0球\u200b队"),
    *("球&amp;队&nbsp;&nbsp联赛&#8226;&#x51a0;军&#0;&#10;&", "a<b and c>d 球队", "球队" * 1500),
    *("长" * size + "NBA球队 a 银行" for size in (96, 97, 98, 99, 100)),
]
OPTIONS = {
    "plain": {},
    "unwrapped": {"normalisers": ["html", "unwrap", "fold"]},
    "several": {"multi_label": True, "level_separator": "-"},
    "tree": {"level_separator": "-", "precision": 0.9},
    "parts": {"both_scripts": True, "stopwords": ["的", "a", "为什么"]},
    "edited": {"level_separator": "-"},
    "paths": {"multi_label": True, "level_separator": "-"},
}
EDITS = {
    "edited": {
        "rename": {"体育-田径": "体育-球类", "科技": "产业-数码"},
        "retire": ["财经"],
        "rules": {"ψ": "合规", "gdp": "产业-经济", "球队 a": "合规", "A": "产业-数码"},
        "threshold": {"体育-球类": 0.99},
    },
    "paths": {"rename": {"财经": "科技"}, "rules": {"ψ": "体育-田径", "长NBA": "合规"}},
}


def corpus(name):
    chance, several = random.Random(0), "multi_label" in OPTIONS[name]
    for _ in range(240):
        labels = chance.sample(list(WORDS), chance.choice([0, 1, 1, 2]) if several else 1)
        words = [word for label in labels for word in chance.sample(WORDS[label], 2)]
        words += chance.sample(FILLERS, 3) + chance.sample(chance.choice(list(WORDS.values())), 1)
        chance.shuffle(words)
        body = chance.choice(["", " "]).join(words[1:])
        if several:
            parents = [label[:2] for label in labels if name == "paths"]
            yield Document(body, words[0], labels=labels + parents)
        elif name == "parts":
            fields, categories = {"备注": words[1]}, {"渠道": chance.choice([labels[0], "网 页"])}
            yield Document(body, words[0], labels[0], fields=fields, categories=categories)
        else:
            yield Document(body, words[0], labels[0])


def texts(name):
    for number, body in enumerate(TEXTS):
        yield {"body": body}
        more = {"title": TEXTS[number * 7 % 29]}
        if name == "parts":
            more["fields"] = {"备注": TEXTS[-number - 1]}
            more["categories"] = {"渠道": ["财经", " 网\n页 ", "", "新的"][number % 4]}
        yield {"body": body, **more}


def plainly(model, text):
    # A segmenter that is not the built-in one is always counted token by token.
    extractor = replace(model.extractor, segmenter=replace(model.extractor.segmenter))
    featuriser, document = replace(model.featuriser, extractor=extractor), Document(**text)
    block = featuriser.count([(document.title, document.body)], [document])
    [found] = predict(featuriser, model.linear_model, block, Policy(model.header.labels))
    p, parts = found.distribution, [document.title, document.body, *document.fields.values()]
    rules = model._policy.rules_for(map(extractor.normalise, parts))
    return decide(model._policy, p, p.index(max(p)), found.known_share, rules).to_dict(20)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for name, options in OPTIONS.items():
        if not (path := HERE / f"{name}.bin").exists():
            model = maxent_tc.train(corpus(name), backend="python", **options)
            (model.edit(**EDITS[name]) if name in EDITS else model).save(path)
        model = maxent_tc.load(path)
        cases = ({"text": text, "answer": plainly(model, text)} for text in texts(name))
        lines = (json.dumps(case, ensure_ascii=False) + "\n" for case in cases)
        path.with_suffix(".jsonl").write_text("".join(lines), "utf-8", "backslashreplace")
