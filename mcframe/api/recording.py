"""`record`: an environment that writes down what is played in it."""

import os
import warnings
import weakref
from pathlib import Path
from typing import Any

from mcframe.storage.logs.writing import LogWriter

_TAKES: "weakref.WeakSet[Take]" = weakref.WeakSet()


def record(env: Any, path: str | os.PathLike[str]) -> Any:
    """`env`, wrapped so that each episode is added to a log as soon as it stops.

    It may be any object with Gymnasium's `reset` and `step`. An episode that is left early, by
    `reset`, by `close` or at the program's end, is marked as cut.
    """
    writer = LogWriter(path)
    if writer.move:
        warnings.warn(str(writer.move), RuntimeWarning, stacklevel=2)
    if not any(kind.__module__ == "gymnasium.core" for kind in type(env).__mro__):
        return Recorder(env, writer)
    # Gymnasium's own wrappers take only its own kind.
    from gymnasium import Wrapper

    recorder: Any = object.__new__(type("Recorder", (Recorder, Wrapper), {}))
    Wrapper.__init__(recorder, env)
    Recorder.__init__(recorder, env, writer)
    return recorder


def finish_episodes(path: str | os.PathLike[str]) -> None:
    """A loop that cuts its own episodes leaves the last one unwritten, until its program ends."""
    for take in _TAKES:
        if take.writer.path.resolve() == Path(path).expanduser().resolve():
            take.stop(ended=False)


class Take:
    """The episode that is being played."""

    def __init__(self, writer: LogWriter) -> None:
        self.writer = writer
        self.states: list[Any] = []
        self.actions: list[Any] = []
        self.rewards: list[float] = []
        _TAKES.add(self)

    def stop(self, ended: bool) -> None:
        if self.rewards:
            self.writer.write(self.writer.rows(self.states, self.actions, self.rewards, ended))
        self.states, self.actions, self.rewards = self.states[-1:], [], []

    def close(self) -> None:
        self.stop(ended=False)
        self.writer.close()


class Recorder:
    def __init__(self, env: Any, writer: LogWriter) -> None:
        self.env, self._take = env, Take(writer)
        weakref.finalize(self, self._take.close)

    def reset(self, *arguments: Any, **keywords: Any) -> Any:
        self._take.stop(ended=False)
        answer = self.env.reset(*arguments, **keywords)
        has_info = isinstance(answer, tuple) and len(answer) == 2 and isinstance(answer[1], dict)
        self._take.states = [self._take.writer.cell(answer[0] if has_info else answer)]
        return answer

    def step(self, action: Any) -> Any:
        take, answer = self._take, self.env.step(action)
        state, reward, terminated, truncated, _ = answer
        take.states.append(take.writer.cell(state))
        take.actions.append(take.writer.cell(action))
        take.rewards.append(float(reward))
        if terminated or truncated:
            take.stop(bool(terminated))
        return answer

    def close(self) -> None:
        self._take.close()
        getattr(self.env, "close", lambda: None)()

    def __getattr__(self, name: str) -> Any:
        if name == "env" or name.startswith("_"):
            raise AttributeError(name)
        return getattr(self.env, name)
