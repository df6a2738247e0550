"""A plugin's function, joined to the options and tables that it asks for by name."""

from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

from mcframe.plugin.kinds import Plugin

OWN = "own_"


class Bound:
    """`call` takes all the inputs of the plugin's kind, and passes on those in `inputs`."""

    inputs: frozenset[str]
    call: Callable[..., None]

    def __init__(self, function: Callable[..., None], own: Mapping[str, object]) -> None:
        self.function = function
        vars(self).update({OWN + name: value for name, value in own.items()})


def bind(plugin: Plugin, own: Mapping[str, object]) -> Bound:
    own = {name: own[name] for name in plugin.parameters if name in own}
    arguments = tuple(f"self.{OWN}{name}" if name in own else name for name in plugin.parameters)
    return _caller(plugin.inputs, arguments)(plugin.function, own)


@cache
def _caller(offered: tuple[str, ...], arguments: tuple[str, ...]) -> type[Bound]:
    # Compiled code can't pass arguments by a list of names, so the call is written out.
    call = f"self.function({', '.join(arguments)})"
    namespace: dict[str, Any] = {"__name__": __name__}
    exec(f"def call(self, {', '.join(offered)}): {call}", namespace)
    members = {"call": namespace["call"], "inputs": frozenset(offered) & set(arguments)}
    return type(call, (Bound,), members)
