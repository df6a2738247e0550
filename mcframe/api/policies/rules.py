"""Policies for a world whose states aren't all known: each is a rule, asked as states are met."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, cast

import numpy as np

from mcframe._util.arrays import Floats
from mcframe._util.errors import InputError, Refusal, message_of
from mcframe.api.policies.loading import as_result, is_path, is_uniform, load_policy, load_q
from mcframe.learn.settings import Rule
from mcframe.messages import translatable
from mcframe.results.acting import Actor
from mcframe.storage.tables.policies import read_policy_rows
from mcframe.worlds.names import key_of
from mcframe.worlds.sampled.catalog import Catalog, label_of, with_mark
from mcframe.worlds.sampled.pilot import is_complete
from mcframe.worlds.sampled.values import flat, frozen
from mcframe.worlds.sampled.world import Sampled
from mcframe.worlds.world import World, sampled_of

NO_STATES = translatable("The policy has none of this world's states, such as {state}.")


class Guess(list[float]):
    """What a run or a table does in a state that it doesn't know: the first action."""


def rules_for(
    tables: Mapping[str, Any], world: World
) -> tuple[dict[str, float | Floats], dict[str, Rule]]:
    """For each table that was given: its numbers in the states known so far, and its rule."""
    known = _known(world)
    read: dict[str, float | Floats] = {}
    rules: dict[str, Rule] = {}
    for name, source in tables.items():
        if name == "initial_q":
            read[name] = q = load_q(source, world)
            if isinstance(q, np.ndarray):
                rules[name] = partial(_by_table, known, _rows(known, q), 0.0)
        elif name != "initial_policy" or not is_uniform(source):
            rules[name] = policy_rule(source, world)
            read[name] = _tabulated(rules[name], known)
        else:
            read[name] = _tabulated(_uniform, known)
    return read, rules


def policy_rule(source: Any, world: World) -> Rule:
    known = _known(world)
    if is_uniform(source):
        return _uniform
    if callable(source):
        return partial(_by_function, source, known)
    if (result := as_result(source)) and sampled_of(result.world):
        return _Learned(result._new_actor(known.source), known)
    if isinstance(source, Mapping) and not is_complete(known):
        return partial(_by_function, partial(_looked_up, source), known)
    if is_path(source) and (not is_complete(known) or known.bins):
        return _Listed(read_policy_rows(Path(source), known.part_names), known)
    return partial(_by_table, known, _rows(known, load_policy(source, world)), None)


def _known(world: World) -> Sampled:
    return cast(Sampled, world.model)


def _tabulated(rule: Rule, known: Sampled) -> Floats:
    table = np.zeros(known.allowed.shape)
    for state in np.flatnonzero(~known.terminal).tolist():
        offer = np.flatnonzero(known.allowed[state]).tolist()
        table[state, offer] = rule(known.examples[state], [known.controls[a] for a in offer])
    return table


def _seen(known: Sampled, state: Any) -> Any:
    observe = getattr(known.source, "observe", None)
    return observe(state) if observe else state


def _uniform(state: Any, actions: Sequence[Any]) -> Sequence[float]:
    return [1 / len(actions)] * len(actions)


def _only(action: Any, actions: Sequence[Any]) -> list[float]:
    key = frozen(action)
    return [float(frozen(other) == key) for other in actions]


def _looked_up(table: Mapping[Any, Any], state: Any) -> Any:
    return table[key] if (key := frozen(state)) in table or "*" not in table else table["*"]


def asked(choose: Callable[[Any], Any], state: Any) -> Any:
    try:
        return choose(state)
    except InputError:
        raise
    except Exception as error:
        raise Refusal(
            "The policy failed in the state {state!r:.100}. {cause}",
            state=state,
            cause=message_of(error),
        ) from error


def _by_function(
    choose: Callable[[Any], Any], known: Sampled, state: Any, actions: Sequence[Any]
) -> Sequence[float]:
    """It gives an action, its name or index, or a probability for each action."""
    if len(actions) == 1:
        return [1.0]
    choice = asked(choose, state)
    if not isinstance(choice, Mapping) and any(row := _only(choice, actions)):
        return row
    named = dict(zip(known.actions, known.controls, strict=True))
    if not any(isinstance(frozen(one), int | float) for one in known.controls):
        named |= dict(enumerate(known.controls))  # type: ignore[arg-type]
    shares: Iterable[tuple[Any, Any]]
    if isinstance(choice, Mapping):
        shares = choice.items()
    elif np.ndim(choice) == 1 and len(choice) in (len(actions), known.n_actions):
        shares = zip(
            actions if len(choice) == len(actions) else known.controls, choice, strict=True
        )
    else:
        shares = {frozen(choice): 1.0}.items()
    by_action = {frozen(named.get(frozen(action), action)): share for action, share in shares}
    with suppress(TypeError, ValueError):
        chances = np.array([by_action.get(frozen(action), 0) for action in actions], np.float64)
        if chances.min() >= 0 and abs(chances.sum() - 1) < 1e-5:
            return [*chances / chances.sum()]
    raise Refusal(
        "In the state {state!r:.100} the policy gave {found!r:.60}, and the actions there are "
        "{actions:.200}.",
        state=state,
        found=choice,
        actions=", ".join(map(str, actions)),
    )


