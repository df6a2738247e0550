import base64
import io
import json
import shlex
from pathlib import Path

import numpy as np
import pytest

import mcframe
from mcframe.book.report import PRINTED
from mcframe.learn.settings import DECLARED, TABLES
from mcframe.play.catalog import Catalog, sheet_of
from mcframe.play.examples import FIRST_POLICY, OPTIMAL_POLICY, examples
from mcframe.play.reference import reference
from mcframe.play.worker import Worker
from mcframe.plugin import Algorithm, Option
from mcframe.plugin.registry import installed
from mcframe.worlds.language.parsing import shipped_worlds
from mcframe.worlds.language.syntax import EXAMPLES, PROPERTIES

TEXT = "slip left 0.2\ntile G reward 1 terminal # it's the goal\nmap\nS . .\n. # G\n"
WORLD = {"name": "mine", "text": TEXT}


def array(found):
    if "bytes" not in found:
        return found
    return np.frombuffer(base64.b64decode(found["bytes"]), f"<{found['array']}")


def opened(plugins=(), options=None, **given):
    catalog = Catalog(registry=installed().extended(plugins), options=options or {}, **given)
    worker = Worker(catalog, answers := io.BytesIO())

    def ask(do, **fields):
        """The last event of each kind. `ask.frames` has all frames so far."""
        answers.seek(answers.truncate(0))
        worker.answer(json.dumps({"do": do, **fields}).encode())
        events = [json.loads(line, object_hook=array) for line in answers.getvalue().splitlines()]
        ask.frames += [event["frame"] for event in events if event["kind"] == "frame"]
        return {event["kind"]: event for event in events}

    ask.frames = []

    return ask


@pytest.mark.parametrize(
    "settings",
    [
        {"algo": "es", "steps": "2e5", "seed": "7"},
        {
            "algo": "egreedy",
            "policy": "decay",
            "visit": "first",
            "steps": "3000",
            "interpret": "true",
        },
        {"algo": "basic", "textbook": "true", "basic.rollouts": "1", "interpret": "true"},
        {"algo": "qlearning", "epsilon.epsilon": "1/3", "episodes": "99", "interpret": "true"},
    ],
    ids=lambda settings: settings["algo"],
)
def test_any_pace_gives_the_numbers_of_the_command_that_is_shown(settings, cli):
    ask = opened()
    command = ask("begin", world=WORLD, settings=settings)["begun"]["command"]["text"]
    for do, fields in [("episode", {}), ("advance", {"until": 150}), ("improve", {})] * 2:
        assert "done" in ask(do, **fields)
    last = ask("advance")
    frame, ran = last["frame"]["frame"], cli("", *shlex.split(command)[1:], "--json").json
    assert "ended" in last
    assert (frame["steps"], frame["episodes"]) == (ran["steps"], ran["episodes"])
    np.testing.assert_array_equal(frame["q"], np.array(ran["q"], float).ravel())
    assert frame["verdict"].startswith(ran["verdict"])


@pytest.mark.parametrize(
    ("settings", "flag"),
    [({"episodes": "99"}, "--steps"), ({"algo": "basic", "steps": "9999"}, "--stop-at")],
)
def test_a_paused_runs_command_keeps_its_budget_only_where_that_matters(settings, flag, cli):
    ask = opened()
    begun = ask("begin", world=WORLD, settings=settings | {"interpret": "true"})["begun"]
    frame = ask("advance", until=700)["frame"]["frame"]
    command = begun["paused_command"]["text"].replace(f"{flag} 0", f"{flag} {frame['steps']}")
    ran = cli("", *shlex.split(command)[1:], "--json").json
    np.testing.assert_array_equal(frame["q"], np.array(ran["q"], float).ravel())


def test_the_curves_checks_are_those_of_a_report_at_any_pace():
    ask = opened()
    ask("begin", world=WORLD, settings={"steps": "2000", "interpret": "true"})
    for do, fields in [("episode", {})] * 30 + [("advance", {"until": 999}), ("advance", {})]:
        ask(do, **fields)
    history = mcframe.run(TEXT, steps=2000, interpret=True).history
    checks = {frame["steps"] for frame in ask.frames if frame["is_check"]}
    assert checks == {0, *(shot.steps for shot in history)}


