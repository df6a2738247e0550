"""An environment becomes a Model where its table can be trusted, and is played otherwise."""

import warnings
from collections.abc import Callable
from functools import cache, partial
from itertools import product
from random import Random
from typing import Any

import gymnasium
from gymnasium import spaces, wrappers
from gymnasium.envs.toy_text import BlackjackEnv, CliffWalkingEnv, FrozenLakeEnv, TaxiEnv, blackjack

from mcframe.plugin import Environment, InputError, Model, words
from mcframe_builtin.gym_blackjack import DECK, blackjack_model
from mcframe_builtin.gym_making import Recipe, Snapshot
from mcframe_builtin.gym_playing import Adapted, GymPlayer, quiet, seeded_globals, wrappers_of
from mcframe_builtin.gym_spaces import Numbering, controls, is_listed
from mcframe_builtin.gym_tables import (
    Audit,
    Table,
    audited_starts,
    is_dead_end,
    read_table,
    stated_starts,
)

Maker = Callable[[], Any]

# Gymnasium's returns are plain sums.
GAMMA = 1.0
ACTION_NAMES = {
    "FrozenLakeEnv": ("left", "down", "right", "up"),
    "CliffWalkingEnv": ("up", "right", "down", "left"),
    "TaxiEnv": ("south", "north", "east", "west", "pickup", "dropoff"),
    "BlackjackEnv": ("stick", "hit"),
    "CartPoleEnv": ("left", "right"),
    "MountainCarEnv": ("left", "coast", "right"),
}
AXES = {
    "BlackjackEnv": ("player", "dealer", "usable ace"),
    "CartPoleEnv": ("position", "velocity", "angle", "angular velocity"),
    "MountainCarEnv": ("position", "velocity"),
}
# We know what their `step` and `reset` do: blackjack's rules, or else draws from their tables.
KNOWN_MODULES = {
    kind.__module__ for kind in (BlackjackEnv, CliffWalkingEnv, FrozenLakeEnv, TaxiEnv)
}
ONLOOKERS = (wrappers.OrderEnforcing, wrappers.PassiveEnvChecker, wrappers.RecordEpisodeStatistics)


def from_text(text: str, played: bool = False) -> Model | Environment:
    recipe = Recipe(text)
    env = recipe()
    if (table := _table(env)) and table != _table(recipe()):
        raise InputError(
            words(
                "gym:{text} is another world each time it is made, so no result could be "
                "repeated. Fix it by an argument, such as a lake's desc=[SF,FG], or make the "
                "environment in Python and pass the object.",
                text=text,
            )
        )
    # A registered wrapper is named by a text, which another process may not be able to follow.
    maker = partial(Snapshot, env) if recipe.spec.additional_wrappers else lambda: recipe
    has_own_limit = recipe.keywords.get("max_episode_steps") not in (None, -1)
    return _world(env, maker, table, played or has_own_limit)


def from_object(env: Any, played: bool = False) -> Model | Environment:
    if isinstance(env, type | gymnasium.vector.VectorEnv):
        raise InputError(
            words("An environment must be one instance of gymnasium.Env, not {env!r:.60}.", env=env)
        )
    if not isinstance(env, gymnasium.Env):
        env = Adapted(env)
    return _world(env, partial(Snapshot, env), _table(env), played)


def _table(env: Any) -> Table | None:
    if not (is_listed(env.observation_space) and is_listed(env.action_space)):
        return None
    states, actions = Numbering(env.observation_space), Numbering(env.action_space)
    return read_table(env.unwrapped, states, actions)


def _world(
    env: Any, maker: Callable[[], Maker], table: Table | None, played: bool
) -> Model | Environment:
    inner, maker, space = env.unwrapped, cache(maker), env.observation_space
    values, names = controls(env.action_space)
    known = ACTION_NAMES.get(type(inner).__name__, ())
    names = [*known] if len(known) == len(names) else names
    labels, axes = _labels(inner, space)
    observations = [*map(Numbering(space).value, range(len(labels)))] if labels else None
    limits = [w._max_episode_steps for w in wrappers_of(env) if isinstance(w, wrappers.TimeLimit)]
    limit = min(limits, default=None)
    is_bare = not played and _is_bare(env)
    if is_bare and type(inner) is BlackjackEnv and _is_unchanged(inner) and blackjack.deck == DECK:
        return blackjack_model(bool(inner.sab), bool(inner.natural))
    if table and is_bare and not getattr(inner, "fickle_passenger", False):
        starts = stated_starts(inner, len(labels))
        if not (starts and _is_unchanged(inner)):
            starts = _audited(maker(), table, starts)
        if starts:
            model = _model(table, starts, labels, names, axes)
            return model.known_as(observations, dict(zip(names, values, strict=True)), limit)

    player = partial(GymPlayer, maker(), _seed_shift(maker()))
    _check_repeatable(player, type(inner).__name__)
    return Environment(
        player=player,
        # One that `make_env` made knows its world's discount.
        gamma=getattr(getattr(getattr(inner, "world", None), "model", None), "gamma", GAMMA),
        actions=names,
        controls=values,
        states=labels or None,
        observations=observations,
        axes=axes,
        limit=limit,
    )


