"""A world as JSON and plain arrays, so that it can be stored and opened with no plugin."""

import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mcframe._util.errors import Refusal
from mcframe.learn.job import MODEL_ARRAYS
from mcframe.learn.settings import drop_none
from mcframe.worlds.language.parsing import parse_world
from mcframe.worlds.model.model import Model
from mcframe.worlds.process import Labels, originals_of
from mcframe.worlds.sampled.bins import Bins
from mcframe.worlds.sampled.encoding import decoded, encoded
from mcframe.worlds.sampled.values import frozen
from mcframe.worlds.sampled.world import Sampled
from mcframe.worlds.world import World, known_model, sampled_of


def pack_world(world: World) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
    model = world.model
    header: dict[str, Any] = {"name": world.name, "gamma": model.gamma}
    if world.text is not None:
        # Even a text's starts are stored: --start replaces them.
        starts = {"world/start": known_model(world).start}
        return header | {"text": world.text, "changes": list(world.changes)}, starts
    described: dict[str, Any] = {
        "actions": model.actions,
        "states": model.states,
        "axes": model.axes,
        "action_axis": model.action_axis or None,
        "changes": world.changes or None,
        "parameters": dict(world.parameters) or None,
        "map": model.map,
        "limit": model.limit,
    }
    arrays: dict[str, Any] = {
        "cells": model.cells,
        "controls": encoded(originals_of(model.actions)),
    }
    if sampled := sampled_of(world):
        described |= {"observes": sampled.observes, "varies": sampled.varies}
        described["bins"] = sampled.bins and sampled.bins.cuts
        arrays |= {"keys": encoded(sampled.keys), "allowed": sampled.allowed}
    else:
        arrays |= {name: getattr(model, name) for name in MODEL_ARRAYS}
        if (
            model.states
            and (keys := tuple(map(frozen, originals_of(model.states)))) != model.states
        ):
            arrays["keys"] = encoded(keys)
    return header | drop_none(described), {f"world/{k}": v for k, v in drop_none(arrays).items()}


def unpack_world(header: Mapping[str, Any], arrays: Mapping[str, NDArray[Any]]) -> World:
    name, gamma = header["name"], header["gamma"]
    stored = {k.removeprefix("world/"): v for k, v in arrays.items() if k.startswith("world/")}
    if "text" in header:
        world = parse_world(
            header["text"], name=name, changes=header["changes"], gamma=gamma, is_stored=True
        )
        return replace(
            world, model=replace(known_model(world), start=np.asarray(stored.get("start", ())))
        )
    try:
        model = _model(header, stored)
    except (LookupError, TypeError, RecursionError, json.JSONDecodeError, UnicodeDecodeError):
        raise Refusal("its `{name}` is missing, or doesn't fit the rest", name="world") from None
    changes, parameters = tuple(header.get("changes", ())), header.get("parameters", {})
    return World(name=name, model=model, changes=changes, parameters=parameters)


def _model(header: Mapping[str, Any], stored: Mapping[str, NDArray[Any]]) -> Model | Sampled:
    """Runs of format 1 have no keys and no controls, and their played worlds no `allowed`."""
    names, labels = header["actions"], header.get("states")
    controls = decoded(stored["controls"]) if "controls" in stored else names
    keys = decoded(stored["keys"]) if "keys" in stored else [*map(frozen, labels or ())]
    if (len(controls), len(keys)) != (len(names), len(labels or ())):
        raise LookupError
    described: dict[str, Any] = {key: header.get(key) for key in ("gamma", "axes", "map", "limit")}
    described |= {
        "actions": Labels(names, controls),
        "states": labels and Labels(labels, keys),
        "action_axis": header.get("action_axis", ""),
        "cells": stored.get("cells"),
    }
    if "start" in stored:
        return Model(**described, **{key: stored.get(key, ()) for key in MODEL_ARRAYS})  # type: ignore[arg-type]
    cuts = [None if own is None else tuple(own) for own in header.get("bins", ())]
    return Sampled(
        **described,
        source=None,
        keys=keys,
        examples=(),
        controls=controls,
        allowed=stored.get("allowed", np.ones((len(keys), len(names)), np.bool_)),
        bins=Bins(tuple(cuts)) if cuts else None,
        observes=header.get("observes", False),
        varies=header.get("varies", True),
    )
