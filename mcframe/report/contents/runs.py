"""The report of a run, of its grade, and of an evaluation."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from mcframe._util.arrays import Floats, one_hot
from mcframe.judge.exact.grade import Grade
from mcframe.judge.logged.held_out import SAFE
from mcframe.learn.learner import Snapshot
from mcframe.learn.starts import find_start
from mcframe.messages import words
from mcframe.report import wording
from mcframe.report.blocks import (
    LEADS_TO_WRONG,
    WRONG_ACTION,
    Medium,
    Only,
    Policy,
    Report,
    Section,
    States,
    Text,
    Values,
    Viewer,
)
from mcframe.report.contents import learning_curves, traces
from mcframe.report.contents.extras import Asked, extras
from mcframe.report.contents.logs import learned_from
from mcframe.report.contents.verdicts import spent, verdict
from mcframe.report.layout import Layout, layout_of
from mcframe.report.naming import likeliest
from mcframe.report.viewer.commands import portable_command
from mcframe.report.viewer.runs import MOST_PAIRS, run_data
from mcframe.report.wording import heading, plugins, values_title
from mcframe.results.evaluation import Evaluation
from mcframe.results.result import Result
from mcframe.worlds.names import state_name, state_names
from mcframe.worlds.policies import epsilon_greedy
from mcframe.worlds.world import model_of

MOST_FRAMES = 24


def of_result(result: Result, asked: Asked) -> Report:
    if result.estimate:
        # With --no-model, only the verdict's last line may show the exact answer.
        result = replace(result, exact=None)
    world, grade, layout = result.world, result.exact, _layout(result)
    is_safe = result.settings["algo"] == SAFE
    method = [
        Text(plugins(result.settings), is_caption=True),
        Text(f"{wording.method(result.settings)}\n{spent(result)}\n")
        if not is_safe
        else Text(learned_from(result)),
    ]
    # The viewer of a page shows the states, unless they are too many for it.
    has_viewer = result.q.size <= MOST_PAIRS
    media = Medium.TERMINAL | Medium.PICTURE if has_viewer else Medium.ALL
    yield from heading(world)
    yield Only(~Medium.PAGE, method)
    if result.trace:
        yield Only(Medium.TERMINAL, traces.of_run(result.trace))
    is_stochastic = any(found.code == "likeliest-wrong" for found in result.findings.verdict)
    title = words("Likeliest actions") if is_stochastic or is_safe else words("Greedy policy")
    values = [Values(words("Learned values"), result.values)]
    if grade:
        optimal = values_title(words("Optimal values"), grade.uncertain_states)
        values.append(Values(optimal, grade.optimal_values))
    yield Only(media, [_graded(layout, title, result.history[-1], values, grade)])
    if model_of(world):
        yield Only(media & Medium.GRAPHIC, learning_curves.start_values(result))
    else:
        yield Only(~Medium.PAGE, learning_curves.returns(result))
    if result.estimate:
        yield from map(Text, result.notes)
    yield from verdict(result.findings.verdict)
    yield Only(Medium.PAGE, _viewer(result, has_viewer))
    if not model_of(world):
        yield Only(Medium.PAGE, learning_curves.returns(result))
    if "record_every" in result.settings and grade:
        yield Text(
            words(
                "While learning it earned {total:z.6g}, with a regret of {regret:z.6g}.",
                total=result.total_reward,
                regret=result.regret,
            )
        )
    if result.stopped == "stable":
        yield from wording.ties(world, likeliest(np.where(result.visits > 0, result.q, -np.inf)))
    if not result.estimate:
        yield from map(Text, result.notes)
    yield Only(Medium.PAGE, [Section(), Text(words("Method"), "heading"), *method])
    yield Only(Medium.ALL if asked.paths or asked.q else media, extras(result, layout, asked))


def frames(result: Result, asked: Asked) -> Iterator[Report]:
    """A report for each frame of an animation. All have the layout of the last."""
    history, layout = result.history, _layout(result)
    # Once the policy stands still, the last frame says all that is left to say.
    moves = [
        k for k in range(1, len(history)) if (history[k].greedy != history[k - 1].greedy).any()
    ]
    chosen = np.linspace(0, moves[-1] if moves else 0, MOST_FRAMES - 1).round().astype(int)
    for shot in (history[k] for k in sorted({*chosen, len(history) - 1})):
        title = words("{name}: after {n:step|steps}", name=result.world.name[:30], n=shot.steps)
        states = _graded(layout, "", shot, [Values(words("Learned values"), shot.values)], None)
        more = extras(replace(result, history=(shot,)), layout, asked, has_outcomes=False)
        yield [Text(title, "title"), replace(states, samples=None), *more]


def of_grade(grade: Grade) -> Report:
    world, last, findings = grade._context
    yield from heading(world)
    named = {words("Its exact values"): grade.values, words("Optimal values"): grade.optimal_values}
    values = [Values(values_title(name, grade.uncertain_states), v) for name, v in named.items()]
    layout = layout_of(world, epsilon_greedy(world.model, last.greedy))
    yield _graded(layout, words("Greedy policy"), last, values, grade)
    gaps = {name: getattr(grade, name) for name in ("gap", "start_gap", "soft_gap")}
    yield Text(", ".join(f"{name} = {gap:z.6g}" for name, gap in gaps.items() if gap is not None))
    yield from (Text(finding, "strong") for finding in findings)


def of_evaluation(evaluation: Evaluation, asked: Asked) -> Report:
    world, exact, settings = evaluation.world, evaluation.values, evaluation.settings
    layout = layout_of(world, evaluation.policy, evaluation.visits, evaluation.estimates)
    yield from heading(world)
    if settings and "length" in settings:
        sizes = {name: settings[name] for name in ("length", "tail")}
        yield Text(
            words("{plugins}; length {length:,}, tail {tail:,}", plugins=plugins(settings), **sizes)
        )
        yield Text(f"{spent(evaluation)}\n", is_caption=True)
    if warning := wording.doubt(world, evaluation.uncertain_states):
        yield Text(f"{warning}\n", "strong")
    elif not settings and exact is not None:
        yield Text(words("The policy's values, computed exactly.") + "\n")
    named = {
        words("Estimates"): evaluation.estimates,
        words("Standard errors"): _shown_errors(evaluation),
        words("Effective sample sizes"): evaluation.effective_sample_sizes,
        values_title(words("Exact values"), evaluation.uncertain_states): exact,
    }
    policy = Policy(words("Likeliest actions"), likeliest(evaluation.policy), evaluation.policy)
    values = [Values(k, v) for k, v in named.items() if v is not None]
    # With no values, the states are only those that happen to be listed.
    yield Only(Medium.ALL if values else Medium.GRAPHIC, [States(layout, [policy, *values])])
    if evaluation.pair_estimate and settings and evaluation.q is not None:
        state, action = find_start(settings["start"], world)
        estimate = "{:z.4g} ± {:.2g}".format(*evaluation.pair_estimate).replace(" ± nan", "")
        facts = {"pair": settings["start"], "estimate": estimate, "q": evaluation.q[state, action]}
        yield Text(words("q({pair}) is {estimate}; exactly, {q:z.6g}.", **facts))
    yield from map(Text, evaluation.notes)
    if exact is not None:
        yield from map(Text, _coverage(evaluation, exact))
        yield from _exact_facts(evaluation, exact, is_certain=not warning)
    yield from verdict(evaluation.findings.verdict)
    yield from extras(evaluation, layout, asked)


def _layout(result: Result) -> Layout:
    return layout_of(result.world, result.greedy_policy, result.visits, result.values)


def _graded(
    layout: Layout, title: str, shot: Snapshot, values: list[Values], grade: Grade | None
) -> States:
    flags = []
    if grade:
        faults = [grade.wrong_action, ~grade.optimal]
        flags = np.select(faults, [WRONG_ACTION, LEADS_TO_WRONG], "").tolist()
    key = words("! a wrong action   ~ a right action that can lead to a wrong one")
    policy = Policy(title, one_hot(shot.greedy, layout.world.model.n_actions), shot.policy, flags)
    return States(layout, [policy, *values], key if any(flags) else "", shot.visits)


def _viewer(result: Result, has_run: bool) -> Report:
    if has_run:
        yield Viewer([run_data(plugins(result.settings), result)], [])
    else:
        yield Viewer([], [portable_command(result.settings, result.world)])


def _shown_errors(evaluation: Evaluation) -> Floats | None:
    """The standard errors, with 0 where returns differ only by what the default tail leaves out."""
    estimates, errors = evaluation.estimates, evaluation.standard_errors
    if estimates is None or errors is None or "errors-unknown" in evaluation.codes["notes"]:
        return None
    return np.where(errors < 1e-7 * np.nanmax(np.abs(estimates), initial=0), 0, errors)


def _exact_facts(evaluation: Evaluation, exact: Floats, is_certain: bool) -> Report:
    world, endless = evaluation.world, evaluation.endless
    if world.model.gamma == 1 and endless is not None and endless.any():
        states = state_names(world, endless)
        yield Text(words("The policy may never end from {states}.", states=states))
    if (unbounded := ~np.isfinite(exact)).any() and is_certain:
        yield Text(words("No finite value exists for {n:state|states}.", n=unbounded.sum()))
    if (start := evaluation.start_state) is None:
        yield from wording.start_line(world, exact)
    elif np.isfinite(exact[start]):
        name = state_name(world, start)
        yield Text(words("Value at {state}: {value:z.6g}", state=name, value=exact[start]))


def _coverage(evaluation: Evaluation, exact: Floats) -> Iterator[str]:
    """How the estimates and their intervals compare with the exact values."""
    world, errors, intervals = evaluation.world, _shown_errors(evaluation), evaluation.intervals
    if evaluation.estimates is None or intervals is None or evaluation.visits is None:
        return
    misses, (low, high) = evaluation.estimates - exact, intervals.T
    if (known := np.isfinite(misses) & ~world.model.terminal).any():
        error, n = np.sqrt(np.mean(misses[known] ** 2)), int(known.sum())
        yield words("The RMS error is {error:.3g}, over {n:state|states}.", error=error, n=n)
    if errors is None:
        return
    if n := int(np.isfinite(low).sum()):
        yield words(
            "The exact value is within the 95% interval in {within:,} of {n:state|states}.",
            within=int(((low <= exact) & (exact <= high)).sum()),
            n=n,
        )
    if (certain := (errors == 0) & known).any():
        yield words(
            "All episodes gave the same return in {n:state|states}, at most {miss:.2g} from "
            "the exact value.",
            n=certain.sum(),
            miss=np.abs(misses[certain]).max(),
        )
    is_scarce = evaluation.visits.sum(axis=1) < 2
    if (unseen := np.isnan(errors) & ~world.model.terminal & is_scarce).any():
        states = state_names(world, unseen)
        yield words("Fewer than two samples were taken in {states}.", states=states)
