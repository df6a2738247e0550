import os
import tempfile
import threading
import webbrowser
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer

from mcframe._util.errors import Refusal
from mcframe.api.opening import open_world
from mcframe.api.preparing import binned
from mcframe.cli import flags, output, run_flags
from mcframe.learn.settings import DECLARED
from mcframe.messages import words
from mcframe.plugin import Option
from mcframe.report.terminal.screen import say_whole
from mcframe.worlds.language.parsing import parse_world, shipped_worlds
from mcframe.worlds.world import World

PORT = Option("port", None, "The port; 0 picks a free one.", type=int, low=0, high=65535)
NO_BROWSER_HELP = "Only print the address."


def play(
    context: typer.Context,
    world: Annotated[str | None, typer.Argument(metavar="[WORLD]", help=flags.WORLD_HELP)] = None,
    gamma: flags.Gamma = None,
    changes: flags.Changes = None,
    bins: Annotated[str | None, flags.flag(DECLARED["bins"].option, "World")] = None,
    port: Annotated[int | None, flags.flag(PORT, "Server")] = None,
    no_browser: Annotated[bool, flags.switch("--no-browser", NO_BROWSER_HELP, "Server")] = False,
    plugin: flags.PluginFiles = None,
    option: flags.Options = None,
) -> None:
    # aiohttp takes long to import, and no other command needs it.
    from mcframe.play.catalog import Catalog, sheet_of
    from mcframe.play.requests import Sheet
    from mcframe.play.server import serve

    def announce(url: str) -> None:
        print(url, flush=True)
        say_whole(output.messages(), words("Open this address in a browser. Ctrl-C stops."), "dim")
        if not no_browser:
            page = _redirect(
                url, Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="mcframe-")))
            )
            threading.Thread(target=webbrowser.open, args=[page], daemon=True).start()

    output.warn(context.obj.problems)
    if world is None and (changes or bins or gamma is not None):
        raise Refusal(
            "Give a WORLD: a world file, a name from `mcframe worlds`, or a source such as "
            "gym:Taxi-v4."
        )
    given: Sheet | World | None = None
    if world is not None:
        # Unlike Path's, this test doesn't raise on a name that is too long.
        path = Path(world) if os.path.isfile(world) else shipped_worlds().get(world)  # noqa: PTH113
        given = sheet_of(path) if path else open_world(world, gamma, changes, lambda: context.obj)
    if isinstance(given, World):
        output.warn(binned(given, bins).warnings)
    elif given and bins:
        binned(parse_world(given.text or "", name=given.name), bins)
    if isinstance(given, World) and given.text is not None:
        given, world = Sheet(given.name, given.text, is_given=True), None
    catalog = Catalog(
        registry=context.obj,
        given=given,
        path=world,
        gamma=gamma,
        changes=tuple(changes or ()),
        bins=bins,
        options=run_flags.with_options({}, option, context.obj),
    )
    with ExitStack() as cleanup:
        serve(catalog, port, announce)


def _redirect(url: str, folder: Path) -> str:
    """The address of a private page that leads to `url`.

    Other users can read a browser's command line, so the token must not be on it.
    """
    (page := folder / "play.html").touch(0o600)
    page.write_text(
        f'<!doctype html><meta http-equiv="refresh" content="0;url={url}">'
        f'<a href="{url}">mcframe play</a>',
        "utf-8",
    )
    return page.as_uri()
