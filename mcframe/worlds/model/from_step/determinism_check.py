"""Whether a simulator takes all its chance from `rng`, and the line where it doesn't."""

import inspect
import os
import pickle
import random
import sys
from collections.abc import Callable, Iterable
from types import FrameType
from typing import Any, TypeVar

import numpy as np

from mcframe._util.inspecting import generators_in, is_library
from mcframe.messages import Message, translatable
from mcframe.worlds.model.from_step.branching import NOT_REPEATABLE, Branching, Stop

# The calls that are made again under watch: the first ones, and then a share of the rest.
FIRST_WATCHED, SHARE_WATCHED = 1_000, 0.01
SEEDING = random.Random.seed.__code__

_T = TypeVar("_T")
Line = tuple[str, int]

OTHER_GENERATOR = translatable(
    "This takes chance from another generator than `rng`, so its probabilities can't be found. "
    "Use `rng.random()`, `rng.choice` or `rng.choices`, and pass `rng` on to helpers."
)


class Differs(Stop):
    def __init__(self, first: Any, second: Any) -> None:
        super().__init__(NOT_REPEATABLE)
        self.first, self.second = first, second


class Watch:
    """Generators that the functions can reach are watched all the time, and the rest by sample."""

    def __init__(self, rng: Branching, functions: Iterable[object]) -> None:
        self.rng, self.spent = rng, 0
        shared = [random.random.__self__, np.random.get_bit_generator()]  # type: ignore[attr-defined]
        own = generators_in(functions)
        self.generators = {*shared, *(one for one in own if not isinstance(one, Branching))}
        self.marks = self._marks()

    def repeated(self, work: Callable[[], _T]) -> _T:
        """Does the work and, if it falls in the sample, does it again to the same result."""
        result = work()
        if self.spent <= FIRST_WATCHED + SHARE_WATCHED * self.rng.calls:
            before = self.rng.calls
            again = _profiled(work)
            self.spent += 1 + self.rng.calls - before
            if again != result:
                raise Differs(result, again)
        return result

    def have_moved(self) -> bool:
        """Whether any generator was drawn from since this was last asked."""
        before, self.marks = self.marks, self._marks()
        return before != self.marks

    def refuse_if_drawing(self, work: Callable[[], object]) -> None:
        """Follows the work line by line, which is slow, to find the one that draws."""
        line: Line | None = None

        def trace(frame: FrameType, event: str, _: Any) -> Any:
            nonlocal line
            if not is_users(frame):
                return None
            if self.have_moved():
                raise Stop(Message(OTHER_GENERATOR), line)
            line = frame.f_code.co_filename, frame.f_lineno
            return trace

        previous = sys.gettrace()
        sys.settrace(trace)
        try:
            work()
        finally:
            sys.settrace(previous)

    def _marks(self) -> list[object]:
        return [
            g.getstate() if isinstance(g, random.Random) else pickle.dumps(g.state)
            for g in self.generators
        ]


def is_users(frame: FrameType) -> bool:
    module = frame.f_globals.get("__name__") or ""
    return not (is_library(module) or module.startswith("mcframe.worlds.model."))


def first_line(function: Any) -> Line | None:
    code = getattr(inspect.unwrap(getattr(function, "func", function)), "__code__", None)
    return (code.co_filename, code.co_firstlineno) if code else None


def _profiled(work: Callable[[], _T]) -> _T:
    # Another profiler may be one that can't be put back.
    if sys.getprofile() is not None:
        return work()
    sys.setprofile(_refuse_outside_chance)
    try:
        return work()
    finally:
        sys.setprofile(None)


def _refuse_outside_chance(frame: FrameType, event: str, called: Any) -> None:
    """A generator that is made afresh takes its seed from the system."""
    if called is os.urandom or (frame.f_code is SEEDING and frame.f_locals["a"] is None):
        raise Stop(Message(OTHER_GENERATOR))
