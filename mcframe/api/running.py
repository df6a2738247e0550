"""`run` and `resume`: learn, then grade what was learned."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from mcframe._util.errors import Refusal
from mcframe._util.files import check_apart
from mcframe.api.logs.writing import WritingRunner
from mcframe.api.opening import WorldLike, load_world
from mcframe.api.policies.loading import PolicyLike, QLike
from mcframe.api.preparing import prepare
from mcframe.api.resuming import resumed
from mcframe.api.runner import Runner
from mcframe.learn.driver import Watcher
from mcframe.learn.settings import Given, drop_none, keywords
from mcframe.plugin import Algorithm, PolicyType, VisitStrategy
from mcframe.plugin.kinds import Plugin
from mcframe.plugin.registry import Registry, installed
from mcframe.results.result import Result, unless_interrupted
from mcframe.storage.tables.policies import check_policy_path, write_policy
from mcframe.worlds.process import Label
from mcframe.worlds.world import World, logged_of

LogPath = str | os.PathLike[str] | None


def run(
    world: WorldLike,
    *,
    algo: str | Algorithm | None = None,
    policy: str | PolicyType | None = None,
    visit: str | VisitStrategy | None = None,
    steps: int | None = None,
    episodes: int | None = None,
    start: Label | None = None,
    length: int | None = None,
    tail: int | None = None,
    horizon: str | None = None,
    focus: float | None = None,
    starts: str | None = None,
    optimism: float | None = None,
    average: str | None = None,
    textbook: bool = False,
    initial_policy: PolicyLike = "uniform",
    initial_q: QLike | None = None,
    bins: int | str | Sequence[Any] | None = None,
    within: str | float | None = None,
    stop_at: int | None = None,
    no_model: bool | None = None,
    record_every: int | None = None,
    seed: int = 0,
    gamma: float | None = None,
    changes: str | Sequence[str] = (),
    exact: bool | None = None,
    interpret: bool = False,
    trace: int | Literal["whole"] = 0,
    out: str | os.PathLike[str] | None = None,
    policy_out: str | os.PathLike[str] | None = None,
    log_to: LogPath = None,
    options: Mapping[str, object] | None = None,
    **plugin_options: object,
) -> Result:
    """Learn a policy for `world`. The arguments are the flags of `mcframe run`.

    A plugin is a name or the plugin itself. Its option is a keyword, as `epsilon=0.2`, or a
    `PLUGIN.NAME` key of `options`. Ctrl-C raises `Interrupted`, which holds the result so far.
    """
    given = keywords(
        locals() | {"within": None if within is None else str(within), "no_model": no_model or None}
    )
    opened = load_world(world, gamma=gamma, changes=changes)
    if policy_out is not None:
        check_policy_path(Path(policy_out))
        check_apart(out, policy_out)
    runner = new_runner(opened, given, installed(), None if out is None else Path(out), log_to)
    result = runner.run(Watcher(), exact, 0 if trace == "whole" else trace, trace == "whole")
    if policy_out is not None:
        write_policy(Path(policy_out), result.world, result.greedy_policy)
    return unless_interrupted(result, result.stopped == "interrupted")


def resume(
    path: str | os.PathLike[str],
    *,
    plugins: Iterable[str | os.PathLike[str] | Plugin] = (),
    exact: bool | None = None,
    world: WorldLike | None = None,
    steps: int | None = None,
    episodes: int | None = None,
) -> Result:
    """Go on with a saved run, and keep saving it. `plugins` are those that aren't installed.

    `steps` or `episodes` is a new total, in place of the budget that it was saved with.
    A saved run holds no code, so give a simulator, an environment or a `py:` file again as `world`.
    """
    budget = drop_none({"steps": steps, "episodes": episodes})
    result = resumed(Path(path), installed().extended(plugins), named=world, budget=budget).run(
        Watcher(), exact
    )
    return unless_interrupted(result, result.stopped == "interrupted")


def new_runner(
    world: World, given: Given, registry: Registry, out: Path | None = None, log_to: LogPath = None
) -> "Runner | LogRunner":
    if logged_of(world) and log_to is None:
        return LogRunner(world, given, registry, out)
    return playing_runner(world, given, registry, out, log_to)


def playing_runner(
    world: World, given: Given, registry: Registry, out: Path | None = None, log_to: LogPath = None
) -> Runner:
    if log_to is None:
        return Runner(prepare(world, given, registry), out)
    # Writing takes longer than learning does, even in Python.
    job = prepare(world, {**given, "interpret": True}, registry)
    if not (given.get("steps") or given.get("episodes")):
        raise Refusal("--log-to writes a row for each step, so it needs --steps or --episodes.")
    return WritingRunner(job, Path(log_to), out)


@dataclass
class LogRunner:
    world: World
    given: Given
    registry: Registry
    out: Path | None

    def run(
        self, watcher: Watcher, exact: bool | None, trace: int = 0, whole: bool = False
    ) -> Result:
        # scipy takes long to import.
        from mcframe.api.logs.running import run_log

        given = {**self.given, "trace": trace or whole or None}
        return run_log(self.world, given, self.registry, watcher, self.out, exact)
