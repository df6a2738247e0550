"""What a class does with the playground."""

import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from selenium.webdriver import Keys

import mcframe
from tests.play.files import PLUGIN
from tests.play.pencil import Pencil, number, numbers

TINY = """gamma 0.9
states a b out
start a
terminal out
a go -> a 0.4 reward 1.7, b 0.6 reward -2.3
a rest -> a 0.5 reward 0.3, b 0.5 reward 0.45
b go -> a 0.8 reward 2.1, out 0.2 reward -1
b rest -> b reward -0.13
"""


def choose(page, world, answer):
    page.pick("tab", "world")
    page.select("#worlds", world)
    page.shows(".caption", answer)


def write(page, text):
    page.write("#text", text)
    start = mcframe.solve(text).start_value
    page.shows(".caption", f"earns {start:.4g}")


def configure(page, **settings):
    script = """document.querySelector("[name=tab][value=method]").click();
    for (const [name, value] of arguments[0]) {
        const field = document.querySelector(`[name="${name}"]`);
        Object.assign(field, { value, checked: value });
        for (const kind of ["input", "change"])
            field.dispatchEvent(new Event(kind, { bubbles: true }));
    }"""
    page.browser.execute_script(script, [*settings.items()])


def play_episodes(page, last, first=1):
    for n in range(first, last + 1):
        page.click("#episode")
        page.shows(".clock", f" {n} episode")
        yield n


def learn(page):
    page.select("#pace", "Full speed")
    page.click("#play")
    page.shows("#notes", "budget is spent")


def repeated(page, cli):
    return cli("", *shlex.split(page.text(".command pre"))[1:], "--json").json


def column(page, heading):
    headings, *rows, _ = page.rows("#cell tr")
    return [number(row[headings.index(heading)]) for row in rows]


def downloaded(page, button, file):
    page.click(button)
    page.until(lambda: file.exists() and file.stat().st_size)
    return file


def test_every_captions_arithmetic_follows_from_the_numbers_shown(page, request):
    write(page, TINY)
    # To paint the map at each of some hundred beats would take most of the time.
    boards = page.one(".boards")
    page.browser.execute_script("arguments[0].hidden = true", boards)
    request.addfinalizer(lambda: page.browser.execute_script("arguments[0].hidden = false", boards))
    built_in = set(page.text("[name=algo] option").split()) - {"mine", "stuck"}
    book = {"textbook": True, "seed": 1, "length": 3}
    cases = {
        "es": (book, "as sample 2"),
        "egreedy": (book, "as sample 3"),
        "basic": (book | {"length": 1, "basic.rollouts": 2}, "as sample 2: the batch mean"),
        "offpolicy": (book, "ρ = 1 ×"),
        "reinforce": (book, "not from q"),
        "sarsa": (book, "with the step size 0.01"),
        "qlearning": (book, "max q("),
        "sarsa-lambda": (book, "trace is 0.72"),
        "es faster": ({"length": 2, "tail": 1}, "in the tail"),
        "egreedy fresh": (book | {"average": "fresh"}, "only its latest episode"),
        "offpolicy faster": ({"seed": 1, "length": 3, "tail": 0}, "with the weight"),
        "offpolicy ordinary": (book | {"offpolicy.sampling": "ordinary"}, "The sample is"),
    }
    assert built_in <= cases.keys()
    if page.browser.name == "firefox":
        # It takes longer, and other ways of averaging need nothing more of a browser.
        cases = {algo: cases[algo] for algo in sorted(built_in)}
    page.pick("tab", "method")
    for case, (settings, words) in cases.items():
        algo, pencil = case.split()[0], Pencil(0.9)
        page.click("#usual")
        configure(page, algo=algo, **{"textbook": False} | settings)
        for _ in play_episodes(page, n := 8 if algo == "basic" else 3):
            pencil.follow(page)
        assert any(words in caption for caption in pencil.captions), (case, pencil.captions)
        own = {key: value for key, value in settings.items() if "." not in key}
        options = {key: value for key, value in settings.items() if "." in key}
        ran = mcframe.run(TINY, algo=algo, **own, options=options, episodes=n, interpret=True)
        by_hand = [[pencil.q.get((s, a), 0) for a in ("go", "rest")] for s in "ab"]
        np.testing.assert_allclose(by_hand, ran.q[:2], 6e-4, err_msg=case)


