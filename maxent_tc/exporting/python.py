"""One Python source file: the definitions that `Standalone` needs, copied from the core."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from typing import NamedTuple

from .. import __version__
from ..classifier import Classifier
from .data import model_data
from .sources import source_of

# In an order in which each finds what it needs. Their definitions share one namespace.
_MODULES = """
    errors support/limits document backends/counting backends/python/lanes
    features/text/markup features/text/normalise features/text/segment features/text/terms
    features/text/characters features/text/patterns
    features/documents maxent/evidence features/evidence maxent/links
    maxent/calibration hierarchy prediction policy
    storage/lines storage/planes runtime/table
    runtime/scorer exporting/standalone
""".split()
_FILE = '''\
"""A Chinese text classifier, exported by maxent_tc {version}. It needs only Python 3.10 or later.

    classify(body, title="", *, fields=None, categories=None, threshold=None, top=None)

That returns a dict with the label and its probability. As a command, this file labels each
argument, or else each line of its input.
"""

from __future__ import annotations

{imports}

{code}

MODEL = {{
{model}
}}
_model = Standalone(MODEL)
classify, labels = _model.classify, _model.policy.labels

if __name__ == "__main__":
\t_model.main()
'''


class _Definition(NamedTuple):
    """A statement at the top of a module, or a method, with the comments above it."""

    names: set[str]
    mentions: set[str]
    source: str
    owner: str = ""  # a method's class


def python_source(model: Classifier) -> str:
    data = model_data(model, lambda text: text.encode("utf-8", "surrogatepass"))
    trees = {name: (source := source_of(f"{name}.py"), ast.parse(source)) for name in _MODULES}
    every = [each for source, tree in trees.values() for each in _definitions(tree, source)]
    kept, mentioned = _needed(every, {"Standalone", ".classify", ".main"})
    return _FILE.format(
        version=__version__,
        imports="\n".join(_imports([tree for _, tree in trees.values()], mentioned)),
        code=_shortened("\n".join(each.source for each in kept)),
        model="\n".join(f"\t{key!r}: {value!r}," for key, value in data.items()),
    )


def _shortened(code: str) -> str:
    """Docstrings keep their first paragraph, and tabs indent."""
    code = re.sub(r'(?s)""".*?"""', lambda own: re.sub(r"(?s)\n\n.*", '"""', own[0]), code)
    return re.sub(r"(?m)^(    )+", lambda own: "\t" * (len(own[0]) // 4), code)


def _needed(every: list[_Definition], wanted: set[str]) -> tuple[list[_Definition], set[str]]:
    """Those that the wanted names lead to, and all the names that they mention."""
    while True:
        kept = [own for own in every if own.names & wanted and own.owner in {*wanted, ""}]
        more = wanted.union(*(own.mentions for own in kept))
        if more == wanted:
            return kept, wanted
        wanted = more


def _definitions(tree: ast.Module, source: str) -> Iterator[_Definition]:
    lines = source.splitlines()

    def text(node: ast.stmt, last: ast.stmt) -> str:
        start = min(own.lineno for own in [node, *getattr(node, "decorator_list", ())]) - 1
        while lines[start - 1].lstrip().startswith("#"):
            start -= 1
        return "\n".join(lines[start - (not lines[start - 1]) : last.end_lineno])

    for node in tree.body:
        if isinstance(node, ast.ClassDef):
            methods = [own for own in node.body if isinstance(own, ast.FunctionDef)]
            head = [own for own in node.body if own not in methods]
            header = text(node, head[-1]) if head else f"\n{lines[node.lineno - 1]}"
            yield _Definition({node.name}, _mentions(*node.bases, *head), header)
            for method in methods:
                # There is no backend for its arrays, and no object that a user could print.
                if "xp" not in _mentions(method) and method.name != "__repr__":
                    name = node.name if method.name.startswith("__") else f".{method.name}"
                    yield _Definition({name}, _mentions(method), text(method, method), node.name)
        elif isinstance(node, ast.FunctionDef):
            yield _Definition({node.name}, _mentions(node), text(node, node))
        elif isinstance(node, ast.Assign):
            yield _Definition(_mentions(*node.targets), _mentions(node.value), text(node, node))


def _mentions(*nodes: ast.AST) -> set[str]:
    """The names in some code, and its attributes, each with its dot."""
    found = set()
    for node in (inner for outer in nodes for inner in ast.walk(outer)):
        if isinstance(node, ast.Name | ast.arg):
            found.add(node.id if isinstance(node, ast.Name) else node.arg)
        elif isinstance(node, ast.Attribute):
            found.add(f".{node.attr}")
    return found


def _imports(trees: list[ast.Module], mentioned: set[str]) -> list[str]:
    """Of what is mentioned from the standard library."""
    found: dict[str, set[str]] = {}
    for node in (node for tree in trees for node in tree.body):
        if isinstance(node, ast.Import) or (isinstance(node, ast.ImportFrom) and not node.level):
            start = "import" if isinstance(node, ast.Import) else f"from {node.module} import"
            found.setdefault(start, set()).update(mentioned & {own.name for own in node.names})
    lines = [f"{start} {', '.join(sorted(names))}" for start, names in found.items() if names]
    return sorted(lines, key=lambda line: (line.startswith("from"), line))
