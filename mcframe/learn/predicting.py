"""How a prediction's plugins, policies and budget differ from those of control."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from mcframe._util.arrays import Floats
from mcframe._util.errors import Refusal
from mcframe.learn import defaults
from mcframe.learn.settings import Rule, Settings
from mcframe.messages import translatable
from mcframe.plugin import Algorithm, Option, Setup
from mcframe.plugin.protocol import ANY
from mcframe.worlds.policies import soften
from mcframe.worlds.process import Gives, Process

MONTE_CARLO = "mc"
# What a record says for the policy type, and its key for the ε of the policy that is evaluated.
FIXED, TARGETS_EPSILON = "fixed", "fixed.epsilon"
BEHAVIOR_MISSES = translatable(
    "In {state} the policy takes an action that --behavior never does, so no episode could tell "
    "its value."
)
EPSILON = Option("epsilon", 0.0, "The chance of a random action.", low=0, high=1)


def as_prediction(algo: Algorithm) -> Algorithm:
    """What an algorithm declares for control holds for its prediction only if that bootstraps."""
    if (prediction := algo.prediction) is None:
        raise Refusal(
            "The algorithm {algo} has no prediction, so it can't estimate a given policy's "
            "values. Try mc, td0 or tdn.",
            algo=algo.name,
        )
    if algo.control and algo.visit and not algo.bootstraps:
        algo = replace(algo, visit="first", average=algo.average and "mean", defaults={})
    return replace(
        algo,
        function=prediction,
        average="mean" if algo.average == "recent" else algo.average,
        defaults={"tail": _tail, **algo.defaults},
        exploring_starts=False,
        episodes=None,
    )


def target_of(settings: Settings, model: Process) -> Floats | None:
    if settings.evaluate is None:
        return None
    target = soften(model, settings.evaluate, settings.epsilon)
    acting = target if settings.behavior is None else settings.behavior
    if (missed := ((target > 0) & (acting == 0)).any(axis=1)).any():
        raise Refusal(BEHAVIOR_MISSES, state=f"s{missed.argmax() + 1}")
    return target


def with_target(rules: dict[str, Rule], epsilon: float) -> dict[str, Rule]:
    """As `target_of`, for the states that are still to be met."""
    if "evaluate" not in rules:
        return rules
    return rules | {"target": partial(_softened, rules["evaluate"], rules.get("behavior"), epsilon)}


def _softened(
    rule: Rule, behavior: Rule | None, epsilon: float, state: Any, actions: Sequence[Any]
) -> Any:
    row = (1 - epsilon) * np.asarray(rule(state, actions)) + epsilon / len(actions)
    if behavior and ((row > 0) & (np.asarray(behavior(state, actions)) == 0)).any():
        raise Refusal(BEHAVIOR_MISSES, state=repr(state)[:100])
    return row


def starts_everywhere(settings: Settings, model: Process) -> bool:
    """With no start, a prediction plays its episodes from each state in turn, if all are known."""
    is_open = settings.target is not None and settings.start[0] == ANY
    return is_open and Gives.PROBABILITIES in model.gives


def episode_budget(settings: Settings, model: Process) -> int | None:
    episodes = min(filter(None, (settings.episodes, settings.own_episodes)), default=None)
    if episodes and starts_everywhere(settings, model):
        return episodes * int((~model.terminal).sum())
    return episodes


def _tail(setup: Setup) -> int:
    return defaults.prediction_tail(setup.gamma)
