"""What samples say about a policy. A number that can't be claimed is None."""

import math
from dataclasses import dataclass

from mcframe.messages import Finding

Ends = tuple[float, float]


@dataclass(frozen=True, kw_only=True)
class Estimate:
    """Each interval and the bound hold with 95% confidence.

    value, interval          the discounted return from the starts, up to the world's limit
    reward, reward_interval  the same for the plain sum of rewards, if episodes end
    gap_bound                how much more the best policy can earn
    episodes                 how many fresh episodes were played
    samples                  how many steps the measured model rests on
    steps                    all the steps that judging took
    """

    value: float | None = None
    interval: Ends | None = None
    reward: float | None = None
    reward_interval: Ends | None = None
    gap_bound: float | None = None
    episodes: int = 0
    samples: int = 0
    steps: int = 0


def with_interval(value: float, interval: Ends) -> Finding:
    """To the digits that the interval's width supports. Its ends are rounded outward."""
    low, high = interval
    size = max(high - low, 1e-4 * abs(value))
    places = max(0, 1 - math.floor(math.log10(size))) if size > 1e-9 else 9 * bool(size)
    unit = 10**places
    return Finding(
        "interval",
        "{value:z,.12g} (95%: {low:z,.12g} to {high:z,.12g})",
        value=round(value, places),
        low=math.floor(low * unit + 1e-6) / unit,
        high=math.ceil(high * unit - 1e-6) / unit,
    )
