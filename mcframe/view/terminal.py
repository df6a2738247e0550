"""Worlds and results as lines for a terminal or a pipe."""

from collections.abc import Mapping, Sequence

import numpy as np
from rich.console import Console
from rich.text import Text

from mcframe.api.result import Result
from mcframe.api.solving import Evaluation, Solution
from mcframe.api.words import count, state_name, state_names
from mcframe.arrays import Bools, Floats
from mcframe.view import maps
from mcframe.view.listing import show_listing
from mcframe.view.text import figures, printable
from mcframe.world import World

PIPE_WIDTH = 160
STOPPED = {
    "budget": "the budget is spent",
    "stable": "the policy is stable",
    "interrupted": "interrupted, so this is what was learned so far",
}
AVERAGED = {
    "mean": "plain means",
    "recent": "recent episodes weigh more",
    "constant": "a constant step size",
    "fresh": "each pair's latest episode alone",
}


def say(console: Console, text: str, style: str = "") -> None:
    """Print text as it is. A terminal gets it wrapped at words, and a pipe as whole lines."""
    console.print(Text(printable(text), style), soft_wrap=not console.is_terminal)


def show_world(console: Console, world: World) -> None:
    model = world.model
    _heading(console, world)
    say(console, "Actions: " + ", ".join(f"a{n} {a}" for n, a in enumerate(model.actions, 1)))
    console.print()
    if world.grid and maps.fits(world.grid, _width(console)):
        names = [f"s{state + 1}" for state in range(model.n_states)]
        panels = {
            "Map": maps.panel(world.grid, [""] * model.n_states, with_tiles=False),
            "States": maps.panel(world.grid, names, with_tiles=False),
        }
        _print_panels(console, panels)
    starts = model.start > 0
    anywhere = (starts == ~model.terminal).all()
    say(
        console, f"Episodes start {'anywhere' if anywhere else 'at ' + state_names(world, starts)}."
    )
    if model.terminal.any():
        say(console, f"They end at {state_names(world, model.terminal)}.")
    elif not model.ends.any():
        say(console, "Nothing ends them, so they are cut at their length.")


def show_solution(console: Console, solution: Solution) -> None:
    world = solution.world
    title = (
        f"Best ε-greedy policy for ε = {solution.epsilon:g}"
        if solution.epsilon
        else "Optimal policy"
    )
    if solution.horizon is not None:
        title += f", with {count(solution.horizon, 'step')} to go"
    _heading(console, world)
    say(console, f"{title}, computed exactly.\n")
    labels = maps.arrows(world, solution.best_actions)
    _show_states(console, world, "Best actions", labels, {"Values": solution.values})
    _start_value(console, world, solution.values)
    if (tied := solution.best_actions.sum(axis=1) > 1).any():
        say(console, f"Actions tie in {count(tied.sum(), 'state')}: {state_names(world, tied)}.")
        if world.model.gamma == 1 and solution.horizon is None:
            say(
                console,
                "At γ = 1 tied actions can form a loop; `greedy` in --json has none that loses.",
            )


def show_evaluation(console: Console, evaluation: Evaluation) -> None:
    world = evaluation.world
    _heading(console, world)
    say(console, "The policy's values, computed exactly.\n")
    labels = maps.arrows(world, _likeliest(evaluation.policy))
    _show_states(console, world, "Likeliest actions", labels, {"Values": evaluation.values})
    _start_value(console, world, evaluation.values)
    if world.model.gamma == 1 and evaluation.endless.any():
        say(console, f"The policy may never end from {state_names(world, evaluation.endless)}.")
    if (unbounded := ~np.isfinite(evaluation.values)).any():
        say(console, f"No finite value exists for {count(unbounded.sum(), 'state')}.")


def show_result(console: Console, result: Result) -> None:
    world, grade = result.world, result.exact
    _heading(console, world)
    say(console, _plugins(result))
    say(console, _method(result))
    cut = f" ({result.cut_episodes:,} cut)" if result.cut_episodes else ""
    spent = f"{count(result.steps, 'step')} in {count(result.episodes, 'episode')}{cut}"
    say(console, f"{spent}, {result.seconds:.2f} s; {STOPPED[result.stopped]}.\n")

    labels = maps.arrows(world, np.arange(world.model.n_actions) == result.greedy[:, None])
    tables = {"Learned values": result.values}
    if grade:
        marks = np.select([grade.wrong_action, ~grade.optimal], ["!", "~"], "")
        labels = [label + mark for label, mark in zip(labels, marks, strict=True)]
        tables["Optimal values"] = grade.optimal_values
    shown = _show_states(console, world, "Greedy policy", labels, tables)
    if grade and shown and not grade.optimal.all():
        say(console, "! a wrong action   ~ a right action that can lead to a wrong one", "dim")
    say(console, result.verdict, "bold")
    if grade and grade.optimal.all():
        _learned_ties(console, result)
    for note in result.notes:
        say(console, note)


