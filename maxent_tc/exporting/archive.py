"""Pack a model, and the modules that classify with it, into one file for a bare Python."""

from __future__ import annotations

import hashlib
import io
import keyword
import os
import posixpath
import sys
import zipfile

from .. import __version__
from ..classifier import Classifier
from .sources import source_of

# By folder, all that `classify` and `explain` may import. Without hooks.py, nothing that is
# installed around the file can change its answers.
_MODULES = {
    "": "classifier document errors hierarchy policy prediction recipe",
    "backends": "counting protocol",
    "backends/python": "arrays blocks lanes pairs sparse terms",
    "cli": "arguments classify exported inputs main on_cluster outputs results terminal workbook",
    "corpus": """archives cells columns corrections decoding delimited exports formats frames header
        json_values label_cells labels layout options partitions read records sample_sheets
        separators sources summary titles""",
    "data": "chinese",
    "explain": "explanation spans",
    "features": "documents evidence featuriser fields values",
    "features/template": "attributes bands builtin detectors parser scanner tree",
    "features/text": """automaton characters html_tokens markup normalise patterns scripts segment
        stopwords terms""",
    "maxent": "calibration contexts evidence links model model_file smoothing weights",
    "monitoring": "drift",
    "output": "atomic display language notebook overwriting sheets",
    "runtime": "binding flatten scorer table",
    "storage": "contents file lines planes",
    "support": "cluster keywords label_types limits progress registry threads",
}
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
        # zipimporter would unpack and compile each module once more just to name it.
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
    files = (
        posixpath.join(folder, f"{name}.py")
        for folder, names in _MODULES.items()
        for name in ["__init__", *names.split()]
    )
    library = {name: source_of(name) for name in files}
    library["__init__.py"] = _PACKAGE.format(version=__version__, folders=list(_MODULES))
    data = model.to_bytes()
    # A name of its own lets it share a process with other exports and an installed maxent_tc.
    digest = hashlib.sha256(data + ascii(sorted(library.items())).encode()).hexdigest()
    package = _PREFIX + digest[:12]
    sources = {f"{package}/{name}": source for name, source in library.items()}
    sources[f"{module_name(path)}.py"] = _MODULE.format(package=package, version=__version__)
    sources["__main__.py"] = _MAIN.format(package=package)
    members = {name: source.encode() for name, source in sources.items()}
    return _zipped(members | {f"{package}/model.bin": data})


def module_name(path: str | os.PathLike[str]) -> str:
    """The file's stem, unless that is no name for a module or would hide another module."""
    stem = os.path.splitext(os.path.basename(path))[0]
    taken = {*sys.stdlib_module_names, *keyword.kwlist, "maxent_tc", "__main__"}
    return stem if stem.isidentifier() and stem not in taken else "classifier"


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
