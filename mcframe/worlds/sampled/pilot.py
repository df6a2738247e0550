"""Opens a simulator or an environment by playing it at random, always from the same seed.

The pilot finds the first states, the edges of the bins, and states that would never repeat.
"""

import random
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

import numpy as np

from mcframe._util.arrays import Ints
from mcframe._util.global_chance import drawing_from, seeded_twisters
from mcframe.messages import Message
from mcframe.worlds.process import ENDS, GOES_ON, Labels, axis_names, map_rows
from mcframe.worlds.sampled.bins import chosen_bins
from mcframe.worlds.sampled.catalog import Catalog, cells_of, sorted_order
from mcframe.worlds.sampled.memory_check import check_no_memory
from mcframe.worlds.sampled.sources import Environment, Simulator
from mcframe.worlds.sampled.values import flat, frozen, part_names
from mcframe.worlds.sampled.walkers import OWN_START, SimulatorWalker, Walker, walker_of
from mcframe.worlds.sampled.world import Pilot, Sampled

# A listed environment needs only its masks found. Where all steps look alike, the search goes on.
LISTED_STEPS, STEPS, SEARCH_STEPS = 500, 10_000, 100_000
EPISODE_STEPS, LONGEST_HOLD, CHECKED_STEPS = 200, 64, 40
# An environment with no more states than this has a row for each, met or not.
MOST_LISTED = 20_000
# So many values of one part, with more still coming, won't repeat.
MANY_VALUES = 1000


@dataclass
class Trail:
    """The states of each episode. `is_blank` while every step has paid the same, with no end."""

    episodes: list[list[int]] = field(default_factory=list)
    rewards: set[float] = field(default_factory=set)
    steps: int = 0
    total: float = 0.0
    has_ended: bool = False
    has_vectors: bool = False

    @property
    def is_blank(self) -> bool:
        return not self.has_ended and len(self.rewards) < 2


def opened(source: Simulator | Environment) -> Sampled:
    if isinstance(source, Simulator):
        source = replace(source, map=map_rows(source.map, source.cell))
    with drawing_from(seeded_twisters(0)):
        walker = walker_of(source, raw := _empty_catalog(source))
        is_listed = isinstance(source, Environment) and source.states is not None
        trail = _explore(walker, LISTED_STEPS if is_listed else STEPS, source.limit, is_listed)
        seen = [_observed(source, example) for example in raw.examples]
        raw.axes = axis_names(source.axes) or part_names(seen[0])
        if isinstance(source, Environment) and source.states is not None:
            is_few = len(source.states) <= MOST_LISTED and not getattr(walker, "has_masks", False)
            catalog, fault = listed_catalog(source) if is_few else raw, None
        else:
            catalog = _binned(source, raw, seen, trail)
            fault = _never_repeating(catalog, seen, trail, walker, source.limit)
        if isinstance(source, Simulator) and not fault:
            check_no_memory(source, _some_pairs(raw))
        pilot = Pilot(
            trail.total, trail.steps / len(trail.episodes), trail.has_ended, trail.has_vectors
        )
        return replace(world_of(source, catalog), fault=fault, pilot=pilot)


def listed_catalog(source: Environment) -> Catalog:
    catalog, labels = _empty_catalog(source), source.states or ()
    catalog.axes, everything = axis_names(source.axes), tuple(range(len(source.actions)))
    for label, seen in zip(labels, source.observations or labels, strict=True):
        catalog.add(frozen(seen), everything, seen, seen, label)
    return catalog


def world_of(source: Simulator | Environment, catalog: Catalog) -> Sampled:
    labels, axes = catalog.distinct_labels()
    names = source.actions if isinstance(source, Environment) else catalog.controls
    world = Sampled(
        source=source,
        gamma=source.gamma,
        states=Labels(labels, catalog.examples),
        actions=Labels(map(str, names), catalog.controls),
        axes=axes,
        action_axis=source.action_axis,
        keys=tuple(catalog.keys),
        examples=tuple(catalog.examples),
        controls=tuple(catalog.controls),
        allowed=catalog.allowed(),
        bins=catalog.bins,
        limit=source.limit,
        observes=bool(getattr(source, "observe", None)),
        varies=catalog.varies,
        map=getattr(source, "map", None),
        cells=cells_of(source, catalog.examples),
    )
    return world.reordered(*display_order(world))


def is_complete(world: Sampled) -> bool:
    """Whether it has just the states that its environment lists, in that order."""
    listed = getattr(world.source, "states", None)
    return (
        listed is not None
        and len(listed) == world.n_states
        and [*listed] == [*(world.states or ())]
    )


def display_order(world: Sampled) -> tuple[Ints, Ints]:
    """States and actions are sorted, unless the world lists them."""
    source = world.source
    states = np.arange(world.n_states) if is_complete(world) else sorted_order(world.keys)
    if isinstance(source, Simulator) and callable(source.actions):
        return states, sorted_order([*map(frozen, world.controls)])
    return states, np.arange(world.n_actions)


def with_bins(world: Sampled, bins: Any) -> Sampled:
    """Opened again, with `bins` in place of its own."""
    again = opened(replace(world.source, bins=bins)) if world.source else world
    return replace(again, gamma=world.gamma)


