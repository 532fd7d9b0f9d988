"""The hooks that plugins implement, and the only module of the core that imports pluggy.

Every hook takes no arguments and returns a mapping from names to components.
docs/plugins.md gives the contract of each component.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable, Mapping
from importlib import metadata
from types import ModuleType
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

import pluggy

from .errors import PluginError, warn

if TYPE_CHECKING:
    from .plugin import (
        Attribute,
        Backend,
        Baseline,
        Normaliser,
        Problem,
        Reader,
        Segmenter,
        Smoothing,
        Steps,
        VectorSource,
    )

GROUP = "maxent_tc"
hookimpl = pluggy.HookimplMarker(GROUP)
_hookspec = pluggy.HookspecMarker(GROUP)


class Offer(NamedTuple):
    """One component from one plugin."""

    component: Any
    plugin: str
    version: str
    first_party: bool


class Specs(Protocol):
    """The hooks. A plugin implements any of them, and a new hook needs only a method here."""

    @_hookspec
    def maxent_tc_readers(self) -> Mapping[str, Reader]:
        """Readers of files, by extension: in lower case and without the dot."""

    @_hookspec
    def maxent_tc_extractors(self) -> Mapping[str, Callable[[str], tuple[str, str]]]:
        """Functions from a web page to its article's title and body, for `extractor=`."""

    @_hookspec
    def maxent_tc_normalisers(self) -> Mapping[str, Normaliser]:
        """Changes to a text before it is segmented, for `normalisers=`."""

    @_hookspec
    def maxent_tc_segmenters(self) -> Mapping[str, Segmenter]:
        """Ways to split a text into tokens, for `segmenter=`."""

    @_hookspec
    def maxent_tc_stopword_lists(self) -> Mapping[str, Callable[[], Iterable[str]]]:
        """Functions that give the words to drop, for `stopwords=`."""

    @_hookspec
    def maxent_tc_attributes(self) -> Mapping[str, Attribute]:
        """Facts about a word in a document, which a template uses by name."""

    @_hookspec
    def maxent_tc_templates(self) -> Mapping[str, str]:
        """Source texts in the template language, for `template=`."""

    @_hookspec
    def maxent_tc_smoothings(self) -> Mapping[str, Callable[..., Smoothing]]:
        """Functions for `smoothing=`: "name" passes no argument, and "name:0.2" that float."""

    @_hookspec
    def maxent_tc_trainers(self) -> Mapping[str, Callable[[Problem], Steps]]:
        """Generators of each iteration's weights and distance from the solution, for `trainer=`."""

    @_hookspec
    def maxent_tc_backends(self) -> Mapping[str, Callable[[], Backend]]:
        """Functions that import a backend's libraries and return it, for `backend=`."""

    @_hookspec
    def maxent_tc_vector_sources(self) -> Mapping[str, VectorSource]:
        """Ways to find and read the word vectors that `vectors=` names."""

    @_hookspec
    def maxent_tc_baselines(self) -> Mapping[str, Callable[[], Baseline]]:
        """Functions that import another classifier's libraries and return it, for `compare`."""

    @_hookspec
    def maxent_tc_services(self) -> Mapping[str, Callable[..., Any]]:
        """What the core asks for by name, such as "detect-encoding": docs/plugins.md lists them."""


# By kind of component: maxent_tc_stopword_lists offers the kind "stopword list".
HOOKS = {
    hook.removeprefix(f"{GROUP}_").removesuffix("s").replace("_", " "): hook
    for hook in vars(Specs)
    if hook.startswith(GROUP)
}

_plugins: dict[str, object] = {}
_versions: dict[str, str] = {}
_first_party: set[str] = set()


@functools.cache
def _manager() -> pluggy.PluginManager:
    manager = pluggy.PluginManager(GROUP)
    manager.add_hookspecs(Specs)
    entries = metadata.entry_points(group=GROUP)
    # One by one, because pluggy's own loader stops at the first plugin that fails.
    for entry in entries:
        name = entry.name
        if entry.value.startswith("maxent_tc_plugins."):
            _first_party.add(name)  # it keeps its name, which models record
        elif len(entries.select(name=name)) > 1:
            name = f"{name} ({entry.value})"
        try:
            _register(manager, entry.load(), name, entry.dist.version if entry.dist else "")
        except (Exception, SystemExit) as error:
            _first_party.discard(name)
            warn(f"plugin {name!r} is broken and was skipped: {type(error).__name__}: {error}")
    return manager


def _register(manager: pluggy.PluginManager, plugin: object, name: str, version: str) -> None:
    if not name:
        raise PluginError("a plugin needs a name")
    if manager.has_plugin(name):
        raise PluginError(f"a plugin named {name!r} is already registered")
    for taken, other in _plugins.items():
        if other is plugin:
            raise PluginError(f"the plugin {name!r} is already registered as {taken!r}")
    # subset_hook_caller hashes plugins, and an object such as a dataclass has no hash.
    holder = ModuleType(name)
    for member in dir(plugin):
        if manager.parse_hookimpl_opts(plugin, member) is not None:
            setattr(holder, member, getattr(plugin, member))
    try:
        manager.register(holder, name)
        manager.check_pending()
        for hook in manager.get_hookcallers(holder) or ():
            # `collect` tells implementations apart by their plugin.
            if sum(found.plugin is holder for found in hook.get_hookimpls()) > 1:
                raise pluggy.PluginValidationError(
                    plugin, f"the plugin {name!r} implements {hook.name} twice: make it two plugins"
                )
    except pluggy.PluginValidationError as error:
        manager.unregister(name=name)
        raise PluginError(str(error)) from error
    _plugins[name], _versions[name] = plugin, version


def register(plugin: object, name: str, version: str = "") -> None:
    """Add a module or object with hook implementations to this process, without packaging."""
    _register(_manager(), plugin, name, version)
    collect.cache_clear()


def unregister(name: str) -> None:
    _manager().unregister(name=name)
    _plugins.pop(name, None)
    _first_party.discard(name)
    collect.cache_clear()


@functools.cache
def collect(kind: str) -> dict[str, list[Offer]]:
    """Ask each plugin separately, so that we know who offers what and who fails."""
    manager, hook = _manager(), HOOKS[kind]
    implementations = getattr(manager.hook, hook).get_hookimpls()
    wrappers = [each for each in implementations if each.wrapper or each.hookwrapper]
    providers = [each for each in implementations if each not in wrappers]
    # A wrapper may change a component, so it is part of the version that a model records.
    wrapped = "".join(
        f", wrapped by {each.plugin_name} {_versions[each.plugin_name]}".rstrip()
        for each in wrappers
    )
    found: dict[str, list[Offer]] = {}
    for provider in providers:
        plugin = provider.plugin_name
        others = [each.plugin for each in providers if each is not provider]
        try:
            components = _components(manager.subset_hook_caller(hook, others)())
        except (Exception, SystemExit) as error:
            warn(f"plugin {plugin!r} failed in {hook}{wrapped}: {type(error).__name__}: {error}")
            continue
        for name, component in components.items():
            offer = Offer(component, plugin, _versions[plugin] + wrapped, plugin in _first_party)
            found.setdefault(name, []).append(offer)
    return found


def _components(results: list[Any]) -> dict[str, Any]:
    if not isinstance(results, list) or len(results) != 1:
        raise TypeError("a hook must return a mapping, and a wrapper a list of one mapping")
    components = dict(results[0])
    if not all(isinstance(name, str) for name in components):
        raise TypeError("a component's name must be a string")
    return components
