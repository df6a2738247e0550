from pathlib import Path
from typing import Annotated

import typer

from mcframe._util.errors import Refusal
from mcframe.cli import flags, output
from mcframe.messages import words
from mcframe.report.blocks import Block, Only, Section, Text
from mcframe.report.terminal.printing import print_report
from mcframe.report.terminal.screen import say_whole
from mcframe.results.fields import FORMAT

NUMBER_HELP = "5.2 to 5.8, dense-rewards, or all."
PLOT_HELP = "The picture's own name: .png, .svg or .pdf."


def figure(
    number: Annotated[str, typer.Argument(metavar="NUMBER", help=NUMBER_HELP)],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the pictures.")] = Path(),
    format: Annotated[str, typer.Option(metavar="png|svg|pdf", help="Their kind.")] = "png",
    plot: Annotated[Path | None, flags.file("--plot", PLOT_HELP)] = None,
    html: flags.Html = None,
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
    output.check_files(None, html=html)
    console, reports = output.results(), []
    page: list[Block | Only] = [Text(words("Figures of chapter 5"), "title")]
    for name in FIGURES if number == "all" else [number]:
        report, path = recompute(name, out, format, plot)
        reports.append({"figure": name, "file": str(path), **report.to_dict()})
        page += [Section(), *report.contents(out)]
        if not json:
            print_report(console, report.contents(out))
            written = [path, *(out / file for file in report.policies)]
            say_whole(console, words("Wrote {files:and}", files=written) + "\n")
    if html:
        from mcframe.report.web.page import write_page

        write_page(lambda: page, html)
    if json:
        output.print_json({"format": FORMAT, "figures": reports})
