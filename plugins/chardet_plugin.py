"""Tell which encoding some bytes are in."""

import re
from collections.abc import Callable

from maxent_tc.hooks import hookimpl
from maxent_tc.plugin import require

_ENCODINGS = ["utf-8", "utf-8-sig", "gb18030", "big5", "utf-16", "utf-16-le", "utf-16-be"]


def _is_surely_gb2312(sample: bytes) -> bool:
    """Two in five Big5 characters end in a byte that GB2312 forbids, so varied text shows one."""
    try:
        text = sample.decode("gb2312")
    except UnicodeError:
        return False
    return len(set("".join(re.findall("[一-龥]+", text[:400])))) >= 50


def _detect(sample: bytes) -> str:
    if _is_surely_gb2312(sample):  # in a folder of small files, chardet takes half the time
        return "gb18030"
    # ASCII tells nothing, and after a long run of it chardet takes GBK for Big5.
    sample = re.sub(rb"([\0-\x7f]{40})[\0-\x7f]+", rb"\1", sample)
    # With NULs left in, chardet calls real text files binary.
    found = require("chardet", install="chardet").detect(
        sample.replace(b"\0", b" "),
        include_encodings=_ENCODINGS,
        no_match_encoding="gb18030",
        compat_names=False,
    )
    return str(found["encoding"] or "utf-8")


@hookimpl
def maxent_tc_services() -> dict[str, Callable[[bytes], str]]:
    return {"detect-encoding": _detect}
