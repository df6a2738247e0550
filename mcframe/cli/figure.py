from pathlib import Path
from typing import Annotated

import typer

from mcframe._util.errors import Refusal
from mcframe.cli import flags, output
from mcframe.messages import words
from mcframe.report.terminal.screen import say, say_whole, show_listing
from mcframe.results.fields import FORMAT

NUMBER_HELP = "5.2 to 5.8, dense-rewards, or all."
PLOT_HELP = "The picture's own name: .png, .svg or .pdf."


def figure(
    number: Annotated[str, typer.Argument(metavar="NUMBER", help=NUMBER_HELP)],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the pictures.")] = Path(),
    format: Annotated[str, typer.Option(metavar="png|svg|pdf", help="Their kind.")] = "png",
    plot: Annotated[Path | None, flags.file("--plot", PLOT_HELP)] = None,
    json: flags.Json = False,
) -> None:
    from mcframe.book.figures import FIGURES, recompute

    if number not in (*FIGURES, "all"):
        raise Refusal(
            "There is no figure {number!r}. Choose from: {known}, all.",
            number=number,
            known=[*FIGURES],
        )
    if plot and number == "all":
        raise Refusal(
            "--plot names the picture of one figure. For all of them, name a folder with --out."
        )
    console, reports = output.results(), []
    for name in FIGURES if number == "all" else [number]:
        report, path = recompute(name, out, format, plot)
        reports.append({"figure": name, "file": str(path), **report.to_dict()})
        if json:
            continue
        say(console, report.title, "bold")
        for table in report.tables:
            say(console, f"\n{table.title}")
            show_listing(console, table.headings, table.rows)
        console.print()
        for line in (report.score, *report.findings):
            say(console, line)
        console.print()
        if report.policies and out != Path():
            say(console, words("To get these yourself, in the folder {folder}:", folder=out))
        else:
            say(console, words("To get these yourself:"))
        print(*(f"    {command}" for command in report.commands), sep="\n")
        say_whole(
            console,
            words("Wrote {files:and}", files=[path, *(out / f for f in report.policies)]) + "\n",
        )
    if json:
        output.print_json({"format": FORMAT, "figures": reports})
