"""Results as lines for a terminal or a pipe."""

import numpy as np
from rich.console import Console

from mcframe._util.arrays import Bools, Floats, marked, one_hot
from mcframe.judge.exact.grade import Grade
from mcframe.learn.learner import Snapshot
from mcframe.learn.starts import find_start
from mcframe.messages import Message, words
from mcframe.report import boards
from mcframe.report.describing import (
    doubt,
    likeliest,
    method,
    plugins,
    shown_errors,
    solution_title,
    spent,
    values_title,
)
from mcframe.report.terminal.screen import say, show_heading, show_states
from mcframe.report.terminal.trace import show_rounds, show_trace
from mcframe.results.evaluation import Evaluation
from mcframe.results.result import Result
from mcframe.results.solution import Solution
from mcframe.worlds.names import state_name, state_names
from mcframe.worlds.policies import start_value
from mcframe.worlds.world import World, known_model, on_exits


def show_solution(console: Console, solution: Solution) -> None:
    world, best = solution.world, solution.best_actions
    show_heading(console, world)
    if solution.trace:
        show_rounds(console, solution.trace)
    title, warning = solution_title(solution), doubt(world, solution.uncertain_states)
    say(console, (title if warning else words("{title}, computed exactly.", title=title)) + "\n")
    tables = {values_title(words("Values"), solution.uncertain_states): solution.values}
    has_map = show_states(
        console, world, words("Best actions"), best, tables, policy=solution.policy
    )
    _show_start_value(console, world, solution.values)
    if warning:
        say(console, warning, "bold")
    if solution.unbounded_states.size:
        states = state_names(world, marked(solution.unbounded_states, len(best)))
        say(
            console,
            Message(
                "No finite best value exists at {states}: from there an episode may go on for "
                "ever, and its rewards add up without limit.",
                states=states,
            ),
        )
    _show_ties(console, world, best)
    if has_map and solution.ties_can_loop:
        loop = words("At γ = 1 some tied actions form a loop that never collects. These don't:")
        say(console, f"\n{loop}")
        chosen = one_hot(solution.greedy, world.model.n_actions)
        show_states(console, world, words("A policy that earns the values"), chosen, {})


def show_evaluation(console: Console, evaluation: Evaluation) -> None:
    world, exact, settings = evaluation.world, evaluation.values, evaluation.settings
    show_heading(console, world)
    if settings:
        sizes = {name: settings[name] for name in ("length", "tail")}
        sizes["plugins"] = plugins(settings)
        say(console, words("{plugins}; length {length:,}, tail {tail:,}", **sizes))
        say(console, f"{spent(evaluation)}\n")
    if warning := doubt(world, evaluation.uncertain_states):
        say(console, f"{warning}\n", "bold")
    elif not settings:
        say(console, words("The policy's values, computed exactly.") + "\n")
    errors = shown_errors(evaluation)
    named = {words("Estimates"): evaluation.estimates, words("Standard errors"): errors}
    named[words("Effective sample sizes")] = evaluation.effective_sample_sizes
    named[values_title(words("Exact values"), evaluation.uncertain_states)] = exact
    tables = {name: v for name, v in named.items() if v is not None}
    chosen = likeliest(evaluation.policy)
    shown = boards.occurring(world, evaluation.visits)
    show_states(console, world, words("Likeliest actions"), chosen, tables, shown=shown)
    if evaluation.pair_estimate and settings and evaluation.q is not None:
        state, action = find_start(settings["start"], world)
        estimate = "{:z.4g} ± {:.2g}".format(*evaluation.pair_estimate).replace(" ± nan", "")
        facts = {"pair": settings["start"], "estimate": estimate, "q": evaluation.q[state, action]}
        say(console, words("q({pair}) is {estimate}; exactly, {q:z.6g}.", **facts))
    for note in evaluation.notes:
        say(console, note)
    if exact is None or evaluation.endless is None:
        return
    _show_coverage(console, evaluation, exact)
    if world.model.gamma == 1 and evaluation.endless.any():
        states = state_names(world, evaluation.endless)
        say(console, words("The policy may never end from {states}.", states=states))
    if (unbounded := ~np.isfinite(exact)).any() and not warning:
        say(console, words("No finite value exists for {n:state|states}.", n=unbounded.sum()))
    if (start := evaluation.start_state) is None:
        _show_start_value(console, world, exact)
    elif np.isfinite(exact[start]):
        name = state_name(world, start)
        say(console, words("Value at {state}: {value:z.6g}", state=name, value=exact[start]))


