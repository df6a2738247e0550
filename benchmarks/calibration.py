"""How often intervals and bounds from samples hold, on generated worlds whose models are hidden.

The method was tuned on seeds below `FIRST_SEED`, and is reported on those from there on.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from scipy.stats import binom, norm

import mcframe
from benchmarks.measure import Rows
from mcframe import Model
from mcframe._util.arrays import Floats
from mcframe.api.estimating import STEPS_A_PAIR
from mcframe.judge.exact.optimal import optimum
from mcframe.judge.exact.time_limits import limited_value
from mcframe.judge.sampled.judging import judge
from mcframe.judge.sampled.samplers import Policy, sampler_of
from mcframe.worlds.policies import epsilon_greedy, start_value

FIRST_SEED, WORLDS = 10_000, 72
# The largest budget is tried on every third world.
BUDGETS = {10**4: 1, 10**5: 1, 10**6: 1, 10**7: 3}
WITHIN_WORLDS, SOLVED_WORLDS = 25, 25
SMALL_GRIDS = (
    *("book-3x3", "book-5x5", "book-5x5-dense", "book-5x5-mild", "cliff", "cs188-book"),
    *("cs188-bridge", "cs188-discount", "dyna-maze", "four-rooms", "frozen-lake", "ice"),
    *("russell-4x3", "teleports", "windy"),
)
EPISODES, ROUNDING = 500, 1e-9
Rng = np.random.Generator
Table = dict[Any, dict[Any, list[tuple[Any, ...]]]]


class Case(NamedTuple):
    """`believed` is the model that the judged policy is made for."""

    model: Model
    believed: Model


class Trial(NamedTuple):
    """Whether the interval and the bound held. None where there was none."""

    interval: bool | None
    bound: bool | None


def _garnet(rng: Rng, noise: list[tuple[float, float]], ending: float = 0.0) -> Table:
    """`noise` lists the chances and amounts that are added to rewards, at a scale for each pair."""
    n, actions, branching = rng.integers(4, 25), rng.integers(2, 5), rng.integers(2, 5)

    def outcomes() -> list[tuple[Any, ...]]:
        reward, scale, ends = rng.random(), 2 * rng.random(), ending * rng.uniform(0.5, 1.5)
        chances = rng.dirichlet(np.ones(branching))
        return [
            (p * share * chance, int(after), reward + scale * amount, is_end)
            for after, p in zip(rng.choice(n, branching, replace=False), chances, strict=True)
            for share, is_end in ((1 - ends, False), (ends, True))
            for chance, amount in noise
            if share
        ]

    return {state: {action: outcomes() for action in range(actions)} for state in range(n)}


def _case(table: Table, rng: Rng, gamma: float | None = None) -> Case:
    gamma = gamma or float(rng.choice([0.9, 0.95, 0.99]))
    model = Model.from_outcomes(table, gamma=gamma, start=0 if rng.random() < 0.5 else None)
    return Case(model, model)


def garnet(rng: Rng, budget: int) -> Case:
    return _case(_garnet(rng, [(1, 0)]), rng)


def episodic(rng: Rng, budget: int) -> Case:
    return _case(_garnet(rng, [(1, 0)], rng.uniform(0.03, 0.2)), rng, 1.0)


def noisy(rng: Rng, budget: int) -> Case:
    return _case(_garnet(rng, [(1 / 16, norm.ppf((k + 0.5) / 16)) for k in range(16)]), rng)


def skewed(rng: Rng, budget: int) -> Case:
    """Each amount is twice the last, and a third as likely."""
    chances, sign = 3.0 ** -np.arange(6), rng.choice([-1, 1])
    noise = [(chance, sign * 2.0**k) for k, chance in enumerate(chances / chances.sum())]
    return _case(_garnet(rng, noise), rng)


def rare(rng: Rng, budget: int) -> Case:
    """The policy knows nothing of a jackpot beside its first action, or of a disaster on it.

    That is expected 5 to 15 times in the pair's even share of the budget, and on average it is
    worth more than any other reward.
    """
    table, gamma = _garnet(rng, [(1, 0)]), float(rng.choice([0.9, 0.95, 0.99]))
    believed = Model.from_outcomes(table, gamma=gamma, start=0)
    chance = min(0.2, rng.uniform(5, 15) * believed.available.sum() / budget)
    sign = rng.choice([-1, 1])
    action = (optimum(believed).greedy[0] + (sign > 0)) % believed.n_actions
    usual = [(p * (1 - chance), *rest) for p, *rest in table[0][action]]
    table[0][action] = [*usual, (chance, usual[0][1], sign * rng.uniform(1, 3) / chance, False)]
    return Case(Model.from_outcomes(table, gamma=gamma, start=0), believed)


def grid(rng: Rng, budget: int) -> Case:
    """Each step costs, some cells cost more, and a move may slip sideways."""
    side, slip = int(rng.integers(3, 7)), rng.uniform(0.02, 0.3)
    costs = np.where(rng.random((side, side)) < 0.2, -1.0, -0.04)
    costs[-1, -1], moves = 1.0, [(0, 1), (1, 0), (0, -1), (-1, 0)]

    def outcome(state: int, move: int, chance: float) -> tuple[Any, ...]:
        row, column = np.clip(np.add(divmod(state, side), moves[move % 4]), 0, side - 1)
        return chance, int(row * side + column), costs[row, column], row == column == side - 1

    turns = {-1: slip / 2, 0: 1 - slip, 1: slip / 2}
    table = {
        state: {a: [outcome(state, a + turn, p) for turn, p in turns.items()] for a in range(4)}
        for state in range(side * side)
    }
    return _case(table, rng, float(rng.choice([0.9, 0.99, 1.0])))


def played(rng: Rng, budget: int) -> Case:
    """Grids and garnets with a time limit, which are sampled only from their own starts."""
    model = (grid if rng.random() < 0.5 else garnet)(rng, budget).model
    return Case(replace(model, limit=int(rng.integers(20, 60))), model)


Family = Callable[[Rng, int], Case]
FAMILIES: tuple[Family, ...] = garnet, episodic, grid, noisy, skewed, rare, played


def _flawed_policy(case: Case, rng: Rng) -> Floats:
    """It is optimal for costs that are off, by anything from a hair to a lot."""
    model = case.believed
    errors = rng.exponential(10 ** rng.uniform(-2, 0), model.available.size)
    believed = replace(model, reward=model.reward - errors.repeat(np.diff(model.offsets)))
    return epsilon_greedy(model, optimum(believed).greedy)


def _sized(family: Family, key: list[int], samples: int) -> tuple[Case, Rng]:
    """A case whose rare outcome is expected 5 to 15 times in so many samples of its pair."""
    n_pairs = family(np.random.default_rng(key), 1).model.available.sum()
    return family(rng := np.random.default_rng(key), n_pairs * samples), rng


def trial(family: Family, seed: int, budget: int) -> Trial:
    rng = np.random.default_rng([seed, FAMILIES.index(family)])
    policy = _flawed_policy(case := family(rng, budget), rng)
    sampler = sampler_of(case.model, seed)
    sampler.starts_anywhere = family is not played
    return _checked(judge(sampler, Policy(policy), budget).estimate, case.model, policy)


def trial_within(family: Family, seed: int) -> Trial:
    """A real run. One that spends its budget before it is sure counts as having no bound."""
    # At the earliest look, a pair gets about half of its steps as samples.
    (model, _), rng = _sized(family, [seed, FAMILIES.index(family), 1], STEPS_A_PAIR // 2)
    within = rng.choice(["1%", "3%", "10%"])
    result = mcframe.run(model, no_model=True, within=within, steps=5_000_000, seed=seed)
    if result.stopped != "within":
        return Trial(None, None)
    return _checked(result.estimate, model, result.greedy_policy)


def _checked(estimate: Any, model: Model, policy: Any) -> Trial:
    value, bound = limited_value(model, policy), estimate.gap_bound
    gap = start_value(model, optimum(model, horizon=model.limit).values) - value
    return Trial(
        _holds(estimate.interval, value),
        None if bound is None else gap <= bound + ROUNDING,
    )


def _holds(ends: tuple[float, float] | None, value: float) -> bool | None:
    return None if ends is None else ends[0] - ROUNDING <= value <= ends[1] + ROUNDING


def _share(held: list[bool | None]) -> str:
    return f"{held.count(True)} of {len(held) - held.count(None)}"


def p_value(held: list[bool | None]) -> float:
    """The chance of so few successes or fewer, if each claim holds 95 times in 100."""
    return float(binom.cdf(held.count(True), len(held) - held.count(None), 0.95))


def cells(first: int = FIRST_SEED, worlds: int = WORLDS) -> Iterator[tuple[str, str, list[Trial]]]:
    for family in FAMILIES:
        for budget, every in BUDGETS.items():
            trials = [trial(family, seed, budget) for seed in range(first, first + worlds, every)]
            yield family.__name__, f"{budget:,}", trials


def _rows(found: Iterator[tuple[str, str, list[Trial]]]) -> Rows:
    yield "Family", "Steps", "Worlds", "Intervals held", "Bounds held", "No bound", "Least p"
    for family, budget, trials in found:
        columns = [list(column) for column in zip(*trials, strict=True)]
        held = map(_share, columns)
        least = f"{min(map(p_value, columns)):.2g}"
        yield family, budget, str(len(trials)), *held, str(columns[1].count(None)), least


def coverage() -> Rows:
    """A cell fails where p is under 0.01, divided by the number of tests."""
    return _rows(cells())


def within() -> Rows:
    seeds = range(FIRST_SEED, FIRST_SEED + WITHIN_WORLDS)
    return _rows(
        (family.__name__, "--within", [trial_within(family, seed) for seed in seeds])
        for family in FAMILIES
        if family is not played
    )


def solutions() -> Rows:
    """The intervals of `solve` and of `evaluate --against`."""
    yield "Family", "Worlds", "The optimum's intervals held", "The difference's held", "Least p"
    for family in FAMILIES:
        optima: list[bool | None] = []
        differences: list[bool | None] = []
        for seed in range(FIRST_SEED, FIRST_SEED + SOLVED_WORLDS):
            case, rng = _sized(family, [seed, FAMILIES.index(family), 2], EPISODES)
            model, other = case.model, _flawed_policy(case, rng)
            found = mcframe.solve(
                model, no_model=True, steps=int(4 * EPISODES * model.available.sum()), seed=seed
            )
            best = start_value(model, optimum(model, horizon=model.limit).values)
            is_claimed = found.findings.verdict[0].code == "best-estimate"
            optima.append(_holds(found.start_interval, best) if is_claimed else None)
            lead = mcframe.evaluate(
                model, found.policy, against=other, no_model=True, episodes=EPISODES, seed=seed
            )
            exact = limited_value(model, found.policy) - limited_value(model, other)
            differences.append(_holds(lead.difference_interval, exact))
        least = f"{min(map(p_value, (optima, differences))):.2g}"
        yield family.__name__, str(SOLVED_WORLDS), _share(optima), _share(differences), least


def tightness() -> Rows:
    yield "World", "Bound on the optimal policy at 10⁷ steps", "Steps to stop at --within 1%"
    for name in SMALL_GRIDS:
        best = mcframe.solve(name)
        estimate = judge(sampler_of(best.world.model, 0), Policy(best.policy), 10**7).estimate
        run = mcframe.run(name, no_model=True, within="1%")
        share = np.inf if estimate.gap_bound is None else estimate.gap_bound / abs(best.start_value)
        yield name, f"{share:.3%}", f"{run.steps:,}" if run.stopped == "within" else "not sure"
