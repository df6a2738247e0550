from pathlib import Path
from typing import Annotated

import typer

from mcframe._util.errors import Refusal
from mcframe.api import grading
from mcframe.api.solving import EPSILON
from mcframe.cli import flags, output
from mcframe.cli.evaluate import POLICY_HELP
from mcframe.cli.flags import flag, switch, text
from mcframe.report.destinations import is_own_output

TABLES = typer.Argument(metavar="FILE...", help="Tables, or folders of them.", show_default=False)
READING, MARKING = "Reading", "Marking"
ORDER_HELP = "The order of the columns, as in left,down,right,up, where no header names them."
PLOT_HELP = "Draw one table beside the exact answer: .png, .svg or .pdf."
AGAINST = text("--against", "POLICY", f"Grade against this policy's values. {POLICY_HELP}", MARKING)
SOFT = flag(EPSILON, MARKING, "Grade against the best ε-greedy policy, or soften --against.")


def grade(
    context: typer.Context,
    world: flags.WorldName,
    tables: Annotated[list[str], TABLES],
    kind: Annotated[str | None, flag(grading.KIND, READING)] = None,
    actions: Annotated[str | None, text("--actions", "NAMES", ORDER_HELP, READING)] = None,
    tolerance: Annotated[float | None, flag(grading.TOLERANCE, MARKING)] = None,
    epsilon: Annotated[float | None, SOFT] = None,
    against: Annotated[str | None, AGAINST] = None,
    strict: Annotated[bool, switch("--strict", "Exit with 1 unless all pass.", MARKING)] = False,
    gamma: flags.Gamma = None,
    changes: flags.Changes = None,
    json: flags.Json = False,
    plot: Annotated[Path | None, flags.file("--plot", PLOT_HELP)] = None,
    csv: Annotated[Path | None, flags.file("--csv", "Write a row for each file.")] = None,
    html: flags.Html = None,
    plugin: flags.PluginFiles = None,
) -> None:
    output.check_files(plot, csv, html)
    opened = flags.open_world(context, world, gamma, changes)
    handed_in = _handed_in(tables, [path for path in (csv, html) if path])
    if plot and len(handed_in) > 1:
        raise Refusal("--plot draws one table. Grade one file, or see them all with --html.")
    marks = grading.grade(
        opened,
        handed_in,
        kind=kind,
        actions=actions,
        tolerance=tolerance,
        epsilon=epsilon or 0.0,
        against=against,
    )
    is_shown = json or bool(marks.marks) or len(marks.files) > 1
    plot = plot if marks.marks else None
    output.present(marks, json, plot=plot, csv=csv, html=html, is_printed=is_shown)
    if not marks.marks:
        for file, fault in marks.faults.items() if len(marks.files) == 1 else ():
            raise Refusal("{file}: {fault}", file=file, fault=fault)
        raise Refusal("No file could be graded.")
    if strict and marks.n_passed < len(marks.files):
        raise typer.Exit(1)


def _handed_in(tables: list[str], written: list[Path]) -> list[Path]:
    """Earlier marks in the folder are no submission, and a submission is never written over."""
    found = grading.submissions(tables)
    for path in filter(Path.exists, written):
        same = [file for file in found if file.exists() and file.samefile(path)]
        if same and not is_own_output(path):
            raise Refusal(
                "{path} is one of the files to grade, and is left as it is. Choose another name.",
                path=str(path),
            )
        found = [file for file in found if file not in same]
    if not found:
        raise Refusal("There are no files in {path}.", path=", ".join(tables))
    return found
