"""Every outcome of a function that simulates one step."""

import linecache
import traceback
from array import array
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from functools import partial
from itertools import chain, islice
from math import hypot, inf
from numbers import Real
from operator import eq, itemgetter
from typing import Any

import numpy as np

from mcframe._util.errors import Refusal, message_of
from mcframe.messages import Message, translatable
from mcframe.worlds.model.from_step.branching import (
    Branching,
    Distribution,
    Mistake,
    Stop,
    Unhashable,
)
from mcframe.worlds.model.from_step.determinism_check import Differs, Watch, first_line, is_users
from mcframe.worlds.model.from_step.growth import StateLimits, sample_states
from mcframe.worlds.model.from_step.labelling import natural_order, short_repr
from mcframe.worlds.model.from_step.tabulating import Tables
from mcframe.worlds.process import MAX_PAIRS, MAX_REWARD

MAX_ACTIONS, MAX_CALLS = 100_000, 50_000_000
# After so many calls random play looks ahead, and limits are checked at least this often.
MANY_CALLS = 200_000
NONE: Any = object()

Expansion = tuple[Sequence[Any], list[Distribution]]

BAD_ACTIONS = translatable(
    "`actions` must be a list of hashable values, or a function of the state that returns one. It "
    "gave {given}."
)


class _Numbers(dict[Any, int]):
    """Numbers values in the order in which they are first asked for."""

    def __init__(self) -> None:
        self.listed: list[Any] = []

    def __missing__(self, value: Any) -> int:
        self[value] = number = len(self.listed)
        self.listed.append(value)
        return number


