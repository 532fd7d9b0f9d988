import importlib.util
import os
import random
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import maxent_tc
from maxent_tc.data import sample_path
from maxent_tc.validation.answers import Answers

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

# Tests that read real data, start processes or train many models are marked `slow`. So are
# those of training and evaluation on the python backend, whose twins on numpy stay.
SLOW_FIXTURES = {"corpora", "spacy_vectors"}
SLOW_FILES = """
    test_archives test_benchmarks test_browser test_cluster test_examples test_export test_limits
    test_overwriting test_serve test_shrinking test_several_labels_measured test_tune
""".split()


@pytest.hookimpl(tryfirst=True)  # before -m selects
def pytest_collection_modifyitems(items):
    for item in items:
        fixtures, file = set(item.fixturenames), item.path.stem
        starts_commands = "cli" in fixtures and file != "test_cli"  # which tries each command
        on_python = "backend" in fixtures and item.callspec.params["backend"] == "python"
        trains_slowly = on_python and item.path.parent.name in ("training", "evaluation")
        if fixtures & SLOW_FIXTURES or file in SLOW_FILES or starts_commands or trains_slowly:
            item.add_marker(pytest.mark.slow)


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


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """Keep tests, and the commands that they run, out of the user's cache."""
    folder = tmp_path_factory.mktemp("cache")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MAXENT_TC_CACHE", str(folder))
        yield folder


@pytest.fixture(scope="session")
def vectors_extra():
    if not all(map(importlib.util.find_spec, ["pluggy", "gensim", "spacy", "platformdirs"])):
        pytest.skip("the vectors extra is not installed")


@pytest.fixture(scope="session")
def spacy_vectors(vectors_extra):
    """The folder of the real zh_core_web_md."""
    folder = os.environ.get("MAXENT_TC_VECTORS")
    if not folder:
        pytest.skip("MAXENT_TC_VECTORS is not set")
    return Path(folder)


# No character of the last three words of a cluster is in the packaged training documents.
CLUSTERS = {
    "体育": "体育 比赛 球队 冠军 球员 教练 联赛 决赛 足球 篮球 摔跤 冰壶 帆船",
    "财经": "财经 银行 利率 股市 基金 投资 经济 市场 贷款 央行 赊账 佣酬 賬簿",
    "科技": "科技 芯片 手机 软件 算法 电脑 网络 数据 智能 卫星 黑匣 硅锗 鼠键",
    "健康": "健康 医生 医院 患者 疫苗 治疗 睡眠 血压 饮食 疾病 瘫痪 痉挛 癫痫",
}


@pytest.fixture(scope="session")
def small_vectors(vectors_extra, tmp_path_factory):
    """A made-up word2vec text file, in which the words of each of CLUSTERS lie close together."""
    noise, lines = random.Random(0), []
    for words in zip(*map(str.split, CLUSTERS.values()), strict=True):
        for cluster, word in enumerate(words):
            numbers = [(axis == cluster) + noise.gauss(0, 0.03) for axis in range(8)]
            lines.append(" ".join([word, *(f"{number:.4f}" for number in numbers)]))
    path = tmp_path_factory.mktemp("vectors") / "small.vec"
    path.write_text("\n".join([f"{len(lines)} 8", *lines, ""]), "utf-8")
    return path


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


@pytest.fixture(scope="session")
def summarise():
    """The evaluation of (true label, answer or None, probability) for each document."""

    def evaluation(results):
        answers = Answers(multi_label=False)
        for true, label, p in results:
            chosen = (label,) if label else ()
            answers.add((true,), maxent_tc.Prediction(label, p, len(chosen), chosen, [p], chosen))
        return answers.evaluation()

    return evaluation
