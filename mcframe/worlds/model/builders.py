"""From lists of outcomes to a Model's flat arrays."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from mcframe._util.errors import Refusal

OutcomeTable = Mapping[Any, Mapping[Any, Iterable[Sequence[Any]]]]
OUTCOME_FIELDS = ("probability", "next_state", "reward", "ends")


def flatten_outcomes(table: OutcomeTable, start: Any) -> dict[str, Any]:
    if not (isinstance(table, Mapping) and all(isinstance(row, Mapping) for row in table.values())):
        raise Refusal("Outcomes are a dict by state of dicts by action; a terminal's is empty.")
    numbered = {state: number for number, state in enumerate(table)}
    actions = list(dict.fromkeys(action for row in table.values() for action in row))
    offsets, flat = [0], []
    for state, row in table.items():
        for action in actions:
            try:
                for probability, to, reward, *rest in row.get(action, ()):
                    [ends] = rest or [False]
                    if ends not in (True, False, None):
                        raise ValueError
                    flat.append((probability, numbered[to], reward, bool(ends)))
            except KeyError as error:
                raise Refusal(
                    "State {state} leads to {to}, which is no state. A terminal one is written "
                    "{to}: {{}}.",
                    state=repr(state),
                    to=str(error),
                ) from None
            except (TypeError, ValueError):
                raise Refusal(
                    "The outcomes of state {state}, action {action} must be a list of "
                    "(probability, next state, reward), each with or without a fourth part, ends.",
                    state=repr(state),
                    action=repr(action),
                ) from None
            offsets.append(len(flat))
    if not flat:
        raise Refusal("A model needs at least one outcome.")
    if start is None:
        live = [state for state, row in table.items() if row]
        start = dict.fromkeys(live, 1 / len(live))
    chances = start if isinstance(start, Mapping) else {start: 1.0}
    if strays := [state for state in chances if state not in numbered]:
        raise Refusal("The start {state} is no state.", state=repr(strays[0]))
    columns = dict(zip(OUTCOME_FIELDS, zip(*flat, strict=True), strict=True))
    starts = [chances.get(state, 0.0) for state in table]
    return dict(columns, actions=actions, states=list(table), start=starts, offsets=offsets)
