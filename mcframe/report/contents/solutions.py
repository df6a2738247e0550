"""The report of an exact solution, and of a sweep of them."""

from dataclasses import replace

import numpy as np

from mcframe._util.arrays import marked, one_hot
from mcframe.judge.sampled.estimate import with_interval
from mcframe.messages import words
from mcframe.report import wording
from mcframe.report.blocks import (
    Medium,
    Only,
    Part,
    Policy,
    Report,
    SideBySide,
    States,
    Table,
    Text,
    Values,
    blocks_for,
)
from mcframe.report.contents import traces
from mcframe.report.contents.extras import Asked, extras
from mcframe.report.contents.verdicts import verdict
from mcframe.report.layout import Layout, layout_of
from mcframe.report.layout.boards import MOST_ARROWS
from mcframe.report.wording import doubt, values_title
from mcframe.results.solution import Solution
from mcframe.results.sweep import Sweep

MOST_SWEPT_MAPS = 12


def of_solution(solution: Solution, asked: Asked) -> Report:
    world = solution.world
    layout = layout_of(world, solution.policy, solution.visits, solution.values)
    yield from wording.heading(world)
    if solution.trace:
        yield Only(Medium.WRITTEN, traces.of_policy_iteration(solution.trace))
    title, warning = _title(solution), doubt(world, solution.uncertain_states)
    if solution.is_measured:
        title = words("The best policy of a model that was measured from samples.")
    elif not warning:
        title = words("{title}, computed exactly.", title=title)
    yield Text(f"{title}\n", is_caption=True)
    yield _states(solution, layout, has_ties=True)
    if not solution.is_measured:
        yield from wording.start_line(world, solution.values)
    if warning:
        yield Text(warning, "strong")
    if solution.unbounded_states.size:
        yield Text(wording.unbounded(world, marked(solution.unbounded_states, len(solution.q))))
    if not solution.is_measured:
        yield from wording.ties(world, solution.best_actions)
    if solution.ties_can_loop:
        loop = words("At γ = 1 some tied actions form a loop that never collects. These don't:")
        chosen = one_hot(solution.greedy, world.model.n_actions)
        safe = States(layout, [Policy(words("A policy that earns the values"), chosen)])
        yield Only(Medium.WRITTEN, [Text(f"\n{loop}"), safe])
    yield from verdict(solution.findings.verdict)
    yield from extras(solution, layout, asked)


def of_sweep(sweep: Sweep, asked: Asked) -> Report:
    solutions, first = sweep.solutions, sweep.solutions[0]
    name = first.world.name
    if "gamma" not in sweep.values:
        name += f", γ = {first.world.model.gamma:.12g}"
    yield Text(f"{name}: {_sweep_title(solutions)}\n", "title")
    layouts = [layout_of(solution.world, solution.policy) for solution in solutions]
    counts = {len(layout.charts) for layout in layouts}
    if max(counts) > 1 and (len(counts) > 1 or len(layouts) * max(counts) > MOST_SWEPT_MAPS):
        note = words("Only the first map of each is drawn.")
        layouts = [
            replace(x, charts=[replace(b, note=note) for b in x.charts[:1]]) for x in layouts
        ]
    parts = [
        Part(
            title,
            words("{title}: worth {value:z.4g} at the start", title=title, value=one.start_value),
            _states(one, layout, has_ties=not one.ties_can_loop),
            [*blocks_for(Medium.PICTURE, extras(one, layout, asked))],
        )
        for title, one, layout in zip(sweep.titles, solutions, layouts, strict=True)
    ]
    *outer, inner = sweep.values.values()
    yield SideBySide(parts, len(inner) if outer and len(inner) > 1 else None)
    rows = [
        [*one.values(), _start_text(solution)]
        for one, solution in zip(sweep.combinations, solutions, strict=True)
    ]
    yield Table([*sweep.values, words("Value at the start")], rows)
    for part, solution in zip(parts, solutions, strict=True):
        if warning := doubt(solution.world, solution.uncertain_states):
            yield Text(f"{part.title}: {warning}", "strong")
        if asked.paths or asked.q:
            yield Only(Medium.TERMINAL, [Text(f"\n{part.title}", "heading"), *part.extras])


def _start_text(solution: Solution) -> str:
    if solution.is_measured and solution.start_interval:
        return str(with_interval(solution.start_value, solution.start_interval))
    return f"{solution.start_value:z.6g}".replace("nan", words("none"))


def _states(solution: Solution, layout: Layout, has_ties: bool) -> States:
    best, policy = solution.best_actions, solution.policy
    # A car that is about to finish, or sure to crash, has ties enough to fill the screen.
    written = best if has_ties and not layout.is_pooled else best & (policy > 0)
    is_large = layout.is_pooled or any(
        max(b.grid.tile_at.shape) > MOST_ARROWS for b in layout.charts
    )
    # Tied actions each get a whole arrow, unless one of them could lose its value in a loop.
    if not (solution.epsilon or is_large or solution.ties_can_loop):
        policy = best.astype(np.float64)
    actions = Policy(words("Best actions"), written, policy * best.any(axis=1, keepdims=True))
    title = words("Measured values") if solution.is_measured else words("Values")
    title = values_title(title, solution.uncertain_states)
    return States(layout, [actions, Values(title, solution.values)])


def _title(solution: Solution) -> str:
    title = words("Optimal policy")
    if solution.epsilon:
        title = words("Best ε-greedy policy for ε = {epsilon:g}", epsilon=solution.epsilon)
    return _to_go(title, solution.horizon)


def _sweep_title(solutions: list[Solution]) -> str:
    """What holds for them all."""
    if (first := solutions[0]).is_measured:
        return words("The best policies of measured models")
    if len({solution.horizon for solution in solutions}) > 1:
        first = replace(first, horizon=None)
    if len({solution.epsilon for solution in solutions}) == 1:
        return _title(first)
    return _to_go(words("Best ε-greedy policies"), first.horizon)


def _to_go(title: str, horizon: int | None) -> str:
    if horizon is None:
        return title
    return words("{title}, with {n:step|steps} to go", title=title, n=horizon)