def _empty_catalog(source: Simulator | Environment) -> Catalog:
    if isinstance(source, Environment):
        return Catalog(None, True, source.controls or source.actions)
    if callable(source.actions):
        return Catalog(None, source.observe is not None)
    return Catalog(None, False, source.actions)


def _some_pairs(catalog: Catalog) -> list[tuple[Any, Any]]:
    rng, states = random.Random(0), [n for n, offer in enumerate(catalog.offers) if offer]
    return [
        (catalog.examples[state], catalog.controls[rng.choice(catalog.offers[state])])
        for state in rng.choices(states, k=CHECKED_STEPS)
    ]


def _observed(source: Simulator | Environment, example: Any) -> Any:
    observe = getattr(source, "observe", None)
    return observe(example) if observe else example


def _explore(walker: Walker, steps: int, limit: int | None, is_listed: bool) -> Trail:
    """Every other episode holds each action for a while, as it takes to gather speed."""
    trail, rng = Trail(), random.Random(0)
    while trail.steps < (SEARCH_STEPS if trail.is_blank and not is_listed else steps):
        longest = rng.randint(2, LONGEST_HOLD) if len(trail.episodes) % 2 else 1
        _play(walker, trail, rng, min(limit or EPISODE_STEPS, steps // 10), longest)
    return trail


def _play(walker: Walker, trail: Trail, rng: random.Random, steps: int, longest_hold: int) -> None:
    trail.episodes.append(states := [walker.start(OWN_START, rng.getrandbits(63))])
    fate, hold, place = GOES_ON, 0, 0.0
    while fate == GOES_ON and len(states) <= steps:
        if hold == 0:
            hold, place = rng.randint(1, longest_hold), rng.random()
        state, reward, fate = walker.step(int(place * len(walker.catalog.offers[states[-1]])))
        hold, trail.steps = hold - 1, trail.steps + 1
        states.append(state)
        trail.total += reward
        if len(trail.rewards) < 2:
            trail.rewards.add(reward)
    trail.has_ended |= fate == ENDS
    trail.has_vectors |= isinstance(walker, SimulatorWalker) and walker.rng.has_used_numpy()


def _binned(
    source: Simulator | Environment, raw: Catalog, seen: list[Any], trail: Trail
) -> Catalog:
    asked = True if source.bins is None and isinstance(source, Environment) else source.bins
    if asked is None:
        return raw
    parts = [*map(flat, seen)]
    met = [parts[state] for states in trail.episodes for state in states]
    if (bins := chosen_bins(asked, met)) is None:
        return raw
    catalog = Catalog(bins, raw.varies or callable(source.actions), raw.controls)
    catalog.axes = raw.axes
    for example, observation, offer in zip(raw.examples, seen, raw.offers, strict=True):
        key = bins.key(observation)
        if ((key, offer) if catalog.varies else key) not in catalog.numbers:
            catalog.add(key, offer, example, observation)
    return catalog


def _never_repeating(
    catalog: Catalog, seen: list[Any], trail: Trail, walker: Walker, limit: int | None
) -> Message | None:
    """A float without bins, or a clock with no end, would make every state a new one."""
    parts = [*map(flat, seen)]
    for part in range(min(map(len, parts))):
        if catalog.bins and catalog.bins.cuts[part] is not None:
            continue
        column = [row[part] for row in parts]
        values, name = dict.fromkeys(column), catalog.part_name(part)
        n_late = len(values) - len(set(column[: 3 * len(column) // 4]))
        has_floats = any(isinstance(value, float) and not value.is_integer() for value in values)
        if has_floats and len(values) > MANY_VALUES and n_late > len(values) / 6:
            return Message(
                "States never repeat: `{part}` took {n:,} different values in {steps:,} steps. "
                "Give it bins, as in --bins 10 or `Simulator(…, bins=10)`.",
                part=name,
                n=len(values),
                steps=trail.steps,
            )
        midway = [column[state] for states in trail.episodes for state in states[1:-1]]
        never_repeats = len(midway) > MANY_VALUES and len(set(midway)) == len(midway)
        is_always_new = never_repeats or len(values) > 0.9 * trail.steps
        if is_always_new or (limit is None and _is_clock(part, column, trail, walker)):
            return Message(
                "States never repeat: `{part}` keeps growing, as a clock does. Leave it out with "
                "`observe`, or end the episodes, or give a `limit`.",
                part=name,
            )
    return None


def _is_clock(part: int, column: list[Any], trail: Trail, walker: Walker) -> bool:
    """Whether it changes one way at every step, even in one very long episode."""
    if trail.has_ended or not all(isinstance(value, int | float) for value in column):
        return False
    ways = {np.sign(column[b] - column[a]) for e in trail.episodes[:20] for a, b in pairwise(e)}
    if ways not in ({1}, {-1}):
        return False
    long = Trail()
    _play(walker, long, random.Random(1), SEARCH_STEPS, 1)
    return not long.has_ended and len(set(long.episodes[0])) > SEARCH_STEPS
