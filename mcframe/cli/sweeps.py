"""`--sweep`: the values that it lists, and the world of each combination."""

import math
import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any

import typer

from mcframe._util.errors import Refusal
from mcframe.api import opening
from mcframe.api.solving import HORIZON
from mcframe.cli import output
from mcframe.learn.predicting import EPSILON
from mcframe.learn.settings import parse
from mcframe.messages import translatable
from mcframe.plugin.parameters import GAMMA
from mcframe.worlds.world import World

MOST_COMBINATIONS = 36
# What can be swept beside gamma, unless the world has a parameter of that name.
SETTINGS = {"epsilon": EPSILON, "ε": EPSILON, "horizon": HORIZON}

SWEEP_TWICE = translatable("{name} is given twice. List all of its values in one --sweep.")


def read(sweeps: Sequence[str]) -> dict[str, list[str]]:
    """Each name's values, as typed."""
    found: dict[str, list[str]] = {}
    for sweep in sweeps:
        name, _, listed = (p.strip() for p in unicodedata.normalize("NFKC", sweep).partition("="))
        # A comma within brackets belongs to its value.
        values = [value.strip() for value in re.split(r"[,、](?![^(\[]*[)\]])", listed.rstrip(","))]
        name = "gamma" if name.lower() in ("gamma", "γ") else name
        if not (name.isidentifier() and all(values)):
            raise Refusal(
                "--sweep takes a name and its values, such as 'noise = 0, 0.2', not '{sweep}'.",
                sweep=sweep,
            )
        if name in found:
            raise Refusal(SWEEP_TWICE, name=name)
        found[name] = [*dict.fromkeys(values)]
    if (n := math.prod(map(len, found.values()))) > MOST_COMBINATIONS:
        raise Refusal(
            "This sweep has {n:,} combinations, and at most {most} can be shown side by side. "
            "List fewer values.",
            n=n,
            most=MOST_COMBINATIONS,
        )
    return found


def combinations(values: dict[str, list[str]]) -> list[dict[str, str]]:
    return [dict(zip(values, chosen, strict=True)) for chosen in product(*values.values())]


def problems(
    context: typer.Context,
    source: str,
    gamma: float | None,
    changes: Sequence[str],
    values: dict[str, list[str]],
    asked: dict[str, Any],
) -> Iterator[tuple[World, dict[str, Any]]]:
    """Each combination's world, and the settings to solve it with."""

    def opened(discount: float | None, swept: Sequence[str] = ()) -> World:
        try:
            return opening.open_world(source, discount, [*changes, *swept], lambda: context.obj)
        except Refusal as error:
            # A swept value is applied as --set's are, but that isn't the flag that was typed.
            if (found := error.message.values).get("line") not in swept:
                raise
            blamed = found | {"place": "--sweep"}
            raise type(error)(error.message.template, **blamed) from None

    options = {name: option for name, option in SETTINGS.items() if name in values}
    for name in opened(gamma).parameters if options else ():
        options.pop(name, None)
    if gamma is not None and "gamma" in values:
        raise Refusal(SWEEP_TWICE, name="gamma")
    for name in asked.keys() & {option.name for option in options.values()}:
        raise Refusal(SWEEP_TWICE, name=name)
    warned: set[str] = set()
    for one in combinations(values):
        discount = parse(GAMMA, one.pop("gamma")) if "gamma" in one else gamma
        settings = {o.name: parse(o, one.pop(name)) for name, o in options.items()}
        world = opened(discount, [f"{name} = {value}" for name, value in one.items()])
        output.warn(warning for warning in world.warnings if warning not in warned)
        warned.update(world.warnings)
        yield world, asked | settings