def test_a_lesson_takes_the_books_means_and_the_map_keeps_up(page):
    configure(page, length=2)
    assert page.one("[name=means][value=false]").is_selected()
    list(play_episodes(page, 3))
    assert page.one("[name=means][value=true]").is_selected()
    assert "--average mean" in page.text(".command pre")
    page.click("[title='One step back']")
    page.shows(".caption", "t = 0: g =")
    value = number(page.rows("#cell tfoot tr")[0][2])
    policy, q = (np.array(column(page, heading)) for heading in ("Policy", "Learned q"))
    assert value == pytest.approx(policy @ q / 100, 1e-3)
    assert value != 0
    assert f"{value:.3g}".replace("-", "−") in page.drawn()[0]

    page.pick("means", "false")
    list(play_episodes(page, 1))
    assert "--textbook" not in page.text(".command pre")


def test_a_batch_fills_and_ends_in_an_improvement(page):
    configure(page, algo="basic", length=2, **{"basic.rollouts": 3})
    list(play_episodes(page, 2))
    page.shows(".batch", "Batch: 2 of 135 episodes")
    assert "wait until the batch is full" in page.text(".caption")
    assert (sum(column(page, "In batch")), column(page, "Learned q")) == (2, [0] * 5)
    page.click("#improve")
    page.shows(".caption", "The batch is full, with 135 episodes")
    assert (column(page, "In batch"), column(page, "Policy")) == ([3] * 5, [20] * 5)
    assert column(page, "Learned q") == column(page, "Batch mean")
    page.click("#step")
    page.shows(".caption", "The policy changes in s1 (1,1), from uniform")
    list(play_episodes(page, 136, 136))
    page.click("[title='One step back']")
    page.shows(".caption", "no other sample to average it with")
    assert sum(column(page, "In batch")) == 1


def test_the_chapters_examples_and_a_painted_policy(page, cli, downloads):
    page.pick("tab", "examples")
    offered = [title.split()[0] for title in page.text(".examples label").split("\n")]
    assert offered == [f"5.{n}" for n in range(2, 9)]
    page.pick("example", "5.3")
    page.shows(".panel h2", "The initial policy")
    page.click("#improve")
    page.shows(".caption", "The batch is full")
    assert column(page, "Learned q") == [-10, 7.29, 7.29, -10, -9]
    page.click("#step")
    page.shows(".caption", "Optimal")

    page.pick("tab", "policy")
    page.pick("action", "2")
    page.one(".board canvas").send_keys(Keys.ENTER)
    page.shows(".panel h2", "The initial policy")
    page.click("#improve")
    page.shows(".caption", "The batch is full")
    assert column(page, "Policy") == [0, 0, 100, 0, 0]
    assert column(page, "Learned q") == [5.561, 7.29, 7.29, 5.561, 6.561]
    page.pick("tab", "method")
    file = downloaded(page, "#painted", downloads / "initial-policy.csv")
    Path(file.name).write_bytes(file.read_bytes())
    configure(page, interpret=True)
    page.click("#improve")
    page.shows(".caption", "The batch is full")
    assert repeated(page, cli)["q"][0] == pytest.approx(column(page, "Learned q"), 1e-3)


