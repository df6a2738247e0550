"""Writes the functions that stand between a compiled walker and a simulator's own.

Compiled code holds a state as a row of floats. The states that the pilot met show what to make
of that row: a number, or tuples, lists and arrays of numbers.
"""

from collections.abc import Iterator, Sequence
from itertools import count
from typing import Any

import numpy as np

from mcframe._util.errors import Refusal
from mcframe.learn.kernel.compiled_walker import Glue
from mcframe.worlds.sampled.walkers import SimulatorWalker

MOST_PARTS, EXAMPLES = 100, 2000
SOURCE = """
def unpack(row):
    return {state}

def pack(row, value):
    {pack}

def advance(row, action, rng):
    outcome = step(unpack(row), {action}, rng)
    if {ends}:
        return float(outcome[1]), True
    pack(row, outcome[0])
    return float(outcome[1]), False

def draw_start(row, rng):
    {start}

def look(state, row):
    value = {observed}
    {pack_seen}
    code = 0
    {offer}
    return code
"""
OFFER = "for action in actions(unpack(state)): code = code * 1000003 + hash(action) + 1"


def glue_for(walker: SimulatorWalker) -> Glue:
    """`walker` has taken some steps. A Refusal says why there can be no glue."""
    source, catalog = walker.source, walker.catalog
    names: dict[str, Any] = {"__name__": "simulator", "np": np, **vars(source)}
    states = [*walker.starts, *catalog.examples[:: 1 + len(catalog.examples) // EXAMPLES]]
    state, seen = (
        _Shape(states, names),
        _Shape([*map(source.observe or (lambda s: s), states)], names),
    )
    action, action_code = _actions(catalog.controls, names)
    text = SOURCE.format(
        state=state.expression,
        pack="\n    ".join(state.statements),
        action=action,
        ends="outcome[2]" if 3 in walker.sizes else "False",
        start="pack(row, start(rng))" if callable(source.start) else "pass",
        observed="observe(unpack(state))" if source.observe else "state",
        pack_seen="\n    ".join(
            seen.statements
            if source.observe
            else [f"row[{n}] = value[{n}]" for n in range(seen.size)]
        ),
        offer=OFFER if catalog.varies else "",
    )
    exec(text, names)
    functions = {name: names[name] for name in Glue._fields[:5]}
    return Glue(**functions, action_code=action_code, n_parts=state.size, n_seen=seen.size)


class _Shape:
    """`expression` makes a value from `row`, and `statements` write `value` into `row`."""

    def __init__(self, examples: Sequence[Any], names: dict[str, Any]) -> None:
        self.names, self.statements, self.places = names, list[str](), count()
        self.expression = self._part(examples, "value", False)
        self.size = next(self.places)

    def _part(self, examples: Sequence[Any], path: str, is_float: bool) -> str:
        first = examples[0]
        if all(isinstance(one, int | float | np.number | np.bool_) for one in examples):
            return self._number(examples, path, is_float)
        if not (
            isinstance(first, tuple | list | np.ndarray)
            and all(type(one) is type(first) and len(one) == len(first) > 0 for one in examples)
            and getattr(first, "ndim", 1) == 1
        ):
            raise Refusal(
                "only numbers compile, and tuples, lists or arrays of them with one length, not "
                "{found!r:.60}",
                found=first,
            )
        self.statements.append(f"if len({path}) != {len(first)}: raise ValueError")
        inner = ", ".join(self._parts(examples, path))
        if isinstance(first, np.ndarray):
            kind = np.result_type(*{one.dtype for one in examples}).type
            return f"np.array([{inner}], np.{kind.__name__})"
        if isinstance(first, list):
            return f"[{inner}]"
        if type(first) is tuple:
            return f"({inner},)"
        self.names[name := f"Kind{len(self.names)}"] = type(first)
        return f"{name}({inner})"

    def _parts(self, examples: Sequence[Any], path: str) -> Iterator[str]:
        # A list holds one type of number.
        is_float = not isinstance(examples[0], tuple) and any(map(_has_float, examples))
        for n, column in enumerate(zip(*examples, strict=True)):
            yield self._part(column, f"{path}[{n}]", is_float)

    def _number(self, examples: Sequence[Any], path: str, is_float: bool) -> str:
        if (n := next(self.places)) >= MOST_PARTS:
            raise Refusal("a state has over {most} numbers", most=MOST_PARTS)
        self.statements.append(f"row[{n}] = {path}")
        if is_float or _has_float(examples):
            return f"float(row[{n}])"
        if all(isinstance(one, bool | np.bool_) for one in examples):
            self.statements.append(f"if row[{n}] != 0 and row[{n}] != 1: raise ValueError")
            return f"bool(row[{n}])"
        self.statements.append(
            f"if abs(row[{n}]) > 2.0**52 or row[{n}] != int(row[{n}]): raise ValueError"
        )
        return f"int(row[{n}])"


def _has_float(values: Sequence[Any]) -> bool:
    return any(isinstance(value, float | np.floating) for value in values)


def _actions(controls: Sequence[Any], names: dict[str, Any]) -> tuple[str, Any]:
    """How compiled code gets an action from its code, and how Python gives an action that code."""
    if all(type(one) is int or isinstance(one, np.integer) for one in controls):
        return "int(action)", _whole
    if all(type(one) is int or isinstance(one, float) for one in controls):
        return "action", float
    names["controls"] = tuple(controls)
    return "controls[int(action)]", names["controls"].index


def _whole(action: Any) -> float:
    return float(int(str(action)))
