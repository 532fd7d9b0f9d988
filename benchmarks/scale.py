"""The peak memory of the whole process, training with numpy on a stream of generated documents."""

from meters import in_own_process, peak_bytes, timed
from tables import Check, markdown

import maxent_tc

# Documents, labels, words, words in a document, and whether each word is to be exactly one term.
CASES = {
    "A million short documents, 20 labels": ((1_000_000, 20, 50_000, 10, False), 2),
    "50,000 documents, 1,000 labels, 100,000 terms": ((50_000, 1000, 100_000, 100, True), 4),
    "3,000 labels of 5 short documents": ((15_000, 3000, 100_000, 9, False), 1),
    "10,000 labels of 5 short documents": ((50_000, 10_000, 100_000, 9, False), 4),
}


def generate(documents, labels, words, length, separator=""):
    """Two-character words by Zipf's law. For a third of them, each label has its own ranking."""
    import numpy as np

    random = np.random.default_rng(0)
    pairs = random.choice(3000**2, words, replace=False).tolist()
    vocabulary = [chr(0x4E00 + pair // 3000) + chr(0x4E00 + pair % 3000) for pair in pairs]
    zipf = np.cumsum(1 / np.arange(1, words + 1))
    for start in range(0, documents, 1000):
        outcomes = np.arange(start, min(start + 1000, documents)) % labels
        ranks = np.searchsorted(zipf, zipf[-1] * random.random((len(outcomes), length)))
        shifts = (random.random(ranks.shape) < 1 / 3) * outcomes[:, None] * (words // labels)
        for outcome, row in zip(outcomes, ((ranks + shifts) % words).tolist(), strict=True):
            body = separator.join([vocabulary[word] for word in row])
            yield maxent_tc.Document(body, label=f"label{outcome}")


def train_generated(documents, labels, words, length, as_words):
    stream = generate(documents, labels, words, length, " " if as_words else "")
    options = {"segmenter": "spaces", "cutoff": 1} if as_words else {}
    seconds, model = timed(maxent_tc.train, stream, backend="numpy", **options)
    return {"seconds": seconds, "bytes": peak_bytes(), "terms": model.training["terms"]}


def measure(corpora):
    return {case: in_own_process(train_generated, *shape) for case, (shape, _) in CASES.items()}


def checks(results):
    for case, found in results.items():
        bounds, values = {"numpy": CASES[case][1]}, {"numpy": found["bytes"] / 1e9}
        yield Check(case, "generated", "≤", bounds, values, "{:.2f} GB")


def details(results):
    rows = [
        [case, f"{f['terms']:,}", f"{f['seconds']:.1f}", f"{f['bytes'] / 1e6:,.0f}"]
        for case, f in results.items()
    ]
    return markdown(["Generated data", "Terms kept", "Seconds, with generating", "Peak MB"], rows)
