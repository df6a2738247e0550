"""A queue with no bound on its length: states are found as they are met."""

from typing import Any

from mcframe.plugin import Simulator


def world(arrivals: float = 1.5, wage: float = 2.0) -> Simulator:
    """Each hour, from 1 to 4 desks are open, and each serves a customer with chance 0.6. A waiting
    customer costs 1, and a desk its `wage`. The best policy opens more desks as the queue grows.
    """

    def step(waiting: int, desks: int, rng: Any) -> tuple[int, float]:
        served = rng.binomial(min(waiting, desks), 0.6)
        return waiting - served + rng.poisson(arrivals), -waiting - wage * desks

    return Simulator(
        step, actions=[1, 2, 3, 4], start=0, gamma=0.95, axes=["waiting"], action_axis="desks"
    )
