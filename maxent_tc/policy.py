"""The one place where probabilities become an answer. Users edit it without training again."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import repeat
from numbers import Real
from typing import NamedTuple, Protocol

from .backends.counting import Block
from .backends.protocol import Arithmetic, Array, Sparse
from .errors import MaxentError
from .features.featuriser import Featuriser
from .features.text.patterns import has_word
from .hierarchy import Hierarchy, ancestors, either
from .maxent.evidence import Evidence
from .prediction import MultiLabelPrediction, Prediction


class Edits(NamedTuple):
    """What `edit` has changed. A column is a label as it was trained, which has weights."""

    names: Mapping[str, str] = {}  # by column, if it was renamed
    aliases: Mapping[str, str] = {}  # each former name that is no longer in use, to today's
    retired: Sequence[str] = ()
    rules: Sequence[tuple[str, str]] = ()  # a word and its label
    thresholds: Mapping[str, float] = {}  # of the labels that have their own


class Rule(NamedTuple):
    word: str
    spelling: str  # in a normalised text
    place: int  # of its label


class Policy(NamedTuple):
    """Which labels are given."""

    labels: Sequence[str]
    threshold: float = 0.0
    multi_label: bool = False
    hierarchy: Hierarchy | None = None
    columns: Sequence[Sequence[int]] = ()  # of each label, unless each has just its own
    thresholds: Sequence[float] = ()  # of each label, unless all have the same
    rules: Sequence[Rule] = ()
    ends_at_leaves: bool = False  # a label that is a parent is never the whole answer
    retired: Sequence[Sequence[int]] = ()  # the columns of each label that is no longer given

    def at(self, threshold: float | None) -> Policy:
        """With one threshold for every label, in place of its own."""
        if threshold is None:
            return self
        check_threshold(threshold)
        return self._replace(threshold=threshold, thresholds=(), ends_at_leaves=False)

    def rules_for(self, normalised: Iterable[str]) -> list[Rule]:
        """Those whose word is in one of a document's texts."""
        text = "\n".join(normalised)
        return [rule for rule in self.rules if has_word(text, rule.spelling)]


def edited(policy: Policy, edits: Edits, separator: str, normalise: Callable[[str], str]) -> Policy:
    """From the policy of the columns."""
    columns: dict[str, list[int]] = {label: [] for _, label in edits.rules}
    for place, column in enumerate(policy.labels):
        columns.setdefault(edits.names.get(column, column), []).append(place)
    labels = tuple(sorted(columns.keys() - set(edits.retired)))
    own = [edits.thresholds.get(label, policy.threshold) for label in labels]
    rules = [Rule(word, normalise(word), labels.index(label)) for word, label in edits.rules]
    above = {up for c in policy.labels for up in ancestors(c, separator)} if separator else set()
    learnt = {edits.names.get(column, column) for column in above.intersection(policy.labels)}
    return policy._replace(
        labels=labels,
        hierarchy=Hierarchy(labels, separator, sorted(learnt & {*labels})) if separator else None,
        columns=[columns[c] for c in labels] if edits.names or labels != policy.labels else (),
        retired=[columns[c] for c in edits.retired if c in columns],
        thresholds=own if edits.thresholds else (),
        rules=sorted(rules, key=lambda rule: -len(rule.spelling)),  # the longest word wins
    )


def decide(
    policy: Policy, p: list[float], best: int, known_share: float, rules: Sequence[Rule] = ()
) -> Prediction:
    """`p` has each column's probability, and `best` is the place of the highest."""
    labels, threshold, several, hierarchy, columns, thresholds, _, ends_at_leaves, retired = policy
    if not (several or hierarchy or columns or thresholds or rules):
        label = labels[best] if known_share and p[best] >= threshold else None
        fields = label, p[best], known_share, labels, p, () if label is None else (label,)
        # Prediction(...) would run a second Python function, which a headline would notice.
        return tuple.__new__(Prediction, (*fields, None, None))

    is_answered = bool(known_share)
    if columns:
        lost = [either([p[column] for column in label], several) for label in retired]
        p = [either([p[column] for column in label], several) for label in columns]
        is_answered &= several or max(lost, default=0.0) <= max(p)  # not the runner-up instead
    certain = {rule.place for rule in (rules if several else rules[:1])}
    if certain:
        p = [1.0 if c in certain else own if several else 0.0 for c, own in enumerate(p)]
    # A label that only rules give plays no part unless one of them has matched.
    absent = {c for c, its_columns in enumerate(columns) if not its_columns} - certain
    best, least = p.index(max(p)), thresholds or [threshold] * len(p)
    places = (range(len(p)) if several else [best]) if is_answered else sorted(certain)
    given = {labels[c]: p[c] for c in places if p[c] >= least[c] and c not in absent}
    parents = hierarchy.of_parents(p, several, absent) if hierarchy else None
    if hierarchy and parents:
        if is_answered and (several or not given):
            by_label = dict(zip(labels, thresholds, strict=False))
            given |= hierarchy.stand_ins(given, parents, threshold, by_label, several)
        if several:
            given = hierarchy.whole_paths(given, p, parents, ends_at_leaves)
    chosen = tuple(sorted(given, key=given.__getitem__, reverse=True))
    label, probability = (chosen[0], given[chosen[0]]) if chosen else (None, p[best])
    kind, rule = MultiLabelPrediction if several else Prediction, rules[0].word if rules else None
    return kind(label, probability, known_share, labels, p, chosen, parents, rule)


def check_threshold(threshold: float) -> None:
    if not (isinstance(threshold, Real) and 0 <= threshold <= 1):
        raise MaxentError(f"a threshold is a probability from 0 to 1, not {threshold!r}")


class Model(Protocol):
    """A `MaxentModel`, or a baseline that stands in for one."""

    @property
    def labels(self) -> Sequence[str]: ...
    def distributions(self, rows: Sparse, xp: Arithmetic, found: Evidence | None, /) -> Array: ...


def decide_all(
    policy: Policy, table: Array, known_shares: Array, xp: Arithmetic
) -> list[Prediction]:
    rows, winners, known = xp.to_rows(table), xp.best(table), xp.to_array(known_shares, "d")
    return list(map(decide, repeat(policy), rows, winners, known))


def predict(featuriser: Featuriser, model: Model, block: Block, policy: Policy) -> list[Prediction]:
    xp, evidence = featuriser.xp, featuriser.evidence(block)
    table = model.distributions(featuriser.rows(block), xp, evidence)
    return decide_all(policy, table, evidence.known_share, xp)
