"""Loads a command, with the flags that settings and plugins bring."""

from dataclasses import replace
from inspect import signature
from typing import Any

import typer

from mcframe.cli.flags import sources_help
from mcframe.cli.parsing import Command
from mcframe.cli.run_flags import clashes, shared_flags, with_flags
from mcframe.learn.settings import DECLARED
from mcframe.plugin import Algorithm
from mcframe.plugin.registry import Registry


def add_command(app: typer.Typer, name: str, summary: str, registry: Registry) -> Registry:
    """Returns the registry, with a problem for each option that can't have a flag."""
    module = _module(name)
    command = getattr(module, name)
    if name in ("run", "evaluate", "compare", "plugins"):
        from mcframe.cli import compare, run

        takers = run.run, compare.compare
        shared = shared_flags(registry.learners, takers)
        registry = replace(registry, problems=registry.problems + clashes(registry, shared))
        if name == "plugins":
            app.add_typer(module.app, name=name, help=summary)
            return registry
        if name == "evaluate":
            predictors = [algo for algo in registry.named(Algorithm).values() if algo.prediction]
            command = with_flags(command, shared_flags(predictors, takers), module.SETTINGS)
        elif name == "compare":
            command = with_flags(command, shared, DECLARED, has_axes=True)
        else:
            command = with_flags(command, shared)
    epilog = sources_help(registry) if "changes" in signature(command).parameters else None
    app.command(name, help=summary, cls=Command, epilog=epilog)(command)
    return registry


def _module(name: str) -> Any:
    """Only the command that is used is imported, which keeps start-up short."""
    module: Any
    match name:
        case "assign":
            from mcframe.cli import assign as module
        case "check":
            from mcframe.cli import check as module
        case "compare":
            from mcframe.cli import compare as module
        case "evaluate":
            from mcframe.cli import evaluate as module
        case "figure":
            from mcframe.cli import figure as module
        case "grade":
            from mcframe.cli import grade as module
        case "play":
            from mcframe.cli import play as module
        case "plugins":
            from mcframe.cli import plugins as module
        case "run":
            from mcframe.cli import run as module
        case "show":
            from mcframe.cli import show as module
        case "solve":
            from mcframe.cli import solve as module
        case "worlds":
            from mcframe.cli import worlds as module
    return module
