"""`evaluate` on a log."""

from typing import Any

import numpy as np

from mcframe._util.errors import Refusal
from mcframe.api.logs.shared import refuse_unused, with_episodes
from mcframe.api.policies.bins import policy_cuts
from mcframe.api.policies.logged import is_logged_policy, policy_table, table_of
from mcframe.api.preparing import binned
from mcframe.judge.logged.means import visit_means
from mcframe.judge.logged.model import LogModel, Values
from mcframe.judge.logged.valuing import ESTIMATORS, logged_value, policy_value
from mcframe.judge.logged.wording import compared, earnings, unseen
from mcframe.learn.predicting import MONTE_CARLO
from mcframe.learn.settings import Given, drop_none
from mcframe.learn.starts import find_start
from mcframe.plugin.protocol import ANY
from mcframe.results.evaluation import Evaluation
from mcframe.results.result import Findings
from mcframe.worlds.log.episodes import Episodes
from mcframe.worlds.policies import soften
from mcframe.worlds.world import World, log_of


def evaluate_log(
    world: World, policy: Any, epsilon: float, given: Given, against: Any
) -> Evaluation:
    algo, visit = given.get("algo", MONTE_CARLO), given.get("visit", "first")
    is_logged = is_logged_policy(policy) and not epsilon
    taken = {"algo", "bins", "seed", "start", *["visit"] * is_logged}
    refuse_unused({name for name, value in given.items() if value is not False} - taken)
    for flag, found, known in (
        ("algo", algo, (MONTE_CARLO, *ESTIMATORS)),
        ("visit", visit, ("first", "every")),
    ):
        if found not in known:
            raise Refusal(
                "On a log, --{flag} is one of {known}, not {found!r:.40}.",
                flag=flag,
                known=[name for name in known if name != MONTE_CARLO],
                found=getattr(found, "name", found),
            )
    cuts = policy_cuts(policy, log_of(world)) if log_of(world).bins else ()
    world = binned(world, given.get("bins", [*cuts] if any(cuts) else None))
    world, start = _from_start(world, given.get("start"))
    if against is not None and not is_logged_policy(against):
        world = policy_table(against, world)[0]
    world, table = table_of(policy, world)
    table = np.where(table.any(axis=1, keepdims=True), soften(world.model, table, epsilon), 0)
    log, estimator = log_of(world), None if algo == MONTE_CARLO else algo
    model = LogModel(log.episodes, table.shape, log.gamma)
    values, fields = Values(model, table), dict[str, Any]()
    by_means = is_logged and estimator is None
    found = logged_value(world, values) if by_means else policy_value(world, values, estimator)
    verdict = earnings(found, len(log.episodes), is_logged)
    if by_means:
        fields |= visit_means(values, visit == "every")._asdict() if found.estimated else {}
    elif found.estimator == "model":
        fields["estimates"] = np.where(values.lost < 0.02, values.v[:-1], np.nan)[:-1]
    if against is not None:
        theirs = Values(model, table_of(against, world)[1])
        other = (
            logged_value(world, theirs)
            if is_logged_policy(against)
            else policy_value(world, theirs, estimator)
        )
        lead, interval, finding = compared(found, other, is_logged_policy(against))
        fields |= {"difference": lead, "difference_interval": interval}
        verdict.append(finding)
    settings = {"algo": found.estimator, "visit": visit if by_means else None}
    return Evaluation(
        world=world,
        policy=table,
        start_value=found.value,
        start_interval=found.interval,
        start_state=start,
        visits=log.visits,
        **_sizes(log.episodes),
        settings={**drop_none(settings), "options": {}},
        findings=Findings((*verdict, *unseen(found, len(log.episodes)))),
        **fields,
    )


def _from_start(world: World, named: str | None) -> tuple[World, int | None]:
    """With only the episodes that began there."""
    if named is None:
        return world, None
    episodes, (state, action) = log_of(world).episodes, find_start(named, world)
    if action != ANY or not (began := episodes.states[episodes.firsts] == state).any():
        raise Refusal("On a log, --start must be a state in which some episode began.")
    return with_episodes(world, episodes.only(began)), state


def _sizes(episodes: Episodes) -> dict[str, Any]:
    cut = int((~episodes.ended).sum())
    return {"steps": len(episodes.states), "episodes": len(episodes), "cut_episodes": cut}
