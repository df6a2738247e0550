"""A saved run or experiment as one web page that needs nothing else."""

import base64
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from mcframe._util import files
from mcframe.judge.verdict import grader_for
from mcframe.messages import Finding, sentences, words
from mcframe.plugin import Algorithm
from mcframe.plugin.registry import installed
from mcframe.report import boards, comparisons, describing
from mcframe.report.pictures import curves
from mcframe.report.pictures.sheets import MOST_GROUPS, draw
from mcframe.report.pictures.style import sheet, styled
from mcframe.report.web.bundle import render
from mcframe.report.web.commands import portable_command
from mcframe.report.web.frames import Framer
from mcframe.report.web.layouts import layout
from mcframe.results.result import Result, thinned
from mcframe.storage import run_file
from mcframe.study.comparison import Comparison, by_problem

# Past these, a map is a picture, and later combinations have none.
MOST_PAIRS, MOST_RUNS = 250_000, 24
# The action values of all of a page's snapshots together, unless a run would have too few.
MOST_VALUES, FEWEST_FRAMES = 600_000, 4


def write_page(thing: Result | Comparison, path: Path) -> None:
    data: dict[str, list[Any]] = {"runs": [], "commands": []}
    content = _of_run(thing, data) if isinstance(thing, Result) else _of_study(thing, data)
    page = render("report", data, **content)
    with files.replacing(path) as file:
        file.write(page)


def _of_run(result: Result, data: dict[str, list[Any]]) -> dict[str, Any]:
    settings, pictures = result.settings, []
    chosen = words("{sentence}.", sentence=describing.plugins(settings))
    if result.q.size <= MOST_PAIRS:
        _add_run(data, describing.plugins(settings), result, MOST_VALUES)
    else:
        with styled():
            pictures.append(_embedded(draw(result)))
        data["commands"].append(portable_command(settings, result.world))
    return {
        "title": result.world.name,
        "verdicts": [result.verdict],
        "notes": result.notes,
        "facts": [
            (words("Method"), sentences([chosen, describing.method(settings)])),
            (words("Spent"), describing.spent(result)),
        ],
        "pictures": pictures,
    }


def _of_study(study: Comparison, data: dict[str, list[Any]]) -> dict[str, Any]:
    pictures, problems, notes = [], by_problem(study), comparisons.notes(study)
    for problem, lines in [*problems.items()][:MOST_GROUPS]:
        with styled():
            figure, axes = sheet(problem, 1, 2, (6, 4))
            curves.draw_comparison(axes[0, 0], axes[0, 1], lines, is_narrow=True)
            pictures.append(_embedded(figure))
    everyone = [line for found in problems.values() for line in found]
    sampled = [(line, line.sample) for line in everyone if line.sample][:MOST_RUNS]
    for line, sample in sampled:
        result, _ = run_file.parse(BytesIO(sample), Path("The experiment"))
        names = {name: line.summary[name] for name in ("problem", "label")}
        title = words("{problem}: {label}, seed {seed}", **names, seed=result.settings["seed"])
        _add_run(data, title, result, MOST_VALUES // len(sampled))
        # The study checked it more often than it kept its tables.
        own = next((r for r in line.runs if r["settings"]["seed"] == result.settings["seed"]), {})
        if curve := own.get("curve"):
            points = zip(curve["steps"], curve["gap"], strict=True)
            data["runs"][-1]["checks"] = [{"steps": steps, "gap": gap} for steps, gap in points]
    if 0 < len(sampled) < len(everyone):
        kept, n = len(sampled), len(everyone)
        notes.append(words("{kept} of its {n:,} combinations have a map.", kept=kept, n=n))
    needs = [words("It needs the files that it names. A world's own can be saved above.")]
    needs = needs if any(run["text"] for run in data["runs"]) else []
    data["commands"] += [{"text": command, "notes": needs} for command in study.commands]
    return {
        "title": ", ".join(dict.fromkeys(e["world"] for e in study.table)) or words("Experiment"),
        "verdicts": study.verdicts,
        "headings": comparisons.headings(study),
        "notes": notes,
        "tables": comparisons.tables(study),
        "legend": comparisons.legend(study),
        "pictures": pictures,
    }


def _add_run(data: dict[str, list[Any]], title: str, result: Result, most_values: int) -> None:
    world = result.world
    algo = installed().named(Algorithm).get(result.settings["algo"])
    grader = grader_for(world, True) if result.exact else Finding("not-graded", "Not graded.")
    framer = Framer(world, grader, bool(algo and algo.exploring_starts))
    frames = [*map(framer.frame, result.history[:-1]), framer.last_frame(result)]
    most = max(FEWEST_FRAMES, most_values // result.q.size)
    kept = {shot.steps for shot in thinned(result.history, most)}
    # The frame from which it stayed optimal is one that a reader will look for.
    settled = np.flatnonzero([frame.get("gap") != 0 for frame in frames]).max(initial=-1) + 1
    kept |= {frame["steps"] for frame in frames[settled : settled + 1]}
    data["runs"].append(
        {
            "title": title,
            "layout": layout(world, boards.occurring(world, result.visits)),
            "exact": framer.exact(),
            "text": world.text,
            "frames": [_smaller(frame) for frame in frames if frame["steps"] in kept],
            "checks": [{k: frame[k] for k in ("steps", "gap") if k in frame} for frame in frames],
            "command": portable_command(result.settings, world),
        }
    )


def _smaller(frame: dict[str, Any]) -> dict[str, Any]:
    """A page shows five digits, so half of the bytes will do, where their range does."""
    sizes = np.abs(frame["q"][np.isfinite(frame["q"]) & (frame["q"] != 0)])
    if not ((sizes > 1e-37) & (sizes < 1e37)).all():
        return frame
    return frame | {name: frame[name].astype(np.float32) for name in ("q", "values", "policy")}


def _embedded(figure: Figure) -> str:
    figure.savefig(picture := BytesIO(), format="svg", metadata={"Date": None, "Creator": None})
    return "data:image/svg+xml;base64," + base64.b64encode(picture.getvalue()).decode()
