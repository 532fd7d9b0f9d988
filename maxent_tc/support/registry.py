"""Find a component by name: among the built-ins first, and only then among plugins."""

from __future__ import annotations

import importlib
import importlib.util
from collections.abc import Mapping
from types import ModuleType
from typing import TYPE_CHECKING, Any, TypeVar, cast

from ..errors import MissingLibraryError, PluginError, RecipeError, suggest

if TYPE_CHECKING:
    from ..hooks import Offer

T = TypeVar("T")


def kinds() -> list[str]:
    """The kinds of component that plugins can offer. Empty where pluggy is not installed."""
    if not can_load_plugins():
        return []
    from .. import hooks

    return list(hooks.HOOKS)


def offers(kind: str) -> Mapping[str, list[Offer]]:
    """Every plugin's components of one kind, by name. Empty where pluggy is not installed."""
    if not can_load_plugins():
        return {}
    from .. import hooks

    return hooks.collect(kind)


def can_load_plugins() -> bool:
    return not _is_a_copy() and importlib.util.find_spec("pluggy") is not None


def _is_a_copy() -> bool:
    # Exported, or inside an application. Plugins import maxent_tc, and would get another one.
    return __package__ != "maxent_tc.support"


def how_to_get(packages: str) -> str:
    """The end of a message about something that needs a plugin."""
    if _is_a_copy():
        return "use an installed maxent_tc, as a copy or an exported file takes no plugins"
    return f"run: pip install {packages}"


def contenders(kind: str, name: str) -> list[Offer]:
    """The offers of a name, less a first-party one that a third party's replaces."""
    offered = offers(kind).get(name, [])
    return [offer for offer in offered if not offer.first_party] or offered


def sole_offer(kind: str, name: str) -> Offer | None:
    rivals = contenders(kind, name)
    if len(rivals) > 1:
        plugins = " and ".join(sorted(repr(offer.plugin) for offer in rivals))
        raise PluginError(f"plugins {plugins} both claim the {kind} {name!r}: uninstall one")
    return rivals[0] if rivals else None


def find(kind: str, name: str, built_in: Mapping[str, T]) -> T:
    if name in built_in:
        return built_in[name]
    offer = sole_offer(kind, name)
    if offer:
        return cast(T, offer.component)
    hint = suggest(name, [*built_in, *offers(kind)])
    if not can_load_plugins():
        raise PluginError(
            f"the {kind} {name!r} is not built in ({hint}), and plugins need pluggy: "
            + how_to_get("pluggy")
        )
    if not importlib.util.find_spec("maxent_tc_plugins"):  # a clone, or a copy of the core
        hint += " (plugins such as jieba and numpy need maxent_tc installed: pip install .)"
    raise RecipeError(f"unknown {kind} {name!r}; {hint}")


def service(name: str) -> Any:
    """A helper that the core can use but not provide, such as "progress", or None."""
    offer = sole_offer("service", name)
    return offer.component if offer else None


def require(module: str, *, install: str, extra: str | None = None) -> ModuleType:
    """For plugins: import a library on first use, or say what to install."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        source = f" (the {extra!r} extra of maxent_tc)" if extra else ""
        raise MissingLibraryError(
            f"{error}. To get it, run: pip install {install}{source}"
        ) from error
    except Exception as error:  # such as a build made for another version of numpy
        raise PluginError(
            f"{module} is installed but fails to import ({type(error).__name__}: {error}). "
            f"To repair it, run: pip install --force-reinstall {install}"
        ) from error
