import math
from decimal import Decimal
from fractions import Fraction
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from maxent_tc import EventCollection, MaxentError, fit


def contents(events):
    offsets, columns, values, _ = events.contexts
    return [
        ({events.predicates[columns[i]]: values[i] for i in range(*span)}, events.labels[o], w)
        for span, o, w in zip(pairwise(offsets), events.outcomes, events.weights, strict=True)
    ]


def test_lists_are_counted_and_mappings_taken_as_they_are():
    events = EventCollection([(["球", "赛", "球"], "体育"), ({"股": 2.5, "球": 0}, "财经", 3)])
    assert contents(events) == [({"球": 2, "赛": 1}, "体育", 1), ({"股": 2.5}, "财经", 3)]
    assert len(events) == 2


def test_streams_are_read_once():
    stream = ((iter([number, "shared"]), number % 2) for number in range(3))
    assert contents(EventCollection(stream, cutoff=2)) == [({"shared": 1}, n, 1) for n in (0, 1, 0)]


@given(
    st.lists(
        st.tuples(
            st.dictionaries(st.integers(0, 6), st.integers(-3, 3)),
            st.sampled_from("abc"),
            st.sampled_from([0, 0.5, 1, 7]),
        )
    ),
    st.integers(1, 4),
)
def test_the_cutoff_counts_events_and_weight_zero_is_never_seen(given_events, cutoff):
    seen = [event for event in given_events if event[2]]
    common = {p for p in range(7) if sum(bool(context.get(p)) for context, _, _ in seen) >= cutoff}
    events = EventCollection(given_events, cutoff)
    assert sorted(events.predicates) == sorted(common)
    assert events.labels == sorted({label for _, label, _ in seen})
    assert contents(events) == [
        ({p: value for p, value in context.items() if value and p in common}, label, weight)
        for context, label, weight in seen
    ]


def test_predicates_and_labels_are_anything_hashable(backend):
    events = [([("prev", "the")], 0), ([frozenset("ab")], "0"), ([None], (1, 2)), ([3.5], b"x")]
    model = fit(EventCollection(events), "iis", smoothing="gaussian:10", backend=backend)
    for context, label in events:
        p = model.probabilities(context)
        assert max(p, key=p.get) == label
    assert list(model.probabilities(["unknown"]).values()) == [0.25] * 4


@pytest.mark.parametrize("number", [Fraction(1, 2), Decimal("0.5"), True])
def test_any_kind_of_number_is_a_value_or_a_weight(number):
    events = EventCollection([({"a": number}, "x", number)])
    assert contents(events) == [({"a": float(number)}, "x", float(number))]


@pytest.mark.parametrize(
    ("event", "cause"),
    [
        ("ab", r"give \(context, label\)"),
        (None, r"give \(context, label\)"),
        ((["a"],), r"give \(context, label\)"),
        ((["a"], "x", 1, 1), r"give \(context, label\)"),
        (("正文", "x"), "a mapping or a list"),
        ((b"text", "x"), "a mapping or a list"),
        ((None, "x"), "a mapping or a list"),
        (([["a", 1]], "x"), "hashable"),
        *[
            (({"a": value}, "x"), "'a' needs a finite number")
            for value in (math.nan, math.inf, 1e39, 10**400, 1j, [1])
        ],
        (({"a": ("b", [])}, "x"), "hashable"),
        *[((["a"], label), "one label") for label in (None, math.nan, ["x", "y"], ("x", []))],
        *[((["a"], "x", weight), "weight") for weight in (-1, math.nan, math.inf, "2", None)],
    ],
)
def test_a_bad_event_is_named(event, cause):
    with pytest.raises(MaxentError, match=f"event 2: .*{cause}"):
        EventCollection([(["a"], "x"), event])


@pytest.mark.parametrize("cutoff", [0, -1, 1.5, "2", None])
def test_a_bad_cutoff_is_refused(cutoff):
    with pytest.raises(MaxentError, match="cutoff"):
        EventCollection([], cutoff)


@pytest.mark.parametrize(
    ("events", "cause"),
    [
        (EventCollection([]), "no documents"),
        (EventCollection([(["a"], "x"), (["b"], "x")]), "only one label, 'x'"),
        (EventCollection([(["a"], "x"), (["b"], "y", 0)]), "only one label, 'x'"),
        (EventCollection([(["a"], "x"), (["b"], "y")], cutoff=2), "cutoff"),
        ({"a": "x"}, "takes .context, label. pairs"),
    ],
)
def test_events_that_teach_nothing_are_refused(events, cause):
    with pytest.raises(MaxentError, match=cause):
        fit(events)
