"""A finite Markov decision process as flat arrays. It knows nothing of grids."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mcframe._util.arrays import Bools, Floats, Ints, marked, owners, read_only
from mcframe._util.errors import Refusal
from mcframe.messages import translatable
from mcframe.worlds.model.builders import OUTCOME_FIELDS, OutcomeTable, flatten_outcomes
from mcframe.worlds.model.from_step.flattening import flatten_step
from mcframe.worlds.model.matrices import Layout, flatten_arrays
from mcframe.worlds.process import MAX_REWARD, Gives, Process, axis_names, check_gamma, map_rows

MAX_OUTCOMES = 100_000_000
PROBABILITY_SLACK = 1e-9
_Model = TypeVar("_Model", bound="Model")

BAD_CELLS = translatable(
    "`cells` needs a row and a column on the map for each state, counted from 0, or −1 for both."
)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Model(Process):
    """States, the actions of each, and what each action can lead to.

    State s and action a form pair `s * len(actions) + a`, whose outcomes are the entries
    `offsets[pair]:offsets[pair + 1]` of `probability`, `next_state`, `reward` and `ends`.
    A pair with no outcomes is outside A(s), and a state with no actions is terminal.
    An outcome ends the episode if `ends` says so or if it leads to a terminal state.
    `start` holds each state's probability of starting an episode.

    A world may have a `map`, rows of text, to be drawn on. Then `cells` holds each state's row and
    column there, from 0, or −1 twice for a state that is nowhere.
    """

    gives = Gives.PROBABILITIES | Gives.STEPS | Gives.PLAY

    start: Floats
    offsets: Ints
    probability: Floats
    next_state: Ints
    reward: Floats
    ends: Bools
    map: Sequence[str] | None = None
    cells: Ints | None = None

    def __post_init__(self) -> None:
        for name in ("start", "probability", "reward"):
            self._set(name, self._vector(name, np.float64))
        # Compiled code trusts the starts and the indices, so the caller keeps no hold on them.
        self._set("start", read_only(self.start.copy()))
        super().__post_init__()
        self._set("ends", self._vector("ends", np.bool_))
        self._set("offsets", self._indices("offsets", MAX_OUTCOMES + 1))
        self._set("next_state", self._indices("next_state", self.n_states))
        self._check_shapes()
        self._check_numbers()
        self._check_map()
        self._set("ends", read_only(self.ends | self.terminal[self.next_state]))

    @classmethod
    def from_outcomes(
        cls, table: OutcomeTable, *, gamma: float, start: Any = None, axes: Sequence[str] = ()
    ) -> Self:
        """`table[state][action]` lists (probability, next state, reward), and optionally `ends`.

        Any labels will do for states and actions. A terminal state has no actions. `start` is a
        state or a dict of probabilities; by default any state that isn't terminal may start.
        """
        return end_at_absorbing_states(
            cls(gamma=gamma, axes=axes, **flatten_outcomes(table, start))
        )

    @classmethod
    def from_arrays(
        cls,
        transitions: ArrayLike | Sequence[Any],
        rewards: ArrayLike | Sequence[Any],
        *,
        gamma: float,
        start: ArrayLike | None = None,
        layout: Layout | None = None,
    ) -> Self:
        """`transitions[s, a, s']`, or with `layout="ass"`, `transitions[a, s, s']`.

        A list of sparse matrices has one for each action. Rewards are `rewards[s]`,
        `rewards[s, a]`, or laid out as the transitions are. A row of zeros, or a reward of −inf,
        is an action outside A(s). A state with only zeros pays its reward once and ends the
        episode. A square matrix is a world of one action. `start` holds each state's probability.
        """
        arrays = flatten_arrays(transitions, rewards, start, layout)
        return end_at_absorbing_states(cls(gamma=gamma, **arrays))

    @classmethod
    def from_step(
        cls,
        step: Callable[[Any, Any, Any], tuple[Any, ...]],
        *,
        actions: Iterable[Any] | Callable[[Any], Iterable[Any]],
        start: Any,
        gamma: float,
        axes: Sequence[str] = (),
        action_axis: str = "",
        map: Sequence[str] | None = None,
        cell: Callable[[Any], tuple[int, int] | None] | None = None,
    ) -> Self:
        """The exact model of a simulator, found by calling it down every branch of its chance.

        `step(state, action, rng)` returns (next state, reward), and optionally `ends`. `rng` has
        the finite methods of `random.Random` and of numpy's `Generator`. Its `random()` and
        `uniform()` can be compared with numbers.
        `actions` is a list, or a function of the state; a state with none is terminal.
        `start` is a state, a dict of probabilities, or a function of `rng`.
        `cell(state)` is a state's row and column, from 0, on the rows of text `map`, or None.
        """
        check_gamma(gamma)
        rows = map_rows(map, cell)
        arrays = flatten_step(step, actions, start, axis_names(axes), rows, cell)
        return end_at_absorbing_states(
            cls(gamma=gamma, action_axis=action_axis, map=rows, **arrays)
        )

    @property
    def n_states(self) -> int:
        return len(self.start)

    @cached_property
    def available(self) -> Bools:
        """Whether each action is in A(s), by state, then action."""
        return read_only(np.diff(self.offsets).reshape(self.n_states, self.n_actions) > 0)

    def draw_start(self, rng: np.random.Generator) -> int:
        """The first state of an episode."""
        return _draw(self._cumulative_start, rng)

    def draw(self, state: int, action: int, rng: np.random.Generator) -> tuple[int, float, bool]:
        """The next state, the reward, and whether the episode ends. The action must be in A(s)."""
        pair = int(state) * self.n_actions + int(action)
        first, last = self.offsets[pair : pair + 2]
        outcome = first + _draw(self.probability[first:last].cumsum(), rng)
        return int(self.next_state[outcome]), float(self.reward[outcome]), bool(self.ends[outcome])

    @cached_property
    def _cumulative_start(self) -> Floats:
        return self.start.cumsum()

    def _vector(self, name: str, dtype: type | None) -> NDArray[Any]:
        try:
            vector: NDArray[Any] = np.ascontiguousarray(getattr(self, name), dtype)
        except (TypeError, ValueError, OverflowError) as error:
            raise Refusal(
                "A model's `{name}` must be a list of numbers: {error}", name=name, error=str(error)
            ) from None
        if vector.ndim != 1:
            raise Refusal(
                "A model's `{name}` must be flat, not of shape {shape}.",
                name=name,
                shape=str(vector.shape),
            )
        return read_only(vector)

    def _indices(self, name: str, limit: int) -> Ints:
        indices = self._vector(name, None)
        whole = indices.dtype.kind in "iu"
        if indices.size and not (whole and indices.min() >= 0 and indices.max() < limit):
            raise Refusal(
                "A model's `{name}` must be whole numbers from 0 to {most:,}.",
                name=name,
                most=limit - 1,
            )
        return read_only(indices.astype(np.int32))

    def _check_shapes(self) -> None:
        if len(self.offsets) != self.n_states * self.n_actions + 1:
            raise Refusal("A model's `offsets` needs an entry for each pair, and one more.")
        if self.offsets[0] != 0 or (self.offsets[1:] < self.offsets[:-1]).any():
            raise Refusal("A model's `offsets` must start at 0 and never fall.")
        for name in OUTCOME_FIELDS:
            if len(getattr(self, name)) != self.offsets[-1]:
                raise Refusal("A model's `{name}` needs an entry for each outcome.", name=name)

    def _check_map(self) -> None:
        self._set("map", rows := map_rows(self.map, self.cells))
        if rows is None:
            return
        try:
            cells = np.array(self.cells)
        except ValueError:
            raise Refusal(BAD_CELLS) from None
        if cells.shape != (self.n_states, 2) or cells.dtype.kind not in "iu":
            raise Refusal(BAD_CELLS)
        is_inside = ((cells >= 0) & (cells < (len(rows), len(rows[0])))).all(axis=1)
        if not (is_inside | (cells == -1).all(axis=1)).all():
            raise Refusal(BAD_CELLS)
        self._set("cells", read_only(cells.astype(np.int32)))

    def _check_numbers(self) -> None:
        total = self.start.sum() if (self.start >= 0).all() else np.nan
        if not abs(total - 1) <= _rounding(np.count_nonzero(self.start)):
            raise Refusal("A model's `start` must be probabilities that sum to 1.")
        if abs(total - 1) > PROBABILITY_SLACK:
            self._set("start", read_only(self.start / total))
        if self.start[self.terminal].any():
            raise Refusal("Episodes can't start in a terminal state.")
        if not (self.reward.min() >= -MAX_REWARD and self.reward.max() <= MAX_REWARD):
            raise Refusal("A reward must be a number within ±{most:g}.", most=MAX_REWARD)
        if not self.probability.min() >= 0:
            raise Refusal("An outcome's probability must be a number from 0 to 1.")
        pairs = np.flatnonzero(self.available)
        totals = np.add.reduceat(self.probability, self.offsets[pairs])
        if not (is_off := np.abs(totals - 1) > PROBABILITY_SLACK).any():
            return
        sizes = np.diff(self.offsets)[pairs]
        if (wrong := np.abs(totals - 1) > _rounding(sizes)).any():
            (state, action), total = divmod(pairs[wrong][0], self.n_actions), totals[wrong][0]
            label = f"s{state + 1}" if self.states is None else repr(self.states[state])
            raise Refusal(
                "The probabilities of state {state}, action {action}, sum to {total:.12g}, not 1.",
                state=label,
                action=self.actions[action],
                total=total,
            )
        # Rows that are right are left alone, so that a stored model reads back the same.
        divisors = np.repeat(np.where(is_off, totals, 1), sizes)
        self._set("probability", read_only(self.probability / divisors))


def end_at_absorbing_states(model: _Model) -> _Model:
    """Other tools write the end as a state that only leads to itself and pays 0.

    At γ = 1 no episode would finish there. Ending them changes no value.
    """
    if model.gamma < 1:
        return model
    origin = owners(model.offsets[:: model.n_actions])
    is_active = (model.probability > 0) & ((model.next_state != origin) | (model.reward != 0))
    ends = model.ends | ~marked(origin[is_active], model.n_states)[model.next_state]
    return model if np.array_equal(ends, model.ends) else replace(model, ends=ends)


def _draw(cumulative: Floats, rng: np.random.Generator) -> int:
    return int((cumulative / cumulative[-1]).searchsorted(rng.random(), side="right"))


def _rounding(count: ArrayLike) -> Floats:
    """How far from 1 so many probabilities may sum, if each was printed to six places."""
    return np.asarray(np.clip(np.multiply(count, 5e-7), 1e-5, 5e-4))
