"""`assign`: a folder and a grid world of their own for each student."""

import os
from pathlib import Path

from mcframe._util.errors import Refusal
from mcframe.api.opening import WorldLike, load_world
from mcframe.api.policies.loading import in_file
from mcframe.homework.class_folder import Key, Student, check_unused, write_class
from mcframe.homework.roster import folder_names, read_roster
from mcframe.homework.shuffling import shuffled_worlds
from mcframe.plugin import Option
from mcframe.worlds.language.parsing import parse_world

SEED = Option("seed", 0, "One seed gives one set of maps.", type=int, low=0)


def assign(
    world: WorldLike,
    roster: str | os.PathLike[str],
    folder: str | os.PathLike[str],
    *,
    seed: int = 0,
) -> list[Path]:
    """Make `folder`, with the key and a folder for each name of the `roster`, and return those.

    Each holds `my.world`: the tiles shuffled, with a best route within two steps of the world's.
    """
    world, folder = load_world(world), Path(folder)
    if world.text and (world.changes or parse_world(world.text).model.gamma != world.model.gamma):
        raise Refusal("Students get the world's text, so write your changes into its file.")
    check_unused(folder)
    try:
        names = read_roster(Path(roster))
    except Refusal as fault:
        raise in_file(os.fspath(roster), fault) from None
    parts = zip(
        names, folder_names(names), shuffled_worlds(world, SEED.checked(seed)), strict=False
    )
    students = [Student(*name, own, text) for name, own, text in parts]
    write_class(folder, Key(1, world.name, world.text or "", students))
    return [folder / student.folder for student in students]
