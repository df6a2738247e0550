"""From a world of named states to its Model."""

import numpy as np

from mcframe.messages import translatable
from mcframe.worlds.language.source import Place, hint
from mcframe.worlds.language.spec import Spec
from mcframe.worlds.model.model import MAX_OUTCOMES, Model
from mcframe.worlds.process import MAX_PAIRS


def compile_named(spec: Spec) -> Model:
    states = {name.word: number for number, name in enumerate(spec.names["states"])}
    named = dict.fromkeys(action for _, action in spec.lines)
    actions = {action: number for number, action in enumerate(named)}
    _check_names(spec, states)
    _check_size(spec, len(states), len(actions))

    counts = np.zeros((len(states), len(actions)), np.int32)
    # A table of amounts and their chances for each outcome, in the order of the pairs.
    tables, chances, targets = [], [], []
    step = np.array(spec.step)
    for state, action in sorted(spec.lines, key=lambda pair: (states[pair[0]], actions[pair[1]])):
        for target, chance, reward in spec.lines[state, action][1]:
            if chance:
                tables.append(np.array(reward) if reward else step)
                chances.append(chance)
                targets.append(states[target.word])
                counts[states[state], actions[action]] += len(tables[-1])
    sizes = [len(table) for table in tables]
    amounts, shares = np.concatenate(tables).T

    starts = counts.any(axis=1)
    if "start" in spec.names:
        starts = np.isin(np.arange(len(states)), [states[s.word] for s in spec.names["start"]])
    return Model(
        gamma=spec.gamma,
        actions=list(actions),
        states=list(states),
        start=starts / starts.sum(),
        offsets=np.append(0, counts.cumsum()),
        probability=np.repeat(chances, sizes) * shares,
        next_state=np.repeat(np.array(targets, np.int32), sizes),
        reward=amounts,
        ends=np.zeros(len(amounts), np.bool_),
    )


def _check_names(spec: Spec, states: dict[str, int]) -> None:
    starts, terminals = spec.names.get("start", []), spec.names.get("terminal", [])
    origins = [origin for origin, _ in spec.lines.values()]
    targets: list[Place] = [o.state for _, outcomes in spec.lines.values() for o in outcomes]
    for name in (*starts, *terminals, *origins, *targets):
        if name.word not in states:
            raise name.error(
                "`{name}` isn't listed in `states`\n{hint}",
                name=name.word,
                hint=hint(name.word, states),
            )
    ending, acting = ({name.word for name in names} for names in (terminals, origins))
    for names, code in (
        (
            origins,
            translatable(
                "`{name}` is terminal, so no action is taken there\nDrop this line, or take the "
                "state out of `terminal`."
            ),
        ),
        (
            starts,
            translatable(
                "`{name}` is terminal, so no episode starts there\nTake it out of `start`, or out "
                "of `terminal`."
            ),
        ),
    ):
        for name in names:
            if name.word in ending:
                raise name.error(code, name=name.word)
    for name in spec.names["states"]:
        if name.word not in ending and name.word not in acting:
            raise name.error(
                "the state `{name}` has no line\nGive it an action, or list it in `terminal` if "
                "episodes end there.",
                name=name.word,
            )
    if not acting:
        raise spec.first["terminal"].error(
            "every state is terminal\nAdd a state with an action, as in: high wait -> high reward 1"
        )


def _check_size(spec: Spec, n_states: int, n_actions: int) -> None:
    place = spec.first["states"]
    if n_states * n_actions > MAX_PAIRS:
        raise place.error(
            "{states:,} states times {actions:,} actions pass the limit of {most:,} pairs\nLet "
            "the states share the names of their actions.",
            states=n_states,
            actions=n_actions,
            most=MAX_PAIRS,
        )
    rewards = (o.reward or spec.step for _, outcomes in spec.lines.values() for o in outcomes)
    if sum(map(len, rewards)) > MAX_OUTCOMES:
        raise place.error(
            "this world has more outcomes than the limit of {most:,}\nEach amount of a random "
            "reward is an outcome, on every line that pays it. Use fewer.",
            most=MAX_OUTCOMES,
        )
