"""Splits a log's rows into episodes, and tells those that ended from those that were cut."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import bdtrc

from mcframe._util.arrays import Bools, Ints
from mcframe._util.errors import Refusal
from mcframe.messages import Message
from mcframe.storage.logs.columns import Columns, Part


def split_into_episodes(columns: Columns) -> tuple[Ints, Bools]:
    """The episodes' offsets, and whether each ended. It leaves `columns` in that order."""
    by_row = str(columns.log.episode).casefold() == "row"
    names = [] if by_row else columns.find("episode")
    is_last = _sorted_into_episodes(columns, names) if names else None
    terminated, truncated = columns.flags("terminated"), columns.flags("truncated")
    done = columns.flags("done") if terminated is None else None
    marks = [flags for flags in (terminated, truncated, done) if flags is not None]
    stops = np.logical_or.reduce(marks) if marks else np.zeros(columns.rows, np.bool_)
    if by_row:
        return np.arange(columns.rows + 1), np.ones(columns.rows, np.bool_)
    if is_last is None:
        is_last = _split_by_marks(columns, stops)
    columns.check(stops & ~is_last, Message("its episode stops here, but has later rows."))
    lasts = np.flatnonzero(is_last)
    offsets = np.append(0, lasts + 1)
    if terminated is not None:
        return offsets, terminated[lasts]
    ended = np.ones(len(lasts), np.bool_) if done is None else done[lasts]
    if truncated is not None:
        return offsets, ended & ~truncated[lasts]
    return offsets, ended & ~_cut_by_length(np.diff(offsets), ended, columns.log.ends)


def _sorted_into_episodes(columns: Columns, names: list[Any]) -> Bools:
    """Whether each row is its episode's last. Episodes go by their names, so any order will do."""
    keys = [_ranks(part) for name in names for part in columns.filled(name)]
    steps = _steps(columns)
    is_same, is_rising = np.ones(columns.rows - 1, np.bool_), True
    for key in [*keys, *steps]:
        is_rising = is_rising and not (is_same & (key[1:] < key[:-1])).any()
        is_same &= key[1:] == key[:-1]
    if not is_rising:
        columns.reorder(order := np.lexsort([*keys, *steps][::-1]))
        keys, steps = [key[order] for key in keys], [step[order] for step in steps]
    is_last = np.append(np.logical_or.reduce([key[1:] != key[:-1] for key in keys]), True)
    for step in steps:
        is_repeated = np.append(False, ~is_last[:-1] & (step[1:] == step[:-1]))
        columns.check(is_repeated, Message("its episode has this step twice."))
    return is_last


def _split_by_marks(columns: Columns, stops: Bools) -> Bools:
    if not stops.any():
        raise Refusal(
            "It doesn't show where its episodes stop. That needs a column `episode`, or one named "
            "`terminated` that is true at each end. Its columns are: {found}. Name another with "
            "--set 'episode = COLUMN', or make each row an episode with --set 'episode = row'.",
            found=[f"{column!s:.40}" for column in columns.frame.columns[:60]],
        )
    for step in _steps(columns):
        columns.check(
            np.append(False, ~stops[:-1] & (step[1:] <= step[:-1])),
            Message("its step doesn't follow the one before, and there is no column `episode`."),
        )
    return np.append(stops[:-1], True)


def _steps(columns: Columns) -> list[Part]:
    """None or one: numbers, or times."""
    for name in columns.find("step")[:1]:
        column = columns.frame[name]
        if not pd.api.types.is_numeric_dtype(column.dtype):
            times = pd.to_datetime(column, format="ISO8601", errors="coerce", utc=True)
            if not times.iloc[columns.order].hasnans:
                return [times.to_numpy("datetime64[ns]")[columns.order]]
        part = columns.filled(name)[0]
        if part.dtype == object:
            is_date = column.astype(str).str.match(r"\s*\d+[-./]\d+[-./]\d").to_numpy(bool)
            cause = Message(
                "`{name}` must be a number, or a time written like 2026-01-31 09:00.",
                name=str(name),
            )
            columns.check((is_date & times.isna().to_numpy())[columns.order], cause)
        return [columns.numbers([name]) if part.dtype == object else part]
    return []


def _ranks(part: Part) -> Part:
    """A shorter name comes first, so that ep9 comes before ep10."""
    if part.dtype != object:
        return part
    codes, names = pd.factorize(part)
    order = sorted(range(len(names)), key=[(len(str(x)), str(x)) for x in names].__getitem__)
    return np.asarray(np.argsort(order)[codes])


def _cut_by_length(lengths: Ints, stopped: Bools, ends: str | None) -> Bools:
    """A time limit shows as more episodes at the longest length than just below it."""
    longest = int(lengths.max())
    at_limit, span = stopped & (lengths == longest), max(2, longest // 5)
    n, near = int(at_limit.sum()), int((stopped & (lengths >= longest - span)).sum())
    if ends is None and longest > 1 and n and bdtrc(n - 1, near, 1 / (1 + span)) < 0.01:
        raise Refusal(
            "{n:,} of its {total:,} episodes stop after just {longest:,} steps, and no column says "
            "whether they ended or were cut. Give --set 'ends = cut' if a time limit stopped them, "
            "or --set 'ends = real' if nothing could have followed.",
            n=n,
            total=len(lengths),
            longest=longest,
        )
    return np.asarray(at_limit & (ends == "cut"))
