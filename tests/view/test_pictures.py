import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from matplotlib.collections import EllipseCollection
from matplotlib.quiver import Quiver
from PIL import Image

import mcframe
from tests.support import gambler

STARTS = {"png": b"\x89PNG", "svg": b"<?xml", "pdf": b"%PDF"}


@pytest.mark.parametrize(
    ("command", "kind"),
    [
        ("check teleports", "svg"),
        ("solve blackjack", "pdf"),
        ("evaluate cliff uniform --episodes 2 --tail 0", "png"),
        ("run windy-king --steps 1e4", "png"),
        ("run gym:Blackjack-v1 --algo egreedy --steps 300", "png"),
        ("compare cliff windy --textbook --no-textbook --steps 1e4 --seeds 2 --jobs 1", "svg"),
    ],
)
def test_each_command_draws(command, kind, cli):
    assert cli(f"{command} --plot a.{kind}").status == 0
    assert Path(f"a.{kind}").read_bytes().startswith(STARTS[kind])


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
    assert not any(isinstance(drawn, Quiver) for axes in figure.axes for drawn in axes.collections)
    assert not any(axes.texts for axes in figure.axes)


def test_a_gif_shows_the_policy_evolving(cli):
    assert cli("run book-3x3 --steps 3000 --plot a.gif").status == 0
    with Image.open("a.gif") as gif:
        assert gif.n_frames > 3
    assert "policy evolving" in cli("solve book-3x3 --plot b.gif").err


def test_things_draw_themselves_in_a_notebook():
    for thing in (
        mcframe.load_world("cliff"),
        mcframe.solve(gambler()),
        mcframe.run(gambler(8), steps=1),
    ):
        assert thing._repr_png_().startswith(STARTS["png"])


def test_a_name_is_no_mathematics():
    name = r"$^_{$ 迷宫 <b>"
    Path(f"{name.replace('<b>', '')}.grid").write_text("tile $\nmap\n.$")
    world = mcframe.load_world(next(Path().glob("*.grid")))
    world.plot("a.png")
    mcframe.compare(world, steps=9, seeds=1).plot("b.png")
    assert all(Path(file).stat().st_size for file in ("a.png", "b.png"))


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
