"""Write docs/api.md from the docstrings. Run it with: python docs/make_api.py"""

import ast
import inspect
import re
import textwrap
from collections import Counter
from pathlib import Path
from typing import get_type_hints

import maxent_tc
from maxent_tc.training.recipe_options import RecipeOptions

PAGE = Path(__file__).with_name("api.md")
INTRODUCTION = """# API reference

These names are imported from `maxent_tc`. The script [make_api.py](make_api.py) writes this page
from their docstrings. [keywords.py](../maxent_tc/support/keywords.py) defines the
types of the options."""
OPTIONS = get_type_hints(RecipeOptions, include_extras=True)
OPTIONS_LINK = "`**options` are the [recipe options](#recipe-options)."
SHARED_FROM = 3  # an argument that this many functions describe in the same words is listed once


def prose(docstring):
    """A docstring as Markdown, with each section such as Args as a list."""
    text = re.sub(r"(?m)^(Args|Attributes|Returns|Raises):$", r"**\1**\n", docstring or "")
    return re.sub(r"(?m)^    (?=\S)", "- ", re.sub(r"(?m)^    (\*?\w+): ", r"- `\1`: ", text))


def code(text):
    return f"```text\n{text}\n```"


def recipe_options():
    yield "## Recipe options"
    yield "A function's `**options` are these keywords. One that is None keeps the recipe's value."
    types = inspect.signature(maxent_tc.make_recipe).parameters
    yield "\n".join(
        f"- `{name}` (`{types[name].annotation.removesuffix(' | None')}`): {each.__metadata__[0]}"
        for name, each in OPTIONS.items()
    )


def with_link_to_options(docstring):
    """The docstring as written, where the options take one line, or none."""
    text = re.sub(r"(?m)^ *\*\*options: .*\n?", "", docstring)
    text = re.sub(r"\n+The recipe options, from .* are those of `train`\.", "", text)
    return text.replace("\n\nArgs:", f"\n\n{OPTIONS_LINK}\n\nArgs:")


def with_shared_arguments_first(entries):
    lists = re.findall(r"\*\*Args\*\*\n\n((?:.+\n)+)", entries)
    counts = Counter(line for each in lists for line in re.findall(r"(?m)^- .*\n(?! )", each))
    shared = {}
    for line, count in counts.most_common():
        if count >= SHARED_FROM:
            shared.setdefault(line.split("`")[1], line)
    for line in shared.values():
        entries = entries.replace(line, "")
    return (
        "## Common arguments\n\nThese have this meaning wherever a function does not describe them."
        f"\n\n{''.join(shared.values())}\n" + re.sub(r"\*\*Args\*\*\n\n\n", "", entries)
    )


def function(node, docstring):
    returns = ast.unparse(node.returns).strip("'")
    if any(ast.unparse(mark).endswith("property") for mark in node.decorator_list):
        return [code(f"{node.name}: {returns}"), prose(docstring)]
    arguments = re.sub(r"^(self|cls)(, |$)", "", ast.unparse(node.args))
    line = f"{node.name}({arguments}) -> {returns}"
    if len(line) > 100:
        line = re.sub(r"(?:(?<=\()|(?<=,) )(?=\*?\w+: |\*,|\*\*)", "\n    ", line)
    return [code(line), prose(docstring)]


def entry(name):
    value = getattr(maxent_tc, name)
    [node] = ast.parse(textwrap.dedent(inspect.getsource(value))).body
    yield f"## `{name}`"
    if isinstance(node, ast.FunctionDef):
        docstring = ast.get_docstring(node)
        if hasattr(value, "__signature__"):  # it takes the recipe options
            node.args.kwarg.annotation = None
            docstring = with_link_to_options(docstring)
        yield from function(node, docstring)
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
    entries = "\n\n".join(part for name in names for part in entry(name) if part) + "\n"
    return "\n\n".join([INTRODUCTION, *recipe_options(), with_shared_arguments_first(entries)])


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8", newline="\n")
