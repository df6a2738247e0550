"""The answer that each mistake would give to an exercise."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

import numpy as np

from mcframe._util.arrays import one_hot
from mcframe._util.errors import InputError
from mcframe.homework.exercise import Answer, Exercise
from mcframe.homework.other_worlds import other_worlds
from mcframe.messages import Message
from mcframe.worlds.policies import soften

# Each mistake that has a size: all the sizes that it is tried at, and those that are tried first.
SIZES: dict[str, list[float]] = {
    "gamma": [*(n / 100 for n in range(1, 100)), 0.995, 0.999, 1.0],
    "soft": [n / 100 for n in range(96)],
    "truncated": [*range(1, 31), *range(35, 100, 5), *range(100, 201, 25)],
}
ROUND_SIZES: dict[str, list[float]] = {
    "gamma": [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.75, 0.8, 0.85, 0.9, 0.95, 0.98, 0.99, 1],
    "soft": [0, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9],
    "truncated": [1, 2, 3, 4, 5, 6, 8, 10, 15, 20, 30, 50, 100],
}


class Mistakes:
    """Solves each one when it is first needed, and once for a whole class."""

    def __init__(self, exercise: Exercise) -> None:
        self.exercise = exercise
        self._sized: dict[tuple[str, float, bool], Answer | None] = {}

    @cached_property
    def answers(self) -> list[Answer]:
        """The right one, and all that differ from it. Those with a size have a round one."""
        sized = [self.sized(code, size) for code in SIZES for size in ROUND_SIZES[code]]
        sized += [self.sized("truncated", size, True) for size in ROUND_SIZES["truncated"][1:]]
        found = [self.exercise.right]
        for answer in filter(None, [*self._unsized(), *sized]):
            earlier = [a for a in found if a.code in ("", answer.code)]
            if not any(np.allclose(a.q, answer.q, 1e-9, 0, equal_nan=True) for a in earlier):
                found.append(answer)
        return found

    def sized(self, code: str, size: float, every_step: bool = False) -> Answer | None:
        """None where that is no mistake, or has no finite answer."""
        if (key := (code, size, every_step)) not in self._sized:
            self._sized[key] = None
            with suppress(InputError):
                self._sized[key] = self._cut(int(size)) if every_step else self._of_size(code, size)
        return self._sized[key]

    def _unsized(self) -> Iterator[Answer]:
        exercise, right, gamma = self.exercise, self.exercise.right, self.exercise.model.gamma
        if gamma:
            late = right._replace(q=gamma * right.q, values=gamma * right.values)
            yield late._replace(
                code="late-reward",
                advice=Message(
                    "Every value is γ times the right one, so the first reward is discounted too. "
                    "Look for G = γ·(G + r), or for powers of γ that start at 1 and not at 0."
                ),
            )
        with suppress(InputError):
            walk = exercise.solved(exercise.model, 1.0)
            yield walk._replace(
                code="uniform",
                advice=Message(
                    "These are the values of the uniformly random policy, so episodes never "
                    "followed a better one. Check that the policy is improved, and that the next "
                    "episode uses it."
                ),
            )
        for code, advice, model in other_worlds(exercise.world):
            with suppress(InputError):
                yield exercise.solved(model, exercise.epsilon)._replace(code=code, advice=advice)

    def _of_size(self, code: str, size: float) -> Answer | None:
        solved, model, epsilon = self.exercise.solved, self.exercise.model, self.exercise.epsilon
        if code == "truncated":
            answer = solved(model, epsilon, int(size))
            advice = Message(
                "It fits episodes that are cut after about {length:step|steps}, so later rewards "
                "are missing. Make episodes longer, and take no samples from the last steps of "
                "one that was cut.",
                length=int(size),
            )
        elif code == "gamma" and size != model.gamma:
            answer = solved(replace(model, gamma=size), epsilon)
            advice = Message(
                "It fits γ = {gamma:g}, and this world has γ = {right:g}. Check the discount, and "
                "that each step applies it once: G = r + γ·G.",
                gamma=size,
                right=model.gamma,
            )
        elif code == "soft" and size != epsilon:
            answer = solved(model, size)
            advice = Message(
                "These are the values of a policy that still explores, with ε near {epsilon:g}. "
                "Let ε fall to 0 or use exploring starts; if it is meant to explore, grade with "
                "--epsilon {epsilon:g}.",
                epsilon=size,
            )
            if epsilon:
                advice = Message(
                    "It fits ε near {epsilon:g}, and the exercise has ε = {right:g}. Check ε, and "
                    "that a random action is drawn from all the actions, the greedy one too.",
                    epsilon=size,
                    right=epsilon,
                )
        else:
            return None
        return answer._replace(code=code, advice=advice, size=size)

    def _cut(self, length: int) -> Answer | None:
        """Every step of an episode that is cut gives a sample, and the later ones see less."""
        if (whole := self.sized("truncated", length)) is None:
            return None
        exercise = self.exercise
        model, onward = exercise.model, exercise.onward(exercise.right)
        greedy = one_hot(whole.best.argmax(axis=1), model.n_actions)
        policy = greedy & model.available if exercise.policy is None else exercise.policy
        policy = soften(model, policy.astype(np.float64), exercise.epsilon)
        visits = [policy if exercise.epsilon else model.available * 1.0]
        for _ in range(length - 1):
            visits.append((visits[-1].ravel() @ onward)[:, None] * policy)
        values, total = np.zeros(model.n_states), np.zeros(policy.shape)
        for share in reversed(visits):
            q = exercise.backed_up(values)
            values, total = (policy * q).sum(axis=1), total + share * q
        q = total / np.maximum(sum(visits), 1e-300)
        values = (policy * q).sum(axis=1)
        return whole._replace(
            q=np.where(model.available, q, np.nan), values=values, every_step=True
        )
