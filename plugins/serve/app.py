"""The routes. Each takes the bare request, as FastAPI would read a declared body of any size, and
quote it in its errors. No rule is in middleware, which `include_router` would leave behind."""

from __future__ import annotations

import contextlib
import json
import os
import traceback
from collections import Counter
from collections.abc import AsyncIterator, Callable, Iterable
from dataclasses import replace
from typing import Any

from anyio import CapacityLimiter, to_thread
from fastapi import Depends, FastAPI, HTTPException, Request, Response
from starlette.requests import ClientDisconnect

from maxent_tc import Classifier, Document, Prediction, __version__
from maxent_tc.plugin import category_term, language_of

from . import openapi
from .hosts import check_host, name_of
from .live_model import LiveModel, State, log
from .messages import Options, body_of, document_of, options_of, parsed, text_of
from .page import page_for

# A request this small takes less time than handing it to a thread would.
_INLINE_BYTES = 2048
# More threads would finish no sooner, and would take the interpreter from the short requests.
_THREADS = 2

_Work = Callable[[State, list[Document], Options], list[dict[str, Any]]]
_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


def build(path: str | os.PathLike[str], language: str | None, hosts: Iterable[str]) -> FastAPI:
    language, live = language_of(language), LiveModel(path)
    threads = CapacityLimiter(_THREADS)
    allowed = frozenset(map(name_of, [hosts] if isinstance(hosts, str) else hosts))

    @contextlib.asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        live.watch()
        yield
        live.stop()

    async def admit(request: Request) -> None:
        check_host(request, allowed)
        live.watch()  # an application that is mounted in another has no lifespan

    # FastAPI's pages of documentation load their scripts from another site, and its own
    # /openapi.json runs no dependencies.
    app = FastAPI(
        title="maxent_tc",
        version=__version__,
        openapi_url=None,
        lifespan=lifespan,
        dependencies=[Depends(admit)],
    )

    async def answer(request: Request, work: _Work) -> Response:
        try:
            data, options = await body_of(request), options_of(request)
            state = live.state
            if work is _classified and len(data) <= _INLINE_BYTES:
                return _answer(work, state, data, options)
            return await to_thread.run_sync(_answer, work, state, data, options, limiter=threads)
        except ClientDisconnect:
            return Response(status_code=400)
        except HTTPException:
            raise
        except Exception as error:  # its message may quote the text, so only its place is logged
            place = "".join(traceback.format_tb(error.__traceback__))
            log.error("A request failed with %s:\n%s", type(error).__name__, place)
            return _json({"detail": "the model failed on this request"}, 500)

    @app.post("/classify", **openapi.described(openapi.Prediction))
    async def classify(request: Request) -> Response:
        """Label a text, or each text of a list."""
        return await answer(request, _classified)

    @app.post("/explain", **openapi.described(openapi.Explanation))
    async def explain(request: Request) -> Response:
        """Label a text, and say which parts of it led there. `top` also limits the terms."""
        return await answer(request, _explanations)

    @app.head("/health", include_in_schema=False)
    @app.get("/health", response_model=openapi.Health)
    async def health() -> Response:
        """Describe the model in use, whether it is the one in the file, and any drift."""
        model, sha256, watch, recent, values, _, problem = live.state
        return _json(
            {
                "status": "stale" if problem else "ok",
                "problem": problem,
                "sha256": sha256,
                "labels": model.labels,
                "threshold": model.threshold,
                "thresholds": dict(model.header.edits.thresholds),
                "multi_label": model.multi_label,
                "fields": model.fields,
                "categories": model.categories,
                "category_values": values,
                "drift": watch.drift(Counter(recent.copy())).to_dict(),
            }
        )

    @app.api_route("/openapi.json", methods=["GET", "HEAD"], include_in_schema=False)
    async def description(request: Request) -> Response:
        root = request.scope.get("root_path", "").rstrip("/")  # the path may or may not have it
        prefix = root + request.scope["path"].removesuffix("/openapi.json").removeprefix(root)
        return _json(({"servers": [{"url": prefix}]} if prefix else {}) | app.openapi())

    @app.get("/", include_in_schema=False)
    async def page() -> Response:
        return page_for(language)

    return app


def _answer(work: _Work, state: State, data: bytes, options: Options) -> Response:
    value = parsed(data)
    if isinstance(value, list):
        texts = [text_of(item, f"item {number}") for number, item in enumerate(value, 1)]
    else:
        texts = [text_of(value, "the request")]
    documents = [document_of(text, state.model) for text in texts]
    found = work(state, documents, options)
    for document, own in zip(documents, found, strict=True):
        if document.categories and (unknown := _unknown_categories(state, document)):
            own["unknown_categories"] = unknown
    answers = [
        own if text.id is None else {"id": text.id} | own
        for text, own in zip(texts, found, strict=True)
    ]
    return _json(answers if isinstance(value, list) else answers[0])


def _unknown_categories(state: State, document: Document) -> list[str]:
    """The names of those whose value the model has never seen, and so makes no use of."""
    terms = {name: category_term((name, value)) for name, value in document.categories.items()}
    return [name for name, term in terms.items() if term and term not in state.flags]


def _predictions(
    model: Classifier, documents: list[Document], options: Options
) -> list[Prediction]:
    if len(documents) == 1:
        return [model.classify(documents[0], threshold=options.threshold)]
    return list(model.classify_many(documents, threshold=options.threshold))


def _classified(state: State, documents: list[Document], options: Options) -> list[dict[str, Any]]:
    predictions = _predictions(state.model, documents, options)
    state.recent.extend(list(map(state.watch.outcome, predictions)))
    return [prediction.to_dict(options.top) for prediction in predictions]


def _explanations(
    state: State, documents: list[Document], options: Options
) -> list[dict[str, Any]]:
    """These do not count towards drift, as the page sends one for each key that is typed."""
    predictions = _predictions(state.model, documents, options)
    answers = []
    for why, prediction in zip(map(state.model.explain, documents), predictions, strict=True):
        threshold = why.threshold if options.threshold is None else options.threshold
        as_asked = replace(why, prediction=prediction, threshold=threshold).to_dict(options.top)
        answers.append(as_asked | prediction.to_dict(options.top) | {"likeliest": why.label})
    return answers


def _json(value: object, status: int = 200) -> Response:
    # A label may hold a lone surrogate, and Python's escape for one is also JSON's.
    data = _encode(value).encode("utf-8", "backslashreplace")
    return Response(data, status, media_type="application/json")
