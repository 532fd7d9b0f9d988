"""The `export` function."""

from __future__ import annotations

import os

from ..classifier import Classifier
from ..errors import MaxentError, PluginError
from ..output.atomic import is_standard_output, replacing
from ..output.overwriting import EXPORT, check_replaceable
from ..storage.contents import Header
from .archive import archive
from .javascript import javascript_source
from .python import python_source


def export(model: Classifier, path: str | os.PathLike[str], *, force: bool = False) -> int:
    """Write one file that classifies with nothing installed.

    Args:
        model: From `train` or `load`. It must need no plugin to classify.
        path: Its suffix says what to write: ".py" for a small Python module, ".mjs" for a
            JavaScript module, or ".pyz" for an archive that also explains, and reads files.
        force: Replace a file that is not an earlier export.

    Returns:
        The number of bytes written.

    Raises:
        MaxentError: The suffix is another one, or that kind of file cannot run the model exactly.
    """
    if not isinstance(model, Classifier):
        raise MaxentError(f"export() takes a model from train or load, not {model!r:.60}")
    suffix = ".pyz" if is_standard_output(path) else os.path.splitext(path)[1]
    if suffix not in (".py", ".mjs", ".pyz"):
        raise MaxentError(f"cannot write {os.fspath(path)}: end its name in .py, .mjs or .pyz")
    check_exportable(model.header)
    if not force:
        check_replaceable(path, EXPORT)
    if suffix == ".pyz":
        data = archive(model, path)
    else:
        data = (python_source if suffix == ".py" else javascript_source)(model).encode()
    with replacing(path) as file:
        return file.write(data)


def check_exportable(header: Header) -> None:
    needs = [
        f"the plugin {use.plugin!r}, for its {use.kind} {use.component!r}"
        for use in header.plugins
        if use.runs_while_classifying
    ]
    if needs:
        raise PluginError(
            f"this model needs {', and '.join(needs)}, and an exported file holds no plugins. "
            "Train without that (the default recipe needs no plugin), or install maxent_tc and "
            "what the model needs where it is to run"
        )
