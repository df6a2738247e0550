from enum import Enum

import mcframe


class Price(Enum):
    HIGH = 10
    LOW = 6


def step(state, price, rng):
    sold = state["stock"] > 0 and rng.random() < (0.8 if price is Price.LOW else 0.3)
    after = {"stock": state["stock"] - sold, "days": state["days"] - 1}
    return after, sold * price.value, not after["days"]


def world():
    return mcframe.Simulator(
        step, actions=list(Price), start=lambda rng: {"stock": 1, "days": 4}, gamma=1
    )
