"""Lists the public surface, a promise a line. `python -m tests.promises.surface` prints it."""

import dataclasses
import inspect

import typer

import mcframe
import mcframe.plugin
import mcframe.testing
from mcframe.cli import application
from mcframe.plugin.registry import installed

# Users make these themselves, so their constructors are promised too.
MADE = {
    "Model",
    "Environment",
    "Algorithm",
    "PolicyType",
    "VisitStrategy",
    "WorldSource",
    "Option",
    "Table",
}
UNPROMISED = {"checked", "flag", "inputs", "kind", "takes_argument"}


def surface():
    return sorted({*_python(), *_commands(), *_plugins(), *_fields()})


def _parameters(name, function):
    for place, parameter in enumerate(inspect.signature(function).parameters.values()):
        if parameter.name != "self":
            where = (
                place
                if parameter.kind is parameter.POSITIONAL_OR_KEYWORD
                else parameter.kind.description
            )
            optional = parameter.default is not parameter.empty
            yield f"{name}({parameter.name}: {where}{', optional' * optional})"


def _members(name, kind):
    fields = (
        [field.name for field in dataclasses.fields(kind)] if dataclasses.is_dataclass(kind) else []
    )
    for member in {*dir(kind), *fields, *inspect.get_annotations(kind)} - {
        *dir(BaseException),
        *UNPROMISED,
    }:
        if not member.startswith("_"):
            yield f"{name}.{member}"
            if inspect.isroutine(found := getattr(kind, member, None)) and callable(found):
                yield from _parameters(f"{name}.{member}", found)


def _python():
    for module in (mcframe, mcframe.plugin, mcframe.testing):
        for short in module.__all__:
            name, thing = f"{module.__name__}.{short}", getattr(module, short)
            yield name
            if inspect.isfunction(thing) or short in MADE:
                yield from _parameters(name, thing)
            if inspect.isclass(thing) and thing.__module__.startswith("mcframe"):
                yield from _members(name, thing)
    result = mcframe.run("book-3x3", steps=1, trace=1, interpret=True)
    held = {"exact": result.exact, "history[]": result.history[0], "trace[]": result.trace[0]}
    for name, thing in (held | {"trace[].paths[]": result.trace[0].paths[0]}).items():
        yield from _members(f"mcframe.Result.{name}", type(thing))
    yield from (
        f"mcframe.World.grid.{name}" for name in {"cells", "state_at"} & {*dir(result.world.grid)}
    )
    study = mcframe.compare("book-3x3", steps=1, seeds=1, interpret=True)
    yield from (f"mcframe.Comparison.{name}" for name in vars(study) if name[0] != "_")


def _commands(name="mcframe", command=None):
    command = command or typer.main.get_command(application(installed()))
    for parameter in command.params:
        yield from (
            f"$ {name} {flag}"
            for flag in (*parameter.opts, *parameter.secondary_opts)
            if flag[0] == "-"
        )
    for word, inner in getattr(command, "commands", {}).items():
        yield f"$ {name} {word}"
        yield from _commands(f"{name} {word}", inner)


def _plugins():
    yield from (
        f"hook {name}" for name in vars(mcframe.plugin.hooks) if name.startswith("mcframe_")
    )
    for plugin in installed().packages:
        yield str(plugin)
        yield from (f"{plugin.kind} input {name}" for name in plugin.inputs)
    yield from (f"world {name}" for name in mcframe.world.shipped_worlds())


def _fields():
    asked = {"interpret": True, "start": "s1,a1", "episodes": 2, "tail": 1}
    results = {
        "run": mcframe.run("book-3x3", algo="egreedy", alpha=0.5, trace=1, **asked),
        "solve": mcframe.solve("blackjack", horizon=1),
        "evaluate": mcframe.evaluate("book-3x3", "uniform", **asked),
        "compare": mcframe.compare("book-3x3", seeds=1, steps=1, interpret=True),
    }
    for command, result in results.items():
        yield from _keys(f"json {command} ", result.to_dict())


def _keys(path, value):
    if isinstance(value, list) and value:
        yield from _keys(path, value[0])
    elif isinstance(value, dict) and not path.endswith((".options", ".plugins")):
        for key, inner in value.items():
            yield f"{path}.{key}"
            yield from _keys(f"{path}.{key}", inner)


if __name__ == "__main__":
    print(*surface(), sep="\n")
