"""Loads a command, with the flags that settings and plugins bring."""

from dataclasses import replace
from importlib import import_module
from inspect import signature

import typer

from mcframe.cli.flags import sources_help
from mcframe.cli.parsing import Command
from mcframe.cli.run_flags import clashes, shared_flags, with_flags
from mcframe.learn.settings import DECLARED
from mcframe.plugin import Algorithm
from mcframe.plugin.registry import Registry


def add_command(app: typer.Typer, name: str, summary: str, registry: Registry) -> Registry:
    """Returns the registry, with a problem for each option that can't have a flag."""
    module = import_module(f"mcframe.cli.{name}")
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
