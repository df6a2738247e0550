"""`log:FILE` and `minari:ID`: episodes that were already played."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from mcframe.plugin import InputError, Log, Option, words

OPTIONS = [
    Option("state", None, "The state's column, or several with commas between.", type=str),
    Option("action", None, "The action's column.", type=str),
    Option("reward", None, "The reward's column.", type=str),
    Option("episode", None, "The episode's column, or `row` if each row is one.", type=str),
    Option("step", None, "The column that orders an episode's rows.", type=str),
    Option("next_state", None, "The next state's column or columns.", type=str),
    Option("terminated", None, "The column that is true where an episode ended.", type=str),
    Option("truncated", None, "The column that is true where an episode was cut.", type=str),
    Option("probability", None, "The column with the chance of the action taken.", type=str),
    Option("ends", None, "How the longest episodes stopped.", type=str, choices=("cut", "real")),
    Option("bins", None, "For the floats in a state, as --bins takes them.", type=str),
]


def log(
    argument: str,
    state: str | None,
    action: str | None,
    reward: str | None,
    episode: str | None,
    step: str | None,
    next_state: str | None,
    terminated: str | None,
    truncated: str | None,
    probability: str | None,
    ends: str | None,
    bins: str | None,
) -> Log:
    columns = dict(locals())
    return Log(columns.pop("argument"), **columns)


def minari(argument: str) -> Log:
    """It only reads what is on this computer, and never makes the dataset's environment."""
    try:
        from minari import load_dataset
    except ImportError:
        raise InputError(
            words('minari: needs Minari. In the clone of mcframe, run: pip install ".[minari]"')
        ) from None
    try:
        dataset = load_dataset(argument, download=False)
    except FileNotFoundError:
        raise InputError(
            words(
                "No Minari dataset {name} is on this computer. See `minari list local`.",
                name=argument,
            )
        ) from None
    episodes = [*map(_columns, dataset.iterate_episodes())]
    names = episodes[0] if episodes else ()
    return Log({name: np.concatenate([own[name] for own in episodes]) for name in names})


def _columns(episode: Any) -> dict[str, Any]:
    """An episode has one more observation than steps."""
    columns = {
        "episode": np.full(len(episode.rewards), episode.id),
        "reward": episode.rewards,
        "terminated": episode.terminations,
        "truncated": episode.truncations,
    }
    for k, part in enumerate(_parts(episode.observations), 1):
        columns |= {f"state {k}": part[:-1], f"next state {k}": part[1:]}
    return columns | {f"action {k}": part for k, part in enumerate(_parts(episode.actions), 1)}


def _parts(values: Any) -> list[Any]:
    if isinstance(values, Mapping):
        values = tuple(values[key] for key in sorted(values))
    if isinstance(values, tuple):
        return [part for own in values for part in _parts(own)]
    return [*np.asarray(values).reshape(len(values), -1).T]
