"""What a request may hold, and how it is read. No refusal repeats anything that was sent."""

from __future__ import annotations

import codecs
from typing import Any, TypeVar

import anyio
from fastapi import HTTPException, Request
from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic_core import from_json

from maxent_tc import Classifier, Document

BODY_BYTES = 2**20
LIST_LENGTH = 1000
STALL_SECONDS = 10
_SLOWEST_BYTES_A_SECOND = 1000
_DRAIN_SECONDS = 2

M = TypeVar("M", bound=BaseModel)


class Text(BaseModel):
    """One text. A plain string in its place is a body."""

    model_config = ConfigDict(extra="forbid", strict=True)

    body: str
    title: str = ""
    id: str | int | None = Field(None, description="Comes back in the answer.")
    fields: dict[str, str] | None = Field(None, description="Further texts, by name.")
    categories: dict[str, str | int] | None = Field(None, description="Values taken whole.")


class Options(BaseModel):
    """The query parameters."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, frozen=True)

    top: int | None = Field(None, ge=1, description="List this many of the likeliest labels.")
    threshold: float | None = Field(
        None, ge=0, le=1, description="Give no label under it. The default is the model's own."
    )


_NO_OPTIONS = Options(top=None, threshold=None)


def options_of(request: Request) -> Options:
    if not request.scope["query_string"]:
        return _NO_OPTIONS
    given = dict(request.query_params)
    if len(given) < len(request.query_params.multi_items()):
        raise HTTPException(422, "the query has a parameter twice")
    return _validated(Options, given, "the query")


async def body_of(request: Request) -> bytes:
    data, chunks = bytearray(), request.stream()
    if int(request.headers.get("content-length", 0)) <= BODY_BYTES:
        with anyio.move_on_after(STALL_SECONDS) as wait:
            async for chunk in chunks:  # a chunked request does not say how long it is
                data += chunk
                if len(data) > BODY_BYTES:
                    break
                # Bytes buy time, so that a slow line gets through and a trickle does not.
                earned = wait.deadline + len(chunk) / _SLOWEST_BYTES_A_SECOND
                wait.deadline = min(earned, anyio.current_time() + STALL_SECONDS)
            else:
                return bytes(data)
        if wait.cancelled_caught:
            raise HTTPException(408, "the body arrived too slowly", {"Connection": "close"})
    # If the connection closed while the client was still sending, it would never see the answer.
    if request.headers.get("connection", "").lower() == "close":
        with anyio.move_on_after(_DRAIN_SECONDS):
            async for _ in chunks:
                pass
    raise HTTPException(413, f"the request is over the limit of {BODY_BYTES:,} bytes")


def parsed(data: bytes) -> Any:
    try:
        value = from_json(
            data.removeprefix(codecs.BOM_UTF8), allow_inf_nan=False, cache_strings=False
        )
    except ValueError as error:  # it names the fault and its place, and quotes nothing
        raise HTTPException(
            400,
            f"send JSON in UTF-8, with no NaN, lone surrogate or deep nesting: {error}",
        ) from None
    if isinstance(value, list) and len(value) > LIST_LENGTH:
        raise HTTPException(413, f"the list is over the limit of {LIST_LENGTH:,} texts")
    return value


def text_of(value: object, where: str) -> Text:
    if not isinstance(value, str | dict):
        raise HTTPException(422, f'{where} must be a string, or an object such as {{"body": "…"}}')
    return _validated(Text, {"body": value} if isinstance(value, str) else value, where)


def document_of(text: Text, model: Classifier) -> Document:
    if not (text.fields or text.categories):
        return Document(text.body, text.title)
    fields = text.fields or {}
    categories = {name: str(value) for name, value in (text.categories or {}).items()}
    for kind, given, known in [
        ("fields", fields, model.fields),
        ("categories", categories, model.categories),
    ]:
        if not given.keys() <= set(known):
            names = ", ".join(known) or "none"
            raise HTTPException(422, f"a name in {kind} is not the model's, which has: {names}")
    return Document(text.body, text.title, fields=fields, categories=categories)


def _validated(kind: type[M], value: object, where: str) -> M:
    try:
        return kind.model_validate(value)
    except ValidationError as error:
        faults = error.errors(include_input=False, include_url=False)
    known = [fault for fault in faults if fault["loc"][0] in kind.model_fields]
    if len(known) < len(faults):  # the unknown key is not named, as it may be a text
        raise HTTPException(422, f"{where} takes only these keys: {', '.join(kind.model_fields)}")
    raise HTTPException(422, f"{where} has a bad {known[0]['loc'][0]!r}: {known[0]['msg']}")
