"""The playground's main flows, in each browser that is installed."""

import json
import shlex
from pathlib import Path

import numpy as np
import pytest
from selenium.webdriver import ActionChains, Keys

import mcframe
from tests.play.files import NAME

CORRIDOR = "gamma 0.5 # 折扣\ntile G reward 8 terminal\n\nmap\n  S . G\n  . . .\nend\n# last words"


def text_of(page):
    return page.one("#text").get_property("value")


def learn(page):
    page.select("#pace", "Full speed")
    page.click("#play")
    page.shows("#notes", "budget is spent")


def test_a_world_is_typed_painted_undone_saved_and_reloaded(page, downloads):
    page.write("#text", CORRIDOR.replace("tile", "tlie"))
    page.shows("#problem", "Line 2")
    assert page.text(".band mark") == "tlie"
    page.write("#text", CORRIDOR)
    page.shows(".caption", "earns 4.")

    # The middle of the map is the lower edge of its second cell.
    page.pick("brush", "tile #")
    canvas = page.one(".board canvas")
    ActionChains(page.browser).move_to_element_with_offset(canvas, 10, -30).click().perform()
    page.shows(".caption", "earns 1.")
    walled = CORRIDOR.replace("S . G", "S # G")
    assert text_of(page) == walled

    page.pick("brush", "tile H")
    canvas.send_keys(Keys.DOWN, Keys.DOWN, Keys.ENTER)
    holed = walled.replace("  . . .", "  H . .").replace("\n\n", "\ntile H reward -1 terminal\n\n")
    assert text_of(page) == holed

    page.browser.refresh()
    page.until(lambda: text_of(page) == holed)
    page.one(".board canvas").send_keys(Keys.CONTROL, "z")
    assert text_of(page) == walled
    page.browser.find_element("xpath", "//button[.='Save']").click()
    saved = downloads / "book-3x3.world"
    page.until(lambda: saved.exists() and saved.read_text("utf-8") == walled)

    file = Path(f"{NAME}.world").resolve()
    file.write_bytes("\ufeffstates <b> z\r\nterminal z\r\n<b> <i> -> z reward 3\r\n".encode())
    page.one("#file").send_keys(str(file))
    page.shows("#cell", "<i>3")
    assert (page.text("#cell h2"), page.browser.title) == ("<b>", f"{NAME} · mcframe")


def test_an_episode_is_told_backward_and_ends_as_the_command_does(page, cli):
    page.pick("tab", "method")
    page.click("[name=textbook]")
    page.select("[name=visit]", "first")
    for name, value in {"length": "4", "steps": "3000", "seed": "1"}.items():
        page.write(f"[name={name}]", value)
    page.browser.execute_script("document.querySelector('[name=interpret]').click()")
    asked = {"textbook": True, "visit": "first", "length": 4, "steps": 3000, "seed": 1}
    [path] = mcframe.run("book-3x3", **asked, interpret=True, trace=1).trace[0].paths
    assert not path.is_sample.all()

    page.click("#step")
    page.shows(".caption", "Episode 1 starts")
    page.keys("ssss")
    page.shows(".caption", "The episode is cut here")
    for step in (3, 2, 1, 0):
        page.keys("s")
        page.shows(".caption", f"t = {step}: g =")
        assert ("It counts" in page.text(".caption")) == path.is_sample[step]
    *_, returns, counts = (row[1:5] for row in page.rows(".tape tr"))
    assert [float(g.replace("−", "-")) for g in returns] == pytest.approx(path.returns, 5e-3)
    assert [mark == "✓" for mark in counts] == path.is_sample.tolist()

    page.keys("ee")
    page.shows(".clock", "8 steps, 2 episodes")
    page.browser.refresh()
    page.shows(".clock", "8 steps, 2 episodes")
    learn(page)
    ran = cli("", *shlex.split(page.text(".command pre"))[1:], "--json").json
    page.shows(".caption", ran["verdict"])
    assert [int(row[2]) for row in page.rows()] == ran["visits"][0]
    learned = [float(row[3].strip("●✕").replace("−", "-")) for row in page.rows()]
    assert learned == pytest.approx(ran["q"][0], 1e-4)


