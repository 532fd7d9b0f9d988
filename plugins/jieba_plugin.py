"""The `jieba` and `jieba-hmm` segmenters, with POS tags and a user dictionary."""

from __future__ import annotations

import functools
import io
import threading
import warnings
from collections.abc import Callable, Iterator
from typing import Any

from maxent_tc.hooks import hookimpl
from maxent_tc.plugin import FUNCTION_TAGS, Segmenter, Token, locate, require

from .user_words import Tagger, keeping_marked_words

# Building takes seconds and touches what the process shares, so threads wait for one build.
_building = threading.Lock()


@functools.lru_cache(maxsize=4)  # each holds some 100 MB
def _tagger(dictionary: str) -> Any:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about pkg_resources and old escapes in its source
        posseg = require("jieba.posseg", install="jieba")
        jieba = require("jieba", install="jieba")
    # Our own tokenizer: the module's is shared, and user words would leak between models.
    tokenizer = jieba.Tokenizer()
    # initialize() would log, and read and write an unchecked cache in the shared temp folder.
    tokenizer.FREQ, tokenizer.total = tokenizer.gen_pfdict(tokenizer.get_dict_file())
    tokenizer.initialized = True
    # A word of frequency 0 also lands in a set that all tokenizers share and tagging never reads.
    split_by_others = set(jieba.finalseg.Force_Split_Words)
    tokenizer.load_userdict(io.StringIO(dictionary))
    jieba.finalseg.Force_Split_Words &= split_by_others
    tagger = posseg.POSTokenizer(tokenizer)
    tagger.makesure_userdict_loaded()
    return tagger


def _segmenter(hmm: bool) -> Segmenter:
    def with_dictionary(dictionary: str) -> Callable[[str], Iterator[Token]]:
        @functools.cache  # a model keeps its tagger, however many others are built
        def tagger() -> Tagger:
            with _building:
                tag = _tagger(dictionary).cut
            return keeping_marked_words(
                lambda text: ((pair.word, pair.flag) for pair in tag(text, HMM=hmm)), dictionary
            )

        def cut(text: str) -> Iterator[Token]:
            return locate(text, tagger()(text))

        return cut

    return Segmenter(with_dictionary(""), FUNCTION_TAGS, with_dictionary)


@hookimpl
def maxent_tc_segmenters() -> dict[str, Segmenter]:
    # The HMM guesses words that the dictionary lacks, and is several times slower.
    return {"jieba": _segmenter(hmm=False), "jieba-hmm": _segmenter(hmm=True)}
