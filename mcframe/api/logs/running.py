"""`run` on a log."""

import time
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from mcframe._util.arrays import Bools, Floats, one_hot
from mcframe._util.errors import Refusal
from mcframe.api.logs.shared import refuse_unused, with_episodes
from mcframe.api.policies.loading import is_uniform
from mcframe.api.policies.logged import LOGGED, table_of
from mcframe.api.preparing import binned, job_of
from mcframe.judge.logged.held_out import SAFE, LoggedEstimate, pooled
from mcframe.judge.logged.improving import safely_improved
from mcframe.judge.logged.model import LogModel, Values
from mcframe.judge.logged.valuing import Valued, logged_value, policy_value
from mcframe.judge.logged.wording import compared, earnings, unseen
from mcframe.judge.sampled.intervals import rarest_seen
from mcframe.learn import replay
from mcframe.learn.arrangement import as_tried, with_neighbours
from mcframe.learn.checkpoint import RETURNS
from mcframe.learn.driver import Watcher, drive
from mcframe.learn.job import versions
from mcframe.learn.settings import Given, checked, drop_none
from mcframe.learn.snapshot import Snapshot
from mcframe.messages import Finding, Message
from mcframe.plugin import Algorithm
from mcframe.plugin.hooks import PROJECT
from mcframe.plugin.registry import Registry
from mcframe.results.result import NO_FINDINGS, Findings, Result
from mcframe.storage import run_file
from mcframe.storage.run_saver import RunSaver
from mcframe.worlds.log.episodes import Episodes
from mcframe.worlds.names import state_names
from mcframe.worlds.sampled.bins import bins_text
from mcframe.worlds.world import World, log_of

# One episode in so many is held out for judging.
HELD_OUT = 3
# A result holds tables, and nothing of any one episode.
NO_RETURNS = np.zeros(0)
# Settings that shape episodes or their course, which a log has settled already.
NOT_REPLAYED = {
    *("start", "starts", "length", "tail", "horizon", "focus", "optimism"),
    *("initial_policy", "policy", "epsilon"),
    *("within", "stop_at", "no_model", "record_every", "trace"),
}


def run_log(
    world: World,
    given: Given,
    registry: Registry,
    watcher: Watcher,
    out: Path | None,
    exact: bool | None,
) -> Result:
    """Learn from two thirds of the episodes, which the seed picks, and judge on the rest."""
    given = {name: value for name, value in drop_none(given).items() if value is not False}
    if is_uniform(given.get("initial_policy")):
        del given["initial_policy"]
    if out:
        run_file.check_replaceable(out)
    world, seed = binned(world, given.get("bins")), checked("seed", given.get("seed"))
    episodes = log_of(world).episodes
    is_held = np.random.default_rng(seed).permutation(len(episodes)) < len(episodes) // HELD_OUT
    is_held &= exact is not False
    taught, logged = with_episodes(world, episodes.only(~is_held)), table_of(LOGGED, world)[1]
    if given.get("algo", SAFE) == SAFE:
        refuse_unused(given.keys() - {"algo", "bins", "seed", "interpret"})
        result = _safe(world, taught, logged, seed, given.get("bins"))
    else:
        result = _replayed(world, taught, given, registry, watcher)
    watcher.solving()
    result = _judged(result, episodes.only(is_held), logged)
    if out and (move := RunSaver(out).save(result, {RETURNS: result.returns})):
        watcher.warn(move)
    return result


def _safe(world: World, taught: World, logged: Floats, seed: int, bins: Any) -> Result:
    began, log, episodes = time.perf_counter(), log_of(world), log_of(taught).episodes
    policy, finding = safely_improved(world, episodes, logged)
    q = Values(LogModel(log.episodes, logged.shape, log.gamma), policy).q[:-1]
    shot = Snapshot(
        steps=len(episodes.states),
        episodes=len(episodes),
        q=np.where(log.visits > 0, q, np.nan),
        policy=policy,
        greedy=np.where(log.terminal, -1, policy.argmax(axis=1)),
        visits=log_of(taught).visits,
        total_reward=float(episodes.rewards.sum()),
    )
    record = {
        "world": world.name,
        "source": world.source,
        "set": [*world.changes],
        "gamma": log.gamma,
        "algo": SAFE,
        "seed": seed,
        "bins": None if bins is None else bins_text(bins),
        "initial_policy": "uniform",
        "options": {},
        "plugins": {},
        "versions": dict(versions()),
    }
    return Result(
        world=world,
        cut_episodes=int((~episodes.ended).sum()),
        stopped="budget",
        seconds=time.perf_counter() - began,
        settings=drop_none(record),
        exact=None,
        findings=Findings((finding or _changes(world, (policy != logged).any(axis=1)),)),
        history=(shot,),
        returns=NO_RETURNS,
        tables={},
    )


