"""What a run gives back."""

import math
import os
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np

from mcframe._util.arrays import Floats, Ints, one_hot
from mcframe._util.display import Hooks, Pictured
from mcframe._util.errors import Refusal
from mcframe.judge.exact.grade import Grade
from mcframe.judge.logged.held_out import LoggedEstimate
from mcframe.judge.sampled.estimate import Estimate
from mcframe.learn.snapshot import Snapshot
from mcframe.learn.tables import Tables
from mcframe.learn.tracing import Round
from mcframe.messages import Finding, sentences
from mcframe.messages.languages import for_programs
from mcframe.results import fields
from mcframe.results.acting import Actor, LogActor
from mcframe.results.series import History, Trace
from mcframe.worlds.world import World

_Work = TypeVar("_Work")


class Findings(NamedTuple):
    verdict: tuple[Finding, ...]
    notes: tuple[Finding, ...] = ()


NO_FINDINGS = Findings(())


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Result(Pictured, fields.OfWorld):
    """Arrays go by state, then action. `values` belongs to `policy`; `exact` grades `greedy`.

    Where there is no exact answer, `estimate` says what samples show of `greedy`.
    `verdict` is the grade in words, and `notes` are warnings and likely causes of a shortfall.
    `findings` holds both as data: each has a `code` and its `values`.
    `history` holds earlier snapshots, evenly spaced on a log scale of steps or as
    `record_every` asks, and the last. `returns` is each episode's plain sum of rewards, for the
    first million episodes. `tables` holds the plugins' own tables, by name.
    """

    world: World
    cut_episodes: int
    stopped: str
    seconds: float
    settings: dict[str, Any]
    exact: Grade | None
    findings: Findings
    history: tuple[Snapshot, ...]
    returns: Floats
    tables: Tables
    estimate: Estimate | None = None
    trace: Trace[Round] = field(default_factory=Trace)
    _state: dict[str, Any] | None = None
    """The learner's, with which a saved run can go on."""

    def __post_init__(self) -> None:
        vars(self)["history"] = History(self.history)
        if self.exact:
            context = self.world, self.history[-1], self.findings.verdict
            vars(self)["exact"] = self.exact._within(context)

    def __repr__(self) -> str:
        return f"<Result of {self.settings['algo']} on {self.world.name!r}. {self.verdict}>"

    @property
    def verdict(self) -> str:
        return sentences(self.findings.verdict)

    @property
    def notes(self) -> tuple[str, ...]:
        return tuple(map(str, self.findings.notes))

    @property
    def codes(self) -> dict[str, list[str]]:
        return {k: [found.code for found in v] for k, v in self.findings._asdict().items()}

    @property
    def values(self) -> Floats:
        return self.history[-1].values

    @property
    def q(self) -> Floats:
        return self.history[-1].q

    @property
    def policy(self) -> Floats:
        return self.history[-1].policy

    @property
    def greedy(self) -> Ints:
        return self.history[-1].greedy

    @property
    def visits(self) -> Ints:
        return self.history[-1].visits

    @property
    def steps(self) -> int:
        return self.history[-1].steps

    @property
    def episodes(self) -> int:
        return self.history[-1].episodes

    @property
    def total_reward(self) -> float:
        return self.history[-1].total_reward

    @property
    def regret(self) -> float:
        return self.history[-1].regret

    def act(self, state: Any, mask: Any = None, *, world: Any = None) -> Any:
        """The greedy action in `state`, both as their author wrote them.

        For an environment, `state` is an observation. `mask` says of each action whether it is
        allowed. In a state that was never seen, the action is that of the nearest bin that was, or
        else the first allowed. A saved run holds no code, so where the simulator has `observe`,
        or actions of your own class, give it once as `world`.
        """
        if isinstance(world, str | os.PathLike):
            raise Refusal("Give the world itself, not its name: world=mcframe.load_world(…).")
        if world is not None or "_actor" not in vars(self):
            code = getattr(model := getattr(world, "model", world), "source", model)
            vars(self)["_actor"] = self._new_actor(code)
        return vars(self)["_actor"](state, mask)

    @property
    def _is_from_log(self) -> bool:
        return isinstance(self.estimate, LoggedEstimate)

    def _new_actor(self, code: object) -> Actor:
        if self._is_from_log:
            return LogActor(self.world, self.history[-1], code, self.settings["seed"])
        return Actor(self.world, self.history[-1], code)

    @property
    def greedy_policy(self) -> Floats:
        """`greedy` as probabilities, which is the policy that `act` follows.

        A run on a log follows `policy`, which is stochastic where it keeps to the logged one.
        """
        if self._is_from_log:
            return self.policy
        return one_hot(self.greedy, self.q.shape[1]).astype(np.float64)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a saved run, as `--out` does. A run that is there already is kept, and renamed."""
        Hooks.save_run(self, Path(path))

    @for_programs()
    def to_dict(self) -> dict[str, Any]:
        """What `run --json` prints."""
        return {
            **fields.world_fields(self.world),
            "values": fields.numbers(self.values),
            "q": fields.by_pair(self.q, self.world),
            "greedy": fields.actions(self.greedy),
            "policy": fields.by_pair(self.policy, self.world),
            "visits": fields.by_pair(self.visits, self.world),
            "steps": self.steps,
            "episodes": self.episodes,
            "cut_episodes": self.cut_episodes,
            "total_reward": fields.number(self.total_reward),
            **({"regret": fields.number(self.regret)} if self.exact else {}),
            **(
                fields.recorded(self.history, self.returns)
                if "record_every" in self.settings
                else {}
            ),
            "stopped": self.stopped,
            "seconds": self.seconds,
            "settings": self.settings,
            **({"exact": fields.grade(self.exact)} if self.exact else {}),
            **({"estimate": fields.estimate(self.estimate)} if self.estimate else {}),
            "verdict": self.verdict,
            "notes": list(self.notes),
            "codes": self.codes,
            **({"trace": [*map(self._round_fields, self.trace)]} if self.trace else {}),
        }

    def _round_fields(self, traced: Round) -> dict[str, Any]:
        return {
            "paths": [
                {k: np.asarray(v).tolist() for k, v in vars(p).items()} for p in traced.paths
            ],
            "episodes": traced.after.episodes,
            "q": fields.by_pair(traced.after.q, self.world),
            "policy": fields.by_pair(traced.after.policy, self.world),
        }


class Interrupted(KeyboardInterrupt):
    """Ctrl-C stopped the work. `result` is what the call would have returned, as far as it got."""

    def __init__(self, result: Any) -> None:
        super().__init__(result)
        self.result = result


def unless_interrupted(work: _Work, was_interrupted: bool) -> _Work:
    if was_interrupted:
        raise Interrupted(work)
    return work


def with_regret(result: Result, optimal_values: Floats) -> Result:
    def regret(shot: Snapshot) -> float:
        if shot.starts is None:
            return math.nan
        began = shot.starts > 0
        return float(shot.starts[began] @ optimal_values[began] - shot.total_return)

    return replace(result, history=tuple(replace(s, regret=regret(s)) for s in result.history))


def thinned(history: tuple[Snapshot, ...], most: int) -> tuple[Snapshot, ...]:
    """Evenly spaced snapshots, which end with the last."""
    return history[:: -math.ceil(len(history) / most)][::-1]
