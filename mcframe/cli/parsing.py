"""Where our commands depart from typer's."""

from collections import Counter
from contextlib import AbstractContextManager, nullcontext
from copy import copy
from functools import cache
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup, TyperOption

from mcframe._util.errors import Refusal
from mcframe.cli import language
from mcframe.cli.streams import warn
from mcframe.messages import Message, languages, suggestion


class _Translated(TyperCommand if TYPE_CHECKING else object):  # type: ignore[misc]
    """Every command takes --lang, and has its help and its usage errors in that language."""

    def __init__(self, *given: Any, **named: Any) -> None:
        super().__init__(*given, **named)
        self.params.append(copy(_language_flag()))

    def get_params(self, ctx: Any) -> list[Any]:
        return _with_plain_switches(super().get_params(ctx))

    def make_context(self, info_name: Any, args: list[str], parent: Any = None, **more: Any) -> Any:
        # With no arguments, typer prints the help by raising an error.
        with _usage_errors() if args else nullcontext():
            return super().make_context(info_name, args, parent, **more)

    def format_help(self, ctx: Any, formatter: Any) -> None:
        if _is_english():
            super().format_help(ctx, formatter)
        else:
            from mcframe.cli.help import print_help

            print_help(self, ctx)


class Group(_Translated, TyperGroup):
    def invoke(self, ctx: Any) -> Any:
        with _usage_errors():
            return super().invoke(ctx)

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        if not (_is_english() or args[0] in self.commands or ctx.resilient_parsing):
            guess = suggestion(args[0], self.commands)
            raise Refusal("There is no command `{name}`.{guess:?}", name=args[0], guess=guess)
        return super().resolve_command(ctx, args)


class Command(_Translated, TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """A repeated flag takes its last value, with a warning: in `compare` it is an axis."""
        values, _, given = self.make_parser(ctx).parse_args([*args])
        for flag, times in Counter(p for p in given if isinstance(p, TyperOption)).items():
            if times > 1 and not flag.multiple and (flag.secondary_opts or not flag.is_flag):
                names = [*flag.opts, *flag.secondary_opts]
                last = names[not values[flag.name]] if flag.secondary_opts else values[flag.name]
                warn(
                    [
                        Message(
                            "{flag} is given {times} times, and only the last counts: {last}. To "
                            "try each, use `mcframe compare`.",
                            flag=names[0],
                            times=times,
                            last=last,
                        )
                    ]
                )
        return super().parse_args(ctx, args)


def _is_english() -> bool:
    return languages.language() == languages.ENGLISH


def _usage_errors() -> AbstractContextManager[None]:
    if _is_english():
        return nullcontext()
    from mcframe.cli.help import usage_errors

    return usage_errors()


@cache
def _language_flag() -> Any:
    flag = typer.Option(
        "--lang", metavar="en|zh", help=language.HELP, callback=language.check, expose_value=False
    )

    def command(lang: Annotated[str | None, flag] = None) -> None: ...

    app = typer.Typer(add_completion=False)
    app.command()(command)
    return typer.main.get_command(app).params[0]


def _with_plain_switches(parameters: list[Any]) -> list[Any]:
    for parameter in parameters:
        if isinstance(parameter, TyperOption) and parameter.is_flag:
            # With no metavar at all, typer writes <bool> beside a switch.
            parameter.metavar = " "
    return parameters