class Search:
    """Calls `step` down every branch of every pair that a start can reach, breadth first.

    `function`, `state` and `action` say what is being called, for an error to name.
    """

    def __init__(self, step: Any, actions: Any, start: Any, axes: Sequence[str]) -> None:
        if not callable(step):
            raise Refusal(
                "`step` must be a function of (state, action, rng), not {given}.",
                given=short_repr(step),
            )
        self.step, self.actions, self.start, self.axes = step, actions, start, axes
        self.function, self.state, self.action = step, NONE, NONE
        self.rng = Branching()
        self.watch = Watch(self.rng, [step, actions, start])
        self.rng.tables = Tables(self.rng, self.watch)
        self.states, self.all_actions = _Numbers(), _Numbers()
        self.limits = StateLimits(self.states.listed, axes)
        self.starts: Distribution = {}
        # The states that an episode can go on from. The first `n_done` are expanded.
        self.queue: list[int] = []
        self.queued: set[int] = set()
        self.n_done = self.n_cleared = self.costliest = 0
        self.n_pairs: list[int] = []
        self.pair_action: list[int] = []
        self.sizes: list[int] = []
        self.next_state: list[int] = []
        self.probability, self.reward = array("d"), array("d")
        self.ends = bytearray()
        # An Enum is both callable and a list.
        self.is_listed = isinstance(actions, Iterable) or not callable(actions)

    def run(self) -> None:
        try:
            try:
                self._search()
            except (Stop, Exception):
                # Chance from elsewhere can be the cause of any other fault.
                self._check_generators()
                raise
        except (Stop, Exception) as error:
            raise self.refusal(error) from (None if isinstance(error, Stop) else error)

    def refusal(self, error: BaseException) -> Refusal:
        """The error with the user's line, the state and the action."""
        frames = [place for place in traceback.walk_tb(error.__traceback__) if is_users(place[0])]
        line = (frames[-1][0].f_code.co_filename, frames[-1][1]) if frames else None
        if isinstance(error, Stop):
            line, cause = error.line or line, error.message
            if not isinstance(error, Mistake):
                cause = Message(
                    "{cause} Or use `mcframe.Simulator`, which takes the same arguments and learns "
                    "from samples, with no exact model.",
                    cause=cause,
                )
        elif isinstance(error, AttributeError) and error.obj is self.rng:
            cause = Message(
                "`rng` has no `{method}`. It has the finite methods of Python's random.Random and "
                "of numpy's Generator. For other draws, use `mcframe.Simulator`.",
                method=error.name,
            )
        else:
            cause = message_of(error)
        if self.action is not NONE:
            state, action = short_repr(self.state), short_repr(self.action)
            cause = Message(
                "In state {state}, with action {action}: {cause}",
                state=state,
                action=action,
                cause=cause,
            )
        elif self.state is not NONE:
            cause = Message("In state {state}: {cause}", state=short_repr(self.state), cause=cause)
        if not (line := line or first_line(self.function)):
            return Refusal(cause.template, **cause.values)
        source = linecache.getline(*line).strip()
        return Refusal(
            "{file}:{line}:\n    {text}\n{fault}",
            file=line[0],
            line=line[1],
            text=source,
            fault=cause,
        )

    def _search(self) -> None:
        if self.is_listed:
            self.function, self.actions = None, _listed(self.actions)
            for action in self.actions:
                self.all_actions[action]
        self.starts = self.watch.repeated(self._starts)
        self._enqueue([self.states[state] for state in self.starts])
        rng, listed, next_check, has_sampled = self.rng, self.states.listed, 1_000, False
        for number in self.queue:
            before = rng.calls
            self._record(*self._expanded(listed[number]))
            self.costliest = max(self.costliest, rng.calls - before)
            self.n_done += 1
            self.state = self.action = NONE
            if len(listed) >= self.limits.due:
                self.limits.check(listed[-1])
            if rng.calls >= next_check:
                next_check = rng.calls + min(rng.calls, MANY_CALLS)
                self._check_generators()
                if rng.calls > MANY_CALLS and not has_sampled:
                    has_sampled = True
                    known = listed[0], listed[self.queue[-1]]
                    sample_states(self.step, self._actions_of, known, self.axes)
                self._check_cost()
        self._check_generators()

    def _starts(self) -> Distribution:
        self.function, self.state, self.action = self.start, NONE, NONE
        if callable(self.start):
            return self.rng.distribution(self.start, self.rng)
        if isinstance(self.start, Mapping):
            if chances := {state: p for state, p in self.start.items() if p != 0}:
                return chances
            raise Mistake(Message("A model's `start` must be probabilities that sum to 1."))
        try:
            return {self.start: 1.0}
        except TypeError:
            raise Stop(
                Message(
                    "`start` must be a state, a dict of probabilities or a function of rng, not "
                    "{given}. Write a state as a tuple, and a choice of starts as `lambda rng: "
                    "rng.choice(starts)`.",
                    given=short_repr(self.start),
                )
            ) from None

    def _expanded(self, state: Any) -> Expansion:
        try:
            return self.watch.repeated(partial(self._expand, state))
        except Unhashable as error:
            # A wrong shape, such as Gymnasium's five values, is the better thing to say.
            _outcome(error.result)
            raise
        except Differs as differs:
            if isinstance(differs.first, tuple):
                (actions, first), (others, second) = differs.first, differs.second
                if actions != others:
                    self.function, self.action = self.actions, NONE
                else:
                    index = list(map(eq, first, second)).index(False)
                    # NaN differs from itself, and is better refused as a reward.
                    self._regular(actions[index], first[index])
            raise

    def _expand(self, state: Any) -> Expansion:
        self.function, self.state, self.action = self.actions, state, NONE
        actions = self.actions if self.is_listed else _listed(self.actions(state))
        self.function = self.step
        fields = list(getattr(state, "__dict__", {}).items())
        found: list[Distribution] = []
        try:
            self.rng.distributions(self.step, state, actions, found)
        finally:
            self.action = actions[len(found)] if len(found) < len(actions) else NONE
        if fields and any(vars(state).get(name) is not value for name, value in fields):
            raise Stop(
                Message(
                    "This changed the state that it was given. Return a new one, such as a tuple "
                    "or a frozen dataclass."
                )
            )
        return actions, found

    def _record(self, actions: Sequence[Any], found: list[Distribution]) -> None:
        self.n_pairs.append(len(actions))
        if not actions:
            if self.state in self.starts:
                self.function = self.actions
                raise Mistake(Message("Episodes can't start in a terminal state."))
            return
        try:
            to, rewards, ends = _columns(found, MAX_REWARD)
        except (TypeError, ValueError, LookupError, OverflowError):
            # Outcomes with and without `ends`, or a faulty one.
            found = [self._regular(*pair) for pair in zip(actions, found, strict=True)]
            to, rewards, ends = _columns(found, inf)
        numbers = list(map(self.states.__getitem__, to))
        self.pair_action += map(self.all_actions.__getitem__, actions)
        self.sizes += map(len, found)
        self.probability.fromlist([*chain.from_iterable(map(dict.values, found))])
        self.next_state += numbers
        self.reward.fromlist(rewards)
        self.ends += ends
        if 1 in ends:
            numbers = [number for number, end in zip(numbers, ends, strict=True) if not end]
        self._enqueue(numbers)

    def _regular(self, action: Any, found: Distribution) -> Distribution:
        self.action = action
        regular: Distribution = {}
        for result, probability in found.items():
            outcome = _outcome(result)
            regular[outcome] = regular.get(outcome, 0.0) + probability
        return regular

    def _enqueue(self, numbers: list[int]) -> None:
        if not self.queued.issuperset(numbers):
            fresh = sorted(set(numbers) - self.queued)
            self.queue += fresh
            self.queued.update(fresh)

    def _actions_of(self, state: Any) -> Sequence[Any]:
        actions = self.actions if self.is_listed else self.actions(state)
        return actions if isinstance(actions, list | tuple | range) else _listed(actions)

    def _check_cost(self) -> None:
        """The states that wait should cost what the others did, the costliest aside."""
        usual = (self.rng.calls - self.costliest) / self.n_done
        expected = self.rng.calls + usual * (len(self.queue) - self.n_done)
        if expected > MAX_CALLS:
            part = self.limits.most_varied()
            raise Stop(
                Message(
                    "This world would take more than {most:,} calls, at about {each:,} for each "
                    "state. Move draws into helpers marked with @mcframe.tabulated, return the "
                    "mean of a random reward, or keep fewer states. {part}",
                    most=MAX_CALLS,
                    each=round(usual),
                    part=part,
                )
            )
        if len(self.states) * len(self.all_actions) > MAX_PAIRS:
            raise Stop(
                Message(
                    "A world needs from 1 to {most:,} pairs of state and action.", most=MAX_PAIRS
                )
            )

    def _check_generators(self) -> None:
        """If one has moved, does the latest work again to find where. Another thread may draw."""
        latest = self.queue[self.n_cleared : self.n_done + 1]
        self.n_cleared = self.n_done
        if not self.watch.have_moved():
            return
        place = self.function, self.state, self.action
        states = [self.states.listed[number] for number in latest]
        self.rng.tables = Tables(self.rng, self.watch)
        works: list[Callable[[], object]] = [partial(self._expand, state) for state in states]
        for work in [self._starts, *works]:
            with suppress(Stop, Exception):
                work()
            if self.watch.have_moved():
                self.rng.tables = Tables(self.rng, self.watch)
                self.watch.refuse_if_drawing(work)
        self.function, self.state, self.action = place


