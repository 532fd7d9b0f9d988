"""Tell which encoding some bytes are in."""

import re
from collections.abc import Callable

from maxent_tc.hooks import hookimpl
from maxent_tc.plugin import require

_ENCODINGS = ["utf-8", "utf-8-sig", "gb18030", "big5", "utf-16", "utf-16-le", "utf-16-be"]


def _detect(sample: bytes) -> str:
    # ASCII tells nothing, and after a long run of it chardet takes GBK for Big5.
    sample = re.sub(rb"([\0-\x7f]{40})[\0-\x7f]+", rb"\1", sample)
    # chardet's Big5 is Hong Kong's, which one € rules out. A letter of both stands in for it.
    sample = sample.replace("€".encode("cp950"), "ㄥ".encode("cp950"))
    # With NULs left in, chardet calls real text files binary.
    found = require("chardet", install="chardet").detect(
        sample.replace(b"\0", b" "),
        include_encodings=_ENCODINGS,
        no_match_encoding="gb18030",
        compat_names=False,
    )
    encoding = str(found["encoding"] or "utf-8")
    return "cp950" if encoding.lower().startswith("big5") else encoding  # as Windows saves it


@hookimpl
def maxent_tc_services() -> dict[str, Callable[[bytes], str]]:
    return {"detect-encoding": _detect}
