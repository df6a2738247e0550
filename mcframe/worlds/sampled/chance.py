"""The `rng` that a simulator gets when it runs as plain Python."""

import random
from collections.abc import Callable
from functools import wraps
from typing import Any

import numpy as np

from mcframe._util.errors import Refusal
from mcframe.worlds.sampled.draws import Draws

ALL_64 = 2**64 - 1
# Each step has a stream of its own, so that two episodes with one seed keep the same luck even
# where they draw different amounts.
STEP_STRIDE = 0x2545F491


class _Scalar(Draws):
    """wyrand, as in `learn.kernel.rng`, on a plain int, which Python is quicker with."""

    counter = 0

    def random(self) -> float:
        self.counter = count = (self.counter + 0xA0761D6478BD642F) & ALL_64
        product = count * (count ^ 0xE7037ED1A0B428DB)
        return (((product >> 64 ^ product) & ALL_64) >> 11) * 2.0**-53


class Chance(np.random.Generator):
    """One number at a time comes from `Draws`, and anything else from numpy or from `random`.

    It is a Generator, so that other libraries take it too.
    """

    def __init__(self) -> None:
        super().__init__(np.random.PCG64(0))
        self._scalar = _Scalar()
        self._standard: random.Random | None = None
        self._seed = 0
        self.has_vectors = False

    def begin_step(self, seed: int, t: int) -> None:
        """numpy's generator is slow to seed, so only where it `has_vectors` is it each step."""
        self._scalar.counter = self._seed = seed = seed + t * STEP_STRIDE
        self._standard = None
        if self.has_vectors or not t:
            state = {
                "state": seed * 0x9E3779B97F4A7C15F39CC0605CEDC835 % 2**128,
                "inc": 2 * seed + 1,
            }
            self.bit_generator.state = self._seeded = _PCG | {"state": state}

    def has_used_numpy(self) -> bool:
        return bool(self.bit_generator.state["state"] != self._seeded["state"])

    def triangular(self, *given: Any, **named: Any) -> Any:
        if len(given) > 1 and not named.keys() & {"mode", "right"}:
            raise Refusal(
                "`random` and numpy take the arguments of `triangular` in different orders. Name "
                "them: low, high and mode, or left, mode and right."
            )
        if named.keys() & {"left", "right", "size"}:
            return super().triangular(*given, **named)
        return self._library().triangular(*given, **named)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name in ("seed", "getstate", "setstate"):
            raise AttributeError(name)
        return getattr(self._library(), name)

    def _library(self) -> random.Random:
        self._standard = self._standard or random.Random(self._seed)
        return self._standard


def _method(name: str) -> Callable[..., Any]:
    """A `size`, or an array for a number, is a TypeError in `Draws`, and goes to the library."""
    scalar = getattr(_Scalar, name)
    numpys = getattr(np.random.Generator, name, None)

    @wraps(scalar)
    def method(self: Chance, *given: Any, **named: Any) -> Any:
        try:
            # numpy's further positional argument is `size`, where ours has another meaning.
            if len(given) > POSITIONAL.get(name, 3):
                raise TypeError
            return scalar(self._scalar, *given, **named)
        except TypeError:
            if numpys:
                return numpys(self, *given, **named)
            return getattr(self._library(), name)(*given, **named)

    return method


_PCG: dict[str, Any] = {"bit_generator": "PCG64", "has_uint32": 0, "uinteger": 0}
POSITIONAL = {"choice": 1, "integers": 2, "choices": 2}
_SHARED = [name for name in vars(Draws) if not name.startswith("_")]
for _name in _SHARED:
    setattr(Chance, _name, _method(_name))
