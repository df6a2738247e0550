"""Finds the mistakes that a table fits: first those of its layout, and then one other."""

import numpy as np

from mcframe._util.arrays import Bools, Floats
from mcframe.homework.case import Case
from mcframe.homework.exercise import Answer
from mcframe.homework.fit_scores import CEILING, FLOOR, Misfits, scatter, typical
from mcframe.homework.layout_mistakes import best_reading
from mcframe.homework.mark import Cause
from mcframe.homework.mistakes import ROUND_SIZES, SIZES
from mcframe.messages import Message

# The numbers below were fitted to the learners of benchmarks/diagnosis.py, on other worlds than
# those that it reports on. Evidence is the logarithm of the odds.
# A mistake's evidence is how much it lowers each measure of Misfits, times these weights.
WEIGHTS = {
    "overall": 2.1,
    "where_it_matters": 1.9,
    "overshoot": 1.6,
    "bellman": 3.8,
    "structure": 23,
}
# The evidence that each needs. It is more for those that an unfinished learner resembles. The last
# is no mistake, but the right answer scaled and shifted.
DOUBT = {
    **{"uniform": 0.0, "late-reward": 2.0, "free-bumps": 4.7, "terminal-pays": 5.2},
    **{"gamma": 5.3, "soft": 5.9, "truncated": 6.3, "no-slip": 6.8, "": 7.0},
}
# State values say less than action values, and a few entries fit anything.
V_DOUBT, FEW = 2.7, 24
# Unvisited pairs spoil the policy, and so the values of the rest.
UNVISITED_DOUBT = 4
# An answer whose RMS error is this many times smaller than the right one's needs no more evidence.
CLEAR = 12
# The evidence of hitting the values that have no noise.
TELLING = 6
# How likely a mistake must be, to be named.
SURE = 0.6


def diagnose(case: Case) -> tuple[tuple[Cause, ...], Bools]:
    """The causes, and the entries that still hold their first value."""
    if not case.exists.any():
        return (), case.exists
    given, causes = best_reading(case)
    blank = case.exists & (np.isnan(given) | (given == -np.inf))
    untouched = np.zeros_like(blank)
    if case.kind == "policy":
        others = _of_policy(case, given)
    else:
        others, untouched = _of_values(case, given, case.exists & ~blank)
    found = [*causes, *_named(others)]
    if n := int((blank | untouched).sum()):
        found.append(
            Cause(
                "unvisited",
                Message(
                    "Blank or still at the first value: {n:entry|entries}, as if never visited. "
                    "Use exploring starts or ε-greedy episodes that reach every state, and check "
                    "that each pair is updated.",
                    n=n,
                ),
            )
        )
    return tuple(found), untouched & (not causes)


def _of_values(case: Case, given: Floats, counted: Bools) -> tuple[list[Answer], Bools]:
    """Entries that hold their first value are unvisited, unless a mistake gives that value."""
    idle, found = _idle(case, given, counted), _fitting(case, given, counted)
    if not idle.any():
        return found, idle
    # A visit can leave a 0 too, but seldom in all of a state's actions, or far from the truth.
    whole = (given == given[idle][0]).all(axis=1, where=counted) & (case.kind == "q")

    def in_whole_states(entries: Bools) -> bool:
        return bool((whole & entries.any(axis=1)).sum() > max(1, case.graded.sum() / 20))

    off = abs(case.off(given, found[0] if found else case.right))
    is_explained = np.mean(off[idle] < FLOOR / 10) > 0.7
    if found and is_explained and not in_whole_states(idle & (off > 10 * FLOOR)):
        return found, np.zeros_like(idle)
    others = _fitting(case, given, rest := counted & ~idle, UNVISITED_DOUBT)
    off = abs(case.off(given, others[0] if others else case.right))
    idle &= off > FLOOR
    if not idle.any():
        return others, idle
    is_common = idle.sum() > counted.sum() / 2 or in_whole_states(idle)
    if is_common or np.median(off[idle]) > 3 * np.quantile(off[rest], 0.9):
        return others, idle
    return (found if idle.sum() < counted.sum() / 10 else others), np.zeros_like(idle)


def _idle(case: Case, given: Floats, counted: Bools) -> Bools:
    """The wrong entries that are 0, or else that share one whole number, as optimists' do."""
    wrong = counted & (abs(case.off(given, case.right)) > 10 * FLOOR)
    entries, counts = np.unique(given[wrong], return_counts=True)
    if counts.size and counts.max() >= max(3, 0.5 * wrong.sum()):
        first = entries[counts.argmax()]
        if first % 1 == 0 and np.ptp(case.off(given, case.right)[wrong & (given == first)]):
            return np.asarray(wrong & (given == first))
    return np.asarray(wrong & (given == 0))


