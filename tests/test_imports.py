"""The shape of the code: who may import whom."""

import ast
import configparser
import graphlib
import importlib.util
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import maxent_tc

ROOT = Path(__file__).parent.parent
FOLDERS = {"maxent_tc": ROOT / "maxent_tc", "maxent_tc_plugins": ROOT / "plugins"}

# The README lists the stages. Each may import itself, those before it, and the basics, which are
# the modules and folders that it does not list.
LAYOUT = (ROOT / "README.md").read_text("utf-8").partition("## Layout")[2]
STAGES = [*re.findall(r"(?m)^\| `(\w+)(?:/|\.py)`", LAYOUT), "__main__", "__init__"]
# A backend serves two stages, and this part of it belongs to the later one.
PARTS = {"backends.python.terms": "features"}
# Made on first use: these let a backend count, and give a classifier its convenient methods.
LATE_IMPORTS = {
    ("maxent_tc.backends.python.__init__", "maxent_tc.backends.python.terms"),
    ("maxent_tc.classifier", "maxent_tc.explain.explanation"),
    ("maxent_tc.training.report", "maxent_tc.evaluation.evaluate"),
}
PUBLIC = {"maxent_tc", "maxent_tc.plugin", "maxent_tc.hooks"}


def modules_of(package):
    """Each file by its dotted name, which keeps a final __init__."""
    folder = FOLDERS[package]
    return {
        ".".join([package, *path.relative_to(folder).with_suffix("").parts]): path
        for path in sorted(folder.rglob("*.py"))
    }


CORE, PLUGINS = modules_of("maxent_tc"), modules_of("maxent_tc_plugins")


def imports_of(module):
    """The modules that a file imports, at any depth of its code, other than for its types."""
    files = CORE | PLUGINS
    tree = ast.parse(files[module].read_bytes())
    tree.body = [n for n in tree.body if getattr(getattr(n, "test", 0), "id", 0) != "TYPE_CHECKING"]
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            relative = "." * node.level + (node.module or "")
            base = importlib.util.resolve_name(relative, module.rpartition(".")[0])
            for alias in node.names:
                name = f"{base}.{alias.name}"
                if name in files or f"{name}.__init__" in files:
                    yield name
                elif alias.name != "__version__":
                    yield base


def rank(module):
    stage = PARTS.get(module.partition(".")[2]) or [*module.split("."), "__init__"][1]
    return STAGES.index(stage) if stage in STAGES else -1


def top(module):
    return module.partition(".")[0]


def setup_cfg():
    config = configparser.ConfigParser()
    config.read(ROOT / "setup.cfg", encoding="utf-8")
    return config


def test_the_core_imports_only_the_standard_library_bar_pluggy():
    outside = {
        (module, name)
        for module in CORE
        for name in imports_of(module)
        if top(name) not in {"maxent_tc", *sys.stdlib_module_names}
    }
    assert outside == {("maxent_tc.hooks", "pluggy")}


def test_a_stage_imports_only_from_earlier_stages():
    folders = {path.parent.name for path in FOLDERS["maxent_tc"].glob("*/__init__.py")}
    assert folders - set(STAGES) == {"data", "support"}
    backwards = {
        (module, name)
        for module in CORE
        for name in imports_of(module)
        if top(name) == "maxent_tc" and rank(name) > rank(module)
        # The command line is a user of the public names like any other.
        if not (name == "maxent_tc" and module.startswith("maxent_tc.cli."))
    }
    assert backwards == LATE_IMPORTS


def test_the_imports_have_no_circle():
    graph = {
        module.removesuffix(".__init__"): set(imports_of(module)) - {"maxent_tc"}
        for module in CORE | PLUGINS
    }
    order = list(graphlib.TopologicalSorter(graph).static_order())  # a circle raises CycleError
    assert order.index("maxent_tc.maxent.dual") < order.index("maxent_tc.training.train")


def loaded_by(modules):
    code = f"import sys, {', '.join(modules)}; print(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", code], text=True).split())


