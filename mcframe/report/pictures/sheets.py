"""The picture of each kind of thing, as a sheet of panels."""

from functools import singledispatch

import numpy as np
from matplotlib.figure import Figure

from mcframe.homework.mark import Marks, choices_of
from mcframe.messages import words
from mcframe.report import describing
from mcframe.report.boards import are_few_for_a_sweep, occurring
from mcframe.report.extras import Extras, extras, followed
from mcframe.report.marks import result as outcome
from mcframe.report.marks import task
from mcframe.report.pictures import curves, maps
from mcframe.report.pictures.charts import draw_chart, has_chart
from mcframe.report.pictures.plans import Plan, keyed_figure
from mcframe.report.pictures.style import literal, sheet
from mcframe.results.evaluation import Evaluation
from mcframe.results.result import Result
from mcframe.results.solution import Solution
from mcframe.results.sweep import Sweep
from mcframe.study.comparison import Comparison, by_problem
from mcframe.worlds.world import World

MOST_GROUPS = 12
# Where no one state stands for a cell, as on a racetrack, paths say more than the policy's map.
USUAL_PATHS = 3


@singledispatch
def draw(thing: object, paths: int | None = None, q: bool = False) -> Figure:
    raise NotImplementedError(type(thing))


@draw.register
def _(world: World, paths: int | None = None, q: bool = False) -> Figure:
    plan = Plan(world)
    plan.states()
    plan.extras(extras(world, paths, q))
    return plan.figure(_heading(world))


@draw.register
def _(solution: Solution, paths: int | None = None, q: bool = False) -> Figure:
    title = f"{_heading(solution.world)}\n{describing.solution_title(solution)}"
    return _solution_plan(solution, paths, q).figure(title)


