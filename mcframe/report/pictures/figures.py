"""A report as one figure, or a series of reports as an animation."""

from collections.abc import Iterable, Sequence
from io import BytesIO
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from PIL import Image

from mcframe._util import files
from mcframe.report.blocks import (
    ActionValues,
    Curve,
    Medium,
    Paths,
    Report,
    SideBySide,
    States,
    Text,
    WorldMap,
    blocks_for,
)
from mcframe.report.pictures.curves import curves_figure
from mcframe.report.pictures.plans import Plan, keyed_figure
from mcframe.report.pictures.style import literal

FRAME_MS, LAST_FRAME_MS = 450, 2500


def draw(report: Report) -> Figure:
    blocks = [*blocks_for(Medium.PICTURE, report)]
    texts = [block for block in blocks if isinstance(block, Text)]
    titles = [str(text.text).strip() for text in texts if text.is_caption or text.style == "title"]
    for block in blocks:
        if isinstance(block, SideBySide):
            return _side_by_side(block, titles)
        if isinstance(block, States | WorldMap | ActionValues | Paths):
            return Plan(block.layout, blocks).figure("\n".join(titles))
    return curves_figure([block for block in blocks if isinstance(block, Curve)])


def save_animation(reports: Iterable[Report], path: Path) -> None:
    frames = []
    for report in reports:
        draw(report).savefig(picture := BytesIO(), format="png", dpi=90)
        frames.append(Image.open(picture).convert("RGB"))
    first, *rest = (frame.resize(frames[-1].size) for frame in frames)
    durations = [FRAME_MS] * len(rest) + [LAST_FRAME_MS]
    with files.replacing(path) as file:
        first.save(file, "GIF", save_all=True, append_images=rest, duration=durations, loop=0)


def _side_by_side(block: SideBySide, titles: Sequence[str]) -> Figure:
    plans = [Plan(part.states.layout, [part.states, *part.extras]) for part in block.parts]
    size = np.max([plan.size * plan.shape()[::-1] for plan in plans], axis=0)
    squarish = round(np.sqrt(1.4 * len(plans) * size[1] / size[0]))
    columns = block.columns or int(np.clip(squarish, 1, len(plans)))
    rows, notes = -(-len(plans) // columns), dict.fromkeys(n for p in plans for n in p.notes)
    # Tiles may pay differently from one to the next, and then each has its own key.
    is_shared = len({tuple(str(entry.get_label()) for entry in p.key) for p in plans}) == 1
    size[1] += 0.4 if is_shared else 0.4 + 0.12 * max(len(plan.key) for plan in plans)
    key = plans[0].key if is_shared else []
    figure = keyed_figure([*titles, *notes], key, size * (columns, rows))
    frames = figure.subfigures(rows, columns, squeeze=False, wspace=0.03, hspace=0.03).flat
    for frame, plan, part in zip(frames, plans, block.parts, strict=False):
        frame.set_facecolor("#f6f6f6")
        frame.suptitle(literal(part.caption), weight="bold", fontsize=12)
        plan.draw(frame, *plan.shape())
        if not is_shared:
            frame.legend(handles=plan.key, loc="outside lower center", ncols=2, fontsize=9)
    return figure