def test_two_settings_race_and_a_stuck_plugin_is_stopped(page):
    before = text_of(page)
    page.pick("tab", "method")
    page.write("[name=steps]", "2e4")
    page.click("#race")
    page.select("[name=algo]", "stuck")
    assert NAME in page.text(".field .small")
    page.click("#episode")
    page.shows(".status", "Still working")
    page.click("#stop")
    page.shows(".status", "Stopped")

    page.write("[name='stuck.patience']", "-1")
    page.shows(".status", "--patience")
    page.write("[name='stuck.patience']", "0")
    learn(page)
    page.shows(".stayed", "A: ★ Optimal")
    assert "B: Not optimal" in page.text(".stayed")
    assert [title[:10] for title in page.text(".panel h2").split("\n")] == [
        "A: algo es",
        "B: algo st",
    ]
    assert text_of(page) == before


def test_full_speed_pauses(page):
    page.write("[name=steps]", "1e15")
    page.select("#pace", "Full speed")
    page.click("#play")
    page.until(lambda: page.text(".clock").partition(" ")[0].count(",") >= 2)
    page.click("#play")
    # An episode waits for the pause, so it would never come without one.
    page.click("#step")
    page.shows(".caption", "starts in")
    page.click("#reset")
    page.shows(".panel h2", "The exact answer")


def test_the_agent_is_driven_by_keys_on_a_phone(page):
    page.write("#text", CORRIDOR)
    page.shows(".caption", "earns 4.")
    page.resize(360, 700)
    page.until(page.one("#drive").is_enabled)
    page.click("#drive")
    page.shows(".caption", "You are in s1")
    page.keys(Keys.UP, Keys.RIGHT, Keys.RIGHT)
    page.shows(".driving", "3 steps, return 2")
    assert "ends the episode" in page.text(".caption")
    assert page.fits()


def test_every_kind_of_world_is_drawn_in_every_view(page):
    page.write("[name=steps]", "500")
    for world in ("key-and-door", "student", "blackjack", "gambler", "racetrack-left"):
        page.select("#worlds", world)
        page.click("#episode")
        page.shows(".clock", "1 episode")
        page.one(".board canvas").send_keys("+")
        pictures = set()
        for view in ("arrows", "values", "triangles", "visits", "error"):
            page.pick("view", view)
            pictures.add(page.picture())
        assert len(pictures) >= 4, world


@pytest.mark.filterwarnings("ignore:.*the map never uses it")
def test_painting_finds_the_cell_however_the_map_was_typed(page):
    texts = [
        "# map\ntile 🍎 reward 1\nMAP: # rows\n\n🍎.\n\n#🍎\n END # map",
        "tile ❤\ufe0f reward 1\nｍａｐ\n\u3000❤\ufe0f\u3000．\n\t＃\t❤\ufe0f\n",
        "map\n S . \n # G \nend\ntile G terminal",
    ]
    module = f"""import {{ painted, resized }} from "mcframe/play/map-text.js";
        const edited = (text) => resized(resized(painted(text, 1, 1, "S"), 1, 0), 0, 1);
        document.body.dataset.edited = JSON.stringify({json.dumps(texts)}.map(edited));"""
    script = """const script = document.createElement("script");
        document.head.append(Object.assign(script, { type: "module", text: arguments[0] }));"""
    page.browser.execute_script(script, module)
    edits = json.loads(page.one("[data-edited]").get_attribute("data-edited"))
    for text, edited in zip(texts, edits, strict=True):
        before, after = (mcframe.load_world(one).grid for one in (text, edited))
        expected = np.pad(np.array(before.symbols)[before.tile_at], (0, 1), constant_values=".")
        expected[1, 1] = "S"
        assert np.array(after.symbols)[after.tile_at].tolist() == expected.tolist()
