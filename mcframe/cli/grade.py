from pathlib import Path
from typing import Annotated, Any

import typer

from mcframe._util.errors import Refusal
from mcframe.api import grading
from mcframe.cli import flags, output
from mcframe.cli.evaluate import POLICY_HELP
from mcframe.cli.flags import flag, switch, text
from mcframe.learn.predicting import EPSILON
from mcframe.report.destinations import check_output, is_own_output
from mcframe.report.spreadsheets import write_workbook

WORLD = typer.Argument(metavar="WORLD", help=flags.WORLD_HELP, show_default=False)
TABLES = typer.Argument(metavar="FILE...", help="Tables, or folders of them.", show_default=False)
READING, MARKING, EPISODES = "Reading", "Marking", "Episodes"
CLASS_HELP = "Mark a folder that `assign` made, in place of WORLD and FILE."
LOG = text("--log", "FILE", "The episodes that the table was made of.", EPISODES)
GIVEN = switch("--given", "The episodes are the teacher's: check only the table.", EPISODES)
ORDER_HELP = "The order of the columns, as in left,down,right,up, where no header names them."
PLOT_HELP = "Draw one table beside the exact answer: .png, .svg or .pdf."
AGAINST = text("--against", "POLICY", f"Grade against this policy's values. {POLICY_HELP}", MARKING)
SOFT = flag(EPSILON, MARKING, "Grade against the best ε-greedy policy, or soften --against.")
STRICT = switch("--strict", "Exit with 1 unless all are right.", MARKING)


def grade(
    context: typer.Context,
    world: Annotated[str | None, WORLD] = None,
    tables: Annotated[list[str] | None, TABLES] = None,
    folder: Annotated[Path | None, text("--class", "FOLDER", CLASS_HELP, READING)] = None,
    kind: Annotated[str | None, flag(grading.KIND, READING)] = None,
    actions: Annotated[str | None, text("--actions", "NAMES", ORDER_HELP, READING)] = None,
    log: Annotated[Path | None, LOG] = None,
    given: Annotated[bool, GIVEN] = False,
    visit: Annotated[str | None, flag(grading.VISIT, EPISODES)] = None,
    algo: Annotated[str | None, flag(grading.ALGO, EPISODES)] = None,
    tolerance: Annotated[float | None, flag(grading.TOLERANCE, MARKING)] = None,
    epsilon: Annotated[float | None, SOFT] = None,
    against: Annotated[str | None, AGAINST] = None,
    length: Annotated[int | None, flag(grading.LENGTH, MARKING)] = None,
    strict: Annotated[bool, STRICT] = False,
    gamma: flags.Gamma = None,
    changes: flags.Changes = None,
    json: flags.Json = False,
    plot: Annotated[Path | None, flags.file("--plot", PLOT_HELP)] = None,
    csv: Annotated[Path | None, flags.file("--csv", "Write a row for each file.")] = None,
    xlsx: Annotated[Path | None, flags.file("--xlsx", "Write those rows as a workbook.")] = None,
    html: flags.Html = None,
    plugin: flags.PluginFiles = None,
) -> None:
    if csv and csv.suffix.lower() == ".xlsx":
        raise Refusal("--csv writes CSV. For a workbook, use --xlsx.")
    output.check_files(plot, csv, html)
    if xlsx:
        check_output(xlsx, (".xlsx",))
    asked: dict[str, Any] = {"visit": visit, "algo": algo, "kind": kind, "actions": actions}
    asked |= {"tolerance": tolerance, "epsilon": epsilon, "against": against, "length": length}
    if folder:
        if world or log or given or gamma is not None or changes or plot:
            raise Refusal(
                "--class takes each student's world from the key, and their table and episodes "
                "from their folder. Give no WORLD, --log, --given, --gamma, --set or --plot."
            )
        marks = grading.grade_class(folder, **asked)
    elif world and tables:
        opened = flags.open_world(context, world, gamma, changes)
        handed_in = _handed_in(tables, [path for path in (csv, xlsx, html) if path])
        if plot and len(handed_in) > 1:
            raise Refusal("--plot draws one table. Grade one file, or see them all with --html.")
        marks = grading.grade(opened, handed_in, log=log, given=given, **asked)
    else:
        raise Refusal("Give a world and a table, as in `grade book-5x5 q.npy`, or --class FOLDER.")
    is_shown = bool(json or folder or marks.marks) or len(marks.files) > 1
    plot = plot if marks.marks else None
    if xlsx:
        write_workbook(marks, xlsx)
    output.present(marks, json, plot=plot, csv=csv, html=html, is_printed=is_shown)
    if not (marks.marks or folder):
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
