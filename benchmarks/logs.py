"""Estimates and policies from logs, against known answers; and the cost of a large log."""

import json
import subprocess
import sys
from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple, cast

import numpy as np
import pandas as pd
from pyarrow import Table, csv
from scipy.stats import binom

import mcframe
from benchmarks.log_worlds import FAMILIES, HIDDEN, Truth, garnet, policies, truth_of
from benchmarks.measure import HERE, PEAK_BYTES, WORK, Rows
from mcframe.plugin import Floats
from mcframe.worlds.log.world import Logged

# For each family and each distance between the policies: so many logs of so many episodes.
LOGS = {100: 20, 1000: 20, 10_000: 10, 100_000: 2}
ESTIMATORS = ("default", "model", "doubly-robust", "per-decision", "weighted", "ordinary")
SEED = 2027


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

    def policy(self, state: float) -> dict[int, float]:
        return dict(enumerate(self.target[0 if self.truth.is_float else int(state)]))

    def true_value(self) -> float:
        return self.truth.value(self.target[self.truth.seen])

    def weighted_returns(self) -> tuple[Floats, Floats]:
        """Each episode's importance ratio and return, by the definitions."""
        table = self.table
        ratios = self.target[table.state.astype(int), table.action] / table.probability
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
            policy, true = case.policy, case.true_value()
            if name == "logged":
                policy, true = name, case.truth.value(case.logging)  # type: ignore[assignment]
            algo = "mc" if name in ("default", "logged") else name
            found = mcframe.evaluate(world, policy, algo=algo)
            value = np.nan if found.start_value is None else found.start_value
            low, high = found.start_interval or (np.nan, np.nan)
            row = {"estimator": name, "family": case.family, "episodes": case.episodes}
            row |= {"logging": "near" if case.is_near else "far", "covers": low <= true <= high}
            row |= {"error": value - true, "width": high - low}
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
        learned = np.zeros(case.target.shape)
        world = cast(Logged, result.world.model)
        for state, row in enumerate(learned):
            if (key := world.key(shown := truth.shown(state))) in world.keys:
                row[[*world.controls]] = result.policy[world.keys.index(key)]
            else:
                row[result.act(shown)] = 1
        new, old, best = map(truth.value, (learned[truth.seen], case.logging, truth.best()))
        low, high = (result.estimate and result.estimate.interval) or (np.nan, np.nan)
        row = {"family": case.family, "episodes": case.episodes, "gain": (new - old) / (best - old)}
        kind = "no probabilities" if world.episodes.probabilities is None else "probabilities"
        row |= {"kind": "logging policy sees more" if truth.peeks or truth.is_float else kind}
        row |= {"worse": new < old - 0.01 * abs(old), "given": low <= high}
        rows.append(row | {"covers": low <= new <= high})
    return pd.DataFrame(rows)


def learning(logs: dict[int, int] = LOGS, seed: int = SEED) -> Rows:
    yield "", "Logs", "Worse by over 1%", "Share of the gain", "Abstains", "Covers"
    found = gains(cases(logs, seed))
    fifty = found[(found.family == "garnet") & (found.episodes == 10_000)]
    groups = [("all", found)]
    groups += [x for by in ("family", "episodes", "kind") for x in found.groupby(by, sort=False)]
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
    true = np.array([case.true_value() for case in some])
    ours = outcomes(iter(some), ["default"])
    theirs = ours.assign(
        error=value - true, width=high - low, covers=(low <= true) & (true <= high)
    )
    yield "", "Logs", "Abstains", "Covers", "p", "RMS error", "Of ordinary's", "Median width"
    yield _summary("mcframe", ours)
    yield _summary("Cressie-Read, where mcframe answers", theirs[ours.width.notna()])
    yield _summary("Cressie-Read", theirs)


_TIMED = """
import sys, time, pandas, pyarrow.parquet, mcframe
import mcframe.api.logs.evaluating, mcframe.storage.logs.reading
mcframe.load_world("garnet")
began, path = time.perf_counter(), sys.argv[1]
{work}
print(time.perf_counter() - began, {peak})
"""


def speed() -> Rows:
    """The time after the imports, and the process's peak memory, on Linux."""
    yield "File", "Rows", "Work", "Seconds", "Of pandas' read", "Peak, GB"
    for rows, kind in (10**6, "csv"), (10**7, "csv"), (10**7, "parquet"):
        works = {"pandas": f"pandas.read_{kind}(path)"}
        works |= {x: f"mcframe.evaluate('log:' + path, '{x}')" for x in ("logged", "uniform")}
        base, path = 0.0, _large_log(rows, kind)
        for name, work in works.items():
            words = [sys.executable, "-c", _TIMED.format(work=work, peak=PEAK_BYTES), str(path)]
            seconds, peak = map(float, subprocess.check_output(words).split())
            base = base or seconds
            figures = f"{seconds:.2f}", f"{seconds / base:.1f}", f"{peak / 1e9:.2f}"
            yield kind, f"{rows:,}", name, *figures


def _large_log(rows: int, kind: str) -> Path:
    """Seven columns, with 50 states and about 20 steps to an episode."""
    if not (path := WORK / f"log-{rows}.{kind}").exists():
        truth = garnet(rng := np.random.default_rng(SEED), 50, 0.05)
        table = truth.log(policies(truth, False, rng)[1], rows // 20, rng)
        table = table.sort_values("episode", kind="stable").round({"reward": 4, "probability": 6})
        WORK.mkdir(exist_ok=True)
        table.to_parquet(path.with_suffix(".parquet"), index=False)
        csv.write_csv(Table.from_pandas(table, preserve_index=False), path.with_suffix(".csv"))
    return path
