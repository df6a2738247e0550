"""Help and usage errors in a language other than English, which is all that typer speaks."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import typer
from rich.text import Text

from mcframe._util.errors import Refusal
from mcframe.cli.language import help_text
from mcframe.messages import sentences, suggestion, translated, words


def print_help(command: Any, context: Any) -> None:
    from mcframe.cli.output import results
    from mcframe.report.terminal.screen import say, show_listing

    panels = defaultdict(list)
    for parameter in command.get_params(context):
        is_option = parameter.param_type_name == "option"
        names = [*parameter.opts, *parameter.secondary_opts] if is_option else []
        if not getattr(parameter, "is_flag", False):
            names.append(parameter.metavar or "")
        panel = parameter.rich_help_panel or (words("Options") if is_option else words("Arguments"))
        if not parameter.hidden:
            panels[translated(panel)].append([" ".join(names), _plain(parameter.help)])
    for name, other in getattr(command, "commands", {}).items():
        panels[words("Commands")].append([name, _plain(other.help)])
    say(console := results(), _usage(context), "bold")
    say(console, f"\n{_plain(command.help)}\n")
    for panel, rows in panels.items():
        show_listing(console, [panel, ""], rows)
        console.print()
    say(console, Text.from_markup(command.epilog or "").plain)


@contextmanager
def usage_errors() -> Iterator[None]:
    """Words typer's errors anew, from what they hold."""
    try:
        yield
    except Exception as error:
        if not hasattr(error, "format_message"):
            raise
        context = getattr(error, "ctx", None)
        hint = context and words("For help, type `{command} --help`.", command=context.command_path)
        lines = [context and _usage(context), _cause(error), hint]
        raise Refusal("{text}", text="\n".join(filter(None, lines))) from None


def _cause(error: Any) -> str:
    if name := getattr(error, "option_name", None):
        if not hasattr(error, "possibilities"):
            return words("{name} was given too many values, or too few.", name=name)
        guess = suggestion(name, error.possibilities or ())
        return sentences(filter(None, [words("No such option: {name}", name=name), guess]))
    if not (isinstance(error, typer.BadParameter) and error.param):
        return words("The command has too many arguments, or too few.")
    name = error.param.opts[0] if error.param.param_type_name == "option" else error.param.metavar
    if not error.message:
        return words("Missing argument {name}.", name=name)
    # Our own parsers speak the language, and typer's don't.
    if error.message.isascii():
        return words("The value of {name} can't be used.", name=name)
    return words("Invalid value for {name}: {cause}", name=name, cause=error.message)


def _usage(context: Any) -> str:
    command = context.command
    typers = command.options_metavar, getattr(command, "subcommand_metavar", None)
    pieces = [translated(p) if p in typers else p for p in command.collect_usage_pieces(context)]
    return words("Usage: ") + " ".join([context.command_path, *pieces])


def _plain(english: str | None) -> str:
    return Text.from_markup(help_text(english) or "").plain
