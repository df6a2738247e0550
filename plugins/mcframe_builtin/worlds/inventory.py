"""A shop's stock, with Poisson demand and noisy prices: chance that no table of outcomes lists."""

from typing import Any

from mcframe.plugin import Simulator


def world(shelf: int = 20, demand: float = 4.0, delivery: float = 3.0) -> Simulator:
    """Each day the shop orders at 2 an item, plus `delivery` if it orders at all. It sells at
    about 5, and pays 0.1 for each item on the shelf. The best policy waits until the stock is
    low, and then orders up to a fixed level.
    """

    def step(stock: int, order: int, rng: Any) -> tuple[int, float]:
        stock += order
        sold = min(stock, rng.poisson(demand))
        cost = 2 * order + delivery * (order > 0) + 0.1 * stock
        return stock - sold, sold * rng.normal(5, 1) - cost

    def orders(stock: int) -> range:
        return range(shelf + 1 - stock)

    return Simulator(step, actions=orders, start=0, gamma=0.95, axes=["stock"], action_axis="order")
