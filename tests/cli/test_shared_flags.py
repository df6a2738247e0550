"""A flag means the same in each command that has it."""

from pathlib import Path

import numpy as np
import pytest

import mcframe

EXACT = ["solve frozen-lake", "evaluate frozen-lake uniform"]


@pytest.mark.parametrize("command", EXACT)
def test_paths_follow_the_start(command, cli):
    paths = cli(command, "--json", "--paths", 3, "--start", "3,2").json["paths"]
    assert [path["states"][0] for path in paths] == [9, 9, 9]


@pytest.mark.parametrize("command", EXACT)
def test_paths_follow_the_seed(command, cli):
    usual, zero, one = (
        cli(f"{command} --json --paths 5 {seed}").json["paths"]
        for seed in ("", "--seed 0", "--seed 1")
    )
    assert usual == zero != one


def test_the_start_replaces_those_of_a_solved_world(cli):
    assert cli("solve book-3x3 --start s1 --json").json["start_value"] == pytest.approx(7.29)
    assert "takes only a state" in cli("solve book-3x3 --start s1,a1").err


@pytest.mark.parametrize("world", ["key-and-door", "student", "gambler"])
@pytest.mark.parametrize("part", ["q", "values", "greedy"])
def test_grade_draws_a_table(world, part, cli):
    np.save("mine.npy", getattr(mcframe.solve(world), part))
    kind = {"values": "v", "greedy": "policy"}.get(part, part)
    assert cli(f"grade {world} mine.npy --kind {kind} --plot a.svg").status == 0
    drawn = Path("a.svg").read_text("utf-8")
    assert "mine.npy: right" in drawn
    assert ("Exact values" in drawn) == (kind != "policy")


def test_a_figure_takes_its_name_from_plot(cli):
    assert cli("figure 5.2 --plot coin.svg").status == 0
    assert [path.name for path in Path().iterdir()] == ["coin.svg"]


@pytest.mark.parametrize("command", ["figure all", "grade book-3x3 a.npy b.npy"])
def test_one_plot_is_of_one_thing(command, cli):
    said = cli(command, "--plot", "a.png")
    assert (said.status, said.err.split()[0]) == (2, "--plot")


def test_a_world_that_lacks_its_ending_is_suggested(cli):
    Path("castle.world").write_text("map\nS.")
    assert "Did you mean `castle.world`?" in cli("solve castle").err


def test_evaluate_reads_a_saved_array(cli):
    np.save("mine.npy", mcframe.solve("book-3x3").greedy)
    assert cli("evaluate book-3x3 mine.npy --json").json["values"][0] == pytest.approx(7.29)


def test_a_map_of_action_numbers_is_named_as_that(cli):
    np.savetxt("mine.txt", np.full((5, 5), 2), fmt="%d")
    assert "a map of numbers" in cli("evaluate book-5x5 mine.txt").err
