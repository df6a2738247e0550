"""A world as JSON and plain arrays, so that it can be stored and opened with no plugin."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from mcframe._util.errors import Refusal
from mcframe.learn.job import MODEL_ARRAYS
from mcframe.learn.settings import drop_none
from mcframe.worlds.language.parsing import parse_world
from mcframe.worlds.model.model import Model
from mcframe.worlds.process import Environment
from mcframe.worlds.world import World, known_model


def pack_world(world: World) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
    model = world.model
    header: dict[str, Any] = {"name": world.name, "gamma": model.gamma}
    # Even a text's starts are stored: --start replaces them.
    names = ("start",) if world.text is not None else MODEL_ARRAYS
    arrays = {f"world/{name}": getattr(model, name) for name in names if isinstance(model, Model)}
    if world.text is not None:
        return header | {"text": world.text, "changes": list(world.changes)}, arrays
    described: dict[str, Any] = {
        "actions": model.actions,
        "states": model.states,
        "axes": model.axes,
        "action_axis": model.action_axis or None,
    }
    described |= {"changes": world.changes or None, "parameters": dict(world.parameters) or None}
    if isinstance(model, Model) and model.cells is not None:
        described["map"], arrays["world/cells"] = model.map, model.cells
    return header | drop_none(described), arrays


def unpack_world(header: Mapping[str, Any], arrays: Mapping[str, NDArray[Any]]) -> World:
    name, gamma = header["name"], header["gamma"]
    if "text" in header:
        world = parse_world(header["text"], name=name, changes=header["changes"], gamma=gamma)
        return replace(
            world,
            model=replace(known_model(world), start=np.asarray(arrays.get("world/start", ()))),
        )
    described: dict[str, Any] = {
        key: header.get(key) for key in ("gamma", "actions", "states", "axes")
    }
    described["action_axis"] = header.get("action_axis", "")
    made = partial(
        World,
        name=name,
        changes=tuple(header.get("changes", ())),
        parameters=header.get("parameters", {}),
    )
    if "world/start" not in arrays:
        return made(model=Environment(**described, player=_no_player))
    stored: dict[str, Any] = {key: arrays.get(f"world/{key}", ()) for key in MODEL_ARRAYS}
    stored |= {"map": header.get("map"), "cells": arrays.get("world/cells")}
    return made(model=Model(**described, **stored))


def _no_player() -> NoReturn:
    raise Refusal("A stored world that can only be played has no player. Load it by its name.")
