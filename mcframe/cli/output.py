"""Results go to standard output; progress, warnings and errors to standard error."""

import json
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from rich.console import Console

from mcframe.view.screen import say


def results() -> Console:
    return Console(highlight=False)


def messages() -> Console:
    return Console(highlight=False, stderr=True)


def warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        say(messages(), f"Warning: {warning}", "yellow")


def print_json(fields: dict[str, Any]) -> None:
    print(json.dumps(fields, allow_nan=False))


def present(
    thing: Any, show: Callable[[Console, Any], None], json: bool, plot: Path | None
) -> None:
    if json:
        print_json(thing.to_dict())
    else:
        show(results(), thing)
    if plot:
        thing.plot(plot)
