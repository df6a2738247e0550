"""The report page, as a reader uses it."""

import shlex
from pathlib import Path

import numpy as np
import pytest
from selenium.webdriver import ActionChains, Keys

import mcframe
from mcframe.report.web import bundle
from tests.browsing import Page

NAME = "<img src=x onerror=document.title=1>"
COMMENT = "# </script><script>document.title=2</script><!-- [bold]x it's"


def opened(browser, size=(1024, 768)):
    browser.get("about:blank")
    page = Page(browser, Path("a.html").resolve().as_uri(), size)
    page.shows("#cell", "Exact q")
    return page


def numbers(page, column):
    return [float(row[column].strip("●✕").replace("−", "-")) for row in page.rows()]


def test_a_pinned_cell_and_the_step_shown(browser, cli):
    result = mcframe.run("book-3x3", steps=300_000, out="a.run")
    assert cli("show a.run --html a.html").status == 0
    page, best = opened(browser), mcframe.solve("book-3x3")
    [board], slider = page.all(".board canvas"), page.one("[role=slider]")
    board.click()
    ActionChains(browser).move_to_element_with_offset(board, -100, -100).perform()
    board.send_keys(Keys.SHIFT, Keys.TAB)
    assert page.text("#cell h2") == "s5 (2,2)"
    board.send_keys(Keys.DOWN)
    assert page.text("#cell h2") == "s8 (3,2)"
    assert numbers(page, 3) == pytest.approx(result.q[7], 1e-4)
    assert numbers(page, 4) == pytest.approx(best.q[7], 1e-4)

    is_right = [best.best_actions[np.arange(9), shot.greedy].all() for shot in result.history]
    last_wrong = max(i for i, right in enumerate(is_right) if not right)
    assert f"from step {result.history[last_wrong + 1].steps:,} on" in page.text(".stayed")
    slider.send_keys(Keys.HOME, *[Keys.RIGHT] * last_wrong)
    shot = result.history[last_wrong]
    assert slider.get_attribute("aria-valuenow") == str(shot.steps)
    assert slider.get_attribute("aria-valuetext") == f"After {shot.steps:,} steps"
    assert page.text(".caption") != result.verdict
    wrong = int(np.argmin(best.best_actions[np.arange(9), shot.greedy]))
    board.send_keys(
        *[Keys.UP] * 2, Keys.LEFT, *[Keys.DOWN] * (wrong // 3), *[Keys.RIGHT] * (wrong % 3)
    )
    assert "✕" in page.rows()[shot.greedy[wrong]][3]
    assert all(words in page.text(".key") for words in ("wrong action", "pays 1"))

    page.click(".command button")
    page.shows(".command button", "Copied")
    browser.execute_script("document.body.append(document.createElement('textarea'))")
    page.one("textarea").send_keys(Keys.CONTROL, "v")
    pasted = page.one("textarea").get_property("value")
    assert pasted.startswith("mcframe run book-3x3 ")
    assert pasted == page.text(".command pre")
    assert page.faults() == []


def test_a_study_keeps_its_place_and_users_text_stays_text(browser, cli):
    world = Path(f"{NAME}.grid")
    world.write_text(f"{COMMENT}\ntile < reward 1\nmap\n{'.' * 11}<")
    flags = "--steps 9999 --seeds 2 --jobs 1 --textbook --no-textbook --html a.html"
    assert NAME in cli(f"compare {flags}", world).out
    world.unlink()
    page = opened(browser, (360, 700))
    assert (page.text("h1"), browser.title) == (NAME, f"{NAME} · mcframe")
    assert COMMENT in page.text("#world pre")
    assert (len(page.all(".results tr")), len(page.all("#run option"))) == (3, 2)
    assert all(image.get_property("naturalWidth") for image in page.all("img"))
    assert page.fits()
    assert browser.execute_script("return performance.getEntriesByType('resource')") == []

    page.one(".board canvas").send_keys(Keys.RIGHT, Keys.RIGHT)
    page.one("[role=slider]").send_keys(Keys.PAGE_DOWN)
    second, step = page.text("#run option").split("\n")[1], page.step()
    page.select("#run", second)
    assert page.text("#cell h2") == "s2 (1,2)"
    assert step / 2 < page.step() <= step
    shown = page.text(".panel h2, .clock, #cell h2")
    page.until(lambda: "run%22%3A1" in browser.current_url)
    browser.get("about:blank")
    browser.back()
    page.shows(".panel h2, .clock, #cell h2", shown)
    assert page.text("#run option:checked") == second == page.text(".panel h2")

    page.one("[role=slider]").send_keys(Keys.END)
    again = cli("", *shlex.split(page.text("#explorer .command pre"))[1:], "--json").json
    assert numbers(page, 3) == pytest.approx(again["q"][1], 1e-4)
    flags = "return [...document.querySelectorAll('#explorer .command span')].slice(0, -1)"
    assert {span.size["height"] < 24 for span in browser.execute_script(flags)} == {True}
    assert page.faults() == []


def test_a_large_map_and_its_cell_fit_the_screen_in_another_language(browser, cli, monkeypatch):
    translated = {"After {n:step|steps}": "{n:步|步}之后"}
    monkeypatch.setattr(bundle, "catalogue", lambda: translated)
    rows = "\n".join(["S" + "." * 39, *["." * 40] * 38, "." * 39 + "G"])
    Path("big.world").write_text(f"tile G reward 1 terminal\nmap\n{rows}")
    assert cli("run big.world --steps 9999 --html a.html").status == 0
    page = opened(browser)
    board = page.one(".board canvas")
    board.send_keys(Keys.DOWN, Keys.SHIFT, *[Keys.DOWN] * 3, *[Keys.RIGHT] * 4)
    assert page.text("#cell h2") == "s1240 (31,40)"
    whole = page.picture()
    board.send_keys("+")
    assert page.picture() != whole
    assert page.fits()
    for element in (board, page.one("#cell")):
        assert element.rect["y"] + element.rect["height"] <= 800
    assert page.one("[role=slider]").get_attribute("aria-valuetext").endswith(" 步之后")


def test_a_racetracks_cell_names_its_parts_and_shows_every_column(browser, cli):
    assert cli("run racetrack-left --steps 2e4 --html a.html").status == 0
    page = opened(browser)
    assert "velocity down" in page.text("#cell")
    table = page.one("#cell .scrolls")
    assert table.get_property("scrollWidth") <= table.get_property("clientWidth")


def test_a_phone_shows_each_marks_gap_and_cause(browser, cli):
    np.save("ann.npy", mcframe.solve(mcframe.load_world("book-3x3", gamma=0.5)).q)
    np.save("bob.npy", mcframe.solve("book-3x3").q + 8.88e-16)
    assert cli("grade book-3x3 ann.npy bob.npy --html a.html").status == 0
    page = Page(browser, Path("a.html").resolve().as_uri(), (360, 700))
    cells = [cell for cell in page.all(".wide td") if cell.text]
    assert "gamma" in [cell.text for cell in cells]
    # Firefox has no window narrower than 500 pixels.
    width = browser.execute_script("return innerWidth")
    assert all(c.rect["x"] + c.rect["width"] <= width and c.rect["height"] < 30 for c in cells)
