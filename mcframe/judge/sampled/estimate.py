"""What samples say about a policy. A number that can't be claimed is None."""

from dataclasses import dataclass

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
