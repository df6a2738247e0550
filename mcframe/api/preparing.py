"""From an opened world and what a user asks for, to a job."""

import os
from dataclasses import replace
from typing import Any

import numpy as np

from mcframe._util.errors import Refusal
from mcframe.api.opening import MadeWorld, opened_log
from mcframe.api.policies.bins import with_policy_bins
from mcframe.api.policies.loading import is_uniform, load_policy, load_q
from mcframe.api.policies.rules import rules_for
from mcframe.learn.job import Job
from mcframe.learn.predicting import target_of, with_target
from mcframe.learn.resolving import resolve
from mcframe.learn.settings import TABLES, Given, drop_none
from mcframe.learn.starts import with_start
from mcframe.plugin.hooks import PROJECT
from mcframe.plugin.protocol import ANY
from mcframe.plugin.registry import Registry
from mcframe.worlds.process import Gives
from mcframe.worlds.sampled.bins import bins_text, parsed_bins
from mcframe.worlds.sampled.pilot import with_bins
from mcframe.worlds.world import World, gives, logged_of, require, sampled_of


def prepare(world: World, given: Given, registry: Registry) -> Job:
    """For a run that plays its own episodes."""
    if logged_of(world):
        require(world, Gives.PLAY)
    world = binned(with_policy_bins(world, given.get("evaluate")), given.get("bins"))
    return job_of(world, given, registry)


def job_of(world: World, given: Given, registry: Registry) -> Job:
    tables = drop_none({name: given.get(name) for name in TABLES})
    starts_uniform = is_uniform(tables.get("initial_policy"))
    if sampled_of(world):
        read, rules = rules_for(tables, world)
    else:
        if starts_uniform:
            del tables["initial_policy"]
        read = {
            k: (load_q if k == "initial_q" else load_policy)(v, world) for k, v in tables.items()
        }
        rules = {}
    named = {k: str(v) for k, v in tables.items() if isinstance(v, str | os.PathLike)}
    files = {
        k: v for k, v in named.items() if np.ndim(read[k]) and "\n" not in v and v != "uniform"
    }
    bins = None if given.get("bins") is None else bins_text(given["bins"])
    settings = resolve(
        {**given, **read, "bins": bins, **({"initial_policy": None} if starts_uniform else {})},
        world,
        registry,
    )
    settings = replace(
        settings,
        target=target_of(settings, world.model),
        rules=with_target(rules, settings.epsilon),
    )
    if settings.start[0] != ANY and gives(world, Gives.STEPS):
        world = with_start(world, settings.start[0])
    origins = {str(plugin): registry.origin(plugin) for plugin in settings.options}
    needed = {*origins.values(), world.package if isinstance(world, MadeWorld) else None}
    return Job(
        world=world,
        settings=settings,
        files=files,
        plugin_files=tuple(path for path in registry.files if path in needed),
        built_in=frozenset(plugin for plugin, origin in origins.items() if origin == PROJECT),
    )


def binned(world: World, bins: Any) -> World:
    """With the bins that were asked for, if any. It is refused if its states would never repeat."""
    sampled = sampled_of(world)
    if bins is not None:
        if logged := logged_of(world):
            sampled = opened_log(replace(logged.log, bins=bins))
        else:
            sampled = sampled and with_bins(sampled, parsed_bins(bins_text(bins)))
        if not (sampled and sampled.bins):
            raise Refusal(
                "--bins is for states that hold floats, and those of {name} don't.", name=world.name
            )
        world = replace(world, model=sampled)
    if sampled and sampled.fault:
        raise Refusal("{fault}", fault=sampled.fault)
    return world
