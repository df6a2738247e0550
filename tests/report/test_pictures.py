import re
import subprocess
import sys
from io import BytesIO
from pathlib import Path

import numpy as np
import pytest
from matplotlib.collections import EllipseCollection
from matplotlib.colors import to_rgb
from matplotlib.quiver import Quiver
from PIL import Image

import mcframe
from mcframe.report.text import COLOURS
from mcframe.worlds.grid import Role
from tests.support import panel


def written(axes):
    """The numbers in a panel's cells, by row and column."""
    texts = {text.get_position()[::-1]: text.get_text() for text in axes.texts}
    return {cell: float(text) for cell, text in texts.items() if cell[0] % 1 == 0}


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("check teleports", ["s25", "States"]),
        ("solve blackjack", ["Values: usable ace", "dealer", "S stick, H hit"]),
        ("evaluate cliff uniform --episodes 2 --tail 0", ["Estimates", "Standard errors"]),
        ("run windy-king --steps 1e4", ["Learned values", "Samples", "Learning curve"]),
        (
            "run gym:Blackjack-v1 --set played=true --algo egreedy --steps 300",
            ["Returns while learning"],
        ),
        (
            "compare cliff windy --textbook --no-textbook --steps 1e4 --seeds 2 --jobs 1",
            ["windy", "es, textbook"],
        ),
    ],
)
def test_each_command_draws(command, words, cli):
    assert cli(f"{command} --plot a.svg").status == 0
    # matplotlib notes each text in a comment beside its outlines.
    texts = re.findall("<!-- (.*?) -->", Path("a.svg").read_text(encoding="utf-8"))
    assert set(words) <= set(texts)


def area(picture, role):
    """How many pixels have the colour of a kind of tile."""
    pixels = np.asarray(Image.open(picture).convert("RGB"))
    return (pixels == np.round(255 * np.array(to_rgb(COLOURS[role])))).all(axis=2).sum()


def test_a_saved_picture_and_a_notebooks_have_the_maps_tiles():
    world = mcframe.load_world("book-3x3")
    world.plot("a.png")
    for picture in ("a.png", BytesIO(world._repr_png_())):
        # Two cells are forbidden, and one is the target.
        assert area(picture, Role.PENALTY) / area(picture, Role.TARGET) == pytest.approx(2, rel=0.1)


def test_a_pdf_has_fonts_that_journals_take():
    mcframe.load_world("book-3x3").plot("a.pdf")
    kinds = set(re.findall(rb"/Subtype /(\w*Type\d)", Path("a.pdf").read_bytes()))
    assert kinds == {b"Type0", b"CIDFontType2"}


def test_each_value_is_written_in_its_cell():
    figure = mcframe.solve("actions right\ntile G reward 1 terminal\nmap\n..G\n#.G").plot()
    assert written(panel(figure, "Values")) == {
        (0, 0): 0.9,
        (0, 1): 1,
        (0, 2): 0,
        (1, 1): 1,
        (1, 2): 0,
    }


def test_the_learning_curve_is_the_value_of_each_snapshot():
    result = mcframe.run("book-3x3", steps=3000)
    own, exact, best = panel(result.plot(), "Learning curve").get_lines()
    assert list(own.get_xdata()) == [shot.steps for shot in result.history]
    assert own.get_ydata() == pytest.approx([shot.values.mean() for shot in result.history])
    earned = [mcframe.evaluate("book-3x3", shot.greedy).values.mean() for shot in result.history]
    assert exact.get_ydata() == pytest.approx(earned)
    assert best.get_ydata()[0] == pytest.approx(mcframe.solve("book-3x3").values.mean())


def test_a_comparisons_curves_end_at_its_table():
    study = mcframe.compare("book-5x5", textbook=[True, False], steps=20_000, seeds=3, jobs=1)
    gaps, shares = (
        [line.get_ydata()[-1] for line in a.get_lines()[:2]] for a in study.plot().axes[:2]
    )
    assert gaps == pytest.approx([row["reachable_gap"] for row in study.table])
    assert shares == pytest.approx([row["optimal"] for row in study.table])
    assert max(gaps) > 0


def test_an_arrow_is_as_long_as_its_probability():
    solution = mcframe.solve("book-3x3", epsilon=0.5)
    axes = solution.plot().axes[0]
    lengths = [
        np.hypot(arrows.U, arrows.V) for arrows in axes.collections if isinstance(arrows, Quiver)
    ]
    assert np.transpose(lengths) / lengths[2][2] * 0.6 == pytest.approx(solution.policy[:, :4])
    assert sum(isinstance(circles, EllipseCollection) for circles in axes.collections) == 1


def test_a_large_map_becomes_a_heat_map():
    figure = mcframe.solve("tile G reward 1\nmap\n" + ("." * 60 + "\n") * 59 + "G" * 60).plot()
    heat = panel(figure, "Values").images[-1].get_array()
    steps_before_pay = (58 - np.arange(60)).clip(0)
    assert heat.filled() == pytest.approx(np.tile(10 * 0.9 ** steps_before_pay[:, None], 60))
    assert not any(isinstance(drawn, Quiver) for axes in figure.axes for drawn in axes.collections)
    assert not any(axes.texts for axes in figure.axes)


def test_a_gif_shows_the_policy_evolving(cli):
    assert cli("run book-3x3 --steps 3000 --plot a.gif").status == 0
    with Image.open("a.gif") as gif:
        assert gif.n_frames > 3
    assert "policy evolving" in cli("solve book-3x3 --plot b.gif").err


def test_a_name_is_no_mathematics():
    name = r"$^_{$ 迷宫 <b>"
    Path(f"{name.replace('<b>', '')}.grid").write_text("tile $\nmap\n.$")
    world = mcframe.load_world(next(Path().glob("*.grid")))
    world.plot("a.svg")
    # As mathematics, the name would be an error.
    assert world.plot().get_suptitle().startswith(r"\$^_{\$ 迷宫")


@pytest.mark.parametrize(
    ("command", "absent"),
    [
        ("run book-3x3 --steps 9", "matplotlib"),
        ("check cliff", "numba"),
        ("run --help", "numba scipy"),
    ],
)
def test_what_is_not_needed_is_not_imported(command, absent):
    words = [sys.executable, "-X", "importtime", "-m", "mcframe", *command.split()]
    imported = subprocess.run(words, capture_output=True, text=True, check=True).stderr.split()
    assert "typer" in imported
    assert not set(absent.split()) & set(imported)
