"""A policy's start value from a log: which estimator gives it, or why none can."""

from typing import NamedTuple

import numpy as np

from mcframe._util.arrays import Floats
from mcframe.judge.logged.completeness import disagree, hidden_cause
from mcframe.judge.logged.estimates import Estimated
from mcframe.judge.logged.model import Values
from mcframe.judge.logged.weights import FEWEST_EFFECTIVE, Weights
from mcframe.judge.sampled.estimate import Ends
from mcframe.messages import Finding, Message
from mcframe.worlds.names import state_label
from mcframe.worlds.world import World, logged_of

MODEL, DOUBLY_ROBUST = "model", "doubly-robust"
WEIGHTED = {
    "ordinary": Weights.ordinary,
    "weighted": Weights.weighted,
    "per-decision": Weights.per_decision,
    DOUBLY_ROBUST: Weights.doubly_robust,
}
ESTIMATORS = (MODEL, *WEIGHTED)
# No value is claimed where more than this share of it rests on steps that the log lacks.
MOST_UNKNOWN = 0.02
PAIRS_NAMED = 5


class Valued(NamedTuple):
    """`findings` say what the estimate assumes or, if there is none, why."""

    estimated: Estimated | None
    findings: tuple[Finding, ...]
    estimator: str | None = None

    @property
    def value(self) -> float | None:
        return self.estimated.value if self.estimated else None

    @property
    def interval(self) -> Ends | None:
        return self.estimated.interval() if self.estimated else None


def logged_value(world: World, values: Values) -> Valued:
    """The mean return. `values` are the logged policy's, and only complete the cut episodes."""
    model, episodes = values.model, values.model.episodes
    cut, tails = ~episodes.ended, model.gamma ** episodes.lengths.astype(np.float64)
    lasts = model.next_states[episodes.lasts[cut]]
    if lack := _lack(world, values, model.per_episode(lasts, tails[cut])):
        return Valued(None, (lack,))
    returns = episodes.totals(episodes.discounts(model.gamma) * values.completed_rewards())
    found = values.of_returns(returns, tails)
    if (share := float((tails * cut).mean())) < 1e-3:
        return Valued(found, (), "mean")
    if share > MOST_UNKNOWN and (cause := hidden_cause(values)):
        why = Message(
            "{share:.0%} of the value lies beyond the cuts, and the log's model can't complete it: "
            "what follows an action also depends on {cause}. Try a smaller --gamma.",
            share=share,
            cause=cause,
        )
        return _none("no-value-hidden", why)
    completed = Finding(
        "cuts-completed",
        "The log's own model completes the returns of {n:cut episode|cut episodes}, which takes "
        "the states to be complete.",
        n=int(cut.sum()),
    )
    return Valued(found, (completed,), "mean")


def policy_value(world: World, values: Values, estimator: str | None = None) -> Valued:
    """By default from the measured model, unless the log shows that its states hide something."""
    if lack := _lack(world, values, values.starts):
        return Valued(None, (lack,))
    if estimator in WEIGHTED:
        return _weighted(Weights(values), str(estimator))
    weights = None if values.model.episodes.probabilities is None else Weights(values)
    cause = hidden_cause(values)
    if weights and not cause and disagree(weights):
        cause = Message("how the logging policy chose")
    if cause is None:
        complete = Finding(
            "takes-states-complete",
            "That is from the model that the log measures. It takes the states to be complete, and "
            "nothing in the log contradicts that.",
        )
        return Valued(values.from_the_starts(), (complete,), MODEL)
    hidden = Finding(
        "states-incomplete",
        "The states aren't complete: what follows an action also depends on {cause}.",
        cause=cause,
    )
    if estimator == MODEL:
        return Valued(values.from_the_starts(), (hidden,), MODEL)
    if weights:
        robust = _weighted(weights, DOUBLY_ROBUST)
        return robust._replace(findings=(*robust.findings, hidden))
    why = Message(
        "the states aren't complete: what follows an action also depends on {cause}. Add what is "
        "missing to the state, or add a column `probability`. If the logging policy looked at "
        "nothing but the state, `evaluate --algo doubly-robust` needs neither. `evaluate --algo "
        "model` answers as if the states were complete.",
        cause=cause,
    )
    if (log := logged_of(world)) and log.bins:
        why = Message("{why} Bins hide something too, so more --bins may help.", why=why)
    return _none("no-value-hidden", why)


def _weighted(weights: Weights, estimator: str) -> Valued:
    n = len(weights.episodes)
    effective = weights.effective(by_step=estimator not in ("ordinary", "weighted"))
    # A small log whose weights are even has not collapsed, though it may be too small.
    if effective < min(FEWEST_EFFECTIVE, n / 2):
        why = Message(
            "the weights collapse: the policy strays too far from the logged one for {n:episode|"
            "episodes} to follow it.",
            n=n,
        )
        return _none("no-value-weights", why)
    found = [
        Finding(
            "by-weights",
            "That is by importance sampling ({estimator}), whose weights are worth {n:episode|"
            "episodes}.",
            estimator=estimator,
            n=round(effective),
        )
    ]
    if weights.episodes.probabilities is None:
        found.append(
            Finding(
                "probabilities-counted",
                "The log has no probabilities, so they were counted. That takes the logging policy "
                "to have looked at nothing but the state.",
            )
        )
    return Valued(WEIGHTED[estimator](weights), (*found,), estimator)


def _lack(world: World, values: Values, starts: Floats) -> Finding | None:
    if (share := float(starts @ values.lost)) <= MOST_UNKNOWN:
        return None
    visits = values.occupancy(starts)
    if not visits @ values.endless <= share / 2:
        why = Message("in the log's model the policy may never end, and γ is 1. Try --gamma 0.99.")
        return _none("no-value-endless", why).findings[0]
    untried = (visits[:, None] * values.policy * (values.model.samples == 0))[:-1]
    if (unlisted := (visits * ~values.policy.any(axis=1))[:-1]).sum() > untried.sum():
        states = [state_label(world, state) for state in _greatest(unlisted)]
        why = Message("it has no action for these states: {states}.", states=states)
    elif untried.sum() < visits[-1]:
        why = Message("too many episodes were cut in states that the log doesn't show.")
    else:
        pairs = [divmod(pair, untried.shape[1]) for pair in _greatest(untried.ravel())]
        more = int((untried > 1e-12).sum()) - len(pairs)
        names = [
            str(
                Message(
                    "{action} in {state}",
                    action=world.model.actions[a],
                    state=state_label(world, s),
                )
            )
            for s, a in pairs
        ]
        why = Message(
            "{share:.0%} of its episodes would take an action where the log never tried it: "
            "{pairs}.",
            share=share,
            pairs=Message("{names} and {more:,} more", names=names, more=more) if more else names,
        )
        if (log := logged_of(world)) and log.bins:
            why = Message("{why} Fewer --bins would give each more steps.", why=why)
    return _none("no-value-untried", why).findings[0]


def _greatest(amounts: Floats) -> list[int]:
    order = np.argsort(-amounts, kind="stable")[:PAIRS_NAMED]
    return [*order[amounts[order] > 1e-12].tolist()]


def _none(code: str, why: Message) -> Valued:
    return Valued(None, (Finding(code, "Can't tell what it earns, because {why}", why=why),))
