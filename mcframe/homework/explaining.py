"""Words for a learner, and for an entry that it works out otherwise than the table has it."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from mcframe.homework.matching import Match
from mcframe.homework.replay import Learner, Replay
from mcframe.messages import Message, translatable

VISITS = {
    "initial": translatable("each episode's first step"),
    "first": translatable("each first visit"),
    "every": translatable("every visit"),
}
MOST_RETURNS, MOST_TERMS = 3, 4


def described(learner: Learner) -> Message:
    template = translatable("the mean return of {visits}")
    if learner.step_size:
        template = translatable("a constant step size of {alpha:g} toward the return of {visits}")
    elif learner.batch:
        template = translatable("the mean return of {visits}, in the last batch of {n:,} episodes")
    visits = Message(VISITS[learner.visit])
    return Message(template, visits=visits, alpha=learner.step_size, n=learner.batch)


def fields(match: Match) -> dict[str, Any]:
    """`first_value` is None where the table no longer shows it."""
    named = {
        name: getattr(match.learner, name) for name in ("visit", "average", "step_size", "batch")
    }
    is_known = match.doubt < 0.1 * max(1, abs(match.first))
    return named | {"first_value": float(f"{match.first:.3g}") if is_known else None}


def worked_out(
    replay: Replay, right: Match, entries: range, name: str, value: float, due: float
) -> Iterator[Message]:
    """`entries` are those of the replay that give the table's entry of this `name`."""
    samples, episodes = replay.samples(right.learner), replay.episodes
    counts = (samples.weights(right.learner) > 0) | (right.learner.step_size is not None)
    own = samples.only(
        counts & (samples.entries >= entries.start) & (samples.entries < entries.stop)
    )
    yield Message(
        "The first entry that differs is {name}. The table has {value:.6g}. A right learner gets "
        "{due:.6g} from {n:return|returns}, by {learner}.",
        name=name,
        value=value,
        learner=described(right.learner),
        due=due,
        n=len(own.steps),
    )
    for step, episode in zip(own.steps[:MOST_RETURNS], own.episodes, strict=False):
        rewards = episodes.rewards[step : episodes.offsets[episode + 1]]
        paid = np.flatnonzero(rewards)
        terms = [_term(rewards[n], right.returns.gamma, n) for n in paid[:MOST_TERMS]]
        sides = (
            " + ".join(terms + ["…"] * (len(paid) > MOST_TERMS)),
            f"{right.returns.values[step]:.6g}",
        )
        yield Message(
            "Episode {episode:,}, step {step:,}: G = {worked}",
            episode=episode + 1,
            step=episodes.times[step] + 1,
            worked=" = ".join(dict.fromkeys(filter(None, sides))),
        )


def _term(reward: float, gamma: float, delay: int) -> str:
    amount = f"({reward:g})" if reward < 0 else f"{reward:g}"
    if not delay or gamma == 1:
        return amount
    return f"{gamma:g}×{amount}" if delay == 1 else f"{gamma:g}^{delay}×{amount}"
