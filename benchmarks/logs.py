"""Estimates and policies from logs, against known answers; and the cost of a large log."""

import json
import subprocess
import sys
from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import binom

import mcframe
from benchmarks.log_worlds import FAMILIES, HIDDEN, Truth, garnet, policies, truth_of
from benchmarks.measure import HERE, WORK, Rows
from mcframe.plugin import Floats

# For each family and each distance between the policies: so many logs of so many episodes.
LOGS = {100: 20, 1000: 20, 10_000: 10, 100_000: 2}
ESTIMATORS = ("default", "model", "doubly-robust", "per-decision", "weighted", "ordinary")
SEED = 2026


class Case(NamedTuple):
    family: str
    episodes: int
    is_near: bool
    truth: Truth
    target: Floats
    logging: Floats
    table: Any

    def world(self) -> Any:
        """Where the states are complete, half of the logs have no probabilities."""
        hides = self.family not in HIDDEN and len(self.table) % 2 == 0
        log = mcframe.Log(self.table, gamma=self.truth.gamma, probability="none" if hides else None)
        return mcframe.load_world(log)

    def weighted_returns(self) -> tuple[Floats, Floats]:
        """Each episode's importance ratio and return, by the definitions."""
        table = self.table
        ratios = self.target[table.state, table.action] / table.probability
        paid = table.reward * self.truth.gamma**table.step
        return ratios.groupby(table.episode).prod(), paid.groupby(table.episode).sum()


def cases(logs: dict[int, int], seed: int, families: Sequence[str] = FAMILIES) -> Iterator[Case]:
    for family, (episodes, count), is_near in product(families, logs.items(), (True, False)):
        for number in range(count):
            rng = np.random.default_rng([seed, FAMILIES.index(family), episodes, is_near, number])
            truth = truth_of(family, rng)
            target, logging = policies(truth, is_near, rng)
            table = truth.log(logging, episodes, rng)
            yield Case(family, episodes, is_near, truth, target, logging, table)


def outcomes(some: Iterator[Case], estimators: Sequence[str]) -> Any:
    """A row for each log and estimator. `plain` is the error of ordinary importance sampling."""
    rows = []
    for case in some:
        world, (ratios, returns) = case.world(), case.weighted_returns()
        for name in estimators:
            algo = "mc" if name in ("default", "logged") else name
            found = mcframe.evaluate(
                world, "logged" if name == "logged" else case.target, algo=algo
            )
            true = case.truth.value(
                case.logging if name == "logged" else case.target[case.truth.seen]
            )
            low, high = found.start_interval or (np.nan, np.nan)
            row = {"estimator": name, "family": case.family, "episodes": case.episodes}
            row |= {"logging": "near" if case.is_near else "far", "covers": low <= true <= high}
            row |= {"error": (found.start_value or np.nan) - true, "width": high - low}
            # It can't complete an episode that was cut, so there it is no rival.
            plain = np.nan if case.family == "cut" else (ratios * returns).mean() - true
            rows.append(row | {"plain": plain})
    return pd.DataFrame(rows)


def _summary(name: str, rows: Any) -> list[str]:
    given = rows[rows.width.notna()]
    paired, n, hits = given[given.plain.notna()], len(given), int(given.covers.sum())
    share = np.sqrt((paired.error**2).mean() / (paired.plain**2).mean())
    return [
        name,
        f"{len(rows):,}",
        f"{1 - n / len(rows):.0%}",
        f"{hits / max(n, 1):.1%}",
        f"{binom.cdf(hits, n, 0.95):.2g}",
        f"{np.sqrt((given.error**2).mean()):.3f}",
        "" if np.isnan(share) or "logged" in name else f"{share:.2f}",
        f"{given.width.median():.3f}",
    ]


def estimators(logs: dict[int, int] = LOGS, seed: int = SEED) -> Rows:
    """`p` is the chance of so few hits, were the coverage 95%. Errors are of the answers given."""
    yield "", "Logs", "Abstains", "Covers", "p", "RMS error", "Of ordinary's", "Median width"
    found = outcomes(cases(logs, seed), (*ESTIMATORS, "logged"))
    for name, rows in found.groupby("estimator", sort=False):
        yield _summary(name, rows)
    for column in "family", "episodes", "logging":
        for name, rows in found[found.estimator == "default"].groupby(column, sort=False):
            yield _summary(f"default, {name}", rows)