def test_a_paused_runs_command_and_log_stop_at_the_step_shown(page, cli, downloads):
    configure(page, algo="egreedy", policy="decay", length=5, steps=99, interpret=True)
    page.one(".board canvas").send_keys(Keys.DOWN)
    list(play_episodes(page, 4))
    assert "up to step 20" in page.text(".tab h2")
    ran = repeated(page, cli)
    assert (ran["steps"], ran["q"][0]) == (20, pytest.approx(column(page, "Learned q"), 1e-4))
    assert [100 * p for p in ran["policy"][0]] == pytest.approx(column(page, "Policy"), 1e-2)

    page.pick("strip", "curve")
    log = pd.read_csv(downloaded(page, "#log", downloads / "book-3x3-run.csv"))
    page.pick("strip", "tape")
    assert (len(log), log.episode.nunique(), log.truncated.sum()) == (20, 4, 4)
    assert log.reward[-5:].tolist()[:4] == [*map(number, page.rows(".tape tr")[3][1:5])]


def test_driven_episodes_are_a_log(page, downloads):
    write(page, "tile G reward 8 terminal\nmap\nS . G")
    page.keys(Keys.ESCAPE, "d")
    page.shows(".caption", "You are in s1")
    page.keys(Keys.RIGHT, Keys.RIGHT)
    page.shows(".caption", "ends the episode")
    page.click(".driving .row + .row button")
    page.keys(Keys.UP)
    page.shows(".driving", "1 step,")
    log = pd.read_csv(downloaded(page, "#driven", downloads / "book-3x3-driven.csv"))
    assert log[["episode", "action", "reward", "terminated", "truncated"]].to_numpy().tolist() == [
        [0, "right", 0, False, False],
        [0, "right", 8, True, False],
        [1, "up", 0, False, True],
    ]


def test_a_hidden_model_leaves_what_samples_support(page, cli):
    flip = "-> a 0.5 reward 3, a 0.5 reward -1"
    write(page, f"gamma 0.5\nstates a\na left {flip}\na right {flip}")
    page.click("#hide")
    assert not page.one("#text").is_displayed()
    configure(page, steps=20_000)
    learn(page)
    assert not {"Exact", "✕", "Optimal"} & {*page.text("#cell th, #cell i, .caption").split()}
    assert not any("%" in text for text in page.drawn()[0])
    ran = repeated(page, cli)
    assert page.text(".caption") == ran["verdict"].partition(" Exactly")[0]

    value, _, low, high, bound = numbers(page.text(".stayed").replace("−", "-"))
    page.one("[role=slider]").send_keys(*[Keys.LEFT] * 6)
    _, _, early_low, early_high, early_bound = numbers(page.text(".stayed").replace("−", "-"))
    assert value == pytest.approx(ran["estimate"]["value"], abs=0.1)
    assert high - low < early_high - early_low
    assert bound < early_bound

    page.one("[role=slider]").send_keys(Keys.END)
    page.click("#reveal")
    page.shows(".caption", "Exactly, from the hidden model")
    assert "Exact q" in page.text("#cell")
    page.click("#hide")
    page.shows(".stayed", "ptimal")
    assert page.text(".clock").startswith(f"{ran['steps']:,} steps")


def test_a_mended_plugin_runs_its_new_code(page, folder):
    file = folder / "mine.py"
    configure(page, algo="mine", length=2)
    file.write_text(PLUGIN.format(line="run.average(0, 1 / 0)"))
    page.click("#episode")
    page.shows(".status", "mine.py:5:\n    run.average(0, 1 / 0)")
    file.write_text("# Mended.\n" + PLUGIN.format(line="run.average(0, 7.0); run.improve()"))
    page.click("#reset")
    list(play_episodes(page, 1))
    page.click("[title='One step back']")
    page.shows(".caption", "The sample is 7.")
    file.write_text(PLUGIN.format(line="pass"))
    page.keys("ee")
    page.shows(".status", "mine.py has changed since this run began")


