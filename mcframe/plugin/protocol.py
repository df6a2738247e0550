"""What an algorithm can see and do. The world's probabilities are no part of it."""

from typing import Protocol

from mcframe._util.arrays import Bools, Floats, Ints

ANY = -1


class Rng(Protocol):
    """A policy type's source of chance, which the run's seed settles."""

    def random(self) -> float:
        """A number from 0 up to 1."""

    def normal(self) -> float:
        """A normal draw, with mean 0 and standard deviation 1."""


class Run(Protocol):
    """A run in progress. Its arrays are read-only, but for `v`.

    The actions of state s are numbered from 0 to `n_actions[s] - 1`; a terminal state has none.
    Step t of the episode takes `actions[t]` in `states[t]` and is paid `rewards[t]`.

    Only a prediction has `v`. Only control has `q`, `best`, `exploring_start`, `update`, `assign`,
    `nudge`, `forget` and `policy_changed`.
    """

    gamma: float
    episode: int
    """How many episodes came before this one."""
    progress: float
    """The share of the budget that was spent before this episode."""
    n_pairs: int
    n_actions: Ints

    q: Floats
    """By state, then action. Samples show in it at the next `improve`."""
    visits: Ints
    """The samples taken, by state, then action."""
    best: Ints
    """Each state's greedy action, as of its last improvement."""
    v: Floats
    """In a prediction, the values by state. Samples show in it at once, and it may be written."""

    states: Ints
    actions: Ints
    rewards: Floats
    is_sample: Bools
    """The steps of the last `rollout` that the visit strategy took."""
    over: bool
    """Whether the episode has ended or has been cut."""
    ended: bool
    """Whether the world ended it. A cut is no ending: the last state still has its value."""

    def rollout(self, state: int = ANY, action: int = ANY) -> int:
        """Follow the policy for a whole episode and return its number of steps.

        It starts as the world does, unless given a state, or a state and its first action.
        """

    def pair_in_turn(self, turn: int) -> tuple[int, int]:
        """A state and an action. Any `n_pairs` turns in a row give every pair once.

        The states come in order, and each state's actions in an order that the seed settles.
        """

    def exploring_start(self) -> tuple[int, int]:
        """This episode's first state and action: each pair in turn, but for the share `--focus`.

        Those lie along promising routes from the world's starts.
        """

    def begin(self, state: int = ANY) -> int:
        """Start an episode that is to be taken a step at a time, and return its first state."""

    def act(self, state: int) -> int:
        """Draw an action from the policy."""

    def step(self, action: int) -> tuple[float, int]:
        """Take an action, and return the reward and the next state."""

    def policy(self, state: int) -> Floats:
        """The probabilities of a state's actions."""

    def chance(self, t: int) -> float:
        """The probability that the policy gave to `actions[t]` when it last acted in that state.

        It is 1 for a first action that was chosen for the agent.
        """

    def target(self, t: int) -> float:
        """Like `chance`, for the policy being learned: the greedy one, or the one to evaluate."""

    def average(self, t: int, value: float, weight: float = 1.0) -> None:
        """Take `value` as a sample for the pair of step t, under the run's averaging.

        In a prediction it is a sample for the step's state.
        """

    def update(self, state: int, action: int, value: float, weight: float = 1.0) -> None:
        """The same as `average`, for any pair."""

    def assign(self, state: int, action: int, value: float) -> None:
        """Count a sample, and set the pair's q to `value` with no averaging."""

    def nudge(self, state: int, action: int, error: float) -> None:
        """Move the pair's q by its step size times `error`, and count no sample.

        The step size is that of the run's averaging: α, or under plain means 1/N(s,a).
        """

    def improve(self) -> float:
        """Bring q and the policy up to date in each state that has new samples.

        Returns the most by which a mean of samples moved. A tie keeps the action that was best.
        """

    def forget(self) -> None:
        """Start every mean afresh; q stays until new samples replace it. Sweeps all states."""

    def policy_changed(self) -> bool:
        """Whether any probability changed since this was last asked. Sweeps all states."""

    def stop(self) -> None:
        """End the run after this episode, as stable."""

    def random(self) -> float:
        """A number from 0 up to 1, from the run's seed."""