def _listed(actions: Any) -> Sequence[Any]:
    if type(actions) is range and not actions[MAX_ACTIONS:]:
        return actions
    if not (actions is None or isinstance(actions, Iterable)):
        raise Mistake(Message(BAD_ACTIONS, given=short_repr(actions)))
    listed = [] if actions is None else list(islice(actions, MAX_ACTIONS + 1))
    if len(listed) > MAX_ACTIONS:
        raise Stop(Message("A state can have at most {most:,} actions.", most=MAX_ACTIONS))
    if isinstance(actions, set | frozenset):
        return [listed[index] for index in natural_order(listed)]
    try:
        return list(dict.fromkeys(listed))
    except TypeError:
        raise Mistake(Message(BAD_ACTIONS, given=short_repr(listed))) from None


def _outcome(result: Any) -> tuple[Any, float, bool]:
    if not (isinstance(result, tuple) and len(result) in (2, 3)):
        raise Mistake(
            Message(
                "`step` must return (next state, reward) or (next state, reward, ends), not "
                "{value}.",
                value=short_repr(result),
            )
        )
    to, reward, ends = (*result, False)[:3]
    if not (isinstance(reward, Real | Decimal | np.bool_) and abs(float(reward)) <= MAX_REWARD):
        raise Mistake(
            Message(
                "The reward, which comes second, must be a number within ±{most:g}, not {value}.",
                value=short_repr(reward),
                most=MAX_REWARD,
            )
        )
    if not isinstance(ends, Hashable) or ends not in (True, False, None):
        raise Mistake(
            Message(
                "The third value says whether the episode ends, so it must be True or False, not "
                "{value}.",
                value=short_repr(ends),
            )
        )
    return to, float(reward), bool(ends)


def _columns(found: list[Distribution], most: float) -> tuple[Iterable[Any], list[float], bytes]:
    """The next states, rewards and ends, if the outcomes are plainly right and of one length."""
    outcomes = list(chain.from_iterable(found))
    [size] = set(map(len, outcomes))
    rewards = list(map(itemgetter(1), outcomes))
    ends = list(map(itemgetter(2), outcomes)) if size == 3 else []
    if not (size <= 3 and {*ends} <= {True, False} and hypot(*rewards) <= most):
        raise ValueError
    return map(itemgetter(0), outcomes), rewards, bytes(map(bool, ends)) or bytes(len(outcomes))
