"""How far a prediction's estimates can be trusted: their errors, and the reasons to have none."""

from typing import Any, NamedTuple, cast

import numpy as np
from scipy.special import stdtrit

from mcframe._util.arrays import Bools, Floats, Ints
from mcframe.judge.causes import NO_SAMPLES
from mcframe.judge.exact_moments import spread
from mcframe.learn.growing import GrowingLearner
from mcframe.learn.kernel.prediction import Prediction
from mcframe.learn.kernel.tally import Evidence
from mcframe.learn.learner import Learner
from mcframe.messages import Finding, Message
from mcframe.plugin.protocol import ANY
from mcframe.worlds.names import state_names
from mcframe.worlds.world import World, known_model, sampled_of

# With fewer effective samples, the scatter of unequal weights is no guide to the error.
ENOUGH_WEIGHTED = 100
FEW_EPISODES = 30
# An outcome that was seen k times may be expected k + 1.96√k times, and about this many more.
RARE_MARGIN = 2.6
# Of the largest value: more than rounding and the default tail leave out.
NEGLIGIBLE = 1e-6


class Precision(NamedTuple):
    """By state, and then for the start pair. `margins` are half of the 95% intervals."""

    errors: Floats
    margins: Floats
    sizes: Floats
    notes: list[Finding]


class StateEstimates(NamedTuple):
    """`fields` are those of an `Evaluation`."""

    fields: dict[str, Any]
    notes: list[Finding]


def state_estimates(
    world: World, learner: Learner, values: Floats | None, q: Floats | None
) -> StateEstimates:
    """`values` and `q` are the exact ones, if the model is known."""
    settings, run = learner.settings, cast(Prediction, learner.run)
    rows, terminal = _rows(learner), np.append(world.model.terminal, False)
    is_known = ((run._weights > 0) | (run._values != run._initial))[rows] | terminal
    estimates = np.where(is_known, run._values[rows], np.nan)
    exact = None if values is None or q is None else np.append(values, q[settings.start])
    errors, margins, sizes, notes = _precision(world, learner, rows, estimates, exact)
    errors[terminal] = 0
    has_pair = settings.start[1] != ANY
    if not run.visits.any():
        notes.insert(0, NO_SAMPLES)
    fields = {
        "estimates": estimates[:-1],
        "standard_errors": errors[:-1],
        "intervals": np.stack([estimates - margins, estimates + margins], axis=1)[:-1],
        "effective_sample_sizes": None if run._bootstraps else sizes[:-1],
        "pair_estimate": (float(estimates[-1]), float(errors[-1])) if has_pair else None,
    }
    return StateEstimates(fields, notes)


def _rows(learner: Learner) -> Ints | slice:
    """Where the learner keeps each of the result's states, and then the start pair."""
    if isinstance(learner, GrowingLearner):
        return np.append(learner.arrangement().states, -1)
    return slice(None)


def _precision(
    world: World, learner: Learner, rows: Ints | slice, estimates: Floats, known: Floats | None
) -> Precision:
    """Where no values are `known`, the estimates stand in for them."""
    run, exact = cast(Prediction, learner.run), estimates if known is None else known
    evidence, is_mean = run._evidence, learner.settings.average == "mean" and not run._bootstraps
    errors = evidence.values.means_and_errors()[1][rows]
    sizes = evidence.hidden.effective_sizes()[rows]
    notes, sample_errors = [], errors.copy()
    if not is_mean:
        errors[:] = np.nan
        notes.append(
            Finding(
                "errors-unknown",
                "These estimates are no plain means of whole returns, so they have no standard "
                "errors. To see how far they vary, try other seeds.",
            )
        )
    if (collapsed := _collapsed(evidence)[rows]).any():
        ratios = evidence.ratios.means_and_errors()[0][rows][collapsed]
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
    bias = _most_hidden(evidence, rows, exact, known is not None)
    with np.errstate(invalid="ignore"):
        is_spot_on = (exact is not estimates) & (np.abs(estimates - exact) <= noise)
    shows = (bias > np.fmax(errors / 4, noise)) & ~collapsed & ~is_spot_on & np.isfinite(exact)
    if shows.any():
        notes.append(_about_cuts(world, learner, shows, float(bias[shows].max())))
    margins = stdtrit(np.maximum(sizes - 1, 1), 0.975) * errors
    if isinstance(learner, GrowingLearner):
        _, lowest, highest = learner.ports.rewards
        margins += RARE_MARGIN * max(highest - lowest, 0) / np.maximum(sizes, 1)
    if known is not None and is_mean:
        true_errors, true_margins = _from_model(world, learner, known)
        is_usable = ~collapsed & np.isfinite(estimates)
        # A sample that missed a rare outcome understates its error.
        errors = np.where(is_usable & (true_errors > 2 * errors + noise), true_errors, errors)
        margins = np.where(is_usable, np.fmax(margins, true_margins), np.nan)
    has_scatter = (errors > noise / 10) & np.isfinite(exact)
    if known is None and (few := has_scatter & (sizes < FEW_EPISODES)).any():
        notes.append(
            Finding(
                "few-episodes",
                "Fewer than {n} episodes count at {states}, which is too few for an interval.",
                n=FEW_EPISODES,
                states=_named(world, few),
            )
        )
        has_scatter &= ~few
    if (
        unbounded := has_scatter
        & (margins > np.abs(np.nan_to_num(exact)).max() * 1e6 + 1e6 * np.nan_to_num(sample_errors))
    ).any():
        notes.append(
            Finding(
                "variance-unbounded",
                "At {states} the weighted returns have no finite variance, so there is no "
                "interval. Choose a --behavior nearer to the policy.",
                states=_named(world, unbounded),
            )
        )
        errors[unbounded], has_scatter = np.nan, has_scatter & ~unbounded
    margins += np.where(shows, bias, 0)
    has_scatter &= np.isfinite(margins)
    return Precision(errors, np.where(has_scatter, margins, np.nan), sizes, notes)


