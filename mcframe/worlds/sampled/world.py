"""A world with no model, as far as its states have been met."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from mcframe._util.arrays import Bools, Ints, read_only
from mcframe._util.errors import Refusal
from mcframe.messages import Message
from mcframe.worlds.process import Gives, Label, Labels, Process, originals_of
from mcframe.worlds.sampled.bins import Bins
from mcframe.worlds.sampled.sources import Environment, Simulator
from mcframe.worlds.sampled.values import frozen


class Pilot(NamedTuple):
    """What random play has shown. `length` is an episode's mean number of steps.

    A simulator `has_vectors` if it draws from numpy's own methods of its `rng`.
    """

    total_reward: float
    length: float
    has_ended: bool
    has_vectors: bool


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Sampled(Process):
    """A state is what the learner tells apart: a key, together with the actions allowed there.

    source    what can be stepped. A world from a saved run has none
    keys      each state's observation, binned or `frozen`
    examples  for each state, a simulator's own state or an environment's observation that gave it
    controls  the actions as their author wrote them
    observes  whether a simulator's states go through its `observe`
    fault     why it can't be learned as it stands, though it may be with other bins
    varies    whether one key may come with different actions, as it can under a mask
    """

    source: Simulator | Environment | None
    keys: Sequence[Any]
    examples: Sequence[Any]
    controls: Sequence[Any]
    allowed: Bools
    bins: Bins | None = None
    observes: bool = False
    varies: bool = False
    map: Sequence[str] | None = None
    cells: Ints | None = None
    fault: Message | None = None
    pilot: Pilot | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        shapes = {self.allowed.shape, (len(self.keys), len(self.controls))}
        is_on_map = self.cells is None or (
            self.map is not None
            and (self.cells.shape, self.cells.dtype.kind) == ((self.n_states, 2), "i")
            and ((self.cells >= -1) & (self.cells < (len(self.map), len(self.map[0])))).all()
        )
        if (
            shapes != {(self.n_states, self.n_actions)}
            or self.allowed.dtype != bool
            or not is_on_map
        ):
            raise Refusal("its `{name}` is missing, or doesn't fit the rest", name="world")

    @property
    def gives(self) -> Gives:
        if isinstance(self.source, Simulator):
            return Gives.STEPS | Gives.PLAY
        return Gives.PLAY if self.source else Gives(0)

    @property
    def merges(self) -> bool:
        """Whether states that behave differently may look alike to the learner."""
        return self.observes or self.bins is not None

    @cached_property
    def available(self) -> Bools:
        return read_only(self.allowed)

    @cached_property
    def has_marks(self) -> bool:
        """Whether each label has a last part that lists its actions, to tell like ones apart."""
        return all(isinstance(x, tuple) and str(x[-1:])[2:3] == "#" for x in self.states or ())

    @property
    def part_names(self) -> Sequence[str]:
        return self.axes[:-1] if self.has_marks else self.axes

    def plain_labels(self) -> list[Any]:
        labels: list[Any] = list(self.states or ())
        return [x[0] if len(x) == 2 else x[:-1] for x in labels] if self.has_marks else labels

    def key(self, observation: Any) -> Any:
        return self.bins.key(observation) if self.bins else frozen(observation)

    def reordered(self, states: Ints, actions: Ints) -> Self:
        """`states` and `actions` list the present numbers in the new order."""

        def picked(values: Sequence[Any], order: Ints) -> list[Any]:
            return [values[place] for place in order.tolist()] if len(values) else []

        labels: Sequence[Label] = self.states or ()
        controls = picked(self.controls, actions)
        return replace(
            self,
            states=Labels(picked(labels, states), picked(originals_of(labels), states)),
            actions=Labels(picked(self.actions, actions), controls),
            keys=picked(self.keys, states),
            examples=picked(self.examples, states),
            controls=controls,
            allowed=self.allowed[np.ix_(states, actions)],
            cells=None if self.cells is None else self.cells[states],
        )
