"""Estimates in words. A claim from samples always says "95%", and a refusal "Can't tell"."""

import math
from typing import Any

import numpy as np

from mcframe.judge.sampled.estimate import Ends, Estimate, with_interval
from mcframe.judge.sampled.intervals import rarest_seen
from mcframe.judge.sampled.measured import Measured
from mcframe.judge.sampled.returns import Returns
from mcframe.messages import Finding, translatable


def earnings(estimate: Estimate, played: Returns, is_greedy: bool = True) -> list[Finding]:
    named: dict[str, Any] = {"n": estimate.episodes}
    named["policy"] = (
        Finding("greedy-policy", "The greedy policy")
        if is_greedy
        else Finding("policy", "The policy")
    )
    if estimate.value is None and played.n_cut:
        return [
            Finding(
                "no-value-endless",
                "Can't tell what it earns, because {cut:,} of {n:fresh episode|fresh episodes} "
                "hadn't ended after {steps:step|steps}, and γ is 1. Try --gamma 0.99, or more "
                "--steps.",
                cut=played.n_cut,
                n=estimate.episodes,
                steps=played.horizon,
            )
        ]
    if estimate.value is None or estimate.interval is None:
        return [
            Finding(
                "no-value-few-episodes",
                "Can't tell what it earns, because the budget allows only {n:fresh episode|fresh "
                "episodes}. Give a larger one.",
                n=estimate.episodes,
            )
        ]
    found = [
        Finding(
            "estimate",
            "{policy} earns {earned}, over {n:,} fresh episodes.",
            earned=with_interval(estimate.value, estimate.interval),
            **named,
        )
    ]
    if played.gamma < 1 and estimate.reward is not None and estimate.reward_interval:
        earned = with_interval(estimate.reward, estimate.reward_interval)
        found.append(Finding("estimate-reward", "Undiscounted, that is {earned}.", earned=earned))
    return found


def difference(lead: float | None, interval: Ends | None) -> Finding:
    """Of two policies' start values. One with no interval is exact."""
    if lead is None:
        return Finding(
            "no-difference", "Can't tell which policy earns more, because one of them has no value."
        )
    if interval is None:
        return Finding(
            "difference-exact",
            "Its value minus the other policy's is exactly {lead:z.6g}.",
            lead=lead,
        )
    if interval[0] <= 0 <= interval[1]:
        return Finding(
            "difference-unclear",
            "Can't tell which policy earns more: its value minus the other's is {lead}, on the "
            "same random numbers.",
            lead=with_interval(lead, interval),
        )
    return Finding(
        "difference",
        "Its value minus the other policy's is {lead}, on the same random numbers.",
        lead=with_interval(lead, interval),
    )


def bound(estimate: Estimate, measured: Measured) -> list[Finding]:
    most = _rounded_up(estimate.gap_bound or 0.0)
    template = (
        translatable(
            "No policy earns more than {bound:,.12g} above it (95%), as far as {samples:,} samples "
            "of {n:pair|pairs} show."
        )
        if most
        else translatable(
            "No policy earns more (95%), as far as {samples:,} samples of {n:pair|pairs} show."
        )
    )
    n = int(np.count_nonzero(measured.samples))
    found = Finding("gap-bound", template, bound=most, samples=estimate.samples, n=n)
    return [found, unseen_in_pairs(measured)]


def only_cuts() -> Finding:
    return Finding(
        "only-cuts",
        "But no step can follow a cut. If episodes are `truncated` where the process really ends, "
        "return `terminated` there.",
    )


def unseen_in_pairs(measured: Measured) -> Finding:
    samples = measured.samples[measured.samples > 0]
    return Finding(
        "unseen-in-pairs",
        "An outcome rarer than 1 in {usual:,} tries of a typical pair, or 1 in {least:,} of the "
        "least tried, may have gone unseen.",
        usual=_one_in(int(np.median(samples))),
        least=_one_in(int(samples.min())),
    )


def unseen_in_episodes(estimate: Estimate) -> Finding:
    return Finding(
        "unseen-in-episodes",
        "An event rarer than 1 in {n:,} episodes may have gone unseen.",
        n=_one_in(estimate.episodes),
    )


def _one_in(samples: int) -> int:
    """To two digits, rounded down."""
    n = int(1 / rarest_seen(samples))
    return n - n % int(10 ** max(0, len(str(n)) - 2))


def _rounded_up(amount: float) -> float:
    """To two digits. What is left of a tie after rounding errors is 0."""
    if amount < 1e-12:
        return 0.0
    unit = 10.0 ** (math.floor(math.log10(amount)) - 1)
    return float(f"{math.ceil(amount / unit) * unit:.3g}")