def _fitting(case: Case, given: Floats, counted: Bools, doubt: float = 0) -> list[Answer]:
    """The mistake that we are sure of, if any, and those that give the very same table."""
    if counted.sum() < 2:
        return []
    answers = [*case.answers, _stretched(case, given, counted)]
    nearest = case.misfits(given, counted, answers).overall.argsort()
    for code in list(dict.fromkeys(answers[place].code for place in nearest))[:2]:
        place = next(place for place in nearest if answers[place].code == code)
        if answers[place].size is not None:
            answers[place] = _refined(case, given, counted, answers[place])
    misfits = case.misfits(given, counted, answers)
    evidence = _evidence(misfits)
    evidence[1:] -= doubt
    errors, best = misfits.errors, int(evidence.argmax())
    codes = np.array([answer.code for answer in answers])
    twins = (abs(errors - errors[best]).max(axis=1) < FLOOR / 10) & (codes != "")
    odds = np.exp(evidence - evidence.max())
    is_sure = odds[twins | (codes == codes[best])].sum() > SURE * odds.sum()
    expected = answers[best].table(case.kind)
    fits = misfits.overall[best] <= min(
        scatter(part[counted] / case.scale) for part in (given, expected)
    )
    if not (codes[best] and is_sure and fits):
        return []
    same = np.flatnonzero(codes == codes[best])
    closest = same[(misfits.overall[same] + 1e-9 * same).argmin()]
    others = {
        codes[place]: answers[place]
        for place in np.flatnonzero(twins)[::-1]
        if codes[place] != codes[best]
    }
    return [answers[closest], *reversed(others.values())]


def _evidence(misfits: Misfits) -> Floats:
    """The logarithm of each answer's odds against the first, which is the right one."""
    weights = WEIGHTS if misfits.is_q else WEIGHTS | {"structure": 0}
    gain = -np.sum([weight * getattr(misfits, name) for name, weight in weights.items()], axis=0)
    rms = np.sqrt((misfits.errors**2).mean(axis=1)) + FLOOR / 100
    clear = np.where(rms * CLEAR < rms[0], 8 + np.log(rms[0] / rms), 0)
    doubt = np.array([DOUBT[answer.code] for answer in misfits.answers])
    doubt += (FEW / misfits.errors.shape[1]) ** 1.5 + (0 if misfits.is_q else V_DOUBT)
    doubt[0] = 0
    return np.asarray(gain - gain[0] + clear + TELLING * misfits.tells - doubt)


def _stretched(case: Case, given: Floats, counted: Bools) -> Answer:
    """The right answer, scaled and shifted to fit. A mistake has to do better than this."""
    exact = case.right.table(case.kind)[counted] / case.scale
    terms = np.column_stack([exact, np.ones_like(exact)])
    times, plus = np.linalg.lstsq(terms, (given[counted] / case.scale).clip(-CEILING, CEILING))[0]
    q, values = (times * part + plus * case.scale for part in (case.right.q, case.right.values))
    return case.right._replace(q=q, values=values)


def _refined(case: Case, given: Floats, counted: Bools, coarse: Answer) -> Answer:
    """Goes downhill from a round size, and keeps that unless another is clearly better."""
    code, sizes = coarse.code, SIZES[coarse.code]

    def misfit(answer: Answer | None) -> float:
        return np.inf if answer is None else float(typical(case.off(given, answer)[counted]))

    best = coarse
    for way in (sizes, sizes[::-1]):
        for size in way[way.index(coarse.size or 0) + 1 :]:
            answer = case.mistakes.sized(code, size, coarse.every_step)
            if answer is None or size in ROUND_SIZES[code] or not misfit(answer) < misfit(best):
                break
            best = answer
    return best if misfit(best) < misfit(coarse) - 0.3 else coarse


def _of_policy(case: Case, given: Floats) -> list[Answer]:
    """Arrows say little, so a mistake must explain every one, and no third may do so too."""
    n = case.graded.sum()
    if case.missed(given, case.right) * n < 4:
        return []
    ties = [answer.best[case.graded].sum() for answer in case.answers]
    fitting = {
        answer.code: answer
        for answer, tied in [*zip(case.answers, ties, strict=True)][::-1]
        if tied <= ties[0] + n / 4 and not case.missed(given, answer)
    }
    return sorted(fitting.values(), key=lambda a: DOUBT[a.code]) if len(fitting) < 3 else []


def _named(answers: list[Answer]) -> list[Cause]:
    return [Cause(a.code, a.advice, n > 0) for n, a in enumerate(answers) if a.code and a.advice]