@pytest.mark.parametrize("is_race", [False, True])
def test_updates_are_told_while_a_simulators_tables_grow(is_race):
    def step(state, action, rng):
        return state + 1 if action == state * 7 // 3 % 2 else 0, 1.0

    def optimist(run):
        length = run.rollout()
        for t in range(length):
            is_right = run.actions[t] == run.states[t] * 7 // 3 % 2
            run.average(t, 1.0 if is_right else -1.0)
        run.improve()

    world = mcframe.load_world(mcframe.Simulator(step, actions=[0, 1], start=0, gamma=0.5))
    algo = Algorithm("optimist", optimist, policy="greedy", compiled=False)
    ask, asked = opened([algo], given=world), {"length": 90, "tail": 0, "episodes": 60}
    settings = {"algo": "optimist"} | {key: str(value) for key, value in asked.items()}
    ask("begin", world={"name": "a", "is_given": True}, settings=settings, is_race=is_race)
    paths = [ask("episode")["episode"]["path"] for _ in range(60)]
    assert all(len(path["updates"]) == len(path["actions"]) for path in paths)
    ran = mcframe.run(world, algo=algo, **asked, exact=False)
    assert len(ran.q) > 64 > 2 * world.model.n_states
    shown = world if is_race else ran.world
    assert ask.frames[-1]["visits"].tolist() == ran.visits[: shown.model.n_states].ravel().tolist()


def test_the_examples_are_the_books():
    assert [*FIRST_POLICY] == PRINTED["5.3"]["initial_policy"]
    assert [*OPTIMAL_POLICY] == PRINTED["5.6"]["policy"]

    def last(number, do, **changes):
        [example], ask = [one for one in examples() if one["number"] == number], opened()
        world = mcframe.load_world(text := example["world"].text).model
        policy = dict(enumerate(map(world.actions.index, example["policy"].values())))
        settings = example["settings"] | changes
        ask("begin", world={"name": "a", "text": text}, settings=settings, policy=policy)
        return ask(do)["frame"]["frame"], ask.frames[0]

    coin, _ = last("5.2", "advance", interpret="true")
    assert coin["episodes"] == 200
    assert abs(coin["q"][0]) < 3 / 200**0.5
    short, _ = last("5.4", "advance", interpret="true")
    np.testing.assert_allclose(short["values"], np.ravel(PRINTED["5.4"]["values"]["4"]), atol=0.051)
    assert last("5.5", "improve")[0]["steps"] == 10**6
    full, first = last("5.6", "improve")
    assert first["greedy"].tolist() == first["policy"].reshape(25, 5).argmax(axis=1).tolist()
    values = (first["policy"] * full["q"]).reshape(25, 5).sum(axis=1)
    np.testing.assert_allclose(values, np.ravel(PRINTED["5.6"]["values"]["0.5"]), atol=1)
    assert last("5.7", "advance")[0]["greedy"][17] != 4
    assert last("5.8", "episode")[0]["visits"].sum() == 1000


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_the_reference_has_every_keyword_and_its_examples_are_valid():
    statements, tiles, named = map(list, reference().values())
    assert {*EXAMPLES, *PROPERTIES} <= {*" ".join(statements + tiles + named).split()}
    uses = "tile A\ntile B\ntile C slip left noise\nmap\nS A B C"
    assert mcframe.load_world("\n".join([*statements[:-1], uses])).model.n_states == 4
    assert mcframe.load_world("\n".join([*tiles, statements[-1]])).model.n_states == 3
    assert mcframe.load_world("\n".join(named)).model.n_states == 3


def test_a_mended_simulator_is_opened_again():
    code = "import mcframe\ndef world():\n    return mcframe.Simulator("
    code += "lambda state, action, rng: (0, {}), actions=[0], start=0, gamma=0)"
    Path("pay.py").write_text(code.format(1.0))
    ask = opened(given=mcframe.load_world("py:pay.py"), path="py:pay.py")
    for reward in (1.0, 25.0):
        ask("begin", world={"name": "a", "is_given": True}, settings={"interpret": "true"})
        assert ask("episode")["frame"]["frame"]["q"].tolist() == [reward]
        Path("pay.py").write_text(code.format(25.0))


def test_every_algorithm_on_offer_learns():
    offered = Catalog(registry=installed(), options={}).described()["plugins"]["algo"]
    for name in (algo["name"] for algo in offered):
        ask = opened()
        assert "done" in ask("begin", world=WORLD, settings={"algo": name}), name
        assert ask("episode")["frame"]["frame"]["episodes"] == 1


