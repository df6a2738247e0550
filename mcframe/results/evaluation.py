"""What `evaluate` gives back."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from mcframe._util.arrays import Bools, Floats, Ints
from mcframe._util.display import Pictured
from mcframe.judge.sampled.estimate import Ends
from mcframe.learn.settings import drop_none
from mcframe.learn.snapshot import Snapshot
from mcframe.learn.tables import Tables
from mcframe.messages import sentences
from mcframe.messages.languages import for_programs
from mcframe.results import fields
from mcframe.results.result import NO_FINDINGS, Findings
from mcframe.worlds.world import World, known_model

FROM_THE_STARTS = {
    "start_value": "start_interval",
    "reward": "reward_interval",
    "difference": "difference_interval",
}
BY_STATE = ("values", "estimates", "standard_errors", "intervals", "effective_sample_sizes")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Evaluation(Pictured, fields.OfWorld):
    """`values` and `q` are exact, and `endless` marks the states from which it may never end.

    They are None for a world with no model. `start_value` is the value from the starts, `reward`
    the plain sum of rewards there, and `difference` the start value minus that of the policy to
    hold it against. Each is exact where the model is used, and then its interval is one point.
    Otherwise it comes from fresh episodes, with a 95% interval, or is None if `verdict` says why.
    The rest are None without episodes.
    `pair_estimate` is the estimate of q and its standard error, where the start is a pair.
    `intervals` has each state's 95% interval, as low and high. An error or an interval that can't
    be vouched for is nan, and `notes` say why. `findings` holds the notes as data.
    `history`, `returns` and `tables` are as in a `Result`, with the estimates as a snapshot's `v`.
    """

    world: World
    policy: Floats
    start_value: float | None = None
    start_interval: Ends | None = None
    reward: float | None = None
    reward_interval: Ends | None = None
    difference: float | None = None
    difference_interval: Ends | None = None
    values: Floats | None = None
    q: Floats | None = None
    endless: Bools | None = None
    uncertain: Bools | None = None
    estimates: Floats | None = None
    standard_errors: Floats | None = None
    intervals: Floats | None = None
    effective_sample_sizes: Floats | None = None
    visits: Ints | None = None
    pair_estimate: tuple[float, float] | None = None
    steps: int | None = None
    episodes: int | None = None
    cut_episodes: int | None = None
    stopped: str | None = None
    settings: dict[str, Any] | None = None
    history: tuple[Snapshot, ...] = ()
    returns: Floats | None = None
    tables: Tables | None = None
    start_state: int | None = None
    findings: Findings = NO_FINDINGS
    # The seed and the start of sample episodes, where there are no settings.
    _paths_from: dict[str, Any] = field(default_factory=dict)

    def __repr__(self) -> str:
        return f"<Evaluation on {self.world.name!r}>"

    @property
    def endless_states(self) -> Ints | None:
        return None if self.endless is None else np.flatnonzero(self.endless)

    @property
    def verdict(self) -> str:
        return sentences(self.findings.verdict)

    @property
    def notes(self) -> tuple[str, ...]:
        return tuple(map(str, self.findings.notes))

    @property
    def codes(self) -> dict[str, list[str]]:
        codes = {k: [found.code for found in v] for k, v in self.findings._asdict().items()}
        return codes if codes["verdict"] else {"notes": codes["notes"]}

    @property
    def uncertain_states(self) -> Ints | None:
        """The states whose exact value can't be vouched for."""
        return None if self.uncertain is None else np.flatnonzero(self.uncertain)

    def stationary_distribution(self) -> Floats:
        """The share of an endless episode that is spent in each state; 0 where episodes end."""
        from mcframe.judge.exact.policy_values import stationary_distribution

        return stationary_distribution(known_model(self.world), self.policy)

    @for_programs()
    def to_dict(self) -> dict[str, Any]:
        """What `evaluate --json` prints."""
        found = {
            "endless_states": None if self.endless_states is None else self.endless_states.tolist(),
            "start_state": self.start_state,
            "verdict": self.verdict or None,
            "notes": list(self.notes),
            "codes": self.codes,
            **fields.uncertain(self.uncertain_states),
            "pair_estimate": self.pair_estimate and [*map(fields.number, self.pair_estimate)],
        }
        for name, value in vars(self).items():
            if name in ("policy", "q", "visits") and value is not None:
                found[name] = fields.by_pair(value, self.world)
            elif name in BY_STATE and value is not None:
                found[name] = fields.numbers(value)
            elif name in ("steps", "episodes", "cut_episodes", "stopped", "settings"):
                found[name] = value
        if self.returns is not None and self.settings and "record_every" in self.settings:
            found |= fields.recorded(self.history, self.returns)
        return fields.world_fields(self.world) | self._from_the_starts() | drop_none(found)

    def _from_the_starts(self) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for name, interval in FROM_THE_STARTS.items():
            if (value := getattr(self, name)) is not None or name == "start_value":
                found[name] = None if value is None else fields.number(value)
                found[interval] = fields.ends(getattr(self, interval))
        return found
