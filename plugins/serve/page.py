"""The page to try a text on. It is one response, and may load nothing but the service's answers."""

from __future__ import annotations

import secrets
from html import escape
from importlib.resources import files
from string import Template

from fastapi import Response

from maxent_tc.plugin import translator

_PAGE = Template(files(__package__).joinpath("page.html").read_text("utf-8"))


def page_for(language: str) -> Response:
    say, nonce = translator(language), secrets.token_urlsafe()
    places = "{0}", "{1}"  # the page's script fills them
    words = {
        "heading": say("Try a text"),
        "title": say("Title (optional)"),
        "body": say("Text"),
        "empty": say("Type or paste a text to see its label."),
        "unknown": say("No label: the model knows nothing in this text."),
        "unsure": say("No label: none reaches its threshold."),
        "under": say("No label: the likeliest, {}, is under its threshold of {}.", *places),
        "retired": say("No label: the likeliest label was retired."),
        "threshold": say("Threshold: {}", *places),
        "own": say("Labels with their own threshold: {}", *places),
        "others": say("Threshold of the other labels: {}", *places),
        "speaks_for": say("Words in green speak for {}", *places),
        "speaks_against": say("Words in red speak against it"),
        "ignored": say("The model does not know this value of {}, and ignores it.", *places),
        "likeliest": say("Likeliest labels"),
        "rule": say("A rule gives {}, as the text has “{}”.", *places),
        "refused": say("The service refused this text."),
        "long": say("This text is too long for the service."),
        "failed": say("The model failed on this text."),
        "stale": say(
            "The model's file was replaced, but cannot be used. The old model is still answering."
        ),
        "down": say("The service does not answer."),
    }
    escaped = {key: escape(text) for key, text in words.items()}
    page = _PAGE.substitute(escaped, language=language, nonce=nonce)
    policy = (
        f"default-src 'none'; script-src 'nonce-{nonce}'; style-src 'nonce-{nonce}'; "
        "connect-src 'self'; img-src data:; base-uri 'none'; frame-ancestors 'none'"
    )
    headers = {"Content-Security-Policy": policy}
    return Response(page.encode("utf-8", "replace"), headers=headers, media_type="text/html")
