"""How far a prediction's estimates can be trusted: their errors, and the reasons to have none."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple, cast

import numpy as np
from scipy.special import stdtrit

from mcframe._util.arrays import Bools, Floats
from mcframe.learn.kernel.prediction import Prediction
from mcframe.learn.kernel.tally import Evidence
from mcframe.learn.learner import Learner
from mcframe.learn.settings import Settings
from mcframe.messages import Finding, Message
from mcframe.plugin.faults import unseeded
from mcframe.plugin.fingerprint import mentions
from mcframe.plugin.protocol import ANY
from mcframe.results.evaluation import Evaluation
from mcframe.results.result import Findings
from mcframe.worlds.names import state_names
from mcframe.worlds.world import World

# With fewer effective samples, the scatter of unequal weights is no guide to the error.
ENOUGH_WEIGHTED = 100
FEW_EPISODES = 30
# Of the largest value: more than rounding and the default tail leave out.
NEGLIGIBLE = 1e-6


class Precision(NamedTuple):
    """By state, and then for the start pair. `margins` are half of the 95% intervals."""

    errors: Floats
    margins: Floats
    sizes: Floats
    notes: list[Finding]


def with_estimates(evaluation: Evaluation, learner: Learner) -> Evaluation:
    """`evaluation` has the exact values, if there are any, and `learner` has done its episodes."""
    world, settings, run = evaluation.world, learner.settings, cast(Prediction, learner.run)
    terminal = np.append(world.model.terminal, False)
    is_known = (run._weights > 0) | (run._values != run._initial) | terminal
    exact = estimates = np.where(is_known, run._values, np.nan)
    if evaluation.values is not None and evaluation.q is not None:
        exact = np.append(evaluation.values, evaluation.q[settings.start])
    errors, margins, sizes, notes = _precision(
        world,
        run._evidence,
        estimates,
        exact,
        is_mean=settings.average == "mean" and not run._bootstraps,
    )
    errors[terminal] = 0
    has_pair = settings.start[1] != ANY
    return replace(
        evaluation,
        estimates=estimates[:-1],
        standard_errors=errors[:-1],
        intervals=np.stack([estimates - margins, estimates + margins], axis=1)[:-1],
        effective_sample_sizes=None if run._bootstraps else sizes[:-1],
        pair_estimate=(float(estimates[-1]), float(errors[-1])) if has_pair else None,
        findings=Findings((), (*evaluation.findings.notes, *_warnings(settings, run), *notes)),
    )


def _warnings(settings: Settings, run: Prediction) -> Iterator[Finding]:
    yield from unseeded(settings.options)
    if not run.visits.any():
        yield Finding(
            "no-samples",
            "Likely cause: no sample was taken. A visit strategy must set `is_sample` in place.",
        )
    if run._clipped:
        yield Finding(
            "step-clipped",
            "In {n:sample|samples}, α times the importance ratio was over 1 and was cut to 1, "
            "which biases the estimates. Lower --alpha.",
            n=run._clipped,
        )
    is_off_policy = not np.allclose(run._target, run._rows)
    if is_off_policy and "target" not in mentions(settings.algo.function):
        yield Finding(
            "behavior-ignored",
            "{algo} never asks for run.target, so it estimates the values of --behavior, not "
            "those of the policy.",
            algo=settings.algo.name,
        )


def _precision(
    world: World, evidence: Evidence, estimates: Floats, exact: Floats, is_mean: bool
) -> Precision:
    """Where there are no `exact` values, the estimates stand in for them."""
    errors, sizes = evidence.values.means_and_errors()[1], evidence.hidden.effective_sizes()
    notes = []
    if not is_mean:
        errors[:] = np.nan
        notes.append(
            Finding(
                "errors-unknown",
                "These estimates are no plain means of whole returns, so they have no standard "
                "errors. To see how far they vary, try other seeds.",
            )
        )
    if (collapsed := _collapsed(evidence)).any():
        ratios = evidence.ratios.means_and_errors()[0][collapsed]
        found = {"size": float(np.median(sizes[collapsed])), "ratio": float(np.median(ratios))}
        notes.append(
            Finding(
                "weights-collapsed",
                "The importance weights collapsed at {states}: the effective sample size is about "
                "{size:.3g}, and the mean ratio, whose expectation is 1, is {ratio:.2g}. Those "
                "estimates may be far off, and get no standard error. Choose a --behavior nearer "
                "to the policy, or more episodes.",
                states=_named(world, collapsed),
                **found,
            )
        )
        errors[collapsed] = np.nan
    noise = NEGLIGIBLE * np.abs(exact[np.isfinite(exact)]).max(initial=0)
    bias = _most_hidden(evidence, exact)
    with np.errstate(invalid="ignore"):
        is_spot_on = (exact is not estimates) & (np.abs(estimates - exact) <= noise)
    shows = (bias > np.fmax(errors / 4, noise)) & ~collapsed & ~is_spot_on & np.isfinite(exact)
    if shows.any():
        most = float(bias[shows].max())
        notes.append(
            Finding(
                "cut-shows",
                "Cuts shorten the returns from {states}, which may shift an estimate by up to "
                "{bias:.3g}. The standard errors leave that out; the intervals allow for it. Raise "
                "--tail.",
                states=_named(world, shows),
                bias=most,
            )
        )
    has_scatter = (errors > noise / 10) & np.isfinite(exact)
    if (few := has_scatter & (sizes < FEW_EPISODES)).any():
        notes.append(
            Finding(
                "few-episodes",
                "Fewer than {n} episodes count at {states}. The intervals allow for that by "
                "Student's t, but are too narrow if some returns are rare and far from the rest.",
                n=FEW_EPISODES,
                states=_named(world, few),
            )
        )
    margins = stdtrit(np.maximum(sizes - 1, 1), 0.975) * errors + np.where(shows, bias, 0)
    return Precision(errors, np.where(has_scatter, margins, np.nan), sizes, notes)


def _collapsed(evidence: Evidence) -> Bools:
    """A few ratios outweigh the rest, or the episodes that would outweigh them never came."""
    mean, error = evidence.ratios.means_and_errors()
    unweighted = evidence.ratios.effective_sizes()
    are_few = evidence.hidden.effective_sizes() < np.minimum(ENOUGH_WEIGHTED, 0.8 * unweighted)
    return np.asarray(are_few | (np.abs(mean - 1) > np.fmax(0.1, 3 * error)))


def _most_hidden(evidence: Evidence, values: Floats) -> Floats:
    """A cut return lacks the value of its last state, times the discount that was left."""
    at_cuts = np.abs(values[evidence.was_cut_in])
    shares = np.nan_to_num(evidence.hidden.means_and_errors()[0])
    return np.asarray(shares * at_cuts[np.isfinite(at_cuts)].max(initial=0))


def _named(world: World, marked: Bools) -> Message | str:
    return (
        state_names(world, marked[:-1])
        if marked[:-1].any()
        else Finding("the-start-pair", "the start pair")
    )
