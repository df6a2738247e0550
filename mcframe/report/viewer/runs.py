"""A finished run, as the viewer of a page takes it."""

from typing import Any

import numpy as np

from mcframe.messages import Finding
from mcframe.plugin import Algorithm
from mcframe.plugin.registry import installed
from mcframe.report.viewer.commands import portable_command
from mcframe.report.viewer.layout import layout
from mcframe.results.result import Result, thinned

# A run with more pairs is shown as a picture.
MOST_PAIRS = 250_000
# The action values of all of a page's snapshots together, unless a run would have too few.
MOST_VALUES, FEWEST_FRAMES = 600_000, 4


def run_data(title: str, result: Result, n_runs: int = 1) -> dict[str, Any]:
    """For one of `n_runs` on a page."""
    # These bring the exact solver and scipy, which a report that isn't a page may not need.
    from mcframe.judge.verdict import grader_for
    from mcframe.report.viewer.frames import Framer

    world = result.world
    algo = installed().named(Algorithm).get(result.settings["algo"])
    grader = grader_for(world, True) if result.exact else Finding("not-graded", "Not graded.")
    framer = Framer(world, grader, bool(algo and algo.exploring_starts))
    frames = [*map(framer.frame, result.history)]
    frames[-1]["verdict"] = result.verdict
    most = max(FEWEST_FRAMES, MOST_VALUES // n_runs // result.q.size)
    kept = {shot.steps for shot in thinned(result.history, most)}
    # The frame from which it stayed optimal is one that a reader will look for.
    settled = np.flatnonzero([frame.get("gap") != 0 for frame in frames]).max(initial=-1) + 1
    kept |= {frame["steps"] for frame in frames[settled : settled + 1]}
    return {
        "title": title,
        "layout": layout(world, result.visits, result.values, result.greedy_policy),
        "exact": framer.exact(),
        "text": world.text,
        "frames": [_smaller(frame) for frame in frames if frame["steps"] in kept],
        "checks": [{k: frame[k] for k in ("steps", "gap") if k in frame} for frame in frames],
        "command": portable_command(result.settings, world),
    }


def _smaller(frame: dict[str, Any]) -> dict[str, Any]:
    """A page shows five digits, so half of the bytes will do, where their range does."""
    sizes = np.abs(frame["q"][np.isfinite(frame["q"]) & (frame["q"] != 0)])
    if not ((sizes > 1e-37) & (sizes < 1e37)).all():
        return frame
    return frame | {name: frame[name].astype(np.float32) for name in ("q", "values", "policy")}
