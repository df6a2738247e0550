from pathlib import Path
from typing import Annotated

import typer

from mcframe.api import assigning
from mcframe.cli import flags, output
from mcframe.homework.class_folder import KEY, WORLD_FILE
from mcframe.learn.job import command
from mcframe.messages import words
from mcframe.report.terminal.screen import say_whole

WORLD = typer.Argument(metavar="WORLD", help="A grid world's file or name.", show_default=False)
ROSTER_HELP = "CSV or .xlsx: a name on each line, or a column headed `name`."
ROSTER = typer.Argument(metavar="ROSTER", help=ROSTER_HELP, show_default=False)
FOLDER = typer.Argument(metavar="FOLDER", help="A new folder for the class.", show_default=False)


def assign(
    context: typer.Context,
    world: Annotated[str, WORLD],
    roster: Annotated[Path, ROSTER],
    folder: Annotated[Path, FOLDER],
    seed: Annotated[int | None, flags.flag(assigning.SEED)] = None,
) -> None:
    opened = flags.open_world(context, world, None, None)
    made = assigning.assign(opened, roster, folder, seed=seed or 0)
    lines = [
        words(
            "Made {n:folder|folders} in {folder}, each with its own {file}. Keep {key}, and give "
            "each student their folder.",
            n=len(made),
            folder=str(folder),
            file=WORLD_FILE,
            key=str(folder / KEY),
        ),
        words(
            "When each holds a table and episodes.csv, mark them with: {command}",
            command=command("grade", [], {"class": [folder], "xlsx": ["marks.xlsx"]}),
        ),
    ]
    for line in lines:
        say_whole(output.results(), line)
