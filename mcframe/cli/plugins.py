from pathlib import Path
from typing import Annotated

import typer

from mcframe._util.errors import Refusal
from mcframe.cli import flags, output
from mcframe.cli.parsing import Command, Group
from mcframe.messages import translated, words
from mcframe.plugin import Metric, WorldSource
from mcframe.plugin.kinds import ROLES, Plugin, short_kind
from mcframe.plugin.registry import Registry
from mcframe.report.terminal.screen import say, say_whole, show_listing
from mcframe.results.fields import FORMAT

app = typer.Typer(cls=Group)


@app.callback(invoke_without_command=True)
def plugins(
    context: typer.Context, json: flags.Json = False, plugin: flags.PluginFiles = None
) -> None:
    registry: Registry = context.obj
    output.warn(problems := [*map(str, registry.problems)])
    if context.invoked_subcommand:
        return
    found = [
        p
        for kind in (*ROLES, Metric, WorldSource)
        for p in registry.packages
        if isinstance(p, kind)
    ]
    if json:
        entries = [
            {
                "kind": short_kind(p),
                "name": p.name,
                "summary": translated(p.summary),
                "options": [option.name for option in p.options],
                "package": registry.packages[p],
            }
            for p in found
        ]
        output.print_json({"format": FORMAT, "plugins": entries, "problems": problems})
    else:
        rows = [(_use(p), _about(p), registry.packages[p]) for p in found]
        show_listing(
            output.results(), (words("Plugin"), words("What it does"), words("Package")), rows
        )


@app.command(cls=Command)
def new(
    context: typer.Context,
    kind: Annotated[
        str, typer.Argument(metavar="KIND", help="algorithm, prediction, policy, visit or metric")
    ],
    name: Annotated[str, typer.Argument(metavar="NAME", help="Lower-case letters, digits and -.")],
) -> None:
    """Write ./mcframe-NAME/, an installable package with a working plugin and a test."""
    from mcframe.testing.scaffold import scaffold

    folder = scaffold(kind, name, Path(), context.obj)
    say(output.results(), words("Wrote {folder}. Next:", folder=folder))
    say(output.results(), f"    pip install -e ./{folder}\n    mcframe plugins check {name}")


@app.command(cls=Command)
def check(
    context: typer.Context,
    name: Annotated[str, typer.Argument(metavar="NAME", help="Any plugin but a world source.")],
    plugin: flags.PluginFiles = None,
    json: flags.Json = False,
) -> None:
    """Test a plugin against the contract."""
    from mcframe.testing.conformance import checks, named

    console, report = output.results(), []
    for tested in named(name, context.obj):
        for claim, fault in checks(tested, context.obj):
            report.append({"plugin": str(tested), "check": claim, "fault": fault})
            if not json:
                result = words("FAIL") if fault else words("ok  ")
                line = f"{result} {translated(tested.kind)} {tested.name}: {claim}"
                say_whole(console, f"{line}\n{fault}" if fault else line, "red" if fault else "")
    if json:
        output.print_json({"format": FORMAT, "checks": report})
    if any(entry["fault"] for entry in report):
        raise Refusal("{name} doesn't keep to the contract.", name=name)


def _use(plugin: Plugin) -> str:
    if isinstance(plugin, WorldSource):
        return flags.source_name(plugin)
    if isinstance(plugin, Metric):
        return f"--metric {plugin.name}"
    [role] = [role for kind, role in ROLES.items() if isinstance(plugin, kind)]
    return f"--{role} {plugin.name}"


def _about(plugin: Plugin) -> str:
    summary = translated(plugin.summary)
    options = " ".join(option.flag for option in plugin.options)
    if options and isinstance(plugin, WorldSource):
        options = "--set " + ", ".join(option.name for option in plugin.options)
    return f"{summary} ({options})" if options else summary
