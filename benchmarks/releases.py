"""Today's code against release 0.1.0, which is taken from the repository's history."""

import json
import os
import subprocess
import sys
import tomllib
from functools import partial
from pathlib import Path
from statistics import median

from benchmarks.measure import HERE, WORK, Rows, ratio
from benchmarks.scale import open_ground

VERSION, COMMIT = "0.1.0", "7b55ca7"
Figures = dict[str, float]


def table() -> Rows:
    today, earlier = HERE.parent, _exported()
    (million := WORK / "million.grid").write_text(open_ground(1000), encoding="utf-8")
    yield "Work", f"Time over {VERSION}", f"Today, {VERSION}"
    seen: dict[Path, list[Figures]] = {today: [], earlier: []}

    def time(root: Path, *work: str) -> float:
        seen[root].append(figures := _measured(root, *work))
        return figures["time"]

    for name, unit, *work in [
        ("A study's overhead on `book-5x5`", "ms a run", "study", "book-5x5"),
        ("A study's overhead on `cliff`", "ms a run", "study", "cliff"),
        ("2×10⁷ steps on a million cells", "s", "run", str(million)),
    ]:
        found = ratio(partial(time, today, *work), partial(time, earlier, *work), repeats=5)
        yield name, str(found), f"{found.above:.2f}, {found.below:.2f} {unit}"
    for name, key, form in [
        ("Of that, seconds of learning", "learning", ".2f"),
        ("Its episodes", "episodes", ",.0f"),
        ("The pairs that it has sampled", "pairs", ",.0f"),
    ]:
        both = (median(figures[key] for figures in own[-2:]) for own in seen.values())
        yield name, "", ", ".join(format(figure, form) for figure in both)


def _exported() -> Path:
    """Its files, and the metadata by which it finds its own plugins before the installed ones."""
    root = WORK / f"mcframe-{VERSION}"
    (metadata := root / f"mcframe-{VERSION}.dist-info").mkdir(parents=True, exist_ok=True)
    archive = subprocess.check_output(["git", "archive", COMMIT], cwd=HERE.parent)
    subprocess.run(["tar", "-x"], input=archive, cwd=root, check=True)
    project = tomllib.loads((root / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    entries = (f"{name} = {module}" for name, module in project["entry-points"]["mcframe"].items())
    (metadata / "entry_points.txt").write_text("\n".join(["[mcframe]", *entries]), encoding="utf-8")
    (metadata / "METADATA").write_text(f"Name: mcframe\nVersion: {VERSION}\n", encoding="utf-8")
    return root


def _measured(root: Path, *work: str) -> Figures:
    path = os.pathsep.join([str(root), str(root / "plugins")])
    words = [sys.executable, str(HERE / "peers" / "release.py"), *work]
    figures = json.loads(subprocess.check_output(words, env={**os.environ, "PYTHONPATH": path}))
    assert Path(figures.pop("package")).parent == root / "mcframe"
    return dict(figures)