def gains(some: Iterator[Case]) -> Any:
    rows = []
    for case in some:
        result, truth = mcframe.run(case.world()), case.truth
        # In a state that the log never met, the policy takes the first action.
        learned = np.eye(case.target.shape[1])[[0] * len(case.target)]
        learned[result.states] = 0
        learned[np.ix_(result.states, [*map(int, result.actions)])] = result.policy
        new, old, best = map(truth.value, (learned[truth.seen], case.logging, truth.best()))
        low, high = (result.estimate and result.estimate.interval) or (np.nan, np.nan)
        row = {"family": case.family, "episodes": case.episodes, "gain": (new - old) / (best - old)}
        row |= {"worse": new < old - 0.01 * abs(old), "given": low <= high}
        rows.append(row | {"covers": low <= new <= high})
    return pd.DataFrame(rows)


def learning(logs: dict[int, int] = LOGS, seed: int = SEED + 1) -> Rows:
    yield "", "Logs", "Worse by over 1%", "Share of the gain", "Abstains", "Covers"
    found = gains(cases({n: max(1, count // 2) for n, count in logs.items()}, seed))
    fifty = found[(found.family == "garnet") & (found.episodes == 10_000)]
    groups = [("all", found), *found.groupby("family", sort=False), *found.groupby("episodes")]
    for name, rows in [*groups, ("50 states, 10000", fifty)]:
        shares = rows.worse.mean(), rows.gain.mean(), 1 - rows.given.mean()
        yield (
            str(name),
            str(len(rows)),
            *(f"{x:.1%}" for x in (*shares, rows.covers[rows.given].mean())),
        )


def peer() -> Rows:
    """Vowpal Wabbit's estimators, on whole episodes, in a venv of their own."""
    python = WORK / "log-peer" / "bin" / "python"
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", python.parents[1]], check=True)
        subprocess.run([python, "-m", "pip", "install", "-q", "vw-estimators==0.2.2"], check=True)
    some = [*cases({100: 20, 1000: 20, 10_000: 2}, SEED, [f for f in FAMILIES if f != "cut"])]
    lines = "\n".join(json.dumps([[*part] for part in case.weighted_returns()]) for case in some)
    words = [str(python), str(HERE / "peers" / "vw_estimators.py")]
    printed = subprocess.run(words, input=lines, text=True, capture_output=True, check=True).stdout
    value, low, high = np.loadtxt(printed.splitlines()).T
    true = np.array([case.truth.value(case.target[case.truth.seen]) for case in some])
    ours = outcomes(iter(some), ["default"])
    theirs = ours.assign(
        error=value - true, width=high - low, covers=(low <= true) & (true <= high)
    )
    yield "", "Logs", "Abstains", "Covers", "p", "RMS error", "Of ordinary's", "Median width"
    yield _summary("mcframe", ours)
    yield _summary("Cressie-Read, where mcframe answers", theirs[ours.width.notna()])
    yield _summary("Cressie-Read", theirs)


_TIMED = """
import sys, time, numpy, pandas, mcframe, mcframe.api.logs, mcframe.storage.logs.reading
mcframe.load_world("garnet")
began, path = time.process_time(), sys.argv[1]
{work}
peak = [line.split()[1] for line in open("/proc/self/status") if "VmHWM" in line]
print(time.process_time() - began, *peak)
"""


def speed() -> Rows:
    """CPU time after the imports, and the process's peak memory, on Linux."""
    yield "File", "Rows", "Work", "Seconds", "Of pandas' read", "Peak, GB"
    rng, truth = np.random.default_rng(SEED), garnet(np.random.default_rng(SEED), 50, 0.05)
    WORK.mkdir(exist_ok=True)
    for rows, kind in product((10**6, 10**7), ("csv", "parquet")):
        if not (path := WORK / f"log-{rows}.{kind}").exists():
            table = truth.log(policies(truth, False, rng)[1], rows // 20, rng)
            table = table.sort_values("episode", kind="stable").round(
                {"reward": 4, "probability": 6}
            )
            getattr(table, f"to_{kind}")(path, index=False)
        works = {"pandas": f"pandas.read_{kind}(path)"}
        works |= {
            name: f"mcframe.evaluate('log:' + path, '{name}')" for name in ("logged", "uniform")
        }
        base = 0.0
        for name, work in works.items():
            words = [sys.executable, "-c", _TIMED.format(work=work), str(path)]
            seconds, peak = map(float, subprocess.check_output(words).split())
            base = base or seconds
            yield (
                kind,
                f"{rows:,}",
                name,
                f"{seconds:.2f}",
                f"{seconds / base:.1f}",
                f"{peak / 1e6:.2f}",
            )
