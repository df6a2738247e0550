"""The solutions of a sweep, side by side in a terminal."""

from rich.console import Console

from mcframe.messages import words
from mcframe.report import boards
from mcframe.report.describing import doubt, sweep_title
from mcframe.report.terminal import screen
from mcframe.report.terminal.panels import fits
from mcframe.report.terminal.screen import say, show_listing
from mcframe.report.text import figures
from mcframe.results.sweep import Sweep
from mcframe.worlds.names import state_label


def show_sweep(console: Console, sweep: Sweep) -> None:
    first, solutions = sweep.solutions[0], sweep.solutions
    heading = first.world.name
    if "gamma" not in sweep.values:
        heading += f", γ = {first.world.model.gamma:.12g}"
    say(console, f"{heading}: {sweep_title(solutions)}\n", "bold")
    charts = [boards.charts(solution.world, policy=solution.policy) for solution in solutions]
    is_pooled = any(board.is_pooled for found in charts for board in found)
    # Ties are left out where they could loop for nothing, or would fill the screen.
    chosen = [
        s.best_actions & ((s.policy > 0) | (not (is_pooled or s.ties_can_loop))) for s in solutions
    ]
    tables = {
        words("Best actions"): [
            screen.choices(s.world, c) for s, c in zip(solutions, chosen, strict=True)
        ],
        words("Values"): [figures(solution.values) for solution in solutions],
    }
    if all(charts):
        is_whole = _show_maps(console, sweep, charts, tables)
    else:
        is_whole = _show_lists(console, sweep, tables)
    if not is_whole:
        say(console, words("There is no room for all of it here; --json has every state.") + "\n")
    rows = [
        [*one.values(), f"{solution.start_value:z.6g}".replace("nan", words("none"))]
        for one, solution in zip(sweep.combinations, solutions, strict=True)
    ]
    show_listing(console, [*sweep.values, words("Value at the start")], rows)
    for title, solution in zip(sweep.titles, solutions, strict=True):
        if warning := doubt(solution.world, solution.uncertain_states):
            say(console, f"{title}: {warning}", "bold")


def _show_maps(
    console: Console,
    sweep: Sweep,
    charts: list[list[boards.Board]],
    tables: dict[str, list[list[str]]],
) -> bool:
    firsts = [found[0] for found in charts]
    if not all(fits(board, screen.room(console)) for board in firsts):
        return False
    # The key to the tiles is left out, since what they pay may be swept.
    screen.show_legend(console, sweep.solutions[0].world, firsts[0], with_key=False)
    counts = {len(found) for found in charts}
    layers = [firsts]
    if len(counts) == 1 and boards.are_few_for_a_sweep(len(charts), max(counts)):
        layers = [list(layer) for layer in zip(*charts, strict=True)]
    elif max(counts) > 1:
        say(console, words("Only the first map of each is drawn."))
    if len(layers) > 1 and firsts[0].note:
        say(console, firsts[0].note)
    is_whole, width = True, len([*sweep.values.values()][-1] if len(sweep.values) > 1 else firsts)
    for place, (name, columns) in enumerate(tables.items()):
        placed = [
            each for layer in layers for each in zip(sweep.titles, layer, columns, strict=True)
        ]
        drawn = [screen.fitted(console, board, cells, place == 0) for _, board, cells in placed]
        is_whole &= all(drawn)
        if all(drawn):
            say(console, name, "bold underline")
            panels = [*zip((boards.titled(*each[:2]) for each in placed), drawn, strict=True)]
            for row in range(0, len(panels), width):
                screen.show_panels(console, panels[row : row + width])
    return is_whole


def _show_lists(console: Console, sweep: Sweep, tables: dict[str, list[list[str]]]) -> bool:
    """A row for each state. A parameter may decide which states there are."""
    worlds = [solution.world for solution in sweep.solutions]
    if any(world.model.n_states > screen.MOST_LISTED for world in worlds):
        return False
    places = [{state_label(w, s): s for s in range(w.model.n_states)} for w in worlds]
    names = dict.fromkeys(name for found in places for name in found)
    cells = [
        [f"{value}  {actions}" for actions, value in zip(*columns, strict=True)]
        for columns in zip(*tables.values(), strict=True)
    ]
    say(console, words("Values and best actions"), "bold underline")
    width = max(1, screen.room(console) // 24)
    for first in range(0, len(worlds), width):
        some = [*zip(cells, places, strict=True)][first : first + width]
        rows = [[name, *(c[at[name]] if name in at else "" for c, at in some)] for name in names]
        titles = [title.replace(", ", "\n") for title in sweep.titles[first : first + width]]
        show_listing(console, [screen.state_heading(worlds[0]), *titles], rows)
        console.print()
    return True
