"""`--set 'instance = seed'`: each seed has a world of its own, and their runs are pooled."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from mcframe.learn.job import Job
from mcframe.storage.database import Combination

_BY_SEED = re.compile(r"\s*(?:let +)?([^\W\d][\w-]*)\s*[=:＝：]\s*seed\s*")


@dataclass(frozen=True, eq=False, kw_only=True)
class Instance(Job):
    """The job of one seed. `pool` is what it shares with those of the other seeds."""

    pool: dict[str, Any]

    def record(self) -> dict[str, Any]:
        return super().record() | {"pool": self.pool}

    @cached_property
    def key(self) -> str:
        return f"{super().key}-{self.settings.seed}"


def seeded_names(changes: Sequence[str]) -> list[str]:
    return [found[1] for change in changes if (found := _BY_SEED.fullmatch(change))]


def for_seed(changes: Sequence[str], seed: int) -> list[str]:
    return [f"{found[1]} = {seed}" if (found := _BY_SEED.fullmatch(c)) else c for c in changes]


def instance(job: Job, seed: int, family: Job, changes: Sequence[str]) -> Instance:
    """`family` is the same job in one fixed instance. An edit of the family shows in its keys."""
    own = job.world.changes[: len(job.world.changes) - len(changes)]
    pool = {"key": family.key, "world": family.world_key, "set": [*own, *changes]}
    return Instance(
        world=job.world,
        settings=replace(job.settings, seed=seed),
        files=job.files,
        plugin_files=job.plugin_files,
        built_in=job.built_in,
        pool=pool,
    )


def pooled(combinations: Sequence[Combination]) -> list[Combination]:
    """With the instances of each family as one, whose runs keep their own settings."""
    found: dict[object, Combination] = {}
    for combination in combinations:
        settings = dict(combination.settings)
        if not (pool := settings.pop("pool", None)):
            found[combination] = combination
            continue
        seeded = dict.fromkeys(seeded_names(pool["set"]), "seed")
        shared = settings | {
            "set": pool["set"],
            "parameters": settings.get("parameters", {}) | seeded,
        }
        whole = found.setdefault(pool["key"], Combination(pool["world"], shared, {}, None))
        for seed, outcome in combination.outcomes.items():
            whole.outcomes[seed] = outcome | {"settings": settings | {"seed": seed}}
        found[pool["key"]] = replace(whole, sample=whole.sample or combination.sample)
    return [*found.values()]
