import importlib.util
import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import maxent_tc
from maxent_tc.data import sample_path

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", params=["python", "numpy"])
def backend(request):
    if request.param == "numpy" and not all(map(importlib.util.find_spec, ["pluggy", "scipy"])):
        pytest.skip("the numpy extra is not installed")
    return request.param


@pytest.fixture(scope="session")
def corpora():
    folder = os.environ.get("MAXENT_TC_CORPORA")
    if not folder:
        pytest.skip("MAXENT_TC_CORPORA is not set")
    return Path(folder)


@pytest.fixture(scope="session")
def sample():
    """The packaged, model-written training documents."""
    return list(maxent_tc.read_corpus(sample_path("train")))


@pytest.fixture(scope="session")
def sample_test():
    return list(maxent_tc.read_corpus(sample_path("test")))


@pytest.fixture(scope="session")
def model(sample):
    return maxent_tc.train(sample, backend="python")
