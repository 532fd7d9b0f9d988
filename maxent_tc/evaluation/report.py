"""An evaluation as one HTML page that needs no script and no other file."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence

from ..classifier import Classifier
from ..errors import MaxentError
from ..output.atomic import replacing
from ..validation.answers import Answers
from ..validation.metrics import Evaluation
from .mistakes import Mistake, mistakes_section
from .report_figures import (
    calibration_section,
    confusion_section,
    coverage_section,
    labels_section,
    learning_section,
    levels_section,
    threshold_in_force,
)
from .report_html import Words, page
from .seldom_given import findings

_SELDOM_LISTED = 5  # the table of labels has the rest


def write_report(
    path: str | os.PathLike[str],
    model: Classifier,
    evaluation: Evaluation | None,
    mistakes: Sequence[Mistake],
    language: str | None,
    folds: int = 0,
    precision: float | None = None,
    curve: Sequence[tuple[int, Answers]] = (),
) -> None:
    """`folds` is for an evaluation by cross-validation, and None for one that was not possible."""
    say = Words(language)
    if evaluation is None:
        sections = [f"<p>{say('There are too few documents to test the model.')}</p>"]
    else:
        whole = evaluation.unthresholded or evaluation
        sections = [
            f'<p class="lead">{say.sentences(*_opening(say, model, evaluation, folds))}</p>',
            *map(_warning, _warnings(say, model, evaluation, folds)),
            *(f"<p>{text}</p>" for text in _precision(say, model, evaluation, precision)),
            _figures(say, model, evaluation),
            *map(_warning, _seldom_given(say, model, evaluation)),
            levels_section(say, evaluation),
            labels_section(say, evaluation),
            "" if model.multi_label else confusion_section(say, evaluation),
            learning_section(say, curve),
            calibration_section(say, whole),
            coverage_section(say, evaluation),
            mistakes_section(say, mistakes, model.multi_label),
        ]
    with replacing(path) as file:
        file.write(page(say, say("Evaluation report"), sections).encode())


def _warning(text: str) -> str:
    return f'<p class="warning">{text}</p>'


def _seldom_given(say: Words, model: Classifier, found: Evaluation) -> Iterator[str]:
    for opening, labels, remedy in findings(model, found.seldom_given(), found.held_back()):
        counted = [say("{} (found {:,} of {:,})", say.text(c), *n) for c, n in labels.items()]
        yield say.sentences(say(opening, say.some(counted, _SELDOM_LISTED)), say(remedy))


def _opening(say: Words, model: Classifier, found: Evaluation, folds: int) -> Iterator[str]:
    """A few sentences for a reader who will go no further."""
    yield say("The model sorts texts under {:,} labels.", len(model.labels))
    if folds:
        yield say(
            "It was tested on {:,} documents by {}-fold cross-validation: each was answered by a "
            "model trained without it. Texts that are the same, or nearly so, count once.",
            *(found.documents, folds),
        )
    else:
        yield say("It was tested on {:,} documents whose labels are known.", found.documents)
    yield from _thresholds(say, model, found)
    if model.multi_label:
        yield say(
            "Of the labels that it gave, <b>{:.1%}</b> were right, and it found <b>{:.1%}</b> of "
            "the true ones.",
            *(found.micro.precision, found.micro.recall),
        )
    elif whole := found.unthresholded:
        if found.answered:
            yield say(
                "It answered <b>{:.1%}</b> of the documents, and <b>{:.1%}</b> of those answers "
                "were right.",
                *(found.answered / found.documents, found.micro.precision),
            )
        if found.unanswered:
            yield say("That leaves {:,} for a person to label.", found.unanswered)
        yield say("With no threshold, it would get {:.1%} of them all right.", whole.accuracy)
    else:
        yield say("It got <b>{:.1%}</b> of them right.", found.accuracy)
    mistake = "Its commonest mistake was to take {} for {}, in {:,} of the documents."
    if found.unthresholded:
        mistake = "Its commonest mistake would then be to take {} for {}, in {:,} of the documents."
    confusions = (found.unthresholded or found).commonest_confusions()
    for true, given, count in [each for each in confusions if each[1] is not None][:1]:
        yield say(mistake, say.text(true), say.text(given), count)
    if found.retired:
        yield say(
            "{:,} of the documents get no label under any threshold, as their likeliest label "
            "was retired.",
            found.retired,
        )


def _thresholds(say: Words, model: Classifier, found: Evaluation) -> Iterator[str]:
    if model.multi_label:
        yield say("It gives every label whose probability is at least {:g}.", found.threshold)
    elif found.threshold:
        yield say("It answers only when its probability is at least {:g}.", found.threshold)
    if own := [f"{say.text(label)} {p:g}" for label, p in found.thresholds.items()]:
        yield say("These labels have their own threshold: {}.", say.some(own))


def _precision(
    say: Words, model: Classifier, found: Evaluation, asked: float | None
) -> Iterator[str]:
    """The precision that was shown in training, or is asked for now, and what became of it."""
    shown = model.training.get("precision", {}).get("shown")
    if shown and found.threshold == model.threshold:
        parts = [say("The threshold was chosen for a precision of {:g}%.", 100 * shown)]
        if (verdict := found.verdict) and verdict.worse and not verdict.answers:
            parts.append(say("Here the model gave no label, so that no longer holds."))
        elif verdict and verdict.answers:
            lower = say(
                "Here the precision is lower than {:g}%, by more than chance.", 100 * verdict.wanted
            )
            parts.append(
                lower if verdict.worse else say("These documents do not show it to be lower.")
            )
            if labels := [say.text(c) for c, own in verdict.labels.items() if own.worse]:
                parts.append(say("It is lower for these labels: {}", say.some(labels)))
        yield say.sentences(*parts)
    if found.by_rules:
        right = say.stated(found.by_rules.accuracy, found.ruled)
        yield say(
            "Rules decided {:,} of the documents, and of those {} were right.", found.ruled, right
        )
    if asked:
        try:
            point = found.rounded(found.threshold_for(asked))
        except MaxentError:
            yield say("These documents cannot show a precision of {:g}%.", 100 * asked)
        else:
            yield say(
                "For a precision of {:g}%, set the threshold to <b>{}</b>. It covers {:.1%}.",
                *(100 * asked, point.threshold, point.coverage),
            )


def _warnings(say: Words, model: Classifier, found: Evaluation, folds: int) -> Iterator[str]:
    asked = model.training.get("precision") if folds else None
    if asked and asked["shown"] < asked["wanted"]:
        # Its figure is left out, as a reader in a hurry would take that for the model's.
        yield say("These documents cannot show as high a precision as was asked for.")
    if found.trained_on:
        yield say(
            "The model was trained on about {:,} of these documents, so the figures are higher "
            "than new text would give.",
            found.trained_on,
        )
    if absent := say.some(list(map(say.text, found.absent_labels))):
        yield say("No document tests these labels of the model: {}", absent)
    for was_retired, sentence in [
        (False, "The model does not know these labels, so their documents count as wrong: {}"),
        (True, "These labels were retired, so their documents count as wrong: {}"),
    ]:
        some = [c for c in found.unknown_labels if (c in model.header.edits.retired) == was_retired]
        if counted := [f"{say.text(c)} ({found.per_label[c].support:,})" for c in some]:
            yield say(sentence, say.some(counted))


def _figures(say: Words, model: Classifier, found: Evaluation) -> str:
    whole, figures = found.unthresholded or found, {}
    if model.multi_label:
        figures[say("micro F1")] = f"{found.micro.f1:.2%}"
        figures[say("exact match")] = f"{found.accuracy:.2%}"
        measure = say("Exact match is {}.", say.stated(found.accuracy, found.documents, False))
        rule = say("An exact match is a document given all its labels and no other.")
    elif found.unthresholded:
        figures[say("precision")] = f"{found.micro.precision:.2%}" if found.answered else "–"
        figures[say("coverage")] = f"{found.answered / found.documents:.2%}"
        figures[say("accuracy with no threshold")] = f"{whole.accuracy:.2%}"
        measure = say("Precision is {}.", say.stated(found.micro.precision, found.answered, False))
        rule = say("Precision is the share of answers that are right.")
    else:
        figures[say("accuracy")] = f"{found.accuracy:.2%}"
        measure = say("Accuracy is {}.", say.stated(found.accuracy, found.documents, False))
        rule = say("A document given no label counts as wrong.")
    if not found.unthresholded:
        figures[say("macro F1")] = f"{found.macro.f1:.2%}"
    figures |= {
        say("calibration error"): f"{whole.calibration_error:.3f}",
        say("documents"): f"{found.documents:,}",
        say("given no label"): f"{found.unanswered:,}",
    }
    cards = "".join(f"<div><b>{value}</b>{name}</div>" for name, value in figures.items())
    setting = say(
        "Recipe {}, {:,} labels, threshold {}.",
        *(say.source(model.recipe.name), len(model.labels), threshold_in_force(say, found)),
    )
    note = say.sentences(measure, rule, setting)
    return f'<div class="row figures">{cards}</div><p class="note">{note}</p>'
