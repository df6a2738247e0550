"""`run`: learn, then grade what was learned."""

from collections.abc import Mapping

from mcframe.api.job import Job, prepare
from mcframe.api.loading import PolicyLike, WorldLike, load_world
from mcframe.api.result import Interrupted, Result
from mcframe.engine.driver import drive
from mcframe.engine.learner import Learner, Snapshot
from mcframe.engine.settings import Request
from mcframe.plugin import Algorithm, PolicyType, VisitStrategy


class Watcher:
    """Is told how a run is going. This one does nothing about it."""

    def compiling(self) -> None:
        """No cached build was found, so the next few seconds go to compiling."""

    def learning(self, learner: Learner) -> None:
        """Called between episodes, several times a second."""

    def grading(self) -> None:
        """Learning is over, and the exact answer is next."""


def run(
    world: WorldLike,
    *,
    algo: str | Algorithm = "es",
    policy: str | PolicyType | None = None,
    visit: str | VisitStrategy | None = None,
    steps: int | None = None,
    episodes: int | None = None,
    start: str | None = None,
    length: int | None = None,
    tail: int | None = None,
    average: str | None = None,
    textbook: bool = False,
    initial_policy: PolicyLike = "uniform",
    initial_q: float = 0.0,
    seed: int = 0,
    exact: bool = True,
    interpret: bool = False,
    options: Mapping[str, object] | None = None,
    **plugin_options: object,
) -> Result:
    """Learn a policy for `world`. The arguments are the flags of `mcframe run`.

    A plugin's option is a keyword, as `epsilon=0.2`, or a `PLUGIN.NAME` key of `options`.
    Ctrl-C raises `Interrupted`, which holds the result so far.
    """
    request = Request(
        algo=algo,
        policy=policy,
        visit=visit,
        steps=steps,
        episodes=episodes,
        length=length,
        tail=tail,
        average=average,
        textbook=textbook,
        initial_q=initial_q,
        seed=seed,
        interpret=interpret,
        options={**plugin_options, **(options or {})},
    )
    result = perform(prepare(load_world(world), request, start, initial_policy), exact, Watcher())
    if result.stopped == "interrupted":
        raise Interrupted(result)
    return result


def perform(job: Job, exact: bool, watcher: Watcher) -> Result:
    learner = job.learner()
    learner.compile(watcher.compiling)
    history: list[Snapshot] = []
    stopped = drive(learner, history, lambda: watcher.learning(learner))
    watcher.grading()
    return conclude(job, learner, history, stopped, exact)


def conclude(
    job: Job, learner: Learner, history: list[Snapshot], stopped: str, exact: bool
) -> Result:
    # scipy takes long to import, and commands that run nothing don't need it.
    from mcframe.api.verdict import judge

    last = learner.snapshot()
    grade, verdict, notes = judge(job, learner, last, exact)
    return Result(
        world=job.world,
        values=last.values,
        q=last.q,
        policy=last.policy,
        greedy=last.greedy,
        visits=last.visits,
        steps=last.steps,
        episodes=last.episodes,
        cut_episodes=learner.clock.cut_episodes,
        stopped=stopped,
        seconds=learner.seconds,
        settings=job.record(),
        exact=grade,
        verdict=verdict,
        notes=tuple(notes),
        history=(*history, last),
    )