def _learned_ties(console: Console, result: Result) -> None:
    tied = _likeliest(np.where(result.visits > 0, result.q, -np.inf)).sum(axis=1) > 1
    if result.stopped == "stable" and tied.any():
        names = state_names(result.world, tied)
        say(console, f"Actions tie in {count(tied.sum(), 'state')}: {names}.")


def _heading(console: Console, world: World) -> None:
    model = world.model
    size = "{}×{}, ".format(*world.grid.state_at.shape) if world.grid else ""
    facts = f"{count(model.n_states, 'state')}, {count(model.n_actions, 'action')}"
    say(console, f"{world.name}: {size}{facts}, γ = {model.gamma:.12g}", "bold")


def _plugins(result: Result) -> str:
    settings = result.settings
    chosen = {name: settings[name] for name in ("algo", "policy", "visit") if name in settings}
    chosen |= {key.partition(".")[2]: value for key, value in settings["options"].items()}
    chosen |= {name: settings[name] for name in ("alpha", "start", "seed") if name in settings}
    engine = "interpreted" if settings["interpret"] else "compiled"
    return ", ".join([*(f"{name} {value}" for name, value in chosen.items()), engine])


def _method(result: Result) -> str:
    settings = result.settings
    tail = f"a tail of {settings['tail']:,}" if settings["tail"] else "no tail"
    how = f"{AVERAGED[settings['average']]}, length {settings['length']:,}, {tail}"
    if not settings["textbook"]:
        return f"Defaults, not --textbook: {how}."
    to_the_letter = settings["tail"] == 0 and settings["average"] == "mean"
    return f"Textbook, {'to the letter' if to_the_letter else 'with changes'}: {how}."


def _likeliest(rows: Floats) -> Bools:
    top = rows.max(axis=1, keepdims=True)
    likeliest: Bools = np.isclose(rows, top, rtol=1e-9, atol=0) & np.isfinite(rows)
    return likeliest


def _start_value(console: Console, world: World, values: Floats) -> None:
    starts = world.model.start > 0
    with np.errstate(invalid="ignore"):
        value = world.model.start[starts] @ values[starts]
    if np.isfinite(value):
        where = "at the start" if starts.sum() == 1 else "averaged over the starts"
        say(console, f"Value {where}: {value:z.6g}")


def _width(console: Console) -> int:
    return console.width if console.is_terminal else max(console.width, PIPE_WIDTH)


def _show_states(
    console: Console, world: World, title: str, labels: Sequence[str], tables: Mapping[str, Floats]
) -> bool:
    """Show a label and some values for each state, as far as they fit. Says whether any did."""
    grid, width = world.grid, _width(console)
    labels = [
        "" if ends else label for ends, label in zip(world.model.terminal, labels, strict=True)
    ]
    if grid is None and world.model.n_states <= 2 * maps.MOST_ROWS:
        _list_states(console, world, {title: labels} | {k: figures(v) for k, v in tables.items()})
        return True
    shown: list[str] = []
    if grid and maps.fits(grid, width):
        policy = maps.panel(grid, labels, with_tiles=True)
        if maps.span(policy) > width:
            policy = maps.panel(grid, labels, with_tiles=False, gap=0)
        panels = {
            name: maps.panel(grid, figures(v), with_tiles=False) for name, v in tables.items()
        }
        shown = _print_panels(console, {title: policy, **panels})
    for name in [name for name in tables if name not in shown]:
        low, high = figures(np.array([np.fmin.reduce(tables[name]), np.fmax.reduce(tables[name])]))
        say(console, f"{name} run from {low} to {high}.")
    if len(shown) <= len(tables):
        say(console, "The world is too large to show in full here; --json has every state.\n")
    return title in shown


def _print_panels(console: Console, panels: Mapping[str, list[Text]]) -> list[str]:
    fitting = {name: lines for name, lines in panels.items() if maps.span(lines) <= _width(console)}
    for line in maps.arrange(fitting, min(console.width, _width(console))):
        line.rstrip()
        console.print(line, soft_wrap=True)
    return list(fitting)


def _list_states(console: Console, world: World, columns: Mapping[str, Sequence[str]]) -> None:
    names = [state_name(world, state) for state in range(world.model.n_states)]
    show_listing(console, ("State", *columns), zip(names, *columns.values(), strict=True))
    console.print()
