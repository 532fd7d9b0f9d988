"""The hooks that plugins implement, and the only module of the core that imports pluggy.

Every hook takes no arguments and returns a mapping from names to components.
docs/plugins.md gives the type of each component.
"""

from __future__ import annotations

import functools
from collections.abc import Mapping
from importlib import metadata
from typing import Any

import pluggy

from .errors import PluginError, warn
from .registry import Offer

GROUP = "maxent_tc"
hookimpl = pluggy.HookimplMarker(GROUP)

HOOKS = {
    "reader": "maxent_tc_readers",
    "extractor": "maxent_tc_extractors",
    "normaliser": "maxent_tc_normalisers",
    "segmenter": "maxent_tc_segmenters",
    "stopword list": "maxent_tc_stopword_lists",
    "attribute": "maxent_tc_attributes",
    "template": "maxent_tc_templates",
    "smoothing": "maxent_tc_smoothings",
    "trainer": "maxent_tc_trainers",
    "backend": "maxent_tc_backends",
    "service": "maxent_tc_services",
}

_versions: dict[str, str] = {}


@pluggy.HookspecMarker(GROUP)
def _components() -> Mapping[str, Any]:
    """The specification that all hooks share."""
    raise NotImplementedError


@functools.cache
def _manager() -> pluggy.PluginManager:
    manager = pluggy.PluginManager(GROUP)
    manager.add_hookspecs(
        type("Hooks", (), {hook: staticmethod(_components) for hook in HOOKS.values()})
    )
    entries = metadata.entry_points(group=GROUP)
    # One by one, because pluggy's own loader stops at the first plugin that fails.
    for entry in entries:
        name = entry.name
        if len(entries.select(name=name)) > 1:
            name = f"{name} ({entry.value})"
        try:
            _register(manager, entry.load(), name, entry.dist.version if entry.dist else "")
        except (Exception, SystemExit) as error:
            warn(f"plugin {name!r} is broken and was skipped: {type(error).__name__}: {error}")
    return manager


def _register(manager: pluggy.PluginManager, plugin: object, name: str, version: str) -> None:
    if not name:
        raise PluginError("a plugin needs a name")
    if manager.has_plugin(name):
        raise PluginError(f"a plugin named {name!r} is already registered")
    if taken := manager.get_name(plugin):
        raise PluginError(f"the plugin {name!r} is already registered as {taken!r}")
    try:
        manager.register(plugin, name)
        manager.check_pending()
    except pluggy.PluginValidationError as error:
        manager.unregister(name=name)
        raise PluginError(str(error)) from error
    _versions[name] = version


def register(plugin: object, name: str, version: str = "") -> None:
    """Add a module or object with hook implementations to this process, without packaging."""
    _register(_manager(), plugin, name, version)
    collect.cache_clear()


def unregister(name: str) -> None:
    _manager().unregister(name=name)
    collect.cache_clear()


@functools.cache
def collect(kind: str) -> dict[str, list[Offer]]:
    """Ask each plugin separately, so that we know who offers what and who fails."""
    found: dict[str, list[Offer]] = {}
    for implementation in getattr(_manager().hook, HOOKS[kind]).get_hookimpls():
        plugin = implementation.plugin_name
        try:
            components = dict(implementation.function())
            if not all(isinstance(name, str) for name in components):
                raise TypeError("a component's name must be a string")
        except (Exception, SystemExit) as error:
            warn(f"plugin {plugin!r} failed in {HOOKS[kind]}: {type(error).__name__}: {error}")
            continue
        for name, component in components.items():
            found.setdefault(name, []).append(Offer(component, plugin, _versions[plugin]))
    return found
