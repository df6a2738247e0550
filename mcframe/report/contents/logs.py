"""What a log holds, as `check` shows it."""

from typing import Any

import numpy as np

from mcframe._util.arrays import Floats
from mcframe.messages import Message, words
from mcframe.report.blocks import Medium, Only, Policy, Report, States, Table, Text
from mcframe.report.layout import layout_of
from mcframe.report.naming import action_list, likeliest
from mcframe.results.result import Result
from mcframe.worlds.log.world import Logged
from mcframe.worlds.names import state_label, state_names
from mcframe.worlds.world import World, logged_of

MOST_STATES, MOST_ACTIONS, RARE = 30, 12, 10


def log_fields(world: World) -> dict[str, Any]:
    """What `check --json` adds for a log. A return here ends at a cut."""
    if not (log := logged_of(world)):
        return {}
    episodes = log.episodes
    returns = episodes.totals(episodes.discounts(log.gamma) * episodes.rewards)
    return {
        "episodes": len(episodes),
        "steps": len(episodes.states),
        "cut_episodes": int((~episodes.ended).sum()),
        "has_probabilities": episodes.probabilities is not None,
        "lengths": _spread(episodes.lengths.astype(np.float64)),
        "returns": _spread(returns),
        "visits": log.visits.tolist(),
    }


def _spread(values: Floats) -> dict[str, float]:
    summaries: dict[str, Any] = {"min": np.min, "median": np.median, "mean": np.mean, "max": np.max}
    return {name: float(summary(values)) for name, summary in summaries.items()}


def of_log(world: World, log: Logged) -> Report:
    found, tries = log_fields(world), log.visits[log.allowed]
    yield Text(
        words(
            "A log of {steps:step|steps} in {n:episode|episodes}: {ended:,} ended, and {cut:,} "
            "cut.",
            steps=found["steps"],
            n=found["episodes"],
            ended=found["episodes"] - found["cut_episodes"],
            cut=found["cut_episodes"],
        ),
        is_caption=True,
    )
    starts = np.bincount(log.episodes.states[log.episodes.firsts], minlength=log.n_states) > 0
    yield Text(words("Actions: {actions}", actions=action_list(world)))
    yield Text(words("Episodes start at {states}.", states=state_names(world, starts)))
    if found["has_probabilities"]:
        yield Text(words("It has the probability of each action that was taken.") + "\n")
    else:
        yield Text(words("It has no probabilities of actions.") + "\n")
    named = {words("Length"): found["lengths"], words("Return, as far as logged"): found["returns"]}
    yield Table(
        ["", words("Least"), words("Median"), words("Mean"), words("Greatest")],
        [[name, *(f"{x:z,.6g}" for x in spread.values())] for name, spread in named.items()],
    )
    covered = Message(
        "It covers {tried:,} of {n:pair|pairs} of state and action, {rare:,} of them with fewer "
        "than {few} tries.",
        tried=int((tries > 0).sum()),
        n=len(tries),
        rare=int(((tries > 0) & (tries < RARE)).sum()),
        few=RARE,
    )
    yield from (Text(), Text(covered, "strong", is_caption=True))
    states = np.sort(np.argsort(-log.visits.sum(axis=1), kind="stable")[:MOST_STATES])
    actions = np.sort(np.argsort(-log.visits.sum(axis=0), kind="stable")[:MOST_ACTIONS])
    yield Table(
        [words("State"), *(log.actions[action] for action in actions)],
        [
            [state_label(world, state), *(f"{n:,}" for n in log.visits[state, actions])]
            for state in states[~log.terminal[states]].tolist()
        ],
    )
    if (len(states), len(actions)) != log.visits.shape:
        yield Text(words("These are the commonest states and actions. --json has them all."))
    shares = log.visits / log.visits.sum(axis=1, keepdims=True).clip(1)
    policy = Policy(words("Likeliest actions"), likeliest(shares) & (shares > 0), shares)
    layout = layout_of(world, shares, log.visits)
    yield Only(Medium.GRAPHIC, [States(layout, [policy], samples=log.visits)])


def learned_from(result: Result) -> str:
    steps, n = result.steps, result.episodes
    return (
        words("Learned from {steps:step|steps} in {n:episode|episodes}.", steps=steps, n=n) + "\n"
    )
