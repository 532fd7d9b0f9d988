"""The table of answers, and the paired tests."""

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from maxent_tc.policy import Policy, decide
from maxent_tc.validation.answers import Answers
from maxent_tc.validation.significance import paired_test, standard_errors

LABELS = "cab"
THRESHOLDS = st.sampled_from([0.01, 0.3, 0.5, 0.9])
ROWS = st.lists(
    st.tuples(
        st.lists(st.sampled_from("abcd"), min_size=1, unique=True),
        st.lists(st.sampled_from([0.001, 0.05, 0.3, 0.6, 0.95]), min_size=3, max_size=3),
        st.sampled_from([0.0, 1.0]),
    ),
    min_size=1,
)


def table(rows, multi_label, threshold):
    answers, policy = Answers(multi_label, threshold), Policy(LABELS, threshold, multi_label)
    for truth, p, known_share in rows:
        found = decide(policy, p, p.index(max(p)), known_share)
        answers.add(tuple(truth if multi_label else truth[:1]), found)
    return answers


@given(ROWS, st.booleans(), THRESHOLDS, THRESHOLDS)
def test_another_threshold_gives_what_classifying_with_it_would(rows, multi_label, first, second):
    moved, direct = table(rows, multi_label, first).at(second), table(rows, multi_label, second)
    assert moved.given == direct.given
    assert moved.evaluation() == direct.evaluation()
    assert sum(moved.right()) / len(rows) == direct.evaluation().accuracy


def test_a_paired_test_counts_only_the_documents_that_differ():
    test = paired_test([True, True, False, False, False], [True, False, True, True, False])
    assert (test.documents, test.newly_right, test.newly_wrong, test.difference) == (5, 2, 1, 0.2)


def test_standard_errors_are_students_t():
    gains = [0.3, -0.1, 0.25, 0.0, 0.4]
    t = pytest.importorskip("scipy.stats").ttest_1samp(gains, 0).statistic
    assert standard_errors(gains) == pytest.approx(t)


@pytest.mark.parametrize(
    ("gains", "expected"),
    [([], 0), ([1], 0), ([0, 0], 0), ([1, 1], math.inf), ([-1, -1], -math.inf)],
)
def test_standard_errors_of_gains_with_no_spread(gains, expected):
    assert standard_errors(gains) == expected
