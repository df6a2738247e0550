"""One run, fully settled: all that its numbers depend on."""

from dataclasses import dataclass, replace
from functools import cache
from importlib.metadata import version
from typing import Any

import numpy as np

from mcframe.api import fields
from mcframe.api.loading import PolicyLike, load_policy, parse_start
from mcframe.arrays import Floats
from mcframe.engine.compiler.references import fingerprint
from mcframe.engine.learner import Learner
from mcframe.engine.settings import Request, Settings, resolve
from mcframe.plugin.registry import Registry, installed
from mcframe.plugin.run import ANY
from mcframe.world import World, uniform_policy


@dataclass(frozen=True, eq=False, kw_only=True)
class Job:
    """With a `start`, it is the one start state of `world`. No initial policy means uniform."""

    world: World
    settings: Settings
    start: tuple[int, int]
    initial_policy: Floats | None

    def learner(self) -> Learner:
        model = self.world.model
        policy = uniform_policy(model) if self.initial_policy is None else self.initial_policy
        return Learner(model, self.settings, policy, self.start)

    def record(self) -> dict[str, Any]:
        """Every resolved setting, under the name of its flag: enough to run it again."""
        settings, world = self.settings, self.world
        start = ",".join(f"{k}{i + 1}" for k, i in zip("sa", self.start, strict=True) if i != ANY)
        policy = self.initial_policy
        record = {
            "world": world.name,
            "set": list(world.changes),
            "gamma": world.model.gamma,
            "algo": settings.algo.name,
            "policy": settings.policy.name,
            "visit": settings.visit and settings.visit.name,
            "steps": settings.steps,
            "episodes": settings.episodes,
            "start": start or None,
            "length": settings.length,
            "tail": settings.tail,
            "average": settings.average,
            "alpha": settings.alpha,
            "textbook": settings.textbook,
            "initial_policy": "uniform" if policy is None else fields.by_pair(policy, world),
            "initial_q": settings.initial_q,
            "seed": settings.seed,
            "interpret": settings.interpret,
            "options": {
                f"{plugin.name}.{name}": value
                for plugin, options in settings.options.items()
                for name, value in options.items()
                if value is not None
            },
            "plugins": {str(plugin): fingerprint(plugin.function) for plugin in settings.plugins},
            "versions": dict(_versions()),
        }
        return {name: value for name, value in record.items() if value is not None}


def prepare(
    world: World,
    request: Request,
    start: str | None = None,
    initial_policy: PolicyLike = "uniform",
    registry: Registry | None = None,
) -> Job:
    settings = resolve(request, world.model, registry or installed())
    pair = (ANY, ANY) if start is None else parse_start(start, world.model)
    if start is not None:
        only = (np.arange(world.model.n_states) == pair[0]).astype(np.float64)
        world = replace(world, model=replace(world.model, start=only))
    is_uniform = isinstance(initial_policy, str) and initial_policy == "uniform"
    policy = None if is_uniform else load_policy(initial_policy, world)
    return Job(world=world, settings=settings, start=pair, initial_policy=policy)


@cache
def _versions() -> dict[str, str]:
    return {package: version(package) for package in ("mcframe", "numpy", "numba")}
