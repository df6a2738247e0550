"""How one run went, as a curve."""

import numpy as np

from mcframe.messages import words
from mcframe.report.blocks import Curve, Line, Report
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
    if (found := result.estimate) and found.value is not None:
        levels.append((words("its last greedy policy, in fresh episodes"), found.value))
    names = words("Learning curve"), words("Steps"), words("value at the start")
    yield Curve(*names, lines, levels=levels)


def returns(result: Result) -> Report:
    """The episodes' sums of rewards, averaged over equal stretches of the run."""
    if result.episodes < 2 or not len(result.returns):
        return
    # Only the first episodes' returns are kept. After those, the snapshots have running totals.
    later = [shot for shot in result.history if shot.episodes > len(result.returns)]
    counts = np.r_[np.arange(len(result.returns) + 1), [shot.episodes for shot in later]]
    totals = np.r_[0, result.returns.cumsum(), [shot.total_reward for shot in later]]
    ends = np.unique(np.linspace(0, result.episodes, STRETCHES + 1).round())
    line = Line("", ends[1:], np.diff(np.interp(ends, counts, totals)) / np.diff(ends))
    names = words("Returns while learning"), words("Episodes"), words("Return per episode")
    yield Curve(*names, [line], x_scale="linear")
