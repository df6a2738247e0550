"""Results go to standard output; progress, warnings and errors to standard error."""

import json
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from rich.console import Console

from mcframe._util.errors import Refusal
from mcframe.messages import words
from mcframe.report.comparisons import write_csv
from mcframe.report.destinations import check_picture, check_suffix
from mcframe.report.extras import extras, followed
from mcframe.report.terminal.extras import show_extras
from mcframe.report.terminal.screen import say_whole
from mcframe.results.sweep import Sweep


def results() -> Console:
    return Console(highlight=False)


def messages() -> Console:
    return Console(highlight=False, stderr=True)


def warn(findings: Iterable[object]) -> None:
    for finding in findings:
        say_whole(messages(), words("Warning: {text}", text=str(finding)), "yellow")


def print_json(fields: dict[str, Any]) -> None:
    print(json.dumps(fields, allow_nan=False))


def present(
    thing: Any,
    show: Callable[[Console, Any], None],
    json: bool,
    plot: Path | None,
    csv: Path | None = None,
    html: Path | None = None,
    paths: int | None = None,
    q: bool = False,
) -> None:
    """Print it, and write its files even if nobody reads what is printed."""
    parts = thing.solutions if isinstance(thing, Sweep) else [thing]
    try:
        added = [extras(part, paths, q) for part in parts]
        if json:
            fields = thing.to_dict()
            for part, more in zip(fields.get("solutions", [fields]), added, strict=True):
                part |= {"paths": [one.to_dict() for one in more.episodes]} if paths else {}
            print_json(fields)
        else:
            show(console := results(), thing)
            for place, (part, more) in enumerate(
                zip(parts, added, strict=True) if paths or q else ()
            ):
                if part is not thing:
                    say_whole(console, f"\n{thing.titles[place]}", "bold underline")
                show_extras(console, part.world, followed(part), more)
    finally:
        if csv:
            write_csv(thing, csv)
        if html:
            from mcframe.report.web.page import write_page

            write_page(thing, html)
        if plot:
            thing.plot(plot, paths=paths, q=q)


def check_files(
    plot: Path | None,
    csv: Path | None = None,
    html: Path | None = None,
    can_move: bool = False,
    out: Path | None = None,
) -> None:
    """Refuse now, before the work, what `present` couldn't write after it."""
    if plot:
        check_picture(plot, can_move)
    if csv:
        check_suffix(csv, (".csv",))
    if html:
        check_suffix(html, (".html", ".htm"))
    if out and out.resolve() in [path.resolve() for path in (plot, csv, html) if path]:
        raise Refusal("--out needs a file of its own.")
