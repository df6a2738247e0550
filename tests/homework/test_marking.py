import csv
import re
from pathlib import Path

import gymnasium
import numpy as np
import pytest

import mcframe
from tests.support import gambler, strict_json

# q(s1) = (0.25, 0.5) and q(s2) = (0.25, 1).
ROW = "gamma 0.5\nactions left right\ntile G reward 1 terminal\nmap\nS.G"
BOOK = mcframe.solve("book-5x5")


def test_errors_and_gaps_by_hand():
    mark = mcframe.grade(ROW, [[0.65, 0.5], [0.25, 0.7], [9, 9]])
    assert (mark.passed, mark.tolerance, mark.gap, mark.start_gap) == (False, 0.015, 0.5, 0.5)
    assert (mark.error, mark.rms_error) == pytest.approx((0.4, 0.25))
    assert np.argwhere(mark.wrong).tolist() == [[0, 0], [1, 1]]


def test_both_the_values_and_the_policy_must_be_within_the_tolerance():
    assert mcframe.grade(ROW, [[0.26, 0.5], [0.25, 1.02]]).passed
    assert not mcframe.grade(ROW, [[0.26, 0.5], [0.25, 1.03]]).passed
    close = [[0.4, 0.39], [0.25, 1]]
    assert not mcframe.grade(ROW, close, tolerance=0.2).passed
    assert mcframe.grade(ROW, close, tolerance=0.5).passed


def test_soft_policies_and_predictions():
    soft = mcframe.solve("book-5x5", epsilon=0.2)
    for table in (soft.q, soft.values, soft.policy):
        assert mcframe.grade("book-5x5", table, epsilon=0.2).passed
    mark = mcframe.grade(ROW, [0.25 / 1.375 * 1, 0.5 + 0.25 * 0.25 / 1.375], against="uniform")
    assert (mark.passed, mark.gap) == (True, None)
    with pytest.raises(mcframe.InputError, match="--against"):
        mcframe.grade(ROW, ["right", "right"], against="uniform")


def test_a_tie_that_loops_is_not_held_against_right_values():
    world = ROW.replace("0.5", "1")
    assert mcframe.grade(world, [[1, 1], [1, 1]]).passed
    assert mcframe.grade(world, [[0, 0], [0, 0]]).gap == 1
    model = gambler(16)
    assert mcframe.grade(model, mcframe.solve(model).values).passed
    assert not mcframe.grade("book-5x5", np.full((25, 5), 0.2)).passed


def test_states_that_no_start_reaches_are_not_graded():
    mark = mcframe.grade(ROW + ".", [[0.25, 0.5], [0.25, 1], [0, 0], [4, 7]])
    assert (mark.passed, mark.error) == (True, 0)
    assert mark.unreachable.tolist() == [False, False, False, True]
    assert "s4 (1,4)" in mark.notes[0]


def test_counts_of_visits_say_what_was_not_visited():
    mark = mcframe.grade(ROW, {"Q": [[0.25, 0.5], [3, 1]], "N": [[2, 4], [0, 2]]})
    assert (mark.error, mark.outcome, mark.unvisited.sum()) == (0, "undecided", 1)


@pytest.fixture
def handed_in(cli):
    Path("class/ann").mkdir(parents=True)
    np.save("class/ann/q.npy", BOOK.q)
    np.savetxt("class/late.csv", 0.9 * BOOK.q, delimiter=",")
    Path("class/.DS_Store").write_text("x")
    Path("class/bad.txt").write_text("1,2\n")


@pytest.mark.usefixtures("handed_in")
def test_a_class(cli):
    done = cli("grade book-5x5 class missing.npy --json")
    right, bad, late, missing = strict_json(done.out)["submissions"]
    assert (done.status, right["passed"], right["causes"]) == (0, True, [])
    assert bad.keys() == missing.keys() == {"file", "outcome", "fault"}
    assert (late["kind"], late["passed"], late["causes"]) == ("q", False, ["late-reward"])
    assert (late["error"], late["gap"], late["start_gap"]) == pytest.approx((1, 0, 0))
    assert "right (1), wrong (1), not read (1)" in cli("grade book-5x5 class").out
    marks = mcframe.grade("book-5x5", "class")
    assert [mark.passed for mark in marks] == [True, False]


@pytest.mark.usefixtures("handed_in")
@pytest.mark.parametrize(
    ("files", "status", "strictly"),
    [
        ("class/ann", 0, 0),
        ("class/late.csv", 0, 1),
        ("class/ann class/bad.txt", 0, 1),
        ("class/bad.txt", 2, 2),
    ],
)
def test_exit_status(cli, files, status, strictly):
    assert cli(f"grade book-5x5 {files}").status == status
    assert cli(f"grade book-5x5 {files} --strict").status == strictly


@pytest.mark.usefixtures("handed_in")
def test_one_table_is_shown_on_the_map(cli):
    shown = cli("grade book-5x5 class/late.csv").out
    assert all(part in shown for part in ("○ 9.00*", "○ 10.00", "late-reward: Every"))


