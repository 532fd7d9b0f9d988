"""Describe the requests and answers for /openapi.json."""

from __future__ import annotations

from typing import Any

from pydantic import BaseModel

from .messages import BODY_BYTES, LIST_LENGTH, Options, Text


class Ranked(BaseModel):
    label: str
    probability: float


class Prediction(BaseModel):
    """`labels` and `probabilities` come from a multi-label model, `parents` from a hierarchy."""

    label: str | None
    probability: float
    known_share: float
    id: str | int | None = None
    top: list[Ranked] = []
    labels: list[str] = []
    probabilities: list[float] = []
    parents: dict[str, float] = {}
    rule: str | None = None
    unknown_categories: list[str] = []


class Term(BaseModel):
    term: str
    contribution: float


class Span(BaseModel):
    """`start` and `end` count code points."""

    part: str
    start: int
    end: int
    text: str
    contribution: float


class Explanation(Prediction):
    """A contribution above 0 speaks for `likeliest`, and one below 0 against it.
    `rules` has each label that a rule gave, with its word. `retired` is true if the text gets no
    label because a retired one is likelier still."""

    likeliest: str
    threshold: float
    given: bool
    rules: dict[str, str] = {}
    retired: bool = False
    runner_up: str | None
    score: float
    terms: list[Term]
    spans: list[Span]
    legend: list[str]


class Drift(BaseModel):
    """Of the latest texts. `drifted` is null while it cannot be judged."""

    documents: int
    unanswered: float
    drifted: bool | None
    findings: list[str]


class Health(BaseModel):
    """`status` is "ok", or "stale" while `problem` keeps the model's file from being used."""

    status: str
    problem: str | None
    sha256: str
    labels: list[str]
    threshold: float
    thresholds: dict[str, float]
    multi_label: bool
    fields: list[str]
    categories: list[str]
    category_values: dict[str, list[str]]
    drift: Drift


class Refusal(BaseModel):
    detail: str


def described(answer: Any) -> dict[str, Any]:
    """The keywords of a route that takes a text or a list of them."""
    one = [Text.model_json_schema(), {"type": "string"}]
    schema = {"anyOf": [*one, {"type": "array", "items": {"anyOf": one}, "maxItems": LIST_LENGTH}]}
    content = {"application/json": {"schema": schema, "example": {"body": "球队夺得冠军"}}}
    parameters = [
        {"name": name, "in": "query", "schema": schema}
        for name, schema in Options.model_json_schema()["properties"].items()
    ]
    refusals = {
        400: "The body is not JSON, or the Host header is foreign.",
        408: "The body arrived too slowly.",
        413: f"The body has over {BODY_BYTES:,} bytes or {LIST_LENGTH:,} texts.",
        422: "A key or a value is wrong.",
    }
    return {
        "response_model": answer | list[answer],
        "responses": {
            code: {"model": Refusal, "description": why} for code, why in refusals.items()
        },
        "openapi_extra": {
            "requestBody": {"required": True, "content": content},
            "parameters": parameters,
        },
    }