@pytest.mark.filterwarnings("ignore:.*no start can reach")
def test_every_brush_paints_a_tile_that_looks_different(page):
    symbols = [one.get_attribute("value")[5:] for one in page.all("[name=brush]")][1:]
    write(page, f"map\nS {' '.join('.' * len(symbols))}")
    script = """const canvas = document.querySelector(".board canvas");
        document.querySelector(`[name=brush][value="tile ${arguments[0]}"]`).click();
        for (const key of arguments[1])
            canvas.dispatchEvent(new KeyboardEvent("keydown", { key }));"""
    page.keys(Keys.ESCAPE)
    page.one(".board canvas").send_keys(Keys.RIGHT)
    for symbol in symbols:
        page.browser.execute_script(script, symbol, ["ArrowRight", "Enter"])
    grid = mcframe.load_world(page.one("#text").get_property("value")).grid
    assert [grid.symbols[tile] for tile in grid.tile_at[0, 1:]] == symbols
    assert {name for names in grid.properties.values() for name in names} == {
        *("reward", "slip", "gives", "needs", "once", "only"),
        *("exit", "terminal", "start", "wall", "blocks", "to"),
    }
    page.shows(".key", "needs key")
    assert len({*page.drawn()[1]}) == len(symbols)


def test_the_reference_is_one_click_away_and_escape_leaves_a_field(page):
    page.click("#language")
    assert page.one("#reference").is_displayed()
    assert "tile ~ slip left 0.2 right 0.2" in page.text("#reference")
    before = page.one("#text").get_property("value")
    page.click("#text")
    page.keys(Keys.ESCAPE, "s")
    page.shows(".caption", "Episode 1 starts")
    assert page.one("#text").get_property("value") == before
    page.keys(Keys.ESCAPE)
    assert not page.one("#reference").is_displayed()


def test_reloads_keep_the_step_the_pin_and_the_star(page):
    page.pick("means", "false")
    configure(page, steps="1e15")
    page.one(".board canvas").send_keys(Keys.DOWN, Keys.DOWN)
    page.select("#pace", "Ever faster")
    page.click("#play")
    page.until(lambda: page.step() > 500)
    page.select("#pace", "Full speed")
    page.until(lambda: page.step() > 1e6 and "★" in page.text(".stayed"))
    page.click("#step")
    page.keys("ss")
    page.shows(".caption", "t = 1:")
    shown = page.text(selector := ".clock, .caption, .stayed, #cell h2, #cell table")
    assert "s4 (2,1)" in shown
    for _ in range(2):
        page.browser.refresh()
        page.shows(".status", "Repeating the run up to step")
        assert page.one("#stop").is_displayed()
    page.shows(selector, shown)

    # As if the run had been so long that a person would rather stop than wait.
    script = """addEventListener("pagehide", () => {
        const [key] = Object.keys(sessionStorage);
        sessionStorage[key] = sessionStorage[key].replace(/"steps":\\d+/, '"steps":1e14');
    })"""
    page.browser.execute_script(script)
    page.browser.refresh()
    page.until(lambda: page.step() > 0)
    page.click("#stop")
    page.until(page.one("#step").is_enabled)
    page.click("#step")
    page.shows(".caption", "starts in")


def test_another_server_has_the_drafts_and_shows_a_binned_simulator(page, urls):
    write(page, draft := f"# Edited in {page.browser.name}.\nstep -1\nmap\nS .")
    choose(page, "cliff", "earns -13")
    write(page, draft.replace("-1", "-2"))
    page.until(lambda: page.text(".drafts button").startswith("cliff"))
    page.browser.get(urls[1])

    page.shows(".caption", "no model")
    n_states = int(page.text(".clock").split()[0])
    configure(page, steps=3000, length=5, tail=0, interpret=True)
    learn(page)
    page.shows(".stayed", "95%")
    assert "--bins 2" in page.text(".command pre")
    rungs = [int(text) for text in page.drawn()[0] if text.isdecimal()]
    assert 2 * max(rungs) > n_states

    page.pick("tab", "world")
    page.click(".drafts button:nth-child(2)")
    assert page.one("#text").get_property("value") == draft
