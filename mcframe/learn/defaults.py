"""Defaults, from the size of a world and its γ alone. docs/algorithms.md gives the reasons."""

import math
from dataclasses import replace

from mcframe.plugin import Setup
from mcframe.worlds.process import Gives
from mcframe.worlds.sampled.world import Sampled

LEAST_STEPS, MOST_STEPS = 50_000_000, 1_000_000_000
EPISODES_A_PAIR = 100
# Steps are slower in a large world, and its adaptive episodes are shorter.
LARGE_STEPS, STEPS_A_PAIR = 150_000_000, 2000
# With no model: for a simulator that compiles, one that runs in Python, and an environment.
COMPILED_STEPS, SIMULATED_STEPS, PLAYED_STEPS = 50_000_000, 4_000_000, 2_400_000
# In Python, an episode's start costs about as much as so many steps.
STEPS_A_START = 6
LONGEST = 2000
SHORT = 20
ALPHA, MERGED_EPSILON = 0.1, 0.2
# About how much slower a step is when it can't be compiled.
INTERPRETED = 100


def steps(n_states: int, n_pairs: int, gamma: float, compiled: bool) -> int:
    budget = min(_full_budget(n_states, n_pairs, gamma), max(LARGE_STEPS, STEPS_A_PAIR * n_pairs))
    return min(max(LEAST_STEPS, budget), MOST_STEPS) if compiled else LEAST_STEPS // INTERPRETED


def is_large(n_states: int, n_pairs: int, gamma: float) -> bool:
    return _full_budget(n_states, n_pairs, gamma) > LEAST_STEPS


def length(n_states: int, gamma: float, exploring_starts: bool) -> int:
    """Chosen starts reach every state at once. Otherwise the samples have to walk there.

    Undiscounted, only an ending tells one action from another, so a random walk gets time for one.
    """
    if exploring_starts:
        return SHORT
    return max(50, _crossing(n_states) * (100 if gamma == 1 else 1))


def tail(n_states: int, gamma: float) -> int:
    """Long enough to cross the world, and for the discount to fall to a thousandth."""
    crossing = _crossing(n_states)
    faded = fade(gamma, 1e-3) if gamma < 1 else 200
    return max(crossing, min(faded, 1000 + 10 * crossing)) if gamma else 0


def without_model(
    usual: Setup, world: Sampled, exploring_starts: bool, can_compile: bool, is_fast: bool
) -> Setup:
    """Only the pilot's states are known, so the horizon comes from γ and the limit alone."""
    horizon = min(fade(usual.gamma, 1e-3), LONGEST) if usual.gamma < 1 else world.limit or LONGEST
    length = SHORT if exploring_starts else world.limit or max(usual.length, SHORT * 10)
    in_python = SIMULATED_STEPS if Gives.STEPS in world.gives else PLAYED_STEPS
    budget = COMPILED_STEPS if is_fast else in_python if can_compile else usual.steps
    ends = not world.pilot or world.pilot.has_ended
    if world.pilot and can_compile and not is_fast:
        share = world.pilot.length / (world.pilot.length + STEPS_A_START)
        budget = int(round(budget * share, -5))
    return replace(
        usual,
        length=length,
        tail=horizon,
        steps=budget,
        is_large=True,
        has_model=False,
        ends=ends,
        merges=world.merges,
    )


def prediction_tail(gamma: float) -> int:
    """An estimate is to be read with its standard error, so what a cut hides must be far less."""
    return min(fade(gamma, 1e-7), 1_000_000) if gamma < 1 else 10_000


def _full_budget(n_states: int, n_pairs: int, gamma: float) -> int:
    return EPISODES_A_PAIR * n_pairs * (SHORT + tail(n_states, gamma))


def _crossing(n_states: int) -> int:
    return min(2 * n_states, math.ceil(20 * math.sqrt(n_states)))


def fade(gamma: float, negligible: float) -> int:
    return math.ceil(math.log(negligible) / math.log(gamma)) if gamma else 0