class _Learned:
    """A run's probabilities where it has seen the state, and else what `act` does."""

    def __init__(self, actor: Actor, known: Sampled) -> None:
        self.actor, self.own, self.parts = actor, _known(actor.world), known.part_names
        # The run may have known an action only by its name.
        named = zip(known.controls, known.actions, strict=True)
        self.names = {frozen(one): name for one, name in named if actor.number(one) < 0}
        if len(self.names) == known.n_actions and max(map(actor.number, known.actions)) < 0:
            raise Refusal("It has other actions than {actions}.", actions=[*known.actions[:20]])

    def __call__(self, state: Any, actions: Sequence[Any]) -> Sequence[float]:
        key = self.actor.key(self.own, state, self.parts)
        actions = [self.names.get(frozen(action), action) for action in actions]
        if (row := self.actor.chances(key, actions)).any():
            return [*row]
        sure = _only(self.actor.among(key, actions), actions)
        return sure if self.actor.chooser.action(key, None) is not None else Guess(sure)


def _rows(known: Sampled, table: Floats) -> dict[Any, Floats]:
    return dict(zip(known.keys, table, strict=True))


def _by_table(
    known: Sampled,
    rows: Mapping[Any, Floats],
    fill: float | None,
    state: Any,
    actions: Sequence[Any],
) -> Sequence[float]:
    """`fill` stands for what the table lacks. A policy has none."""
    row = rows.get(known.key(_seen(known, state)), ())
    by_action = dict(zip(map(frozen, known.controls), row, strict=False))
    found = [by_action.get(frozen(action), fill or 0.0) for action in actions]
    if fill is None and abs(sum(found) - 1) > 1e-5:
        raise Refusal(
            "The policy has no allowed action for the state {state!r:.100}. For a world whose "
            "states aren't listed, give a function, a saved run, or a table from --policy-out.",
            state=state,
        )
    return found


class _Listed:
    """A table by labels. In a state that it lacks it acts as `Result.act` does."""

    def __init__(self, rows: dict[Any, dict[Any, float]], known: Sampled) -> None:
        self.rows, self.known = rows, known
        self.labels = dict(zip(known.keys, Catalog.of(known).labels, strict=True))
        self.names = dict(zip(map(frozen, known.controls), known.actions, strict=True))
        listed = {key[: len(key_of(next(iter(self.labels.values()))))] for key in rows} | {*rows}
        if key_of("*") not in rows and not any(key_of(x) in listed for x in self.labels.values()):
            raise Refusal(NO_STATES, state=next(iter(self.labels.values())))

    def __call__(self, state: Any, actions: Sequence[Any]) -> Sequence[float]:
        key = self.known.key(seen := _seen(self.known, state))
        label = self.labels.get(key, label_of(self.known.bins, key, seen))
        names = [key_of(self.names.get(frozen(action), str(action))) for action in actions]
        for typed in chain((with_mark(label, actions), label, "*"), self._nearest(key)):
            if row := self.rows.get(key_of(typed)):
                if abs(sum(found := [row.get(name, 0.0) for name in names]) - 1) < 1e-5:
                    return found
                if typed is label:
                    raise Refusal(
                        "In the state {state!r:.100} the policy gave {found!r:.60}, and the "
                        "actions there are {actions:.200}.",
                        state=state,
                        found=" ".join(map(str, flat([*row]))),
                        actions=", ".join(map(str, actions)),
                    )
        return Guess(_only(actions[0], actions))

    def _nearest(self, key: Any) -> Iterator[Any]:
        """The table's states, from the nearest bin outward."""
        if not (bins := self.known.bins):
            return
        places = [
            {
                key_of(bins.label([*key[:part], n, *key[part + 1 :]])[part]): n
                for n in range(len(cuts) + 1)
            }
            if cuts is not None
            else {key_of(key[part]): 0}
            for part, cuts in enumerate(bins.cuts)
        ]
        here = [0 if cuts is None else part for part, cuts in zip(key, bins.cuts, strict=True)]

        def distance(state: Any) -> float:
            there = (
                own.get(key_of(part), np.inf) for own, part in zip(places, state, strict=False)
            )
            return sum((a - b) ** 2 for a, b in zip(there, here, strict=False))

        yield from (state for state in sorted(self.rows, key=distance) if distance(state) < np.inf)