def _check_repeatable(player: Callable[[], GymPlayer], name: str) -> None:
    def sample(one: GymPlayer) -> str:
        with seeded_globals():
            return repr(_sample(one))

    first = player()
    if not sample(first) == sample(first) == sample(player()):
        warnings.warn(
            words(
                "{name} plays differently from the same seed, so its runs can't be repeated. "
                "Draw all chance from self.np_random, after super().reset(seed=seed).",
                name=name,
            ),
            stacklevel=2,
        )


def _audited(make: Maker, table: Table, stated: list[float] | None) -> list[float] | None:
    """The starts, if play bears out both them and the table."""
    player = GymPlayer(make)
    starts = audited_starts(player, len(table), stated)
    return starts if starts and Audit(player, table, starts).passes() else None


def _model(
    table: Table, starts: list[float], labels: list[Any], names: Any, axes: tuple[str, ...]
) -> Model:
    labelled = {}
    for state, row in enumerate(table):
        is_terminal = is_dead_end(table, state) and not starts[state]
        labelled[labels[state]] = {
            name: [(p, labels[to], reward, ends) for p, to, reward, ends in outcomes]
            for name, outcomes in zip(names, () if is_terminal else row, strict=False)
        }
    start = dict(zip(labels, starts, strict=True))
    return Model.from_outcomes(labelled, gamma=GAMMA, start=start, axes=axes)


def _is_bare(env: Any) -> bool:
    """Whether the wrappers change nothing, but for the time limit that it was registered with."""
    registered = gymnasium.registry.get(getattr(env.unwrapped.spec, "id", ""))
    usual_limit = registered.max_episode_steps if registered else None
    return all(
        not vars(layer).keys() & {"step", "reset"}
        and (
            type(layer) in ONLOOKERS
            or (type(layer) is wrappers.TimeLimit and layer._max_episode_steps == usual_limit)
        )
        for layer in wrappers_of(env)
    )


def _is_unchanged(inner: Any) -> bool:
    """Whether `step` and `reset` are Gymnasium's own. `functools.wraps` can't fake the globals."""
    return all(
        getattr(method, "__self__", None) is inner
        and getattr(method, "__globals__", {}).get("__name__") in KNOWN_MODULES
        for method in (inner.step, inner.reset)
    )


def _seed_shift(make: Maker) -> int:
    """Our seeds have 63 bits, and numpy's RandomState takes only 32."""
    try:
        quiet(make()).reset(seed=2**63 - 1)
    except InputError:
        raise
    except (ValueError, OverflowError, TypeError):
        return 32
    return 0


def _sample(player: GymPlayer) -> list[Any]:
    """A little play, which a repeatable environment always answers alike."""
    rng, seen = Random(0), list[Any]()
    for seed in range(10):
        seen.append(player.reset(seed))
        for _ in range(20):
            seen.append(outcome := player.step(rng.randrange(len(player.controls))))
            if any(outcome[2:]):
                break
    return seen


def _labels(inner: Any, space: Any) -> tuple[list[Any], tuple[str, ...]]:
    """No labels for a space that is too large to list."""
    kind, members = type(inner).__name__, Numbering(space).members if is_listed(space) else []
    if isinstance(space, spaces.Dict):
        return members, tuple(map(str, space))
    if kind in ("FrozenLakeEnv", "CliffWalkingEnv"):
        shape: Any = getattr(getattr(inner, "desc", inner), "shape", ())
        if len(shape) == 2 and space == spaces.Discrete(shape[0] * shape[1]):
            return list(product(*(range(1, size + 1) for size in shape))), ("row", "column")
    axes = AXES.get(kind, ())
    size = (
        len(space) if isinstance(space, spaces.Tuple) else sum(getattr(space, "shape", None) or ())
    )
    return members, axes if size == len(axes) else ()