def _changes(world: World, is_changed: Bools) -> Finding:
    if not is_changed.any():
        return Finding(
            "kept-logged", "It keeps to the logged policy: the log shows no clearly better action."
        )
    return Finding(
        "safe-changes",
        "It leaves the logged policy in {changed:,} of {n:state|states}, where the log shows a "
        "clearly better action: {states}.",
        changed=int(is_changed.sum()),
        n=int(log_of(world).visits.any(axis=1).sum()),
        states=state_names(world, is_changed),
    )


def _replayed(
    world: World, taught: World, given: Given, registry: Registry, watcher: Watcher
) -> Result:
    algo = registry.find(Algorithm, given["algo"])
    if algo.exploring_starts or (
        algo.control and not algo.off_policy and registry.origin(algo) == PROJECT
    ):
        raise Refusal(
            "The algorithm {algo} can't learn from a log, because {why} Leave --algo out, or "
            "choose one of these: {others}.",
            algo=algo.name,
            why=Message("it chooses where its episodes start.")
            if algo.exploring_starts
            else Message("it learns the values of its own policy, which must choose the actions."),
            others=[SAFE, *(name for name, a in registry.named(Algorithm).items() if a.off_policy)],
        )
    refuse_unused(given.keys() & NOT_REPLAYED)
    log = replay.as_tried(log_of(taught))
    usual = replay.replay_settings(log, algo, algo.compiled and not given.get("interpret"))
    usual = {
        name: value for name, value in usual.items() if name != "episodes" or "steps" not in given
    }
    job = job_of(replace(world, model=log), {**usual, **given}, registry)
    learner = replay.ReplayLearner(log, job.settings)
    learner.compile(watcher.compiling)
    stopped = drive(learner, lambda: watcher.learning(learner))
    shot = with_neighbours(as_tried(learner.snapshot()), log)
    return Result(
        world=world,
        cut_episodes=learner.clock.cut_episodes,
        stopped=stopped,
        seconds=learner.seconds,
        settings=job.record(),
        exact=None,
        findings=NO_FINDINGS,
        history=(replace(shot, policy=one_hot(shot.greedy, log.n_actions).astype(np.float64)),),
        returns=NO_RETURNS,
        tables=learner.plugin_tables(),
    )


def _judged(result: Result, held: Episodes, logged: Floats) -> Result:
    if not len(held):
        none = Finding("no-held-out", "Can't tell what it earns, because no episode was held out.")
        verdict = [none, *result.findings.verdict]
        return replace(result, estimate=LoggedEstimate(), findings=Findings((*verdict,)))
    world, (followed, policy) = result.world, pooled(held, result.policy, logged)
    new = policy_value(world, Values(LogModel(followed, policy.shape, result.gamma), policy))
    old = logged_value(world, _logged_values(world, held))
    new, old = (_with_missed_rewards(x, held, log_of(world).episodes) for x in (new, old))
    verdict = [
        *earnings(new, len(held), False, is_held_out=True),
        *earnings(old, len(held), True, is_held_out=True),
    ]
    verdict += [compared(new, old, is_logged=True)[2]] if new.estimated and old.estimated else []
    estimate = LoggedEstimate(
        value=new.value,
        interval=new.interval,
        logged_value=old.value,
        logged_interval=old.interval,
        episodes=len(held),
        samples=len(held.states),
        steps=len(held.states),
    )
    verdict += [*result.findings.verdict, *unseen(new, len(held))]
    return replace(result, estimate=estimate, findings=Findings((*verdict,)))


def _logged_values(world: World, episodes: Episodes) -> Values:
    table = table_of(LOGGED, with_episodes(world, episodes))[1]
    return Values(LogModel(episodes, table.shape, world.model.gamma), table)


def _with_missed_rewards(found: Valued, held: Episodes, whole: Episodes) -> Valued:
    """The rest of the log may show a rare reward that the held-out episodes missed."""
    if not (own := found.estimated):
        return found
    chance = rarest_seen(len(held))
    below = own.below + chance * (held.rewards.min() - whole.rewards.min())
    above = own.above + chance * (whole.rewards.max() - held.rewards.max())
    return found._replace(estimated=own._replace(below=below, above=above))
