"""Goes on with a saved run."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

import numpy as np

from mcframe._util.errors import InputError, Refusal, message_of
from mcframe.api.opening import WorldLike, open_world, runs_code
from mcframe.api.preparing import prepare
from mcframe.api.runner import Runner
from mcframe.learn.arrangement import Arrangement
from mcframe.learn.checkpoint import STATE_DOES_NOT_FIT, load_state
from mcframe.learn.driver import next_mark
from mcframe.learn.growing import GrowingLearner
from mcframe.learn.job import command
from mcframe.learn.kernel.improving import ImprovingPolicy
from mcframe.learn.settings import DECLARED, TABLES, Given, checked, drop_none
from mcframe.learn.snapshot import Snapshot
from mcframe.messages import Finding, translatable
from mcframe.plugin import WorldSource
from mcframe.plugin.kinds import ROLES, described
from mcframe.plugin.registry import Registry
from mcframe.storage import run_file
from mcframe.storage.run_saver import RunSaver, version_of
from mcframe.worlds.process import Gives
from mcframe.worlds.sampled.encoding import decoded, is_unknown
from mcframe.worlds.sampled.pilot import listed_catalog, world_of
from mcframe.worlds.sampled.sources import Environment
from mcframe.worlds.sampled.world import Sampled
from mcframe.worlds.world import World, sampled_of

RESUME_TAKES_NO_SETTINGS = translatable(
    "--resume takes its world and settings from the file. Give no others, but for a new total of "
    "--steps or --episodes."
)


def resumed(
    path: Path,
    registry: Registry,
    out: Path | None = None,
    *,
    named: WorldLike | None = None,
    budget: Given | None = None,
) -> Runner:
    """`named` is the world as the user gave it. That alone lets its code be run.

    `budget` may hold a new total of `steps` or of `episodes`.
    """
    version, (result, state) = version_of(path), run_file.read(path)
    saved, world = result.settings, result.world
    is_named = isinstance(named, str)
    if named is not None and (named != world.name if is_named else not sampled_of(world)):
        raise Refusal(RESUME_TAKES_NO_SETTINGS)
    try:
        if result._is_from_log:
            raise Refusal("it learned from a log, and holds none of its rows. Run it anew.")
        for role in saved.keys() & ROLES.values():
            if all(plugin.name != saved[role] for plugin in registry.learners):
                raise Refusal(
                    "it needs the plugin {name!r}. A saved run holds no code, so install that "
                    "plugin or give its file with --plugin.",
                    name=saved[role],
                )
        history: Sequence[Snapshot]
        history, stored = result.history, sampled_of(world)
        if stored:
            if runs_code(world.name, registry) and named is None:
                typed = command("run", [world.name], {"resume": [path]})
                raise Refusal(
                    "going on would run the code of {name!r}, and a saved run alone can't ask for "
                    "that. If you trust that file, name it yourself: {command} (in Python, "
                    "world={name!r})",
                    name=world.name,
                    command=typed,
                )
            if named is None and world.name in ("model", "simulator"):
                raise Refusal("it holds no code, so give its world again: resume(path, world=…)")
            source, changes = (
                (world.name, world.changes) if is_named or named is None else (named, ())
            )
            world = _as_played(source, stored.gamma, changes, registry)
            met, history = _as_met(stored, world, state, history)
            world = replace(world, model=met, name=result.world.name)
        given = {name: saved.get(name) for name in DECLARED if name != "stop_at"} | saved["options"]
        if stored:
            # Its bins are the stored ones, and its first tables have done their work.
            given |= {k: None for k in ("bins", *TABLES) if not isinstance(given[k], float)}
        if budget:
            given |= {"steps": None, "episodes": None, **budget}
            for name in budget:
                if checked(name, budget[name]) < (spent := getattr(result, name)):
                    raise Refusal(
                        "--{name} is the total, and the run has had {spent:,} already.",
                        name=name,
                        spent=spent,
                    )
        job = prepare(replace(world, source=saved.get("source")), given, registry)
        job = replace(job, files=drop_none({name: saved.get(f"{name}_file") for name in TABLES}))
        runner = Runner(job, room=len(np.atleast_1d(state.get("policy.best", ()))))
        runner.record |= {k: saved[k] for k in ("bins", *TABLES) if stored and k in saved}
        if isinstance(runner.learner, GrowingLearner):
            runner.learner.load(state)
        else:
            load_state(runner.learner, state)
        now, then = runner.record, saved
        changed = [
            p for p in job.settings.options if now["plugins"][str(p)] != then["plugins"].get(str(p))
        ]
        # Our own plugins change with an upgrade, which must never lock a run in.
        edited = [plugin for plugin in changed if str(plugin) not in job.built_in]
        if edited and all(
            now["versions"][k] == then["versions"].get(k) for k in ("python", "engine")
        ):
            raise Refusal("{plugin} has changed since it was saved.", plugin=described(edited[0]))
        # Hashes from another Python or release can't tell an edit, so the old file is then kept.
        goes_on_in_place = not edited and (out is None or out.resolve() == path.resolve())
        runner.saver = RunSaver(out or path, version if goes_on_in_place else None)
        if (live := sampled_of(world)) and _plays_otherwise(live, state):
            runner.warnings.append(
                Finding(
                    "world-changed",
                    "The world plays differently than when this run was saved, and what was "
                    "learned then still counts. If you changed its rules or rewards, run it anew.",
                )
            )
        if changed or now["versions"] != then["versions"]:
            runner.warnings.append(
                Finding(
                    "other-versions",
                    "It was saved by other versions, so it may differ from an unbroken run.",
                )
            )
    except InputError as error:
        raise Refusal(
            "Can't resume {path}: {cause}", path=str(path), cause=message_of(error)
        ) from None
    runner.learner.seconds, runner.history = result.seconds, list(history[:-1])
    if any(runner.record.get(name) != saved.get(name) for name in ("steps", "episodes")):
        _extend(runner, history[-1])
    return runner


def _plays_otherwise(live: Sampled, state: Mapping[str, Any]) -> bool:
    now = np.array(live.pilot or (), np.float64)
    return not np.array_equal(state.get("world.pilot", now), now)


def _as_played(
    source: WorldLike, gamma: float, changes: Sequence[str], registry: Registry
) -> World:
    """A run that played an environment goes on playing it, even if its model is known by now."""
    world = open_world(source, gamma, changes, lambda: registry)
    is_named = isinstance(source, str) and source.startswith("gym:")
    if sampled_of(world) or not (is_named or hasattr(source, "reset")):
        return world
    argument = str(source).removeprefix("gym:") if is_named else source
    played = registry.find(WorldSource, "gym").function(argument, played=True)
    return replace(world, model=open_world(played, gamma, (), lambda: registry).model)


def _as_met(
    stored: Sampled, world: World, state: Mapping[str, Any], history: Sequence[Snapshot]
) -> tuple[Sampled, Sequence[Snapshot]]:
    """The stored states with the world's code, and the history, in the order that they were met."""
    live = sampled_of(world)
    if live and "catalog.states" not in state and isinstance(live.source, Environment):
        # A run of format 1 had a row for each state that its environment listed.
        return replace(
            world_of(live.source, listed_catalog(live.source)), gamma=live.gamma
        ), history
    try:
        order = np.argsort(state["catalog.states"]), np.argsort(state["catalog.actions"])
        if live is None or tuple(map(len, order)) != stored.allowed.shape:
            raise LookupError
        undone = Arrangement(stored, order)
        examples = decoded(state["catalog.examples"], live.examples[:5000])
        if Gives.STEPS not in live.gives:
            examples = [*undone.world.keys]
        if len(examples) != stored.n_states or any(map(is_unknown, examples)):
            raise LookupError
    except (LookupError, TypeError, ValueError):
        raise Refusal(STATE_DOES_NOT_FIT, name="catalog") from None
    known = dict(zip(live.actions, live.controls, strict=True))
    controls = [*map(known.get, undone.world.actions, undone.world.controls)]
    met = replace(
        undone.world, source=live.source, pilot=live.pilot, examples=examples, controls=controls
    )
    return met, [*map(undone.snapshot, history)]


def _extend(runner: Runner, last: Snapshot) -> None:
    """Make it as like one run with the new budget as it can be."""
    learner, earlier = runner.learner, runner.history[-1:]
    counts = (earlier[0].steps, earlier[0].episodes) if earlier else (0, 0)
    steps, episodes = next_mark(learner, *counts)
    if (last.steps >= steps or last.episodes == episodes) and not learner.clock.is_over():
        runner.history.append(last)
    policy = cast(ImprovingPolicy, learner.policy)
    if policy.reads_progress or learner.settings.algo.follows_budget:
        runner.warnings.append(
            Finding(
                "budget-changed",
                "These plugins follow the share of the budget that is spent, so the numbers differ "
                "from those of one run with the new budget.",
            )
        )
        # A schedule only moves forward, and now less of the budget is spent.
        policy.progress, policy.has_moved = -1.0, True
