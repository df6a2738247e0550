"""Whether a simulator's step remembers something between calls, which a jump would leave stale."""

import random
from contextlib import suppress
from itertools import islice
from typing import Any

import numpy as np

from mcframe._util.errors import Refusal
from mcframe._util.inspecting import MOST_SEARCHED, SCALARS, generators_in, walk
from mcframe.worlds.sampled.chance import Chance
from mcframe.worlds.sampled.sources import Simulator
from mcframe.worlds.sampled.values import copier, frozen

Pairs = list[tuple[Any, Any]]


def check_no_memory(source: Simulator, pairs: Pairs) -> None:
    """The same steps are taken in two orders, each with the same chance.

    Chance that we can't reach also makes them differ, so the step must change its own data too.
    It seeds the global generators, so it belongs inside `drawing_from`.
    """
    generators = [*generators_in([source.step])]
    chance: dict[int, list[Any]] = {}

    def outcome(n: int) -> str | None:
        states = chance.setdefault(n, [*map(_state, generators)])
        for generator, state in zip(generators, states, strict=True):
            _restore(generator, state)
        return _outcome(source, *pairs[n], seed=n)

    outcomes = [*map(outcome, range(len(pairs)))]
    if [*map(outcome, reversed(range(len(pairs))))] == outcomes[::-1]:
        return
    first = _data(source)
    if any(outcome(n) and _data(source) != first for n in range(len(pairs))):
        raise Refusal(
            "`step` remembers something between calls, such as an attribute of `self`: the same "
            "state, action and random numbers gave two outcomes. Episodes start in any state, so "
            "put all that changes into the state. Or write an environment, with Gymnasium's "
            "`reset`, `step` and `action_space`."
        )


def _outcome(source: Simulator, state: Any, action: Any, seed: int) -> str | None:
    (rng := Chance()).begin_step(seed, 1)
    random.seed(seed)
    np.random.seed(seed)  # noqa: NPY002
    # If a step fails, the run will say so, with the line.
    with suppress(Exception):
        return repr(frozen(source.step(copier(state)(state), action, rng)))
    return None


def _state(generator: Any) -> Any:
    return generator.getstate() if isinstance(generator, random.Random) else generator.state


def _restore(generator: Any, state: Any) -> None:
    if isinstance(generator, random.Random):
        generator.setstate(state)
    else:
        generator.state = state


def _data(source: Simulator) -> list[str | bytes]:
    leaves = islice(walk(source.step), MOST_SEARCHED)
    kept = (
        x for x in leaves if type(x) in SCALARS or isinstance(x, tuple | np.generic | np.ndarray)
    )
    return [leaf.tobytes() if isinstance(leaf, np.ndarray) else repr(leaf) for leaf in kept]
