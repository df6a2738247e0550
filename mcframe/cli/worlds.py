import re
from typing import Annotated, Any

import typer

from mcframe.api.opening import named_sources, no_such_world
from mcframe.cli import flags, output
from mcframe.messages import translated, words
from mcframe.plugin import WorldSource
from mcframe.report.terminal.screen import say, show_listing
from mcframe.results.fields import FORMAT
from mcframe.worlds.language.parsing import shipped_worlds


def worlds(
    context: typer.Context,
    name: Annotated[str | None, typer.Argument(metavar="[NAME]", help="The one to print.")] = None,
    json: flags.Json = False,
    plugin: flags.PluginFiles = None,
) -> None:
    """List the shipped worlds, or print one to copy."""
    named = named_sources(context.obj)
    found = {known: _of_source(source) for known, source in named.items()}
    found |= {known: _of_text(path.read_text("utf-8")) for known, path in shipped_worlds().items()}
    if name is not None and name not in found:
        raise no_such_world(name, context.obj)
    chosen = sorted(found) if name is None else [name]
    if json:
        output.print_json({"format": FORMAT, "worlds": [{"name": n, **found[n]} for n in chosen]})
    elif name is None:
        sources = [s for s in context.obj.named(WorldSource).values() if s.takes_argument]
        _show(words("World"), words("What it teaches"), {known: found[known] for known in chosen})
        output.results().print()
        _show(
            words("Source"),
            words("What it reads"),
            {flags.source_name(s): _of_source(s) for s in sources},
        )
        output.results().print()
        say(output.results(), words("`mcframe worlds NAME` prints a world, to copy and change."))
        say(output.results(), words("Open a copy in Python as py:FILE, a track as track:FILE."))
    elif "text" in found[name]:
        print(found[name]["text"], end="")
    else:
        print("#", found[name]["summary"])
        print("#", words("It has no text to copy. To see it: mcframe check {name}", name=name))
        for option in named[name].options:
            print(f"# {option.name}: {flags.help_of(option)}")


def _of_text(text: str) -> dict[str, Any]:
    summary = translated(text.partition("\n")[0].removeprefix("#").strip())
    return {"summary": summary, "parameters": re.findall(r"(?m)^let (\w+)", text), "text": text}


def _of_source(source: WorldSource) -> dict[str, Any]:
    about = {
        "summary": translated(source.summary),
        "parameters": [option.name for option in source.options],
    }
    return about | ({"text": source.file.read_text("utf-8")} if source.file else {})


def _show(kind: str, about: str, found: dict[str, dict[str, Any]]) -> None:
    rows = [(name, one["summary"], ", ".join(one["parameters"])) for name, one in found.items()]
    show_listing(output.results(), (kind, about, words("Parameters")), rows)