def test_importing_a_stage_loads_no_later_one():
    modules = [name.removesuffix(".__init__") for name in CORE]
    for stage in range(-1, STAGES.index("cli")):
        own = [name for name in modules if rank(name) == stage and name != "maxent_tc.hooks"]
        loaded = loaded_by(own) & set(modules) - {"maxent_tc"}
        assert max(map(rank, loaded)) == stage, own


def test_maxent_knows_nothing_about_text():
    code = """
import sys
from maxent_tc import EventCollection, fit
fit(EventCollection([(["a"], 0), (["b"], 1)]), iterations=2, backend="python")
print(*sys.modules)
"""
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    loaded |= loaded_by(name for name in CORE if ".maxent." in name and "__" not in name)
    about_text = ("maxent_tc.features", "maxent_tc.corpus", "maxent_tc.document")
    assert [name for name in loaded if name.startswith(about_text)] == []


def test_plugins_use_only_public_modules():
    used = {name for module in PLUGINS for name in imports_of(module) if top(name) == "maxent_tc"}
    assert {"maxent_tc.hooks"} <= used <= PUBLIC


def test_loading_the_entry_points_imports_no_library():
    pytest.importorskip("pluggy")
    lines = setup_cfg()["options.entry_points"]["maxent_tc"].strip().splitlines()
    entries = {line.partition("=")[2].strip() for line in lines}
    assert entries == {module for module in PLUGINS if module.endswith("_plugin")}
    code = f"""
import sys
from maxent_tc import hooks
before = set(sys.modules)
import {", ".join(entries)}
for plugin in [{", ".join(entries)}]:
    for hook in set(hooks.HOOKS.values()) & set(dir(plugin)):
        getattr(plugin, hook)()
print(*set(sys.modules) - before)
"""
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert set(map(top, loaded)) - sys.stdlib_module_names <= set(FOLDERS)


def test_classifying_imports_neither_pluggy_nor_training(model, tmp_path):
    model.save(tmp_path / "m")
    code = "import sys, maxent_tc; maxent_tc.load(sys.argv[1]).classify('a'); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code, tmp_path / "m"], text=True)
    watched = {"maxent_tc.classifier", "maxent_tc.training", "pluggy", "numpy"}
    assert watched & set(loaded.split()) == {"maxent_tc.classifier"}


ALONE = """
import importlib.util, sys
sys.path.insert(0, ".")
assert not importlib.util.find_spec("pluggy")
import maxent_tc
from maxent_tc.data import sample_path
maxent_tc.train(maxent_tc.read_corpus(sample_path("train"))).save("m")
print(maxent_tc.evaluate(maxent_tc.load("m"), maxent_tc.read_corpus(sample_path("test"))).accuracy)
"""


def test_a_copy_of_the_core_works_with_nothing_installed(tmp_path):
    shutil.copytree(FOLDERS["maxent_tc"], tmp_path / "maxent_tc")
    command = [sys.executable, "-I", "-S", "-W", "error", "-c", ALONE]
    assert float(subprocess.check_output(command, cwd=tmp_path)) >= 11 / 12


def test_a_copy_of_the_core_beside_pluggy_says_how_to_get_the_plugins(tmp_path):
    shutil.copytree(Path(pytest.importorskip("pluggy").__file__).parent, tmp_path / "pluggy")
    shutil.copytree(FOLDERS["maxent_tc"], tmp_path / "maxent_tc")
    command = [sys.executable, "-E", "-S", "-c", "import maxent_tc; maxent_tc.make_recipe('paper')"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert run.stderr.endswith("need maxent_tc installed: pip install .)\n")


def test_setup_cfg_lists_every_package():
    packages = {module.rpartition(".")[0] for module in CORE | PLUGINS}
    assert set(setup_cfg()["options"]["packages"].split()) == packages


def test_type_checkers_see_the_public_names_that_programs_get():
    tree = ast.parse(CORE["maxent_tc.__init__"].read_bytes())
    typed = {node.asname for node in ast.walk(tree) if isinstance(node, ast.alias) and node.asname}
    assert typed == {name for name in maxent_tc.__all__ if getattr(maxent_tc, name)}
