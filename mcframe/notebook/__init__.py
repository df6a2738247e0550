"""mcframe in Jupyter. IPython is never imported unless it is already running."""

import keyword
import sys
from dataclasses import replace
from typing import Any

from mcframe._util.errors import Refusal


def shell() -> Any:
    """The IPython that we run in, or None."""
    ipython = sys.modules.get("IPython")
    return ipython and ipython.get_ipython()


def add_magic(running: Any) -> None:
    if running:
        running.register_magic_function(world_cell, "cell", "world")


def world_cell(line: str, cell: str) -> Any:
    """`%%world NAME` reads the rest of the cell as a world, shows it, and binds it to NAME."""
    from mcframe.api.opening import load_world

    name = line.partition("#")[0].strip()
    if name and (not name.isidentifier() or keyword.iskeyword(name)):
        raise Refusal(
            "%%world takes one name for the world, as in `%%world maze`, not {found!r}. The "
            "world's statements go on the lines below.",
            found=name,
        )
    # A blank line stands for the cell's first, so that a message counts lines as the editor does.
    world = load_world(f"\n{cell}")
    if name:
        shell().user_ns[name] = world = replace(world, name=name)
    return world
