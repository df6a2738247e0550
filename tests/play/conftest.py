import os

import pytest
from selenium.webdriver import Keys

from tests.browsing import Page, playground
from tests.play.files import LADDER, PLUGIN, STUCK


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("play")
    (folder / "stuck.py").write_text(STUCK)
    (folder / "mine.py").write_text(PLUGIN.format(line="pass"))
    (folder / "ladder.py").write_text(LADDER)
    return folder


@pytest.fixture(scope="session")
def urls(folder):
    """Of two servers, on different ports."""
    own = {"cwd": folder, "env": os.environ | {"MCFRAME_DRAFTS": str(folder / "drafts")}}
    with (
        playground("book-3x3", "--plugin", "stuck.py", "--plugin", "mine.py", **own) as first,
        playground("py:ladder.py", "--bins", "2", **own) as second,
    ):
        yield first, second


@pytest.fixture
def page(browser, urls):
    """A page takes long to open, so that of the last test is put back as it was at first."""
    page = Page(browser, None if browser.current_url == urls[0] else urls[0])
    page.one("#worlds")
    script = """for (const selector of arguments[0]) document.querySelector(selector)?.click();
        Object.assign(document.querySelector("#worlds"), { selectedIndex: 0 }).onchange();
        document.activeElement.blur();"""
    chosen = ("[value=arrows]", "[value=tape]", "[name=tab][value=world]")
    browser.execute_script(script, ["#hide:checked", "#usual", *chosen])
    page.keys(Keys.ESCAPE)
    page.shows(".caption", "earns 8.832")
    yield page
    assert page.faults() == []
