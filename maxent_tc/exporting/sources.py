"""The package's own files, which the exports are made of."""

from importlib import resources


def source_of(name: str) -> str:
    return resources.files(__name__.rsplit(".", 2)[0]).joinpath(name).read_text("utf-8")
