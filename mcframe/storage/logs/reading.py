"""From a log's table to its world: states and actions are numbered, and floats are binned."""

import math
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mcframe._util.arrays import Floats, Ints
from mcframe._util.errors import Refusal
from mcframe.messages import Message
from mcframe.storage.logs.columns import Columns, Part, as_numbers, is_blank
from mcframe.storage.logs.splitting import split_into_episodes
from mcframe.storage.tables.frames import read_frame
from mcframe.worlds.log.episodes import UNKNOWN, Episodes
from mcframe.worlds.log.world import Log, Logged
from mcframe.worlds.process import MAX_REWARD, Labels
from mcframe.worlds.sampled.bins import (
    MOST,
    USUAL_CELLS,
    Bins,
    Cuts,
    bins_text,
    chosen_bins,
    parsed_bins,
)
from mcframe.worlds.sampled.catalog import MOST_ACTIONS, MOST_PAIRS, MOST_STATES, label_of

MOST_BYTES, MOST_ROWS = 2**30, 30_000_000
# The edges of bins come from at most so many rows.
SAMPLE_ROWS = 20_000
STEPS_A_PAIR = 50


def open_log(log: Log) -> Logged:
    columns = _columns(log)
    state_names, action_names = columns.find("state", True), columns.find("action", True)
    reward_names = columns.find("reward", True)
    offsets, ended = split_into_episodes(columns)
    rewards, probabilities = _rewards(columns, reward_names), _probabilities(columns)
    actions, controls = _actions([p for name in action_names for p in columns.filled(name)])
    seen = [_whole(part) for name in state_names for part in columns.filled(name)]
    seen = seen or [np.zeros(columns.rows, np.int8)]
    known, after = _last_observations(columns, state_names, seen, offsets[1:] - 1)
    parts = [np.concatenate(both) for both in zip(seen, after, strict=True)] if after else seen
    bins = _bins(log.bins, seen, len(controls))
    states, keys = _numbered(_binned(parts, bins))
    _check_size(len(keys), len(controls))
    last_states = np.full(len(ended), UNKNOWN, np.int32)
    last_states[known] = states[columns.rows :]
    own = states[: columns.rows]
    halves = _halves(seen, bins, own) if bins else None
    episodes = Episodes(offsets, own, actions, rewards, last_states, ended, probabilities, halves)
    goes_on = np.bincount(episodes.states, minlength=len(keys)) > 0
    goes_on[last_states[known[~ended[known]]]] = True
    examples = [one if len(one) > 1 else one[0] for one in _examples(parts, states, len(keys))]
    labels = [label_of(bins, key, example) for key, example in zip(keys, examples, strict=True)]
    is_named = len(state_names) == len(seen) and (len(seen) > 1 or log.state is not None)
    return Logged(
        log=log,
        episodes=episodes,
        observations=seen if bins else (),
        source=None,
        gamma=1.0 if log.gamma is None else log.gamma,
        states=Labels(labels, examples),
        actions=Labels(controls, controls),
        axes=[*map(str, state_names)] if is_named else (),
        keys=keys if bins else examples,
        examples=examples,
        controls=controls,
        allowed=np.repeat(goes_on[:, None], len(controls), axis=1),
        bins=bins,
        fault=None if log.gamma is not None or ended.all() else _needs_gamma(int((~ended).sum())),
    )


def _needs_gamma(n_cut: int) -> Message:
    return Message(
        "This log has {n:episode|episodes} cut short, so it needs a discount. Give one, such as "
        "--gamma 0.95, or --gamma 1 if episodes would have ended in time.",
        n=n_cut,
    )


def _columns(log: Log) -> Columns:
    if isinstance(log.table, str | os.PathLike):
        frame = read_frame(Path(os.path.expanduser(log.table)), MOST_BYTES)  # noqa: PTH111
        first_line = frame.attrs["first_line"]
    else:
        try:
            frame, first_line = pd.DataFrame(log.table), None
        except (TypeError, ValueError):
            raise Refusal(
                "A log is a DataFrame or a file's path, not {found!r:.60}.", found=log.table
            ) from None
        if any(name and name not in frame.columns for name in frame.index.names):
            frame = frame.reset_index(allow_duplicates=True)
    if (
        frame.empty
        or len(frame) > MOST_ROWS
        or not (columns := Columns(frame, log, first_line)).rows
    ):
        raise Refusal("A log needs from 1 to {most:,} rows.", most=MOST_ROWS)
    return columns