def test_an_episode_is_the_one_that_a_trace_shows():
    ask = opened()
    ask("begin", world=WORLD, settings={"visit": "first", "seed": "3", "steps": "999"})
    traced = mcframe.run(TEXT, visit="first", seed=3, steps=999, trace=3, interpret=True).trace
    for expected in traced:
        events = ask("episode")
        for name in ("states", "actions", "rewards", "returns", "is_sample"):
            wanted = getattr(expected.paths[0], name).tolist() + [0] * (name == "returns")
            assert events["episode"]["path"][name].tolist() == wanted
        np.testing.assert_array_equal(events["frame"]["frame"]["q"], expected.after.q.ravel())


def test_a_fault_comes_with_its_place():
    fault = opened()("open", world={"name": "a:1:1", "text": "\ngamma 0.9\n  stpe 1\nmap\n."})[
        "error"
    ]
    assert (fault["line"], fault["column"]) == (3, 3)
    assert "`step`" in fault["text"]


def test_every_world_on_offer_has_a_place_for_each_live_state():
    ask = opened()
    for name in [*shipped_worlds(), "blackjack", "gambler"]:
        path = shipped_worlds().get(name)
        events = ask("open", world={"name": name, "text": path and path.read_text("utf-8")})
        drawn = np.concatenate([board["states"] for board in events["world"]["layout"]["boards"]])
        live = np.flatnonzero(events["exact"]["exact"]["tables"]["greedy"] >= 0)
        assert {*live} <= {*drawn}, name


def test_driving_follows_the_world():
    ask = opened()
    ask("open", world={"name": "a", "text": "step -2\ntile G reward 5 terminal\nmap\nS . G"})
    assert ask("drive", seed=0)["moved"]["state"] == 0
    moves = [ask("move", action=1)["moved"] for _ in range(2)]
    assert [(m["state"], m["reward"], m["is_over"]) for m in moves] == [
        (1, -2, False),
        (2, 5, True),
    ]
    assert "error" in ask("move", action=1)


def test_the_command_lines_changes_apply_to_its_own_world_alone():
    Path("my.world").write_text(TEXT)
    given = sheet_of(Path("my.world"))
    ask = opened(given=given, path="my.world", changes=("tile G reward 7",), gamma=0.5)

    def best(**world):
        return ask("open", world=world)["exact"]["exact"]["tables"]["values"]

    changed = mcframe.solve(TEXT, changes="tile G reward 7", gamma=0.5)
    assert best(**WORLD, is_given=True).tolist() == changed.values.tolist()
    assert best(**WORLD).tolist() == mcframe.solve(TEXT).values.tolist()
    begun = ask("begin", world=WORLD | {"is_given": True}, settings={})["begun"]
    assert begun["command"]["text"].startswith("mcframe run my.world --gamma 0.5")


@pytest.mark.parametrize(
    "name", ["secret.world", "py:code.py", "track:secret.world", "gym:Taxi-v4"]
)
def test_a_page_can_name_no_file_and_no_code(name):
    Path("secret.world").write_text(TEXT)
    Path("code.py").write_text("open('ran', 'w').close()")
    ask = opened()
    for world in ({"name": name}, {"name": name, "is_given": True}, {"name": "a", "text": name}):
        assert [*ask("open", world=world)] == ["error"]
    for key in ("plugin", "set", "changes", "out", *DECLARED):
        assert [*ask("begin", world=WORLD, settings={key: name})] == ["error"]
    assert not Path("ran").exists()


def test_a_page_cannot_begin_from_a_saved_run():
    mcframe.run(TEXT, steps=9, interpret=True, out="a.run")
    for key in TABLES:
        assert [*opened()("begin", world=WORLD, settings={key: "a.run"})] == ["error"]


def test_a_file_does_not_stand_in_for_a_named_world():
    Path("blackjack").write_text(TEXT)
    assert opened()("open", world={"name": "blackjack"})["world"]["layout"]["kind"] == "chart"


def test_free_text_reaches_a_plugin_only_from_the_command_line():
    def logging(run, log):
        run.rollout()

    plugin = Algorithm("logs", logging, options=[Option("log", "", "A file.")], compiled=False)
    ask = opened([plugin], {"logs.log": "mine.txt"})
    refused = ask("begin", world=WORLD, settings={"algo": "logs", "logs.log": "theirs.txt"})
    assert "command line" in refused["error"]["text"]
    begun = ask("begin", world=WORLD, settings={"algo": "logs"})["begun"]
    assert begun["settings"]["options"]["logs.log"] == "mine.txt"
    assert "done" in ask("begin", world=WORLD, settings={"algo": "es"})


@pytest.mark.parametrize("asked", [{"do": "eval"}, {"do": "episode"}, {"do": "move", "action": -1}])
def test_nonsense_is_refused(asked):
    assert [*opened()(**asked)] == ["error"]
