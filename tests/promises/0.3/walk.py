import mcframe


@mcframe.tabulated
def stride(most, rng):
    return rng.randint(0, most)


def world(goal=3):
    def step(place, most, rng):
        return min(goal, place + stride(most, rng)), -most if rng.random() < 0.5 else -1

    return mcframe.Model.from_step(
        step,
        actions=lambda place: [1, 2] if place < goal else [],
        start=0,
        gamma=1,
        map=["S" + "." * (goal - 1) + "G"],
        cell=lambda place: (0, place),
    )
