import importlib.util
import os
import subprocess
import sys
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


@pytest.fixture(scope="session")
def model_path(model, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "news.model"
    model.save(path)
    return path


@pytest.fixture
def cli(tmp_path):
    """Run the command as a user would, in a scratch folder. It must end without a traceback."""

    def run(*arguments, stdin=b"", status=0, env=None):
        done = subprocess.run(
            [sys.executable, "-m", "maxent_tc", *map(str, arguments)],
            input=stdin.encode() if isinstance(stdin, str) else stdin,
            capture_output=True,
            cwd=tmp_path,
            env=os.environ | {"PYTHONIOENCODING": "utf-8"} | (env or {}),
            check=False,
        )
        done.stdout = done.stdout.decode(errors="replace")
        done.stderr = done.stderr.decode(errors="replace")
        assert "Traceback" not in done.stderr, done.stderr
        assert done.returncode == status, done.stderr
        return done

    return run