def test_names_and_cells_stay_text(cli):
    np.save("=1+1<img src=x>.npy", 0.9 * BOOK.q)
    Path("cell.csv").write_text("5,2,3,4,5\n" * 24 + "1,2,<script>,4,5\n")
    cli("grade book-5x5 --csv m.csv --html m.html", "=1+1<img src=x>.npy", "cell.csv")
    first, second = csv.DictReader(Path("m.csv").read_text("utf-8-sig").splitlines())
    assert (first["file"], first["causes"]) == ("'=1+1<img src=x>.npy", "late-reward")
    assert "<script>" in second["fault"]
    page = Path("m.html").read_text("utf-8")
    assert "&lt;img src=x&gt;" in page
    assert "<img" not in page
    assert "<script" not in page


@pytest.mark.usefixtures("handed_in")
def test_marks_are_no_submission_and_replace_none(cli):
    command = "grade book-5x5 class --json --csv class/marks.csv --html class/marks.html"
    assert cli(command).out == cli(command).out
    before = Path("class/late.csv").read_bytes()
    assert cli("grade book-5x5 class --csv class/late.csv").status == 2
    assert Path("class/late.csv").read_bytes() == before


def test_a_sealed_pocket_is_left_out():
    world = "gamma 1\nactions left right\nstep -1\ntile G terminal\nmap\n..G#.."
    mark = mcframe.grade(world, [[-3, -2], [-3, -1], [0, 0], [-50, -50], [-50, -50]])
    assert (mark.passed, mark.gap, mark.start_gap) == (True, 0, 0)
    assert "No finite value exists for s4 (1,5), s5 (1,6)" in mark.notes[0]
    late = mcframe.grade(world, [[-2, -3], [-1, -3], [0, 0], [-50, -50], [-50, -50]])
    assert (late.gap, late.to_dict()["gap"]) == (np.inf, None)


def test_a_mark_that_rests_on_uncertain_values_says_so(cli, monkeypatch):
    from mcframe.homework import exercise

    def doubtful(model, *how, solve=exercise.optimum):
        return solve(model, *how)._replace(uncertain=np.arange(25) == 3)

    monkeypatch.setattr(exercise, "optimum", doubtful)
    np.save("q.npy", BOOK.q)
    assert "can't be vouched for" in cli("grade book-5x5 q.npy").words
    np.save("again.npy", BOOK.q)
    assert "right, uncertain" in cli("grade book-5x5 q.npy again.npy").words
    assert cli("grade book-5x5 q.npy --json").json["submissions"][0]["uncertain"]


def test_an_exit_needs_no_arrow():
    assert mcframe.grade(ROW.replace("terminal", "exit"), "> > .\n").passed
    assert mcframe.grade(ROW.replace("terminal", "exit"), "> . .\n").unvisited.any()


def test_a_learners_table_is_undecided_and_told_how_to_record(cli):
    np.save("q.npy", mcframe.run("book-5x5", textbook=True, steps=20_000, exact=False).q)
    done = cli("grade book-5x5 q.npy --strict")
    assert (done.status, "undecided" in done.out, "mcframe.record" in done.out) == (1, True, True)
    assert not re.search("wrong|fail", done.out)


def test_a_detour_on_the_cliff_does_not_pass():
    exact = mcframe.solve(world := "gym:CliffWalking-v1")
    detour = exact.greedy.copy()
    detour[24], detour[12:23], detour[23] = 0, 1, 2
    assert mcframe.grade(world, exact.greedy).passed
    assert (mark := mcframe.grade(world, detour)).start_gap == pytest.approx(2)
    assert not mark.passed


@pytest.mark.parametrize(
    ("best", "other", "causes"),
    [
        (0.92, 0.02, []),
        (1, 0, []),
        (0.28, 0.18, ["wrong-epsilon"]),
        (0.9016, 0.0196, ["impossible"]),
    ],
)
def test_a_soft_policy_must_have_the_exercises_probabilities(best, other, causes):
    policy = np.where(np.eye(5)[mcframe.solve("book-5x5", epsilon=0.1).greedy], best, other)
    mark = mcframe.grade("book-5x5", policy, epsilon=0.1)
    assert (mark.passed, mark.causes) == (not causes, causes)


@pytest.mark.parametrize("filler", [0, -np.inf])
def test_masked_actions_may_hold_anything(filler):
    model = gambler(8)
    assert mcframe.grade(model, np.where(model.available, mcframe.solve(model).q, filler)).passed
    taxi = mcframe.load_world("gym:Taxi-v4", gamma=0.9)
    mask = [*map(gymnasium.make("Taxi-v4").unwrapped.action_mask, range(500))]
    assert mcframe.grade(taxi, np.where(mask, mcframe.solve(taxi).q, filler)).passed


def test_episodes_that_are_cut_as_the_exercise_said():
    table = mcframe.solve("book-5x5", horizon=15).q
    assert mcframe.grade("book-5x5", table, length=15).passed
    assert not mcframe.grade("book-5x5", BOOK.q, length=15).passed
    untold = mcframe.grade("book-5x5", table)
    assert (untold.outcome, untold.causes) == ("undecided", [])
    assert "--length 15" in untold.advice
