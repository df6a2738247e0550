"""The flags that shape a study's picture, in `compare` and `show`."""

from pathlib import Path
from typing import Annotated, Any

from mcframe._util.errors import Refusal
from mcframe.cli.flags import switch, text
from mcframe.learn.settings import drop_none

PANEL = "A study's plot"
X_HELP = "steps, episodes, or a setting, option or world's parameter that was swept."
X = Annotated[str | None, text("--plot-x", "NAME", X_HELP, PANEL)]
Y = Annotated[list[str] | None, text("--plot-y", "NAME", "A measure. Repeatable.", PANEL)]
Log = Annotated[str | None, text("--plot-log", "AXES", "Log scales: x, y, xy or none.", PANEL)]
Range = Annotated[
    tuple[float, float] | None, text("--plot-range", "LOW HIGH", "The range of y.", PANEL)
]
Seeds = Annotated[bool, switch("--plot-seeds", "Draw each seed, in place of a band.", PANEL)]


def chart(plot: Path | None, x: X, y: Y, log: Log, y_range: Range, seeds: Seeds) -> dict[str, Any]:
    """As the keywords of `Comparison.plot`."""
    given = drop_none(
        {"x": x, "y": y or None, "log": log, "y_range": y_range, "each_seed": seeds or None}
    )
    if given and not plot:
        raise Refusal(
            "The --plot-… flags shape a study's picture, so they need a study, and --plot FILE."
        )
    return given