@draw.register
def _(sweep: Sweep, paths: int | None = None, q: bool = False) -> Figure:
    plans = [_solution_plan(one, paths, q, len(sweep.solutions)) for one in sweep.solutions]
    shapes = [plan.shape() for plan in plans]
    size = np.max([p.size * shape[::-1] for p, shape in zip(plans, shapes, strict=True)], axis=0)
    columns = len([*sweep.values.values()][-1])
    if len(sweep.values) == 1 or columns == 1:
        columns = int(np.clip(round(np.sqrt(1.4 * len(plans) * size[1] / size[0])), 1, len(plans)))
    rows, first = -(-len(plans) // columns), sweep.solutions[0]
    titles = [first.world.name if "gamma" in sweep.values else _heading(first.world)]
    titles += [
        describing.sweep_title(sweep.solutions),
        *dict.fromkeys(n for p in plans for n in p.notes),
    ]
    # Tiles may pay differently from one to the next, and then each has its own key.
    is_shared = len({tuple(str(entry.get_label()) for entry in p.key) for p in plans}) == 1
    size[1] += 0.4 if is_shared else 0.4 + 0.12 * max(len(plan.key) for plan in plans)
    figure = keyed_figure(titles, plans[0].key if is_shared else [], size * (columns, rows))
    parts = figure.subfigures(rows, columns, squeeze=False, wspace=0.03, hspace=0.03).flat
    for part, plan, shape, title, solution in zip(
        parts, plans, shapes, sweep.titles, sweep.solutions, strict=False
    ):
        part.set_facecolor("#f6f6f6")
        text = words(
            "{title}: worth {value:z.4g} at the start", title=title, value=solution.start_value
        )
        part.suptitle(literal(text), weight="bold", fontsize=12)
        plan.draw(part, *shape)
        if not is_shared:
            part.legend(handles=plan.key, loc="outside lower center", ncols=2, fontsize=9)
    return figure


@draw.register
def _(evaluation: Evaluation, paths: int | None = None, q: bool = False) -> Figure:
    world = evaluation.world
    plan = Plan(world, occurring(world, evaluation.visits), evaluation.policy)
    plan.policy(evaluation.policy, words("Policy"))
    exact = describing.values_title(words("Exact values"), evaluation.uncertain_states)
    tables = {
        exact: evaluation.values,
        words("Estimates"): evaluation.estimates,
        words("Standard errors"): describing.shown_errors(evaluation),
    }
    for name, values in tables.items():
        if values is not None:
            plan.values(values, name)
    plan.extras(extras(evaluation, _paths(plan, paths), q))
    subtitle = describing.spent(evaluation) if evaluation.settings else ""
    return plan.figure(f"{_heading(world)}\n{subtitle}")


@draw.register
def _(result: Result, paths: int | None = None, q: bool = False) -> Figure:
    world, wrong = result.world, result.exact.wrong_action if result.exact else None
    plan = Plan(world, occurring(world, result.visits), followed(result))
    is_marked = wrong is not None and wrong.any()
    title = words("Policy (✖ not optimal)") if is_marked else words("Policy")
    plan.policy(result.policy, title, wrong)
    plan.values(result.values, words("Learned values"))
    plan.visits(result.visits, words("Samples"))
    plan.extras(extras(result, _paths(plan, paths), q))
    plan.add(lambda axes: curves.draw_learning(axes, result), (4.2, 3.0))
    subtitle = f"{describing.plugins(result.settings)}\n{result.findings.verdict[0]}"
    return plan.figure(f"{_heading(world)}\n{subtitle}")


@draw.register
def _(marks: Marks, paths: int | None = None, q: bool = False) -> Figure:
    (mark,), world = marks, marks.world
    plan = Plan(world)
    if marks.against is None:
        chosen, best, losing = choices_of(mark)
        title = words("Its actions (✖ not optimal)") if losing.any() else words("Its actions")
        plan.policy(chosen.astype(np.float64), title, losing)
        plan.policy(best.astype(np.float64), words("Best actions"))
    if mark.kind != "policy":
        for title, table in (
            (words("Its values"), mark.table),
            (words("Exact values"), mark.exact),
        ):
            if mark.kind == "v":
                plan.values(table[:, 0], title)
            else:
                plan.extras(Extras(q=np.where(world.model.available, table, np.nan), q_title=title))
    return plan.figure(f"{_heading(world)}\n{task(marks)}\n{mark.file}: {outcome(mark)}")


@draw.register
def _(comparison: Comparison, paths: int | None = None, q: bool = False) -> Figure:
    extras(comparison, paths, q)
    if has_chart(comparison):
        return draw_chart(comparison)
    groups = [*by_problem(comparison).items()][:MOST_GROUPS]
    figure, axes = sheet(words("Learning curves"), max(1, len(groups)), 2, (5.6, 3.6))
    for (gaps, shares), (problem, lines) in zip(axes, groups, strict=False):
        gaps.set_title(literal(problem[:60]), loc="left")
        curves.draw_comparison(gaps, shares, lines)
    return figure


def _solution_plan(solution: Solution, paths: int | None, q: bool, n_swept: int = 0) -> Plan:
    plan = Plan(solution.world, policy=solution.policy)
    if not are_few_for_a_sweep(n_swept, len(plan.layout.boards)):
        plan.keep_first_board()
    is_large = any(
        b.is_pooled or max(b.grid.state_at.shape) > maps.MOST_ARROWS for b in plan.layout.boards
    )
    # Tied actions each get a whole arrow, unless one of them could lose its value in a loop.
    shows_ties = not (solution.epsilon or is_large or solution.ties_can_loop)
    policy = solution.best_actions.astype(np.float64) if shows_ties else solution.policy
    has_ties = shows_ties and plan.layout.line is not None and (policy.sum(axis=1) > 1).any()
    title = words("Policy, with all tied actions") if has_ties else words("Policy")
    plan.policy(policy * solution.best_actions.any(axis=1, keepdims=True), title)
    name = describing.values_title(words("Values"), solution.uncertain_states)
    plan.values(solution.values, name)
    plan.extras(extras(solution, _paths(plan, paths), q))
    return plan


def _paths(plan: Plan, asked: int | None) -> int | None:
    is_pooled = any(board.is_pooled for board in plan.layout.boards)
    return USUAL_PATHS if asked is None and is_pooled else asked


def _heading(world: World) -> str:
    return f"{world.name}, γ = {world.model.gamma:g}"