def _actions(parts: list[Part]) -> tuple[Ints, list[Any]]:
    """Words that differ only in letter case are one action, in its commonest spelling."""
    numbers, rows = _numbered(parts)
    # A float32 of 79.99 stands for 79.99, and not for 79.98999786.
    is_short = [part.dtype == np.float32 for part in parts]
    rows = [
        tuple(
            float(str(np.float32(x))) if short and isinstance(x, float) else x
            for x, short in zip(row, is_short, strict=True)
        )
        for row in rows
    ]
    keys = [
        tuple(x.casefold() if isinstance(x, str) and len(x) > 1 else x for x in row) for row in rows
    ]
    if len(set(keys)) < len(keys):
        commonest = {keys[n]: n for n in np.bincount(numbers).argsort(kind="stable")}
        kept, renumbered = np.unique([commonest[key] for key in keys], return_inverse=True)
        numbers, rows = renumbered.astype(np.int32)[numbers], [rows[n] for n in kept]
    return numbers, [row if len(row) > 1 else row[0] for row in rows]


def _rewards(columns: Columns, names: list[Any]) -> Floats:
    rewards, name = columns.numbers(names), str(names[0])
    columns.check(np.isnan(rewards), Message("`{name}` is blank.", name=name))
    too_large = Message("`{name}` must be from -{most:g} to {most:g}.", name=name, most=MAX_REWARD)
    columns.check(np.abs(rewards) > MAX_REWARD, too_large)
    return rewards


def _probabilities(columns: Columns) -> Floats | None:
    if not (names := columns.find("probability")):
        return None
    if np.isnan(chances := columns.numbers(names)).all():
        return None
    is_fit = (chances > 0) & (chances <= 1 + 1e-9)
    columns.check(~is_fit, Message("`{name}` must be above 0, and at most 1.", name=str(names[0])))
    return chances


def _last_observations(
    columns: Columns, state_names: list[Any], seen: list[Part], lasts: Ints
) -> tuple[Ints, list[Part]]:
    """The episodes that say where their last step led, and the parts of those states."""
    if columns.log.next_state is not None:
        names = columns.find("next_state")
    else:
        found = [
            columns.named(f"next_{name}") or columns.named(f"{name}_next") for name in state_names
        ]
        names = [name for own in found for name in own] if all(found) else []
        if not (names or columns.named("state")):
            names = columns.named("next_state")
    after = columns.parts(names)
    if not (state_names and after) or is_blank(after[0]).all():
        return np.zeros(0, np.int64), []
    if len(after) != len(seen):
        raise Refusal(
            "Its states have {n:part|parts}, and its next states {other:,}. Name the columns of "
            "those with --set 'next_state = …', or leave them out with --set 'next_state = none'.",
            n=len(seen),
            other=len(after),
        )
    is_given, is_known = ~is_blank(after[0]), np.ones(len(lasts), np.bool_)
    is_known &= is_given[lasts]
    is_given[lasts] = False
    for k, own in enumerate(seen):
        if own.dtype != object:
            # An end is often written as a word, or left blank.
            after[k] = as_numbers(after[k])
            is_known &= ~is_blank(after[k][lasts])
        differs = (after[k][:-1] != own[1:]) & is_given[:-1]
        if own.dtype.kind == "f":
            differs[differs] = ~np.isclose(after[k][:-1][differs], own[1:][differs], 1e-6, 0)
        columns.check(differs, Message("its next state isn't the state of its episode's next row."))
    return np.flatnonzero(is_known), [_whole(part[lasts[is_known]]) for part in after]


def _whole(part: Part) -> Part:
    """1.0 is the same state as 1."""
    if part.dtype.kind != "f":
        return part
    is_whole = ((part == np.trunc(part)) & (np.abs(part) < 2**53)).all()
    return part.astype(np.int64 if is_whole else np.float64, copy=False)


