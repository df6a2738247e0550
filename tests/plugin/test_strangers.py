"""Strangers' plugins, sound and broken, by each of the three ways in."""

import sys
from pathlib import Path
from textwrap import dedent

import numpy as np
import pytest

import mcframe
from mcframe.plugin import Algorithm, Option, PolicyType, Table, VisitStrategy
from mcframe.plugin.registry import installed

HEAD = "import numpy as np\nfrom mcframe.plugin import *\n"
ALL_KINDS = """
def learn(run, scale):
    for t in range(run.rollout(0, 0)):
        if run.is_sample[t]:
            run.average(t, scale)
    run.improve()

def choose(probabilities, favourite):
    probabilities[favourite] = 1.0

def mark(is_sample, twice):
    is_sample[: 1 + twice] = True

def tiny():
    return Model.from_outcomes({0: {"a": [(1, 0, 0)], "b": [(1, 0, 0)]}}, gamma=0.5)

@hookimpl
def mcframe_plugins():
    return [
        Algorithm("mine", learn, options=[Option("scale", 1.0, "How [bold]large.")]),
        PolicyType("mine", choose, options=[Option("favourite", 0, "Which.", low=0)]),
        VisitStrategy("mine", mark, options=[Option("twice", False, "Two samples.")]),
        WorldSource("tiny", tiny),
    ]
"""
USE = "run tiny --algo mine --policy mine --visit mine --episodes 1 --json"


@pytest.fixture
def install(monkeypatch):
    """Installs a module as a package with an entry point, until the test ends."""

    def add(name, source):
        Path(f"{name}.py").write_text(HEAD + dedent(source))
        Path(f"{name}-1.dist-info").mkdir()
        Path(f"{name}-1.dist-info/METADATA").write_text(f"Name: pkg-{name}\nVersion: 1\n")
        Path(f"{name}-1.dist-info/entry_points.txt").write_text(f"[mcframe]\n{name} = {name}\n")
        monkeypatch.syspath_prepend(Path.cwd())
        names.append(name)
        installed.cache_clear()

    names = []
    yield add
    for name in names:
        sys.modules.pop(name, None)
    installed.cache_clear()


@pytest.mark.parametrize("way", ["installed", "file"])
def test_every_kind_comes_in_with_its_flags(way, install, cli):
    if way == "installed":
        install("stranger", ALL_KINDS)
    else:
        Path("my plugin.py").write_text(HEAD + ALL_KINDS)
    more = ["--plugin", "my plugin.py"] * (way == "file")
    assert "How [bold]large." in cli("run --help", *more).out
    for flags in (
        "--scale 7 --favourite 1 --twice",
        "--option mine.scale=7 --favourite 1 --option mine.twice=true",
    ):
        found = cli(f"{USE} {flags}", *more).json
        assert (found["q"][0][0], found["policy"], np.sum(found["visits"])) == (7, [[0, 1]], 2)
        assert not found["settings"]["interpret"]
    assert "a whole number" in cli(f"{USE} --favourite 0.5", *more).err


def boltzmann(q):
    weights = np.exp(q - q.max())
    return weights / weights.sum()


@pytest.mark.slow
def test_plugins_as_objects_with_numpy_and_helpers():
    def choose(probabilities, q, sharpness):
        probabilities[:] = boltzmann(sharpness * q)

    def learn(run):
        n = run.rollout()
        for t in reversed(range(n)):
            if run.is_sample[t]:
                run.average(t, np.sum(run.rewards[t:n] * run.gamma ** np.arange(n - t)))
        run.improve()

    def mark(is_sample, keys, seen):
        is_sample[:] = seen[keys] < 1000
        seen[keys] += 1

    plugins = {
        "algo": Algorithm("mine", learn),
        "policy": PolicyType("mine", choose, options=[Option("sharpness", 1.0, "")]),
        "visit": VisitStrategy("mine", mark, tables=[Table("seen", "key", 0)]),
    }
    runs = [
        mcframe.run("book-3x3", **plugins, sharpness=0.5, steps=2000, interpret=i)
        for i in (False, True)
    ]
    assert runs[0].q == pytest.approx(runs[1].q)
    assert runs[0].policy[0] == pytest.approx(boltzmann(0.5 * runs[0].q[0]))


