"""The one hook. It only registers: the engine calls a plugin's function directly."""

from collections.abc import Iterable

import pluggy

from mcframe.plugin.kinds import Plugin

PROJECT = "mcframe"
# Rises with each addition. A module that needs one says so with `MCFRAME_CONTRACT = N`.
CONTRACT = 3

hookimpl = pluggy.HookimplMarker(PROJECT)
hookspec = pluggy.HookspecMarker(PROJECT)


@hookspec
def mcframe_plugins() -> Iterable[Plugin]:
    """The algorithms, policy types, visit strategies and world sources that a module offers."""
    return ()
