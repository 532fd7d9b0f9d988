"""Pack a model, and the modules that classify with it, into one file for a bare Python."""

from __future__ import annotations

import ast
import hashlib
import importlib.util
import io
import keyword
import marshal
import os
import posixpath
import sys
import zipfile
from collections.abc import Iterator
from importlib import resources
from typing import TYPE_CHECKING

from .. import __version__

if TYPE_CHECKING:
    from ..classifier import Classifier

_PREFIX = "_maxent_tc_"
_PACKAGE = """\
import os
import sys
from zipimport import zipimporter

__version__ = {version!r}
# Some modules are imported on first use, and the working folder may have changed by then.
__path__ = [os.path.abspath(__path__[0])]


class Importer(zipimporter):
    def get_filename(self, fullname):
        # zipimporter would unpack, and perhaps compile, each module once more just to name it.
        stem = os.path.join(self.archive, *fullname.split("."))
        return os.path.join(stem, "__init__.py") if self.is_package(fullname) else stem + ".py"


for folder in {folders!r}:
    path = os.path.normpath(os.path.join(__path__[0], folder))
    sys.path_importer_cache[path] = Importer(path)


def read_model():
    return __spec__.loader.get_data(os.path.join(os.path.dirname(__file__), "model.bin"))
"""
_MODULE = '''\
"""A Chinese text classifier, exported by maxent_tc {version}."""

from {package} import read_model as _read_model
from {package}.document import Document
from {package}.errors import MaxentError
from {package}.classifier import load as _load

model = _load(_read_model())
classify, classify_many, explain = model.classify, model.classify_many, model.explain
labels = model.labels
'''
_MAIN = """\
import sys

if sys.version_info < (3, 10):
    sys.exit("error: this classifier needs Python 3.10 or later")

from {package} import read_model
from {package}.cli.exported import main

sys.exit(main(read_model))
"""


def archive(model: Classifier, path: str | os.PathLike[str]) -> bytes:
    library = _classifying_modules()
    folders = sorted(set(map(posixpath.dirname, library)))
    library["__init__.py"] = _PACKAGE.format(version=__version__, folders=folders)
    data = model.to_bytes()
    # A name of its own lets it share a process with other exports and an installed maxent_tc.
    digest = hashlib.sha256(data + ascii(sorted(library.items())).encode()).hexdigest()
    package = _PREFIX + digest[:12]
    sources = {f"{package}/{name}": source for name, source in library.items()}
    sources[f"{module_name(path)}.py"] = _MODULE.format(package=package, version=__version__)
    sources["__main__.py"] = _MAIN.format(package=package)
    members = {f"{package}/model.bin": data}
    for name, source in sources.items():
        members |= {name: source.encode(), f"{name}c": _bytecode(source, name)}
    return _zipped(members)


def module_name(path: str | os.PathLike[str]) -> str:
    """The file's stem, unless that is no name for a module or would hide another module."""
    stem = os.path.splitext(os.path.basename(path))[0]
    taken = {*sys.stdlib_module_names, *keyword.kwlist, "maxent_tc", "__main__"}
    return stem if stem.isidentifier() and stem not in taken else "classifier"


def _classifying_modules() -> dict[str, str]:
    """By file name, the source of all that the exported command imports, at once or later."""
    root, found = resources.files(__name__.rsplit(".", 2)[0]), dict[str, str]()
    waiting = ["cli/exported"]
    while waiting:
        module = waiting.pop()
        for name in (f"{module}.py", f"{module}/__init__.py"):
            # Without hooks.py, nothing installed around the file can change its answers.
            if name not in found and name != "hooks.py" and root.joinpath(name).is_file():
                found[name] = root.joinpath(name).read_text("utf-8")
                waiting += filter(None, _imported_by(name, found[name]))
    return found


def _imported_by(name: str, source: str) -> Iterator[str]:
    """Paths that may be modules: `from .a import b` names a, and perhaps a/b."""
    yield posixpath.dirname(name)
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.ImportFrom) and node.level:
            parts = name.split("/")[: -node.level] + (node.module.split(".") if node.module else [])
            yield "/".join(parts)
            yield from ("/".join([*parts, alias.name]) for alias in node.names)


def _bytecode(source: str, name: str) -> bytes:
    """An unchecked .pyc (PEP 552). Another Python, seeing its magic number, reads the .py."""
    tree = ast.parse(source)
    for node in ast.walk(tree):
        if isinstance(node, ast.Set):  # as {*(a, b)}, because 3.10 writes {a, b} in random order
            node.elts = [ast.Starred(ast.Tuple(node.elts, ast.Load()), ast.Load())]
        elif isinstance(node, ast.Slice):
            # 3.14 makes [1:2] a constant that marshal's version 2 cannot write. It leaves
            # [1 if True else None:2] alone, and then drops the test.
            start = node.lower or ast.Constant(None)
            if isinstance(start, ast.Constant):
                node.lower = ast.IfExp(ast.Constant(True), start, ast.Constant(None))
    code = compile(ast.fix_missing_locations(tree), name, "exec", dont_inherit=True, optimize=0)
    flags, source_hash = (1).to_bytes(4, "little"), importlib.util.source_hash(source.encode())
    # From version 3 on, marshal's bytes depend on reference counts.
    return importlib.util.MAGIC_NUMBER + flags + source_hash + marshal.dumps(code, 2)


def _zipped(members: dict[str, bytes]) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, data in sorted(members.items()):
            entry = zipfile.ZipInfo(name)  # dated 1980, so that the bytes repeat
            entry.create_system, entry.external_attr = 3, 0o644 << 16
            already_packed = name.endswith(".bin")
            archive.writestr(
                entry, data, zipfile.ZIP_STORED if already_packed else zipfile.ZIP_DEFLATED
            )
    return packed.getvalue()