def offering(plugin, hook="mcframe_plugins"):
    return f"@hookimpl\ndef {hook}():\n    return [{plugin}]\n"


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("print('hello')\nimport no_such_thing", "No module named 'no_such_thing' ("),
        ("def (", "SyntaxError"),
        (offering("Algorithm('x', lambda: None, options=[Option('lambda', 1, '')])"), "lambda_"),
        (offering("Algorithm('x', lambda: None, options=[Option('n', 1, None)])"), "must be text"),
        (offering("Algorithm('x', lambda: None, [Option('n', 1, '')])"), "by name"),
        ("raise SystemExit(3)", "SystemExit"),
        ("MCFRAME_CONTRACT = 99", "plugin contract 99"),
        (offering("", hook="mcframe_plugin"), "no hook mcframe_plugin. Did you mean"),
        ("def mcframe_plugins(): pass", "needs `@hookimpl"),
        (offering("'es'"), "a list of plugins"),
        (offering("Algorithm('es', lambda run: None)"), "mcframe already has the algorithm es"),
        (offering("Algorithm('x', lambda rn: None)"), "asks for `rn`"),
        (
            offering("Algorithm('x', lambda: None, options=[Option('seed', 1, '')])"),
            "repeats the flag --seed",
        ),
        (
            offering("Algorithm('x', lambda: None, options=[Option('epsilon', '', '')])"),
            "repeats the flag --epsilon",
        ),
    ],
    ids=lambda value: value[-20:],
)
def test_a_broken_plugin_harms_only_itself(source, words, install, cli):
    install("broken", source)
    done = cli("run book-3x3 --algo egreedy --epsilon 0.5 --seed 1 --steps 10 --json")
    assert done.json["settings"]["options"] == {"epsilon.epsilon": 0.5}
    assert words in done.err
    assert "pkg-broken" in done.err


def test_code_that_cannot_be_compiled_shows_its_line(cli):
    source = "def learn(run):\n    run.rollout()\n    run.improve(*sorted({'a': 1}, key=id)[:0])\n"
    Path("mine.py").write_text(HEAD + source + offering("Algorithm('mine', learn)"))
    command = "run book-3x3 --plugin mine.py --algo mine --steps 10"
    done = cli(command)
    assert done.status == 2
    assert "mine.py:5:\n    run.improve(*sorted" in done.err
    assert "--interpret" in done.err
    assert len(done.err) < 600
    assert cli(f"{command} --interpret").status == 0


def misuse(run, fault):
    n = run.rollout()
    if fault == 0:
        run.rollout(10**6, 0)
    elif fault == 1:
        run.rollout(0, -7)
    elif fault == 2:
        run.average(n, 0.0)
    elif fault == 3:
        run.update(0, 5, 0.0)
    elif fault == 4:
        run.average(0, run.q[10**6, 0])
    elif fault == 5:
        run.average(0, np.nan)
    elif fault == 6:
        run.average(0, 1.0, -1.0)
    elif fault == 7:
        run.step(0)
    elif fault == 8:
        run.policy(-1)
    run.improve()


@pytest.mark.parametrize("interpret", [False, True])
@pytest.mark.parametrize("fault", range(9))
def test_misuse_is_an_error_and_never_a_crash(fault, interpret):
    algo = Algorithm("misuse", misuse, options=[Option("fault", 0, "")])
    with pytest.raises(mcframe.InputError, match="In episode 1 of the algorithm misuse"):
        mcframe.run("book-3x3", algo=algo, fault=fault, interpret=interpret)


def test_a_run_shows_a_plugin_only_what_is_documented():
    seen = set()

    def look(run):
        seen.update(name for name in dir(run) if not name.startswith("_"))
        run.rollout()

    mcframe.run("book-3x3", algo=Algorithm("look", look, compiled=False), episodes=1)
    documented = {*vars(mcframe.plugin.Run), *mcframe.plugin.Run.__annotations__}
    assert seen == {name for name in documented if not name.startswith("_")} - {"v"}


def test_resuming_needs_the_very_plugin(cli):
    Path("mine.py").write_text(HEAD + ALL_KINDS)
    assert cli(f"{USE} --plugin mine.py --out a.run").status == 0
    assert cli("show a.run").status == 0
    assert "--plugin" in cli("run --resume a.run").err
    assert cli("run --resume a.run --plugin mine.py").status == 0
    Path("mine.py").write_text(HEAD + ALL_KINDS.replace("(t, scale)", "(t, -scale)"))
    assert "algorithm mine has changed" in cli("run --resume a.run --plugin mine.py").err


def test_a_default_that_fails_names_its_plugin():
    algo = Algorithm("x", lambda run: None, options=[Option("n", lambda _: 1 / 0, "", type=int)])
    with pytest.raises(mcframe.InputError, match=r"error in the default of x\.n"):
        mcframe.run("book-3x3", algo=algo)


def shifts_in_place(probabilities, q):
    q -= q.max()


@pytest.mark.parametrize(
    ("function", "interpret", "words"),
    [
        (shifts_in_place, False, "are read-only"),
        (shifts_in_place, True, "are read-only"),
        (boltzmann, True, "in place"),
    ],
)
def test_common_slips_are_named(function, interpret, words):
    with pytest.raises(mcframe.InputError, match=words) as caught:
        mcframe.run("book-3x3", policy=PolicyType("mine", function), interpret=interpret)
    assert "es.py" not in str(caught.value)


def test_a_visit_strategy_can_take_chances():
    def half(is_sample, random):
        is_sample[:] = random < 0.5

    n = 4000
    first, again = (
        mcframe.run(
            "book-3x3",
            visit=VisitStrategy("half", half),
            textbook=True,
            length=10,
            steps=n,
            interpret=True,
        ).visits
        for _ in range(2)
    )
    assert np.array_equal(first, again)
    assert first.sum() == pytest.approx(n / 2, abs=4 * np.sqrt(n / 4))