def _bins(asked: Any, seen: list[Part], n_actions: int) -> Bins | None:
    """By default, as many as leave each pair enough steps, and about equally full.

    A part that takes only a few values is kept whole, and so is a state with no floats.
    """
    rows = len(seen[0])
    chosen = np.random.default_rng(0).choice(rows, min(rows, SAMPLE_ROWS), replace=False)
    sample = [part[chosen] for part in seen]
    if asked is not None:
        observations = zip(*(part.tolist() for part in sample), strict=True)
        return chosen_bins(parsed_bins(bins_text(asked)), [*map(list, observations)])
    sizes = np.array([len(pd.unique(part)) for part in sample], np.float64)
    kinds = np.array([part.dtype.kind for part in sample])
    is_cut = (sizes > MOST) & (kinds != "O")
    if "f" not in kinds[is_cut]:
        return None
    cells = min(USUAL_CELLS, rows / (STEPS_A_PAIR * n_actions)) / sizes[~is_cut].prod()
    count = int(np.clip(cells ** (1 / is_cut.sum()), 2, MOST))
    cuts = (_quantiles(x, count) if cut else None for x, cut in zip(sample, is_cut, strict=True))
    return Bins(tuple(cuts))


def _quantiles(values: Part, count: int) -> Cuts:
    """As short decimals. Each lies above a value, so the least one can have a bin of its own."""
    distinct = np.unique(values := values[np.isfinite(values)])
    places = np.searchsorted(distinct, np.quantile(values, np.arange(1, count) / count), "right")
    cuts = np.unique(distinct[places.clip(max=len(distinct) - 1)])
    digits = 1 - math.floor(math.log10(np.diff(cuts, prepend=distinct[0]).min()))
    return tuple(round(float(cut), digits) + 0.0 for cut in cuts)


def _halves(seen: list[Part], bins: Bins, states: Ints) -> Ints:
    """For each step, a bit for each of the first eight binned parts."""
    halves, n = np.zeros(len(states), np.uint8), np.bincount(states).clip(1)
    parts = [part for part, cuts in zip(seen, bins.cuts, strict=True) if cuts is not None]
    for bit, part in enumerate(parts[:8]):
        halves |= (part > (np.bincount(states, part) / n)[states]).view(np.uint8) << bit
    return halves


def _binned(parts: list[Part], bins: Bins | None) -> list[Part]:
    cuts = bins.cuts if bins else [None] * len(parts)
    return [
        part if own is None else np.searchsorted(own, part, "right")
        for own, part in zip(cuts, parts, strict=True)
    ]


def _numbered(parts: Sequence[Part]) -> tuple[Ints, list[tuple[Any, ...]]]:
    """A number for each row, and the distinct rows in their sorted order."""
    numbers, distinct = _sorted_codes(parts[0])
    for part in parts[1:]:
        codes, values = _sorted_codes(part)
        numbers, distinct = _sorted_codes(numbers * np.int64(values) + codes)
    _check_size(distinct, 1)
    return numbers, _examples([*map(_whole, parts)], numbers, distinct)


def _sorted_codes(part: Part) -> tuple[Ints, int]:
    codes, values = pd.factorize(part)
    if part.dtype == object:
        order = sorted(range(len(values)), key=lambda n: (isinstance(values[n], str), values[n]))
        return np.argsort(order).astype(np.int32)[codes], len(values)
    return values.argsort().argsort().astype(np.int32)[codes], len(values)


def _examples(parts: Sequence[Part], numbers: Ints, distinct: int) -> list[tuple[Any, ...]]:
    rows = np.zeros(distinct, np.int64)
    rows[numbers] = np.arange(len(numbers))
    return [*zip(*(part[rows].tolist() for part in parts), strict=True)]


def _check_size(n_states: int, n_actions: int) -> None:
    if n_states > MOST_STATES or n_actions > MOST_ACTIONS or n_states * n_actions > MOST_PAIRS:
        raise Refusal(
            "It has too many states or actions for a table, which takes {states:,} states, "
            "{actions:,} actions and {pairs:,} pairs. Name fewer columns, or bin them, as with "
            "--set 'bins = 4,4'.",
            states=MOST_STATES,
            actions=MOST_ACTIONS,
            pairs=MOST_PAIRS,
        )
