"""The examples of each release's docs, page by page, still run."""

from pathlib import Path

import pytest

from tests.examples import follow

PAGES = sorted(Path(__file__).parent.glob("*/examples/*.md"))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: f"{page.parts[-3]}-{page.stem}")
def test_examples(page, cli, monkeypatch):
    follow(page.read_text(encoding="utf-8"), cli, monkeypatch)