def _from_model(world: World, learner: Learner, known: Floats) -> tuple[Floats, Floats]:
    """The true standard errors, and margins that cover 95% even of very skewed samples."""
    settings, evidence = learner.settings, cast(Prediction, learner.run)._evidence
    target = cast(Floats, settings.target)
    behavior = target if settings.behavior is None else settings.behavior
    is_ordinary = behavior is not target and np.allclose(evidence.values.n, evidence.ratios.n)
    steps = settings.length + settings.tail
    variance, kurtosis = (
        np.append(part, part[settings.start[0]])
        for part in spread(known_model(world), target, behavior, known[:-1], steps, is_ordinary)
    )
    episodes = evidence.ratios.episodes.clip(1)
    errors = np.sqrt(variance / episodes)
    # Fitted to Poisson counts of a rare outcome. Chebyshev's 4.47 holds for any distribution.
    widths = np.minimum(1.96 + 0.5 * np.sqrt((kurtosis - 3).clip(0) / episodes), 4.47)
    return errors, widths * errors


def _collapsed(evidence: Evidence) -> Bools:
    """A few ratios outweigh the rest, or the episodes that would outweigh them never came."""
    mean, error = evidence.ratios.means_and_errors()
    unweighted = evidence.ratios.effective_sizes()
    are_few = evidence.hidden.effective_sizes() < np.minimum(ENOUGH_WEIGHTED, 0.8 * unweighted)
    return np.asarray(are_few | (np.abs(mean - 1) > np.fmax(0.1, 3 * error)))


def _most_hidden(evidence: Evidence, rows: Ints | slice, values: Floats, are_exact: bool) -> Floats:
    """A cut return lacks the value of its last state, times the discount that was left.

    An estimate e of that value was cut too: with a share h hidden, the value is e / (1 − h).
    """
    shares = np.nan_to_num(evidence.hidden.means_and_errors()[0][rows])
    counted = evidence.was_cut_in[rows] & np.isfinite(values)
    if not are_exact and evidence.was_cut_in.any() and not counted.any():
        counted = np.isfinite(values)
    with np.errstate(divide="ignore", invalid="ignore"):
        sizes = np.abs(values) if are_exact else np.abs(values) / (1 - shares).clip(0)
        return np.where(shares > 0, shares * np.fmax.reduce(sizes[counted], initial=0), 0)


def _about_cuts(world: World, learner: Learner, shifted: Bools, most: float) -> Finding:
    """A world with no model may cut its episodes itself, sooner than the settings would."""
    clock, longest = learner.clock, learner.settings.length + learner.settings.tail
    limit, states = world.model.limit or np.inf, _named(world, shifted)
    shift = Message("by any amount") if most == np.inf else Message("by up to {n:.3g}", n=most)
    found = {"states": states, "shift": shift, "bias": most if most < np.inf else None}
    if sampled_of(world) and (limit <= longest or clock.steps < clock.cut_episodes * longest):
        return Finding(
            "limit-shows",
            "The world's own limit cuts the returns from {states}. Without that limit, their "
            "values could differ from the estimates {shift}. The intervals allow for it.",
            **found,
        )
    return Finding(
        "cut-shows",
        "Cuts shorten the returns from {states}, which may shift an estimate {shift}. The standard "
        "errors leave that out; the intervals allow for it. Raise --tail.",
        **found,
    )


def _named(world: World, marked: Bools) -> Message | str:
    return (
        state_names(world, marked[:-1])
        if marked[:-1].any()
        else Finding("the-start-pair", "the start pair")
    )
