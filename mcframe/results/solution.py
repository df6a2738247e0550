"""What `solve` gives back."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from mcframe._util.arrays import Bools, Floats, Ints
from mcframe._util.display import Pictured
from mcframe.judge.sampled.estimate import Ends
from mcframe.messages import sentences
from mcframe.messages.languages import for_programs
from mcframe.results import fields
from mcframe.results.result import NO_FINDINGS, Findings
from mcframe.results.series import Trace
from mcframe.worlds.world import World, known_model

if TYPE_CHECKING:
    from mcframe.judge.exact.optimal import TextbookRound


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Solution(Pictured, fields.OfWorld):
    """The best values, and `policy`, which attains them. `best_actions` marks all that tie.

    In `uncertain_states` neither can be vouched for. `trace` holds rounds of policy iteration.
    A solution that `is_measured` rests on `visits` samples of each pair, and none of it is exact.
    `start_value` is the mean of `values` over the starts, or what samples show of the best policy's
    value there, within `start_interval` (95%).
    `reward` is the expected plain sum of rewards within a known world's limit, if it has one.
    """

    world: World
    epsilon: float
    horizon: int | None
    values: Floats
    q: Floats
    greedy: Ints
    best_actions: Bools
    policy: Floats
    start_value: float
    start_interval: Ends | None
    visits: Ints | None = None
    reward: float | None = None
    findings: Findings = NO_FINDINGS
    uncertain_states: Ints = field(default_factory=lambda: np.zeros(0, np.int64))
    trace: Trace["TextbookRound"] = field(default_factory=Trace)
    _paths_seed: int = 0

    def __repr__(self) -> str:
        return f"<Solution of {self.world.name!r}>"

    @property
    def is_measured(self) -> bool:
        return self.visits is not None

    @property
    def verdict(self) -> str:
        return sentences(self.findings.verdict)

    @property
    def unbounded_states(self) -> Ints:
        """The states with no finite best value, such as a sealed pocket's. No action is best."""
        is_unbounded = np.isinf(self.values) if self.is_measured else ~np.isfinite(self.values)
        return np.setdiff1d(np.flatnonzero(is_unbounded), self.uncertain_states)

    @cached_property
    def ties_can_loop(self) -> bool:
        """Whether some choice among the tied actions never ends, and so loses value, at γ = 1."""
        from mcframe.judge.exact.optimal import ties_can_loop

        if self.is_measured:
            return False
        model = known_model(self.world)
        is_plain = model.gamma == 1 and not self.epsilon and self.horizon is None
        return is_plain and ties_can_loop(model, self.values, self.best_actions)

    @for_programs()
    def to_dict(self) -> dict[str, Any]:
        """What `solve --json` prints."""
        return {
            **fields.world_fields(self.world),
            "epsilon": self.epsilon,
            **({} if self.horizon is None else {"horizon": self.horizon}),
            "values": fields.numbers(self.values),
            "q": fields.by_pair(self.q, self.world),
            "greedy": fields.actions(self.greedy),
            "best_actions": [np.flatnonzero(row).tolist() for row in self.best_actions],
            "policy": fields.by_pair(self.policy, self.world),
            "start_value": fields.number(self.start_value),
            "start_interval": fields.ends(self.start_interval),
            **({"is_measured": True} if self.is_measured else {}),
            **({} if self.reward is None else {"reward": self.reward}),
            **(
                {"verdict": self.verdict, "codes": {"verdict": [f.code for f in verdict]}}
                if (verdict := self.findings.verdict)
                else {}
            ),
            "unbounded_states": self.unbounded_states.tolist(),
            **fields.uncertain(self.uncertain_states),
            **({"trace": [*map(self._round_fields, self.trace)]} if self.trace else {}),
        }

    def _round_fields(self, traced: "TextbookRound") -> dict[str, Any]:
        return {
            "policy": fields.by_pair(traced.policy, self.world),
            "values": fields.numbers(traced.values),
            "q": fields.by_pair(traced.q, self.world),
            "greedy": fields.actions(traced.greedy),
            **fields.uncertain(traced.uncertain_states),
        }
