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
