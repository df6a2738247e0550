import mcframe


def step(state, heat, rng):
    temperature, is_open = state
    temperature += 2 * heat - 1 - is_open + rng.normal(0, 0.3)
    return (temperature, rng.random() < 0.2), -abs(temperature - 20)


def world():
    return mcframe.Simulator(
        step, actions=[0, 1], start=(19.0, False), gamma=0.8, bins=[[19, 20, 21], None], limit=30
    )
