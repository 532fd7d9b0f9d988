"""Accuracy on real text."""

from statistics import mean

import maxent_tc


def test_default_recipe_halves_the_papers_errors_on_fudan(corpora):
    # The backend is numpy where that is installed, and python otherwise.
    folds = [list(maxent_tc.read_corpus(corpora / f"fudan/fold{n}.jsonl.xz")) for n in (1, 2, 3)]
    assert sum(map(len, folds)) == 2308
    accuracies = []
    for test in folds:
        model = maxent_tc.train(item for fold in folds if fold is not test for item in fold)
        accuracies.append(maxent_tc.evaluate(model, test).accuracy)
    print(f"fudan, {model.training['backend']} backend: {mean(accuracies):.2%}", accuracies)
    assert mean(accuracies) >= 0.964


def test_the_fast_solver_does_not_oscillate_on_two_noisy_labels(corpora):
    reviews = maxent_tc.read_corpus(corpora / "takeaway/train.jsonl.xz")
    steps = []
    maxent_tc.train(reviews, smoothing="gaussian:100", iterations=16, progress=steps.append)
    gaps = [float(step.detail.split()[-1]) for step in steps if step.stage == "training"]
    assert len(gaps) == 16
    assert max(gaps[1:]) < gaps[0]
    assert gaps[-1] < 0.6 * gaps[0]
