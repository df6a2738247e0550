"""What a run gives back."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from mcframe.api import fields
from mcframe.arrays import Floats, Ints
from mcframe.engine.learner import Snapshot
from mcframe.world import World

if TYPE_CHECKING:
    from mcframe.exact import Grade


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Result:
    """Arrays go by state, then action. `values` belongs to `policy`; `exact` grades `greedy`.

    `verdict` is the grade in words, and `notes` are warnings and likely causes of a shortfall.
    `history` holds earlier snapshots, evenly spaced on a log scale of steps, and the last.
    """

    world: World
    values: Floats
    q: Floats
    policy: Floats
    greedy: Ints
    visits: Ints
    steps: int
    episodes: int
    cut_episodes: int
    stopped: str
    seconds: float
    settings: dict[str, Any]
    exact: "Grade | None"
    verdict: str
    notes: tuple[str, ...]
    history: tuple[Snapshot, ...]

    def __repr__(self) -> str:
        return f"<Result of {self.settings['algo']} on {self.world.name!r}. {self.verdict}>"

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
            "stopped": self.stopped,
            "seconds": self.seconds,
            "settings": self.settings,
            **({"exact": grade_fields(self.exact)} if self.exact else {}),
            "verdict": self.verdict,
            "notes": list(self.notes),
        }


class Interrupted(KeyboardInterrupt):
    """Ctrl-C stopped a run. `result` holds what it had learned."""

    def __init__(self, result: Result) -> None:
        super().__init__(result)
        self.result = result


def grade_fields(grade: "Grade") -> dict[str, Any]:
    return {
        "gap": fields.number(grade.gap),
        "start_gap": fields.number(grade.start_gap),
        "optimal_states": int(grade.optimal_states),
        **({} if grade.soft_gap is None else {"soft_gap": fields.number(grade.soft_gap)}),
        "unbounded_states": grade.unbounded_states.tolist(),
    }
