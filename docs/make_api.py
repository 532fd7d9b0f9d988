"""Write docs/api.md from the docstrings. Run it with: python docs/make_api.py"""

import ast
import inspect
import re
import textwrap
from pathlib import Path

import maxent_tc

PAGE = Path(__file__).with_name("api.md")
INTRODUCTION = """# API reference

These names are imported from `maxent_tc`. The script [make_api.py](make_api.py) writes this page
from their docstrings. [keywords.py](../maxent_tc/support/keywords.py) defines the
types of the options."""


def prose(docstring):
    """A docstring as Markdown, with each section such as Args as a list."""
    text = re.sub(r"(?m)^(Args|Attributes|Returns|Raises):$", r"**\1**\n", docstring or "")
    return re.sub(r"(?m)^    (?=\S)", "- ", re.sub(r"(?m)^    (\*?\w+): ", r"- `\1`: ", text))


def code(text):
    return f"```text\n{text}\n```"


def with_options_by_name(node, value):
    """Put the recipe options, which a decorator adds, in the place of `**options`."""
    written = {argument.arg for argument in [*node.args.args, *node.args.kwonlyargs]}
    for name, parameter in inspect.signature(value).parameters.items():
        if name not in written:
            node.args.kwonlyargs.append(ast.arg(name, ast.Name(parameter.annotation)))
            node.args.kw_defaults.append(ast.Constant(parameter.default))
    node.args.kwarg = None
    return node


def function(node, docstring):
    returns = ast.unparse(node.returns).strip("'")
    if any(ast.unparse(mark).endswith("property") for mark in node.decorator_list):
        return [code(f"{node.name}: {returns}"), prose(docstring)]
    arguments = re.sub(r"^(self|cls)(, |$)", "", ast.unparse(node.args))
    line = f"{node.name}({arguments}) -> {returns}"
    if len(line) > 100:
        line = re.sub(r"(?:(?<=\()|(?<=,) )(?=\*?\w+: |\*,)", "\n    ", line)
    return [code(line), prose(docstring)]


def entry(name):
    value = getattr(maxent_tc, name)
    [node] = ast.parse(textwrap.dedent(inspect.getsource(value))).body
    yield f"## `{name}`"
    if isinstance(node, ast.FunctionDef):
        if hasattr(value, "__signature__"):
            node = with_options_by_name(node, value)
        yield from function(node, inspect.getdoc(value))
        return
    yield prose(ast.get_docstring(node))
    if issubclass(value, Exception):
        yield f"It is a kind of `{value.__base__.__name__}`."
    annotated = (ast.unparse(item) for item in node.body if isinstance(item, ast.AnnAssign))
    if fields := [field for field in annotated if not field.startswith("_")]:
        yield code("\n".join(fields).replace("_TO_SUIT", "..."))
    for item in node.body:
        if isinstance(item, ast.FunctionDef) and not item.name.startswith("_"):
            yield f"### `{name}.{item.name}`"
            yield from function(item, ast.get_docstring(item))


def page():
    names = sorted(maxent_tc.__all__, key=lambda name: (name[0].isupper(), name))
    parts = [INTRODUCTION, *(part for name in names for part in entry(name))]
    return "\n\n".join(filter(None, parts)) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8", newline="\n")
