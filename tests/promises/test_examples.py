"""The examples of each release's docs, page by page, still run."""

from pathlib import Path

import pytest

from tests.examples import BLOCK, follow
from tests.support import ROOT


def has_changed(page):
    """Where today's page has all the same examples, `test_docs` runs them already."""
    today = ROOT / page.name if page.stem == "README" else ROOT / "docs" / page.name
    text = today.read_text(encoding="utf-8") if today.exists() else ""
    return any(block not in text for *_, block in BLOCK.findall(page.read_text(encoding="utf-8")))


PAGES = [*filter(has_changed, sorted(Path(__file__).parent.glob("*/examples/*.md")))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: f"{page.parts[-3]}-{page.stem}")
def test_examples(page, cli, monkeypatch):
    follow(page.read_text(encoding="utf-8"), cli, monkeypatch)
