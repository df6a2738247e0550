"""What a plugin declares beside its function: options, which become flags, and tables."""

import keyword
import math
from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass
from numbers import Integral, Real
from typing import Any, Literal

from mcframe._util.errors import PluginError, Refusal
from mcframe.messages import Message, translatable

Value = int | float | bool | str | None
_LARGEST = {int: 2**63 - 1, float: 1e100}
_TYPES = {
    int: translatable("a whole number"),
    float: translatable("a number"),
    bool: translatable("true or false"),
    str: translatable("a word"),
}


@dataclass(frozen=True, kw_only=True)
class Setup:
    """All that a default may depend on. `options` holds the plugin's options declared earlier.

    A world `is_large` if the least default budget can't give each pair 100 full episodes.
    Unless it `has_model`, the counts are of the states met so far, and it counts as large.
    `ends` is whether episodes can end, `has_chance` whether a step can have several outcomes, and
    `merges` whether bins or `observe` merge states.
    """

    n_states: int
    n_pairs: int
    gamma: float
    length: int
    tail: int
    steps: int
    textbook: bool
    options: Mapping[str, Any]
    is_large: bool = False
    has_model: bool = True
    ends: bool = True
    has_chance: bool = True
    merges: bool = False


@dataclass(frozen=True)
class Option:
    """A setting, such as `epsilon_end`, which becomes the flag `--epsilon-end`.

    `default` is a value, or a function of the `Setup`. `type` is needed only where the default
    doesn't show it. `low` and `high` are both allowed values.
    """

    name: str
    default: Value | Callable[[Setup], Value]
    help: str
    _: KW_ONLY
    type: Any = None
    low: float | None = None
    high: float | None = None
    choices: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        _check_name(self.name)
        if self.type is None:
            object.__setattr__(self, "type", type(self.default))
        if self.type not in _TYPES:
            raise PluginError(
                "The option {name} needs type=int, float, bool or str.", name=self.name
            )
        if not all(isinstance(text, str) for text in (self.help, *self.choices)):
            raise PluginError(
                "The help and the choices of the option {name} must be text.", name=self.name
            )

    @property
    def flag(self) -> str:
        return "--" + self.name.rstrip("_").replace("_", "-")

    def checked(self, value: object) -> Any:
        """`value` as this option's type, or an error that says what is allowed."""
        if self.type in _LARGEST:
            return self._number(value)
        if not isinstance(value, self.type):
            raise self._refusal(Message(_TYPES[self.type]), value)
        if self.choices and value not in self.choices:
            raise self._refusal(Message("one of {choices}", choices=self.choices), value)
        return value

    def _number(self, value: Any) -> Any:
        low = -_LARGEST[self.type] if self.low is None else self.low
        high = _LARGEST[self.type] if self.high is None else self.high
        whole = isinstance(value, Integral) or (isinstance(value, float) and value.is_integer())
        if isinstance(value, bool) or not (whole if self.type is int else isinstance(value, Real)):
            raise self._refusal(Message(_TYPES[self.type]), value)
        number: Any = value
        if not low <= number <= high:
            if self.high is None and number < low:
                raise self._refusal(Message("at least {low:,}", low=low), value)
            kind = Message(_TYPES[self.type])
            raise self._refusal(
                Message("{kind} from {low:,} to {high:,}", kind=kind, low=low, high=high), value
            )
        return self.type(value)

    def _refusal(self, wanted: Message, value: object) -> Refusal:
        found: object
        if isinstance(value, int) and value.bit_length() > 128:
            found = Message("a number of {n:,} digits", n=math.floor(math.log10(abs(value))) + 1)
        else:
            found = f"{value!r:.60}"
        return Refusal(
            "{flag} must be {wanted}, not {found}.", flag=self.flag, wanted=wanted, found=found
        )


@dataclass(frozen=True)
class Table:
    """An array that a plugin keeps from one episode to the next, filled with `fill` at first.

    It has an entry `per` "pair" (by state, then action), "state", "key" (of a visit strategy) or
    "step" (of an episode), or it has a fixed number of entries. `fill` gives its type too.
    """

    name: str
    per: Literal["pair", "state", "key", "step"] | int
    fill: float | int | bool = 0.0

    def __post_init__(self) -> None:
        _check_name(self.name)
        if self.per not in ("pair", "state", "key", "step") and not isinstance(self.per, int):
            raise PluginError(
                "The table {name} needs per='pair', 'state', 'key', 'step' or a size.",
                name=self.name,
            )


def _check_name(name: str) -> None:
    if keyword.iskeyword(name):
        raise PluginError(
            "{name!r} is a Python keyword. Name it {name}_; its flag is --{name}.", name=name
        )
    if not (name.isidentifier() and name.isascii() and name.islower() and name[0] != "_"):
        raise PluginError(
            "{name!r} must be a lower-case Python name, such as step_size.", name=name
        )
