"""Results go to standard output; progress, warnings and errors to standard error."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from rich.console import Console

from mcframe._util.files import check_apart
from mcframe.messages import words
from mcframe.report.contents.extras import Asked, sample_paths
from mcframe.report.destinations import check_output, check_picture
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
    json: bool,
    *,
    plot: Path | None = None,
    csv: Path | None = None,
    html: Path | None = None,
    policy: Path | None = None,
    paths: int | None = None,
    q: bool = False,
    is_printed: bool = True,
) -> None:
    """Print it, and write its files even if nobody reads what is printed."""
    # These bring the exact solver, which --help doesn't need.
    from mcframe.report import outputs
    from mcframe.storage.tables.policies import write_policy

    asked = Asked(paths, q)
    try:
        if is_printed and json:
            print_json(_with_paths(thing, paths) if paths else thing.to_dict())
        elif is_printed:
            outputs.show(thing, results(), asked)
    finally:
        if policy:
            write_policy(policy, thing.world, thing.greedy_policy)
        if csv:
            from mcframe.report.spreadsheets import write_csv

            warn(filter(None, [write_csv(thing, csv)]))
        if html:
            outputs.write_page(thing, html, asked)
        if plot:
            outputs.plot(thing, plot, asked)


def _with_paths(thing: Any, n: int) -> dict[str, Any]:
    fields: dict[str, Any] = thing.to_dict()
    parts = thing.solutions if isinstance(thing, Sweep) else [thing]
    for own, part in zip(fields.get("solutions", [fields]), parts, strict=True):
        own["paths"] = [episode.to_dict() for episode in sample_paths(part, n)[1]]
    return fields


def check_files(
    plot: Path | None,
    csv: Path | None = None,
    html: Path | None = None,
    can_move: bool = False,
    out: Path | None = None,
    policy: Path | None = None,
) -> None:
    """Refuse now, before the work, what `present` couldn't write after it."""
    if plot:
        check_picture(plot, can_move)
    if csv:
        check_output(csv, (".csv",))
    if html:
        check_output(html, (".html", ".htm"))
    if policy:
        from mcframe.storage.tables.policies import check_policy_path

        check_policy_path(policy)
    check_apart(out, plot, csv, html, policy)
