"""Text to terms."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from maxent_tc import make_recipe
from maxent_tc.features.text.markup import html_ends, html_origins, strip_html

FRAGMENTS = [
    *"中文𠀀，aZＡ９é \u3000\n\r\t\0<>&",
    *["<p>", "</p>", "<br>", "<nav>", "</nav>", "<td>", "<!--", "-->", '<a href="x">', "</a>"],
]
texts = st.lists(st.sampled_from(FRAGMENTS), max_size=30).map("".join)


def extractor(**options):
    return make_recipe(**options).extractor()


def terms(text, **options):
    return [token.term for token in extractor(**options).spans(text)]


@pytest.mark.parametrize(
    ("page", "lines"),
    [
        ("<p>球队<b>获胜</b></p><p>股市</p>", ["球队获胜", "股市"]),
        ("<P CLASS=x>甲</P>乙<BR/>丙", ["甲", "乙", "丙"]),
        ("<script>if (a<b) x='</p>'</script><style>p{}</style><p>正文</p>", ["正文"]),
        ("<!doctype html><!-- <p>注释</p> --><p>正文", ["正文"]),
        ('<p title="a>b">正文</p>', ["正文"]),
        ("<p>正文</p><script>never closed", ["正文"]),
        ("<nav>首页</nav><p>正文</p><footer>版权</footer>", ["正文"]),
        ("<nav>首页<p>正文</p>", ["首页", "正文"]),
        ("<svg/><p>正文</p><svg>图标</svg>", ["正文"]),
        ('<li><a href="/">首页</a></li><p>这是<a href="/">一</a>段正文</p>', ["这是一段正文"]),
        ('<p><a href="/">只有链接</a></p>', ["只有链接"]),
        ("<tr><td>甲</td><td>乙</td></tr>", ["甲", "乙"]),
        ("<p>&lt;b&gt;&#20013;&#x6587;&amp;amp;</p>", ["<b>中文&amp;"]),
    ],
)
def test_html_leaves_what_a_reader_reads(page, lines):
    assert strip_html("<html>" + page).split() == lines


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("这家满意<script>其实难吃太慢失望退款", "这家满意其实难吃太慢失望退款"),
        ("注释<!-- 之后的内容都不显示了", "注释<!-- 之后的内容都不显示了"),
        ("工单：<title>无法登录</title><desc>密码错误</desc>", "工单： 无法登录 密码错误"),
        ("<doc><body><![CDATA[我要退款]]></body></doc>", "我要退款"),
        ('恭喜中奖<br><a href="x">点击领取现金大奖</a>', "恭喜中奖 点击领取现金大奖"),
        ("<nav>首页</nav><button>提交</button><textarea>hello", "首页 提交 hello"),
        ("甲<style>never closed", "甲never closed"),
        ("<p>甲<a href=x 乙<br>丙", "甲<a href=x 乙 丙"),
        ('<p><a href="x>甲<b class="y">乙', "甲乙"),
        ("<p>a<b and c>d，x<y 并且 z>1</p>", "a<b and c>d，x<y 并且 z>1"),
        ("<p><![甲]><![ 乙 <![if x]>丙", "<![甲]><![ 乙 丙"),
        ("<plaintext>甲<br>乙", "甲 乙"),
        ('<font face="宋体">甲</font><script>f()</script><!-- x -->乙', "甲乙"),
        ("<p>甲<script>乙</script>", "甲乙"),
    ],
)
def test_a_fragment_keeps_its_words(text, kept):
    assert " ".join(strip_html(text).split()) == kept


SCATTERED = [
    *["<", "</", ">", "/>", "<!", "<?", "<![", "<![CDATA[", "]]>", "<!--", "-->", "<!-->"],
    *["<a ", "<b", "</a ", '<a href="x">', "<a href='x ", "&", "&#", "&amp;", " ", "\n", "\0"],
    *(
        tag.format(name)
        for name in ("script", "style", "textarea", "title", "nav", "button", "svg", "a", "body")
        for tag in ("<{}>", "</{}>", "<{}/>")
    ),
]


@pytest.mark.parametrize("seed", range(5))
def test_a_fragment_loses_no_chinese_whatever_markup_is_scattered_in_it(seed):
    rng = random.Random(seed)
    for _ in range(400):
        words = rng.choices("中文退款𠀀", k=8)
        text = "".join(word + "".join(rng.choices(SCATTERED, k=rng.randrange(4))) for word in words)
        found = zip(strip_html(text), html_origins(text), html_ends(text), strict=True)
        sources = [text[start:end] for character, start, end in found if character in words]
        assert sources == words, text


@pytest.mark.parametrize(
    "top", ["<!DOCTYPE html>", '<?xml version="1.0"?>\n<!-- 存档 --><HTML lang=zh>', "<body>"]
)
def test_a_whole_page_loses_its_furniture(top):
    assert strip_html(top + "<nav>首页</nav><script>'广告'</script>正文").split() == ["正文"]


@pytest.mark.parametrize("text", ["a<b and c>d", "<红楼梦>", "x<3 & y>2", "AT&T", "&notice;"])
def test_prose_is_not_taken_for_html(text):
    assert strip_html(text) == text


@given(texts)
def test_html_origins_point_at_the_same_characters(text):
    for character, origin in zip(strip_html(text), html_origins(text), strict=True):
        assert text[origin] == character or (character.isspace() and text[origin] == "<")


@pytest.mark.parametrize(
    ("text", "normalised"),
    [
        ("ＮＢＡ２０２４，Éa", "nba2024,éa"),
        ("①⼈\uf900", "1人\u8c48"),
        ("繁體不變。", "繁體不變。"),
        ("经济发\r\n\u3000\u3000展", "经济发展"),
        ("machine\nlearning", "machine learning"),
        ("ＡＢ\n\n  ＣＤ", "ab cd"),
        ("使用\nGPU\n计算", "使用gpu计算"),
        ("  甲 \t 乙\xa0丙  ", "甲乙丙"),
        (" \n\u3000", ""),
    ],
)
def test_folding_and_unwrapping(text, normalised):
    assert extractor().normalise(text) == normalised


@given(st.text())
def test_folding_keeps_length_and_is_stable(text):
    fold = extractor(normalisers=["fold"]).normalise
    assert len(fold(text)) == len(text)
    assert fold(fold(text)) == fold(text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("看NBA了", "¶ 看 § 了 ¶看 看§ §了 了¶ nba"),
        ("𠮷𩸽", "¶ 𠮷 𩸽 ¶𠮷 𠮷𩸽 𩸽¶"),
        ("Café5", "¶ § 5 ¶§ §5 5¶ café"),
        ("", ""),
    ],
)
def test_characters_pairs_and_whole_latin_words(text, expected):
    assert sorted(terms(text)) == sorted(expected.split())


def test_a_word_has_its_whole_count_and_its_first_zone():
    words = extractor().words("甲", "乙甲" + "，" * 97 + "丙丁")
    assert [(words[term].count, words[term].zone, words[term].offset) for term in "甲乙丙丁"] == [
        (2, 0, 0),
        (1, 1, 1),
        (1, 1, 100),
        (1, 2, 101),
    ]


def test_a_line_break_separates_words_that_are_already_cut():
    assert terms("北京  欢迎\n你 ＯＫ", segmenter="spaces") == ["北京", "欢迎", "你", "ok"]


def test_tagged_text_keeps_slashes_that_are_not_tags():
    tokens = extractor(segmenter="tagged").spans("北京/NS 1/2/m 3/4 //w 你")
    assert [token[:2] for token in tokens] == [
        ("北京", "ns"),
        ("1/2", "m"),
        ("3/4", ""),
        ("/", "w"),
        ("你", ""),
    ]


def test_pos_filter_drops_function_words_and_punctuation():
    text = "在/p 北京/ns 的/uj 𠮷/x ，/x 和/c 比赛/vn"
    assert terms(text, segmenter="tagged", pos_filter=True) == ["北京", "𠮷", "比赛"]
    assert len(terms(text, segmenter="tagged")) == 7


def test_builtin_stopwords_keep_negations():
    kept = "不 没 没有 无 非 未 别 很 太 好".split()
    assert terms(" ".join(["我们", "的", *kept]), segmenter="spaces", stopwords="builtin") == kept


def test_a_stopword_file_is_normalised_like_the_text(tmp_path):
    path = tmp_path / "stop.txt"
    path.write_text("记者\r\n\r\nＴｈｅ\r\n", encoding="utf-8-sig")
    assert terms("记者 THE 的 报道", segmenter="spaces", stopwords=path) == ["的", "报道"]


def test_spans_point_into_the_original_text():
    text = "<p>  经济发\n  展<b>ＧＤＰ</b>增长</p>"
    found = {token.term: text[token.start : token.end] for token in extractor().spans(text)}
    assert (found["经济"], found["发展"], found["gdp"]) == ("经济", "发\n  展", "ＧＤＰ")


def test_a_span_takes_a_whole_entity():
    text = "<p>&#20013;&#x6587; &notice; 好</p>"
    spans = extractor(segmenter="spaces").spans(text)
    assert [(token.term, text[token.start : token.end]) for token in spans] == [
        ("中文", "&#20013;&#x6587;"),
        ("&notice;", "&notice;"),
        ("好", "好"),
    ]


@given(texts, st.sampled_from(["chars", "spaces"]))
def test_spans_are_the_tokens_with_their_source(text, segmenter):
    plain, fold = extractor(segmenter=segmenter), extractor(normalisers=["fold"]).normalise
    spans = list(plain.spans(text))
    assert [span.term for span in spans] == [t.term for t in plain.tokens(plain.normalise(text))]
    for term, _, start, end in spans:
        assert 0 <= start <= end <= len(text)
        if term.isalnum():
            assert fold(text[start] + text[end - 1]) == term[0] + term[-1]
