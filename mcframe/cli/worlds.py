from typing import Annotated

import typer

from mcframe.api.fields import FORMAT
from mcframe.api.loading import shipped_world
from mcframe.cli import flags, output
from mcframe.view.listing import show_listing
from mcframe.world import shipped_worlds


def worlds(
    name: Annotated[str | None, typer.Argument(metavar="[NAME]", help="The one to print.")] = None,
    json: flags.Json = False,
) -> None:
    """List the shipped worlds, or print one to copy."""
    paths = shipped_worlds() if name is None else {name: shipped_world(name)}
    texts = {name: path.read_text(encoding="utf-8") for name, path in paths.items()}
    if json:
        found = [{"name": n, "summary": _summary(text), "text": text} for n, text in texts.items()]
        output.print_json({"format": FORMAT, "worlds": found})
    elif name is None:
        rows = [(name, _summary(text)) for name, text in texts.items()]
        show_listing(output.results(), ("World", "What it is"), rows)
    else:
        print(texts[name], end="")


def _summary(text: str) -> str:
    return text.partition("\n")[0].removeprefix("#").strip()
