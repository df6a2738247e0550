"""Results go to standard output; progress, warnings and errors to standard error."""

import json
from collections.abc import Iterable
from typing import Any

from rich.console import Console

from mcframe.view.terminal import say


def results() -> Console:
    return Console(highlight=False)


def messages() -> Console:
    return Console(highlight=False, stderr=True)


def warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        say(messages(), f"Warning: {warning}", "yellow")


def print_json(fields: dict[str, Any]) -> None:
    print(json.dumps(fields, allow_nan=False))
