"""A run's policy as it evolves, as a GIF."""

from dataclasses import replace
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from mcframe._util import files
from mcframe.learn.learner import Snapshot
from mcframe.messages import words
from mcframe.report.boards import occurring
from mcframe.report.extras import extras, followed
from mcframe.report.pictures.paths import ends_key
from mcframe.report.pictures.plans import Plan
from mcframe.results.result import Result

MOST_FRAMES = 24
FRAME_MS, LAST_FRAME_MS = 450, 2500


def save_animation(result: Any, path: Path, paths: int | None, q: bool) -> None:
    history = result.history
    # Once the policy stands still, the last frame says all that is left to say.
    moves = [
        k for k in range(1, len(history)) if (history[k].greedy != history[k - 1].greedy).any()
    ]
    chosen = np.linspace(0, moves[-1] if moves else 0, MOST_FRAMES - 1).round().astype(int)
    frames = [_frame(result, history[k], paths, q) for k in sorted({*chosen, len(history) - 1})]
    frames = [frame.resize(frames[-1].size) for frame in frames]
    durations = [FRAME_MS] * (len(frames) - 1) + [LAST_FRAME_MS]
    with files.replacing(path) as file:
        frames[0].save(
            file, "GIF", save_all=True, append_images=frames[1:], duration=durations, loop=0
        )


def _frame(result: Result, shot: Snapshot, paths: int | None, q: bool) -> Image.Image:
    """Every frame has the boards and the size of the last."""
    world = result.world
    plan = Plan(world, occurring(world, result.visits), followed(result))
    plan.policy(shot.policy, words("Policy"))
    plan.values(shot.values, words("Learned values"))
    key = [*plan.key]
    plan.extras(extras(replace(result, history=(shot,)), paths, q))
    # A line for each path would change the frame's size.
    plan.key = [*key, *(ends_key() if paths else ())]
    title = words("{name}: after {n:step|steps}", name=world.name[:30], n=shot.steps)
    figure = plan.figure(title)
    figure.savefig(picture := BytesIO(), format="png", dpi=90)
    return Image.open(picture).convert("RGB")
