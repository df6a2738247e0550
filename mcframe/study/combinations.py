"""From flags with several values each to the distinct jobs that they make."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from itertools import product
from math import prod
from typing import Any

from mcframe._util.errors import InputError, Refusal
from mcframe.api.opening import WorldLike, open_world
from mcframe.api.preparing import prepare
from mcframe.learn.job import Job
from mcframe.learn.resolving import applicable, resolve
from mcframe.learn.settings import Given, drop_none
from mcframe.plugin.protocol import ANY
from mcframe.plugin.registry import Registry
from mcframe.study import instances
from mcframe.worlds.language.parsing import change_key
from mcframe.worlds.world import World

MAX_COMBINATIONS = 10_000
# Where each seed has a world of its own, they are all held at once.
MAX_INSTANCES, MAX_OUTCOMES = 100_000, 50_000_000

Axes = Mapping[str, Sequence[Any]]


def distinct_jobs(
    sources: Sequence[WorldLike],
    axes: Axes,
    seeds: range,
    registry: Registry,
    warn: Callable[[World], None],
) -> dict[Job, str]:
    """Each job, with the name that its world has in this study."""
    axes = dict(axes)
    gammas, changes = axes.pop("gamma", [None]), axes.pop("changes", [])
    alternatives = _change_axes([change for change in changes if change is not None])
    as_written = [()] if alternatives and None in changes else []
    n = prod(map(len, [sources, gammas, *axes.values()]))
    n *= len(as_written) + prod(map(len, alternatives))
    if not 0 < n <= MAX_COMBINATIONS:
        raise Refusal(
            "These make {n:,} combinations; from 1 to {most:,} are allowed.",
            n=n,
            most=MAX_COMBINATIONS,
        )
    asked = [drop_none(dict(zip(axes, values, strict=True))) for values in product(*axes.values())]
    taken = [applicable(given, registry) for given in asked]
    found: dict[str, tuple[Job, int]] = {}
    room = MAX_OUTCOMES
    choices = [*as_written, *product(*alternatives)]
    for (place, source), gamma, chosen in product(enumerate(sources, 1), gammas, choices):
        is_family = bool(instances.seeded_names(chosen))
        if is_family and n * len(seeds) > MAX_INSTANCES:
            raise Refusal(
                "These make {n:,} runs, and the limit is {most:,}.",
                n=n * len(seeds),
                most=MAX_INSTANCES,
            )
        try:
            world = open_world(source, gamma, instances.for_seed(chosen, 0), lambda: registry)
        except InputError:
            if not (is_family and seeds[0]):
                raise
            world = open_world(
                source, gamma, instances.for_seed(chosen, seeds[0]), lambda: registry
            )
        warn(world)
        for name in set(asked[0]).difference(*taken):
            # No combination takes it. Asked of one run, it is refused in the words of `run`.
            alone = {
                k: v
                for k, v in asked[0].items()
                if k in (name, "algo", "policy", "average", "evaluate")
            }
            resolve(alone, world, registry)
        equal = _equal_budgets(taken, world, registry)
        jobs = [(given, _prepared(world, given, registry)) for given in equal]
        for _, job in () if is_family else jobs:
            found.setdefault(job.key, (job, place))
        for seed in seeds if is_family else ():
            own = open_world(source, gamma, instances.for_seed(chosen, seed), lambda: registry)
            if (room := room - len(getattr(own.model, "probability", ()))) < 0:
                raise Refusal(
                    "With a world for each seed, these hold over {most:,} outcomes at once. Take "
                    "fewer seeds at a time, with --seed and --out.",
                    most=MAX_OUTCOMES,
                )
            for given, family in jobs:
                job = instances.instance(_prepared(own, given, registry), seed, family, chosen)
                found.setdefault(job.key, (job, place))
    return _named(dict(found.values()))


def _prepared(world: World, given: Given, registry: Registry) -> Job:
    job = prepare(world, given, registry)
    if job.settings.target is not None and job.settings.start[1] != ANY:
        raise Refusal(
            "A study of predictions is about the values of states, so --start takes a state with "
            "no action."
        )
    return job


def _named(places: Mapping[Job, int]) -> dict[Job, str]:
    """Worlds that share a name, and have no file to tell them apart, get their place as well."""
    worlds = {(job.world.name, job.world.source, place) for job, place in places.items()}
    namesakes = Counter((name, source) for name, source, _ in worlds)
    return {
        job: job.world.name
        + (f" {place}" if namesakes[job.world.name, job.world.source] > 1 else "")
        for job, place in places.items()
    }


def _change_axes(changes: Sequence[str]) -> list[list[str]]:
    """`--set`s of the same thing are an axis, and the others add up."""
    alternatives = defaultdict(list)
    for change in changes:
        if not isinstance(change, str):
            raise Refusal("`changes` are statements, as in ['step -1', 'tile X reward -5'].")
        alternatives[change_key(change)].append(change)
    return list(alternatives.values())


def _equal_budgets(asked: Sequence[Given], world: World, registry: Registry) -> Sequence[Given]:
    """Where no budget is given, all get the smallest of their defaults."""
    if "steps" in asked[0] or "episodes" in asked[0]:
        return asked
    defaults = [resolve(given, world, registry).steps for given in asked]
    return [{**given, "steps": min(filter(None, defaults), default=None)} for given in asked]
