"""`track:FILE`: a car on a racetrack, with the states that it can reach from the starts.

A car is (row, column, velocity down, velocity right). Arrays of cars have those four rows.
"""

from collections.abc import Callable
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from mcframe.plugin import InputError, Ints, Model, Option, UserFile, words
from mcframe_builtin.sources.track_files import (
    FINISH,
    MOST_SIDE,
    ROAD,
    RULES,
    START,
    WALL,
    read_track,
)

MOST_STATES, MOST_OUTCOMES = 500_000, 30_000_000
TOP_SPEED = 4
AXES = ("row", "column", "velocity down", "velocity right")
ACTIONS = ("up-left", "up", "up-right", "left", "coast", "right", "down-left", "down", "down-right")
PUSHES = np.array([*product((-1, 0, 1), repeat=2)]).T
COAST = ACTIONS.index("coast")
# A car is numbered by its four parts. No track is long enough for a speed of 64.
SPAN, LEAST = (MOST_SIDE, MOST_SIDE, 128, 128), np.array([[0], [0], [-64], [-64]])
CRASH, FORBIDDEN = -1, -2

RULES_HELP = "With sutton the car only moves up and right, at 0 to 4; with free, at any velocity."
OPTIONS = [
    Option("rules", None, RULES_HELP, type=str, choices=RULES),
    Option("noise", 0.1, "The chance that an acceleration fails.", low=0, high=1),
]


def track(argument: str, with_parameters: Callable[..., Model]) -> Model:
    rows, settings = read_track(UserFile(argument))
    make = _of_digits if "road" in settings else racetrack
    return with_parameters(partial(make, rows, settings.pop("gamma"), **settings))


def _of_digits(rows: list[str], gamma: float, rules: str, noise: float, road: int) -> Model:
    if road not in (0, 1):
        raise InputError(
            words(
                "This track doesn't show whether 0 or 1 is the road. Add --set 'road = 0' or "
                "--set 'road = 1'."
            )
        )
    swap = str.maketrans(WALL + ROAD, ROAD + WALL)
    return racetrack(rows if road else [row.translate(swap) for row in rows], gamma, rules, noise)


def racetrack(rows: list[str], gamma: float, rules: str, noise: float) -> Model:
    ground = np.array([[*row] for row in rows])
    places = np.array(np.nonzero(ground == START))
    starts = _numbers(np.vstack([places, 0 * places]))
    numbers, targets = _explore(ground, starts, rules)
    cars = _cars(numbers)
    if noise == 1 or FINISH not in ground[cars[0], cars[1]]:
        raise InputError(
            words(
                "No car can reach the finish with rules = {rules} and noise = {noise:g}. {help}",
                rules=rules,
                noise=noise,
                help=words(RULES_HELP),
            )
        )
    # For each pair, where the acceleration leads, and where its failure does.
    both = np.stack(np.broadcast_arrays(targets, targets[:, [COAST]]), axis=-1).reshape(-1, 2)
    chances = np.where(both[:, :1] == both[:, 1:], [1.0, 0.0], [1 - noise, noise])
    chances[both[:, 0] == FORBIDDEN] = 0
    shares = np.where(both == CRASH, len(starts), 1) * (chances > 0)
    if shares.sum() > MOST_OUTCOMES:
        raise InputError(
            words(
                "This track has more than {most_outcomes:,} outcomes, as a crash has one for each "
                "start. Make it smaller or narrower.",
                most_outcomes=MOST_OUTCOMES,
            )
        )
    reached = np.repeat(both, shares.ravel())
    reached[reached == CRASH] = np.resize(starts, np.count_nonzero(reached == CRASH))
    return Model(
        gamma=gamma,
        actions=ACTIONS,
        states=[*map(tuple, (cars.T + np.array([1, 1, 0, 0])).tolist())],
        axes=AXES,
        start=np.isin(numbers, starts) / len(starts),
        offsets=np.concatenate([[0], shares.sum(axis=1).cumsum()]),
        probability=np.repeat(chances / np.maximum(shares, 1), shares.ravel()),
        next_state=np.searchsorted(numbers, reached),
        reward=np.full(len(reached), -1.0),
        ends=np.zeros(len(reached), np.bool_),
        map=rows,
        cells=cars[:2].T,
    )


def _explore(ground: Any, starts: Ints, rules: str) -> tuple[Ints, Ints]:
    """The cars in order, and what each acceleration makes of each."""
    fenced = np.pad(ground, 1, constant_values=WALL)
    walls, finishes = fenced == WALL, fenced == FINISH
    seen, new, numbers, targets = {CRASH, FORBIDDEN, *starts.tolist()}, starts, [], []
    while len(new):
        if len(seen) > MOST_STATES:
            raise InputError(
                words(
                    "This track has more than {most_states:,} states, as each cell has one for "
                    "each velocity. Make it smaller or narrower.",
                    most_states=MOST_STATES,
                )
            )
        numbers.append(new)
        targets.append(_moves(_cars(new), walls, finishes, rules))
        fresh = set(targets[-1].ravel().tolist()) - seen
        seen |= fresh
        new = np.fromiter(fresh, np.int64)
    order = np.argsort(found := np.concatenate(numbers))
    return found[order], np.concatenate(targets)[order]


def _moves(cars: Ints, walls: Any, finishes: Any, rules: str) -> Ints:
    down, right = velocity = cars[2:, :, None] + PUSHES[:, None]
    allowed = np.repeat(~finishes[cars[0] + 1, cars[1] + 1, None], len(ACTIONS), axis=1)
    if rules == "sutton":
        allowed &= (down >= -TOP_SPEED) & (down <= 0) & (right >= 0) & (right <= TOP_SPEED)
        allowed &= velocity.any(axis=0) | ~cars[2:, :, None].any(axis=0)
    targets = np.full(allowed.shape, FORBIDDEN)
    pushed = np.vstack([cars[:2, allowed.nonzero()[0]], velocity[:, allowed]])
    # Up to nine cars on one cell come to the same velocity.
    distinct, which = np.unique(_numbers(pushed), return_inverse=True)
    targets[allowed] = _drive(_cars(distinct), walls, finishes)[which]
    return targets


def _drive(cars: Ints, walls: Any, finishes: Any) -> Ints:
    """Cell by cell along the line between the centres, until a wall or the finish."""
    speed, way = np.abs(cars[2:]), np.sign(cars[2:])
    gone, crashed = np.zeros_like(speed), np.zeros(cars.shape[1], np.bool_)
    moving = np.flatnonzero(speed.any(axis=0))
    while len(moving):
        # The line's next edge in each direction comes at (2 gone + 1) / (2 speed) of the move.
        # At a corner they tie, and it passes between the two cells at the sides.
        when = (2 * gone[:, moving] + 1) * speed[::-1, moving]
        crossed = when <= when[::-1]
        gone[:, moving] += crossed
        cars[:2, moving] += crossed * way[:, moving]
        cell = tuple(cars[:2, moving] + 1)
        crashed[moving] = walls[cell]
        cars[2:, moving[finishes[cell]]] = 0
        has_more = (gone[:, moving] < speed[:, moving]).any(axis=0)
        moving = moving[has_more & ~walls[cell] & ~finishes[cell]]
    return np.where(crashed, CRASH, _numbers(cars))


def _numbers(cars: Ints) -> Ints:
    return np.asarray(np.ravel_multi_index(tuple(cars - LEAST), SPAN, mode="clip"))


def _cars(numbers: Ints) -> Ints:
    return np.asarray(np.array(np.unravel_index(numbers, SPAN)) + LEAST)
