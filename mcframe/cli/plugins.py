import typer

from mcframe.api.fields import FORMAT
from mcframe.cli import flags, output
from mcframe.plugin import Algorithm, PolicyType, VisitStrategy
from mcframe.plugin.registry import Registry
from mcframe.view.listing import show_listing

FLAGS = {Algorithm: "--algo", PolicyType: "--policy", VisitStrategy: "--visit"}


def plugins(context: typer.Context, json: flags.Json = False) -> None:
    """List the algorithms, policy types and visit strategies."""
    registry: Registry = context.obj
    output.warn(registry.problems)
    found = [plugin for kind in FLAGS for plugin in registry.named(kind).values()]
    if json:
        entries = [
            {
                "kind": plugin.kind.split()[0],
                "name": plugin.name,
                "summary": plugin.summary,
                "options": [option.name for option in plugin.options],
                "package": registry.packages[plugin],
            }
            for plugin in found
        ]
        output.print_json({"format": FORMAT, "plugins": entries, "problems": registry.problems})
        return
    rows = [
        (
            f"{FLAGS[type(plugin)]} {plugin.name}",
            plugin.summary,
            " ".join(option.flag for option in plugin.options),
            registry.packages[plugin],
        )
        for plugin in found
    ]
    show_listing(output.results(), ("Plugin", "What it does", "Options", "Package"), rows)
