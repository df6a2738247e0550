"""Programs keep working, and files keep opening. Each folder here was made with its release."""

import json
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest

import mcframe

HERE = Path(__file__).parent


@pytest.fixture(params=sorted(path.name for path in HERE.glob("[0-9]*")))
def expected(request):
    shutil.copytree(HERE / request.param, ".", dirs_exist_ok=True)

    def stored(name):
        return json.loads(Path(f"{name}.json").read_text(encoding="utf-8"))

    stored.release = request.param
    return stored


def assert_holds(now, then):
    """Later releases may add fields, and may differ by rounding."""
    if isinstance(then, dict):
        for name in then:
            # Renamed: in a study's table and curves, `gap` was the reachable gap.
            is_renamed = name.startswith("gap") and name not in now
            assert_holds(now[f"reachable_{name}" if is_renamed else name], then[name])
    elif isinstance(then, list):
        for pair in zip(now, then, strict=True):
            assert_holds(*pair)
    else:
        assert now == (pytest.approx(then) if isinstance(then, float) else then)


def test_a_world_and_a_policy_file(expected, cli):
    assert_holds(cli("evaluate all.world arrows.policy --json").json, expected("evaluate"))


@pytest.mark.parametrize("name", ["finished.run", "halfway.run", "model.run", "study.db"])
def test_saved_files_open_whole(name, expected, cli):
    before = Path(name).read_bytes()
    then = expected(name)
    for entry in then.get("table", []) if expected.release == "0.1" else []:
        # Corrected: 0.1 gave the median of two seeds a "95%" interval, which covered half the time.
        entry |= dict.fromkeys(("gap_low", "gap_high", "start_gap_low", "start_gap_high"))
        # Corrected: its interval of a share was Wilson's, which covers some shares less than 95%.
        del entry["optimal_low"], entry["optimal_high"]
    assert_holds(cli(f"show {name} --json").json, then)
    assert Path(name).read_bytes() == before


def test_a_saved_run_goes_on_with_its_plugin(expected, cli):
    resumed, saved = (
        cli("run --resume halfway.run --plugin plugin.py --json").json,
        expected("halfway.run"),
    )
    assert resumed["stopped"] == "budget"
    assert (np.array(resumed["visits"], float) >= np.array(saved["visits"], float)).any()
    assert resumed["steps"] >= saved["settings"]["steps"] > saved["steps"]


def test_an_experiment_is_extended_and_shown(expected, cli):
    assert cli("compare all.world --steps 99 --seeds 1 --out study.db").status == 0
    assert (
        len(cli("show study.db --json --html a.html").json["runs"])
        == len(expected("study.db")["runs"]) + 1
    )


@pytest.mark.parametrize("expected", ["0.2", "0.3"], indirect=True)
def test_the_other_kinds_of_file(expected, cli):
    for command, then in expected("commands").items():
        assert_holds(cli("", *shlex.split(command), "--json").json, then)
    for stored in [*Path().glob("*.db"), *Path().glob("*.run")]:
        if stored.stem not in ("finished", "halfway", "model", "study"):
            assert_holds(cli("show", stored, "--json").json, expected(stored))


@pytest.mark.parametrize("expected", ["0.3"], indirect=True)
def test_a_run_on_a_simulator_acts_and_goes_on(expected, cli):
    saved = mcframe.load("simulator.run")
    assert (saved.act((17.0, False)), saved.act((25.0, False))) == (1, 0)
    resumed = cli("run py:room.py --resume simulator.run --steps 4000 --json").json
    assert resumed["steps"] >= 4000 > expected("simulator.run")["steps"]


@pytest.mark.parametrize("expected", ["0.3"], indirect=True)
def test_a_run_with_dicts_and_enums_acts_and_knows_its_world(expected, cli):
    # With one day left, 0.8 × 6 is more than 0.3 × 10.
    saved, last_day = mcframe.load("shop.run"), {"days": 1, "stock": 1}
    assert saved.act(last_day, world=mcframe.load_world("py:shop.py")).name == "LOW"
    with pytest.raises(mcframe.InputError, match="not its name"):
        saved.act(last_day, world="py:shop.py")
    resumed = cli("run py:shop.py --resume shop.run --steps 21000")
    assert resumed.status == 0
    assert "plays differently" not in resumed.out + resumed.err
