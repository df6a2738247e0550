"""Writes a log an episode at a time, so that a crash keeps the episodes that were finished."""

import csv
import io
import json
import os
import re
import warnings
from collections.abc import Iterable, Sequence
from itertools import chain, repeat
from pathlib import Path
from typing import Any, Self

import numpy as np

from mcframe._util import files
from mcframe._util.errors import Refusal
from mcframe.messages import Message
from mcframe.storage.run_saver import unused_beside
from mcframe.storage.tables.frames import read_frame
from mcframe.storage.tables.policies import inert
from mcframe.worlds.sampled.values import flat, is_single

HEADINGS = ("episode", "step", "state", "action", "reward", "next_state", "terminated", "truncated")
_OURS = re.compile(rb'(\xef\xbb\xbf)?episode,step,state,action|\{"episode": 0, "step"|PAR1')


class LogWriter:
    """CSV, or JSON lines or Parquet by the suffix. Parquet is kept as CSV until it is closed.

    An older log at `path` is kept under another name, which `move` tells. No other file is touched.
    """

    def __init__(self, path: str | os.PathLike[str], has_probabilities: bool = False) -> None:
        self.path, self.episodes = Path(path).expanduser(), 0
        self.move: Message | None = None
        self.kind = self.path.suffix.lower()
        self.headings = (*HEADINGS, *["probability"] * has_probabilities)
        files.check_destination(self.path)
        if self.kind in (".xlsx", ".gz", ".zip"):
            raise Refusal(
                "A log is written as .csv, .jsonl or .parquet, not {path}.", path=str(path)
            )
        if head := files.head(self.path, 64):
            if not _OURS.match(head):
                raise Refusal(
                    "{path} holds something other than a log from mcframe, and is left as it is.",
                    path=str(path),
                )
            kept = self.path.resolve().replace(unused_beside(self.path))
            self.move = Message(
                "{path} held a log, which is kept as {kept}.", path=str(path), kept=str(kept)
            )
        self._text_path = self.path
        if self.kind == ".parquet":
            self._text_path = unused_beside(self.path.with_suffix(".csv"))
        self._text_path.write_bytes(b"")
        if not self._is_json:
            self.write([self.headings])

    @property
    def _is_json(self) -> bool:
        return self.kind in (".jsonl", ".ndjson", ".json")

    def rows(
        self,
        states: Sequence[Any],
        actions: Sequence[Any],
        rewards: Sequence[float],
        ended: bool,
        probabilities: Sequence[float] = (),
    ) -> Iterable[tuple[Any, ...]]:
        """The next episode's, from `cell`s. `states` may have one more: where it stopped."""
        going_on, number = [False] * (len(rewards) - 1), self.episodes
        self.episodes += bool(rewards)
        flags = [*going_on, ended], [*going_on, not ended]
        steps = range(len(rewards)), states, actions, rewards, [*states[1:], None]
        return zip(repeat(number), *steps, *flags, *[probabilities] * bool(probabilities))

    def cell(self, value: Any) -> Any:
        """A state or an action, as it is now: a number, a text, or its parts in brackets."""
        parts = [value] if type(value) is int else flat(value)
        if type(value) is not int and not is_single(value):
            return parts if self._is_json else f"({', '.join(map(repr, parts))})"
        return inert(parts[0]) if isinstance(parts[0], str) and not self._is_json else parts[0]

    def write(self, rows: Iterable[Sequence[Any]]) -> None:
        if self.kind == ".parquet" and self._text_path == self.path:
            # An environment may be played again after it was closed.
            self._text_path = unused_beside(self.path.with_suffix(".csv"))
            read_frame(self.path, 2**62).to_csv(self._text_path, index=False)
        text = io.StringIO()
        if self._is_json:
            records = (dict(zip(self.headings, row, strict=True)) for row in rows)
            text.writelines(json.dumps(record) + "\n" for record in records)
        else:
            csv.writer(text, lineterminator="\n").writerows(rows)
        # One write, to a file that is closed at once, leaves no episode half written.
        with self._text_path.open("ab") as file:
            file.write(text.getvalue().encode("utf-8", "backslashreplace"))

    def close(self) -> None:
        if self._text_path != self.path:
            with files.replacing(self.path) as file:
                read_frame(self._text_path, 2**62).to_parquet(file)
            self._text_path.unlink()
            self._text_path = self.path

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def write_log(
    path: str | os.PathLike[str],
    episodes: Iterable[Iterable[Sequence[Any]]],
    *,
    ended: bool | Iterable[bool],
) -> None:
    """Write episodes, each a list of (state, action, reward), as a log that `log:FILE` reads.

    `ended` says whether they ended, or were only cut: once for all, or for each episode.
    """
    is_one = isinstance(ended, bool | np.bool_ | int)
    flags = repeat(ended) if is_one else chain(ended, [None])  # type: ignore[arg-type]
    with LogWriter(path) as writer:
        if writer.move:
            warnings.warn(str(writer.move), RuntimeWarning, stacklevel=2)
        for number, (episode, has_ended) in enumerate(zip(episodes, flags, strict=False), 1):
            if has_ended is None:
                raise Refusal("`ended` must be True or False, or have one for each episode.")
            try:
                steps = [(writer.cell(s), writer.cell(a), float(r)) for s, a, r in episode]
            except (TypeError, ValueError):
                raise Refusal(
                    "Episode {n:,} isn't a list of (state, action, reward).", n=number
                ) from None
            if steps:
                states, actions, rewards = zip(*steps, strict=True)
                writer.write(writer.rows(states, actions, rewards, bool(has_ended)))
