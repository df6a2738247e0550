"""The one hook. It only registers: the engine calls a plugin's function directly."""

from collections.abc import Iterable

import pluggy

from mcframe.plugin.kinds import Plugin

PROJECT = "mcframe"

hookimpl = pluggy.HookimplMarker(PROJECT)
hookspec = pluggy.HookspecMarker(PROJECT)


@hookspec
def mcframe_plugins() -> Iterable[Plugin]:
    """The algorithms, policy types and visit strategies that a module offers."""
    return ()
