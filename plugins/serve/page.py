"""The page to try a text on. It is one response, and may load nothing but the service's answers."""

from __future__ import annotations

import secrets
from html import escape
from importlib.resources import files
from string import Template

from fastapi import Response

from maxent_tc import Classifier
from maxent_tc.plugin import translator

_PAGE = Template(files(__package__).joinpath("page.html").read_text("utf-8"))


def page_for(model: Classifier, language: str) -> Response:
    say, nonce = translator(language), secrets.token_urlsafe()
    words = {
        "heading": say("Try a text"),
        "title": say("Title (optional)"),
        "body": say("Text"),
        "empty": say("Type or paste a text to see its label."),
        "unknown": say("No label: the model knows nothing in this text."),
        "unsure": say("No label: none reaches the threshold."),
        "threshold": say("Threshold: {:.1%}", model.threshold) if model.threshold else "",
        "speaks_for": say("Speaks for"),
        "speaks_against": say("Speaks against"),
        "likeliest": say("Likeliest labels"),
        "refused": say("The service refused this text:"),
        "down": say("The service does not answer."),
    }
    inputs = "".join(
        f'<label>{escape(name)}<input data-kind="{kind}" name="{escape(name)}"></label>'
        for kind, names in [("fields", model.fields), ("categories", model.categories)]
        for name in names
    )
    escaped = {key: escape(text) for key, text in words.items()}
    page = _PAGE.substitute(escaped, language=language, nonce=nonce, inputs=inputs)
    policy = (
        f"default-src 'none'; script-src 'nonce-{nonce}'; style-src 'nonce-{nonce}'; "
        "connect-src 'self'; img-src data:; base-uri 'none'; frame-ancestors 'none'"
    )
    headers = {"Content-Security-Policy": policy}
    return Response(page.encode("utf-8", "replace"), headers=headers, media_type="text/html")
