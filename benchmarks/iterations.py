"""One GIS or IIS iteration against NLTK's, on the same words as binary features."""

import signal
from itertools import pairwise
from statistics import median

from contenders import BACKENDS
from corpus_files import read
from meters import in_own_process, timed
from tables import Check, markdown

import maxent_tc

CORPUS = "fudan"
# On long documents NLTK's IIS overflows to NaN, and then takes all of its 300 Newton steps.
PATIENCE = 40  # seconds


def events_of(split):
    extractor = maxent_tc.make_recipe("paper", segmenter="rjieba").extractor()
    return [
        (dict.fromkeys(extractor.words(d.title, d.body), 1), d.label) for d in read(split.train)
    ]


def our_iteration(events, trainer, backend):
    collection = maxent_tc.EventCollection(events)
    model = maxent_tc.fit(
        collection, trainer, iterations=8, tolerance=0, backend=backend, trace=True
    )
    return median(after.seconds - before.seconds for before, after in pairwise(model.trace))


def give_up(*_):
    raise TimeoutError


def nltk_iteration(events, trainer):
    from nltk.classify import maxent

    kind = maxent.GISEncoding if trainer == "gis" else maxent.BinaryMaxentFeatureEncoding
    encoding = kind.train(events)
    set_up, _ = timed(maxent.calculate_empirical_fcount, events, encoding)
    signal.signal(signal.SIGALRM, give_up)
    signal.setitimer(signal.ITIMER_REAL, set_up + PATIENCE)
    try:
        # NLTK counts from 1: this is one update, and stops before its check of the likelihood.
        whole, _ = timed(maxent.MaxentClassifier.train, events, trainer, 0, encoding, max_iter=2)
    except TimeoutError:
        return PATIENCE
    finally:
        signal.alarm(0)
    return whole - set_up


def measure(corpora):
    if CORPUS not in corpora:
        return {}
    events = in_own_process(events_of, corpora[CORPUS][0])
    return {
        trainer: {b: in_own_process(our_iteration, events, trainer, b) for b in BACKENDS}
        | {"nltk": in_own_process(nltk_iteration, events, trainer)}
        for trainer in ("gis", "iis")
    }


def checks(results):
    for trainer, seconds in results.items():
        values = {backend: seconds["nltk"] / seconds[backend] for backend in BACKENDS}
        what = f"One {trainer.upper()} iteration, against nltk"
        if seconds["nltk"] == PATIENCE:
            what += f" (a lower bound: nltk was stopped after {PATIENCE} s)"
        yield Check(what, CORPUS, "≥", {"numpy": 500, "python": 25}, values, "{:,.0f}x")


def details(results):
    names = [*BACKENDS, "nltk"]
    rows = [[t.upper(), *(f"{1000 * s[name]:,.1f}" for name in names)] for t, s in results.items()]
    return markdown(["Milliseconds an iteration", *names], rows)