def show_result(console: Console, result: Result) -> None:
    world, grade = result.world, result.exact
    show_heading(console, world)
    say(console, f"{plugins(result.settings)}\n{method(result.settings)}\n{spent(result)}\n")
    if result.trace:
        show_trace(console, result.trace)
    tables = {words("Learned values"): result.values}
    if grade:
        tables[values_title(words("Optimal values"), grade.uncertain_states)] = grade.optimal_values
    is_stochastic = any(found.code == "likeliest-wrong" for found in result.findings.verdict)
    title = words("Likeliest actions") if is_stochastic else words("Greedy policy")
    _show_graded(console, world, title, result.history[-1], tables, grade)
    for finding in result.findings.verdict:
        say(console, finding, "bold")
    if "record_every" in result.settings and grade:
        earned = {"total": result.total_reward, "regret": result.regret}
        say(
            console,
            words(
                "While learning it earned {total:z.6g}, with a regret of {regret:z.6g}.", **earned
            ),
        )
    if result.stopped == "stable":
        _show_ties(console, world, likeliest(np.where(result.visits > 0, result.q, -np.inf)))
    for note in result.notes:
        say(console, note)


def show_grade(console: Console, grade: Grade) -> None:
    world, last, verdict = grade._context
    show_heading(console, world)
    names = words("Its exact values"), words("Optimal values")
    titles = [values_title(name, grade.uncertain_states) for name in names]
    tables = dict(zip(titles, (grade.values, grade.optimal_values), strict=True))
    _show_graded(console, world, words("Greedy policy"), last, tables, grade)
    gaps = {name: getattr(grade, name) for name in ("gap", "start_gap", "soft_gap")}
    say(console, ", ".join(f"{name} = {gap:z.6g}" for name, gap in gaps.items() if gap is not None))
    for finding in verdict:
        say(console, finding, "bold")


def _show_graded(
    console: Console,
    world: World,
    title: str,
    last: Snapshot,
    tables: dict[str, Floats],
    grade: Grade | None,
) -> None:
    marks = (
        np.select([grade.wrong_action, ~grade.optimal], ["!", "~"], "").tolist() if grade else []
    )
    chosen, shown = (
        one_hot(last.greedy, world.model.n_actions),
        boards.occurring(world, last.visits),
    )
    if show_states(console, world, title, chosen, tables, marks, shown) and any(marks):
        say(
            console,
            words("! a wrong action   ~ a right action that can lead to a wrong one"),
            "dim",
        )


def _show_ties(console: Console, world: World, best: Bools) -> None:
    if (tied := (best.sum(axis=1) > 1) & ~on_exits(world)).any():
        facts = {"n": tied.sum(), "states": state_names(world, tied)}
        say(console, words("Actions tie in {n:state|states}: {states}.", **facts))


def _show_start_value(console: Console, world: World, values: Floats) -> None:
    if not np.isfinite(value := start_value(model := known_model(world), values)):
        return
    if np.count_nonzero(model.start) == 1:
        say(console, words("Value at the start: {value:z.6g}", value=value))
    else:
        say(console, words("Value averaged over the starts: {value:z.6g}", value=value))


def _show_coverage(console: Console, evaluation: Evaluation, exact: Floats) -> None:
    world, errors, intervals = evaluation.world, shown_errors(evaluation), evaluation.intervals
    if evaluation.estimates is None or intervals is None:
        return
    misses, (low, high) = evaluation.estimates - exact, intervals.T
    if (known := np.isfinite(misses) & ~world.model.terminal).any():
        found = {"error": np.sqrt(np.mean(misses[known] ** 2)), "n": int(known.sum())}
        say(console, words("The RMS error is {error:.3g}, over {n:state|states}.", **found))
    if errors is None:
        return
    if n := int(np.isfinite(low).sum()):
        within = int(((low <= exact) & (exact <= high)).sum())
        say(
            console,
            words(
                "The exact value is within the 95% interval in {within:,} of {n:state|states}.",
                within=within,
                n=n,
            ),
        )
    if (certain := (errors == 0) & ~world.model.terminal & np.isfinite(misses)).any():
        say(
            console,
            words(
                "All episodes gave the same return in {n:state|states}, at most {miss:.2g} from "
                "the exact value.",
                n=certain.sum(),
                miss=np.abs(misses[certain]).max(),
            ),
        )
    samples = np.sum(evaluation.visits, axis=1)  # type: ignore[arg-type]
    if (unseen := np.isnan(errors) & ~world.model.terminal & (samples < 2)).any():
        states = state_names(world, unseen)
        say(console, words("Fewer than two samples were taken in {states}.", states=states))
