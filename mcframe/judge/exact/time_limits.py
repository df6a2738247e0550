"""A world's own limit on the steps of an episode, which its plain values ignore."""

import math
from contextlib import suppress
from dataclasses import replace

from mcframe._util.arrays import Floats
from mcframe.judge.exact.accuracy import ROUNDING
from mcframe.judge.exact.optimal import Optimum, UnboundedError, optimum
from mcframe.judge.exact.policy_values import evaluate_policy
from mcframe.messages import Finding
from mcframe.worlds.model.model import Model
from mcframe.worlds.policies import epsilon_greedy, start_value

# The smaller a discount, the more of a hurry its best policy is in.
DISCOUNTS = 0.9999, 0.999, 0.997, 0.995, 0.99, 0.98, 0.97, 0.95, 0.93, 0.9, 0.85, 0.8, 0.7, 0.5


def limited_value(model: Model, policy: Floats) -> float:
    """From the starts, until the limit if there is one."""
    return start_value(model, evaluate_policy(model, policy, model.limit).values)


def hurried_optimum(model: Model) -> tuple[Model, Optimum]:
    """The model at that discount whose best policy earns most within the limit, and its optimum.

    Such a policy doesn't watch the clock. The model's own γ is kept unless another does better.
    """
    found: list[tuple[float, Model, Optimum]] = []
    for gamma in (model.gamma, *(gamma for gamma in DISCOUNTS if gamma < model.gamma)):
        with suppress(UnboundedError):
            best = optimum(discounted := replace(model, gamma=gamma))
            found.append(
                (limited_value(model, epsilon_greedy(model, best.greedy)), discounted, best)
            )
    most = max(earned for earned, _, _ in found)
    return next((one, best) for earned, one, best in found if earned >= most - 1e-9 * abs(most))


def beside_estimate(model: Model, policy: Floats) -> Finding:
    """The last line of `--no-model`. Like an estimate, it stops at the limit."""
    earned = limited_value(model, policy)
    best = start_value(model, optimum(model, horizon=model.limit).values)
    if not math.isfinite(earned):
        return Finding(
            "exact-beside-endless",
            "Exactly, from the hidden model: it may never end, and has no finite value.",
        )
    if best - earned <= ROUNDING * abs(best):
        return Finding(
            "exact-beside-optimal",
            "Exactly, from the hidden model: it earns {earned:z.6g}, which is the best possible.",
            earned=earned,
        )
    return Finding(
        "exact-beside",
        "Exactly, from the hidden model: it earns {earned:z.6g}, and the best policy earns "
        "{gap:.3g} more.",
        earned=earned,
        gap=best - earned,
    )


def reward_within_limit(model: Model, policy: Floats) -> Finding:
    """Its value `earned` is the expected plain sum of rewards, which Gymnasium's users quote."""
    plain = replace(model, gamma=1.0)
    return Finding(
        "within-limit",
        "Within the world's limit of {limit:step|steps}, its rewards sum to exactly {earned:z.4g} "
        "on average. A policy that watches the clock can earn {best:z.4g}.",
        limit=model.limit,
        earned=limited_value(plain, policy),
        best=start_value(plain, optimum(plain, horizon=model.limit).values),
    )
