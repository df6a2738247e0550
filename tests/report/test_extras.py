"""`--paths` and `--q`."""

import numpy as np
import pytest

import mcframe
from mcframe.report.episodes import sample
from mcframe.report.layout.trails import ground
from tests.support import drawn, panel

CORNER = "gamma 0.5\nactions right down\ntile G reward 8 terminal\nmap\nS.\n#G"


def test_sample_episodes_earn_the_exact_value():
    solution = mcframe.solve("russell-4x3")
    totals = [episode.total for episode in sample(solution.world, solution.policy, 1000)]
    assert np.mean(totals) == pytest.approx(0.7453, abs=4 * np.std(totals) / np.sqrt(1000))


def test_paths_are_seeded(cli):
    def paths(flags):
        return cli(f"evaluate student uniform --json {flags}").json["paths"]

    assert paths("--paths 2") == paths("--paths 5")[:2]
    assert paths("--paths 5") != paths("--paths 5 --episodes 1 --interpret --seed 1")


def test_a_path_in_a_terminal_and_in_a_picture(cli, tmp_path):
    (tmp_path / "corner").write_text(CORNER)
    out = cli("solve corner --paths 1").out
    assert "Episode 1: 2 steps, return 4.\n(1,1) ─right→ (1,2) ─down,+8→ (2,2)" in out
    assert "1  → ↓\n2  # *" in out
    path = drawn(panel(mcframe.solve(CORNER).plot(paths=1), "Sample episodes"), "path-0")
    assert [ends.tolist() for ends in path.get_segments()] == [[[0, 0], [1, 0]], [[1, 0], [1, 1]]]


def test_an_endless_path_is_cut_and_says_so(cli):
    assert "cut after 30 steps" in cli("solve book-3x3 --paths 1").out
    key = mcframe.solve("book-3x3").plot(paths=1).legends[0].get_texts()
    assert "cut after 30 steps" in key[-1].get_text()


def test_a_crash_is_no_drive_and_the_last_move_finishes():
    world = mcframe.load_world("racetrack-left", changes="noise = 0.6")
    floor, rows, n_crashes = ground(world), world.model.map, 0
    for episode in sample(world, mcframe.solve(world).policy, 30):
        *strokes, last = floor.strokes(episode)
        assert (rows[last.target[0]][last.target[1]], last.is_jump) == ("G", False)
        for origin, target, is_jump in strokes:
            # Under Sutton's rules a car never drives down or left.
            if target[0] > origin[0] or target[1] < origin[1] or is_jump:
                assert (rows[target[0]][target[1]], is_jump) == ("S", True)
                n_crashes += 1
    assert n_crashes


def test_a_fall_from_the_cliff_is_a_jump_and_wind_is_not():
    jumps = {}
    for name in ("cliff", "windy"):
        found = mcframe.evaluate(name, "uniform")
        episodes = sample(found.world, found.policy, 5)
        strokes = [stroke for one in episodes for stroke in ground(found.world).strokes(one)]
        jumps[name] = {stroke.target for stroke in strokes if stroke.is_jump}
    assert jumps == {"cliff": {(3, 0)}, "windy": set()}


def test_each_action_has_its_triangle_and_its_column(cli, tmp_path):
    axes = panel(mcframe.solve(CORNER).plot(q=True), "Action values")
    right, down = drawn(axes, "q-right"), drawn(axes, "q-down")
    assert (list(right.get_array()), list(down.get_array())) == ([4, 4], [2, 8])
    assert sorted(down.get_paths()[1].vertices[:3].tolist()) == [[0.5, 0.5], [1, 0], [1.5, 0.5]]
    (tmp_path / "corner").write_text(CORNER)
    assert "s1 (1,1) 4.00* 2.00 s2 (1,2) 4.00 8.00*" in cli("solve corner --q").words


def test_a_saved_run_has_paths_and_only_the_action_values_it_sampled(cli):
    ran = cli("run book-5x5 --episodes 1 --length 2 --interpret --out a.run --paths 1 --q").out
    shown = cli("show a.run --paths 1 --q").out
    table = ran[ran.index("Learned action values") :]
    assert table in shown
    assert "none" in table


def test_a_played_world_has_paths_but_no_exact_action_values(cli):
    command = "evaluate gym:Blackjack-v1 uniform --episodes 5 --set played=true"
    assert cli(f"{command} --paths 2").out.count(", return ") == 2
    assert "no exact action values" in cli(f"{command} --q").err


def test_what_has_no_policy_has_no_paths():
    with pytest.raises(mcframe.InputError, match="Only a run"):
        mcframe.load_world("cliff").plot(paths=1)
    with pytest.raises(mcframe.InputError, match="100"):
        mcframe.solve("cliff").plot(paths=101)
