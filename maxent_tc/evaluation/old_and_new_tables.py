"""An old model against a new one, as tables and a verdict in words."""

from __future__ import annotations

from ..validation.metrics import Scores
from ..validation.significance import BRIEF, stated
from .old_and_new import IN_USE, NO_THRESHOLDS, OLD_LABELS, ModelComparison
from .tables import Table, own_thresholds, p_value, percent

_ROWS_LISTED = 50
_NO_SCORES = Scores(0, 0, 0, 0)


def model_tables(found: ModelComparison) -> list[Table]:
    tables = [_figures(found), _tests(found), _labels(found)]
    if wrong := found.newly_wrong:
        rows = [
            [row.id, row.text, *("|".join(own) or "(none)" for own in (row.true, row.old, row.new))]
            for row in wrong[:_ROWS_LISTED]
        ]
        rest = f", of which the first {len(rows)}; --json has all" if len(rows) < len(wrong) else ""
        header = ["id", "text", "true", "old", "new"]
        tables.append(Table(f"Newly wrong ({len(wrong):,}{rest})", [header, *rows], len(header)))
    return tables


def _figures(found: ModelComparison) -> Table:
    documents, several = (
        found.tests[IN_USE].documents,
        found.old.multi_label | found.new.multi_label,
    )
    measure = "exact match" if several else "accuracy"
    rows = [
        ["", f"{measure} {BRIEF}", "threshold", "no label", "precision", "micro F1", "macro F1"]
    ]
    for name, result in (("old", found.old), ("new", found.new)):
        accuracy, micro, macro, _, unanswered = result.figures
        right = stated(accuracy, documents, brief=True)
        shares = [f"{share:.2%}" for share in (micro.precision, micro.f1, macro.f1)]
        threshold = f"{result.threshold:g}"
        if result.thresholds:
            threshold += f" ({own_thresholds(result.thresholds)})"
        rows.append([name, right, threshold, f"{unanswered:,}", *shares])
    return Table(f"Old model against new ({documents:,} documents)", rows)


def _tests(found: ModelComparison) -> Table:
    rows = [["", "documents", f"change {BRIEF}", "newly right", "newly wrong", "p"]]
    for name, (documents, difference, (low, high), right, wrong, p) in found.tests.items():
        change = f"{100 * difference:+.2f} ({100 * low:+.1f} to {100 * high:+.1f})"
        rows.append([name, f"{documents:,}", change, f"{right:,}", f"{wrong:,}", p_value(p)])
    return Table("Paired tests (exact McNemar), in points", rows)


def _labels(found: ModelComparison) -> Table:
    old, new = found.old.figures.per_label, found.new.figures.per_label
    had, has = set(found.old.labels), set(found.new.labels)
    added, dropped = has - had, had - has
    pairs = {
        label: (old.get(label, _NO_SCORES), new.get(label, _NO_SCORES))
        for label in sorted({*old, *new, *added, *dropped})
    }
    rows = [["label", "documents", "old recall", "new recall", "old F1", "new F1", "change in F1"]]
    for label in sorted(pairs, key=lambda label: pairs[label][1].f1 - pairs[label][0].f1):
        before, after = pairs[label]
        note = " (new label)" if label in added else " (dropped)" if label in dropped else ""
        cells = [*map(percent, (before.recall, after.recall, before.f1, after.f1))]
        cells.append(f"{100 * (after.f1 - before.f1):+.2f}")
        rows.append([label + note, f"{after.support:,}", *(cells if after.support else "-" * 5)])
    return Table("Each label, in percent, the greatest loss first", rows)


def verdict_lines(found: ModelComparison) -> list[str]:
    """They hold no text of the user's, so they need no escaping."""
    tests, lines = found.tests, []
    if bare := tests.get(NO_THRESHOLDS):
        lines.append(
            "The thresholds differ, and a document that gets no label counts as wrong. "
            f'The test "{NO_THRESHOLDS}" takes each model\'s likeliest label.'
        )
        if tests[IN_USE].worse and not bare.worse:
            lines.append("The loss in use is significant only with the thresholds applied.")
    if familiar := tests.get(OLD_LABELS):
        others = tests[IN_USE].documents - familiar.documents
        lines.append(
            f"{others:,} document(s) have a label that the old model cannot give. "
            f'The test "{OLD_LABELS}" leaves them out'
            + (", and there the new model is significantly worse." if familiar.worse else ".")
        )
    for name, result in (("old", found.old), ("new", found.new)):
        if result.trained_on:
            lines.append(f"The {name} model was trained on test documents, which flatters it.")
    lowest = min(test.interval[0] for name, test in tests.items() if name != OLD_LABELS)
    failed = [name for name, test in tests.items() if name != OLD_LABELS and test.worse]
    verdicts = {
        "worse": f"the new model is worse. It gets fewer documents right {' and '.join(failed)}, "
        "by more than chance.",
        "better": "the new model is better, by more than chance.",
        "no clear difference": "there is no clear difference between the models.",
        "too few documents": "the test set is too small to tell. "
        f"A loss of up to {-100 * lowest:.1f} points is not ruled out.",
    }
    return [*lines, f"Verdict: {verdicts[found.verdict]}"]
