"""What a run on a log says of its policy."""

from dataclasses import dataclass

from mcframe.judge.sampled.estimate import Ends, Estimate

SAFE = "safe"
"""What learns from a log by default. Unlike the others, its policy may be stochastic."""


@dataclass(frozen=True, kw_only=True)
class LoggedEstimate(Estimate):
    """From episodes that were held out, with what the logged policy earned in the same ones."""

    logged_value: float | None = None
    logged_interval: Ends | None = None
