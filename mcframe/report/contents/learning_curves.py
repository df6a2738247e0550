"""How one run went, as a curve."""

from dataclasses import replace

import numpy as np

from mcframe._util.arrays import Floats
from mcframe.judge.sampled.estimate import Ends
from mcframe.messages import words
from mcframe.report.blocks import Curve, Line, Medium, Only, Report
from mcframe.results.result import Result, thinned
from mcframe.worlds.world import known_model

# Each point of a curve solves a policy, so a large world gets fewer.
GRADED_STATES = 1_000_000
STRETCHES = 40


def start_values(result: Result) -> Report:
    """The value at the start: as the run estimated it, and as its greedy policy earns it."""
    from mcframe.judge.exact.policy_values import greedy_values

    model, grade = known_model(result.world), result.exact
    history = thinned(result.history, max(3, GRADED_STATES // model.n_states))
    steps, weights = np.array([max(1.0, shot.steps) for shot in history]), model.start
    if grade and (counted := weights * np.isfinite(grade.optimal_values)).any():
        # As in the grade, a start with no finite best value is left out.
        weights = counted / counted.sum()
    starts = weights > 0
    own = np.array([shot.values[starts] @ weights[starts] for shot in history])
    lines, levels = [Line(words("its own estimate"), steps, own, look=1)], []
    if grade:
        earned = greedy_values(model, np.array([shot.greedy for shot in history]))[:, starts]
        label = words("its greedy policy, exactly")
        if grade.uncertain_states is not None and grade.uncertain_states.size:
            label = words("its greedy policy (uncertain)")
        with np.errstate(invalid="ignore"):
            lines.append(Line(label, steps, earned @ weights[starts]))
        levels.append((words("optimal"), float(grade.optimal_values[starts] @ weights[starts])))
    if found := result.estimate:
        lines += _fresh(found.value, found.interval, steps)
    names = words("Learning curve"), words("Steps"), words("value at the start")
    yield Curve(*names, lines, levels=levels)


def returns(result: Result) -> Report:
    """The episodes' sums of rewards, averaged over equal stretches of the run."""
    # An adaptive tail cuts early episodes short, so their sums can't be set beside later ones.
    if (
        result.episodes < 2
        or not len(result.returns)
        or result.settings.get("horizon") == "adaptive"
    ):
        return
    # Only the first episodes' returns are kept. After those, the snapshots have running totals.
    later = [shot for shot in result.history if shot.episodes > len(result.returns)]
    counts = np.r_[np.arange(len(result.returns) + 1), [shot.episodes for shot in later]]
    totals = np.r_[0, result.returns.cumsum(), [shot.total_reward for shot in later]]
    ends = np.unique(np.linspace(0, result.episodes, STRETCHES + 1).round())
    line = Line("", ends[1:], np.diff(np.interp(ends, counts, totals)) / np.diff(ends))
    label, fresh = words("Undiscounted return"), []
    if result.settings.get("algo") in ("es", "basic"):
        label = words("Undiscounted, from any start")
    elif found := result.estimate:
        fresh = _fresh(found.reward, found.reward_interval, line.x)
    names = words("Returns while learning"), words("Episodes"), label
    yield Only(Medium.TERMINAL, [curve := Curve(*names, [line], x_scale="linear")])
    yield Only(Medium.GRAPHIC, [replace(curve, lines=[line, *fresh])])


def _fresh(value: float | None, interval: Ends | None, x: Floats) -> list[Line]:
    """What the last policy earns in fresh episodes, as a level with its interval."""
    if value is None or interval is None:
        return []
    label, band = words("greedy at the end (95%)"), np.outer(interval, [1.0, 1.0])
    return [Line(label, x[[0, -1]], np.full(2, value), 2, band)]
