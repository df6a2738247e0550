"""What a study can measure of each snapshot."""

import math

import numpy as np

from mcframe.plugin import Exact, Floats, Metric, Snapshot, hookimpl


def gap(snapshot: Snapshot, exact: Exact) -> float:
    return float(exact.losses(snapshot)[exact.reachable].max())


def start_gap(snapshot: Snapshot, exact: Exact) -> float:
    losses, starts = exact.losses(snapshot), (exact.start > 0) & np.isfinite(exact.v)
    return float(exact.start[starts] @ losses[starts] / exact.start[starts].sum())


def bias(snapshot: Snapshot, exact: Exact) -> float:
    return _mean((snapshot.v - exact.v)[exact.judged])


def squared_error(snapshot: Snapshot, exact: Exact) -> float:
    return _mean((snapshot.v - exact.v)[exact.judged] ** 2)


def rms_error(snapshot: Snapshot, exact: Exact) -> float:
    return math.sqrt(squared_error(snapshot, exact))


def overall_rms_error(snapshot: Snapshot, exact: Exact) -> float:
    return math.sqrt(_mean((snapshot.v - exact.v)[exact.states] ** 2))


def estimate(snapshot: Snapshot, exact: Exact) -> float:
    return _mean(snapshot.v[exact.judged])


def total_reward(snapshot: Snapshot, exact: Exact) -> float:
    return snapshot.total_reward


def regret(snapshot: Snapshot, exact: Exact) -> float:
    began = snapshot.starts > 0
    return float(snapshot.starts[began] @ exact.v[began] - snapshot.total_return)


def _mean(values: Floats) -> float:
    return float(values.sum() / values.size)


@hookimpl
def mcframe_plugins() -> list[Metric]:
    return [
        Metric("gap", gap, "The largest v* − v that a start can reach", average="median"),
        Metric("start_gap", start_gap, "v* − v, averaged over the starts", average="median"),
        Metric(
            "rms_error",
            rms_error,
            "The values' root-mean-square error, at --start or over the states",
            average="rms",
            better="less",
        ),
        Metric("squared_error", squared_error, "The square of rms_error", better="less"),
        Metric(
            "overall_rms_error",
            overall_rms_error,
            "Each run's RMS error over all states, whatever --start is",
            better="less",
        ),
        Metric("estimate", estimate, "The learned value, at --start or over the states"),
        Metric("bias", bias, "The estimate less the exact value"),
        Metric(
            "return",
            total_reward,
            "An episode's sum of rewards, averaged since the snapshot before",
            better="more",
            per_episode=True,
        ),
        Metric("regret", regret, "What all episodes so far fell short of v*", better="less"),
    ]
