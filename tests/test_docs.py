import re

import pytest

from tests.examples import BLOCK, assert_shows, follow
from tests.support import ROOT

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_page(page, cli, monkeypatch):
    text = page.read_text(encoding="utf-8")
    for file, heading in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", text):
        target = page.parent / file if file else page
        assert target.exists(), file
        if heading:
            titles = re.findall(r"(?m)^#+ (.*)", target.read_text(encoding="utf-8"))
            assert heading in [re.sub(r"[^\w -]", "", t).lower().replace(" ", "-") for t in titles]
    follow(text, cli, monkeypatch)


def test_the_index_lists_every_page():
    index = (ROOT / "docs" / "index.md").read_text(encoding="utf-8")
    assert [page.name for page in PAGES if f"{page.name})" not in index] == [
        "README.md",
        "index.md",
    ]


def test_the_readme_shows_real_output(cli):
    blocks = [block for _, _, block in BLOCK.findall(PAGES[0].read_text(encoding="utf-8"))]
    first_command, _, world, output = blocks[:4]
    *flags, file = first_command.rpartition("mcframe ")[2].split()
    assert world in (ROOT / file).read_text(encoding="utf-8")
    assert_shows(cli("", *flags, ROOT / file).out, output)


def test_the_tutorials_algorithm_is_short_and_plain():
    _, _, source = BLOCK.findall((ROOT / "docs" / "plugins.md").read_text(encoding="utf-8"))[0]
    assert len(source.splitlines()) <= 30
    assert "numba" not in source
