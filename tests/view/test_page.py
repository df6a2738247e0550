import os
import shutil
from pathlib import Path

import pytest
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys

import mcframe

BROWSER, DRIVER = shutil.which("chromium"), shutil.which("chromedriver")
pytestmark = pytest.mark.skipif(
    not (BROWSER and DRIVER), reason="it needs chromium and chromedriver"
)

NAME = "<img src=x onerror=document.title=1>"
COMMENT = "# </script><script>document.title=2</script><!-- [bold]x"


@pytest.fixture(scope="module")
def browser():
    options = webdriver.ChromeOptions()
    options.binary_location = BROWSER
    flags = "headless disable-gpu disable-dev-shm-usage "
    flags += "disable-background-networking disable-component-update"
    for flag in flags.split() + ["no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0):
        options.add_argument(f"--{flag}")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(DRIVER)) as driver:
        yield driver


def opened(browser, cli, file):
    assert cli(f"show {file} --html a.html").status == 0
    browser.get(Path("a.html").resolve().as_uri())
    return lambda selector: browser.find_elements("css selector", selector)


def test_hover_focus_and_the_slider(browser, cli):
    result = mcframe.run("book-5x5", steps=300_000, out="a.run")
    find = opened(browser, cli, "a.run")
    [cell], [slider], buttons = find("#cell"), find("#time"), find("#boards button")
    ActionChains(browser).move_to_element(buttons[17]).perform()
    assert "s18 (4,3)" in cell.text
    assert f"a5 stay {result.q[17, 4]:.5g}" in cell.text
    browser.execute_script("arguments[0].focus({preventScroll: true})", buttons[3])
    assert "s4 (1,4)" in cell.text
    slider.send_keys(Keys.HOME)
    assert find("#steps")[0].text == str(result.history[0].steps)
    assert browser.get_log("browser") == []

    again = cli("", *find(".command")[0].text.split()[1:], "--json").json
    assert again["q"] == result.to_dict()["q"]


def test_users_text_stays_text_and_the_page_fits_a_phone(browser, cli):
    Path(f"{NAME}.grid").write_text(f"{COMMENT}\ntile < reward 1\nmap\n{'.' * 11}<")
    done = cli(
        "compare --steps 999 --seeds 2 --jobs 1 --textbook --no-textbook --out a.db", f"{NAME}.grid"
    )
    assert NAME in done.out
    metrics = {"width": 360, "height": 700, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
    find = opened(browser, cli, "a.db")
    assert (find("h1")[0].text, browser.title) == (NAME, f"{NAME} · mcframe")
    assert COMMENT in find("#world pre")[0].get_attribute("textContent")
    assert (len(find(".results tr")), len(find("#run option"))) == (3, 2)
    assert all(image.get_property("naturalWidth") for image in find("img"))
    assert browser.execute_script("return document.documentElement.scrollWidth") <= 360
    assert browser.execute_script("return performance.getEntriesByType('resource').length") == 0
    assert browser.get_log("browser") == []
