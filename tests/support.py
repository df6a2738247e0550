"""What many tests share."""

import json
import os
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path

import numpy as np

import mcframe
from mcframe.api.preparing import prepare
from mcframe.learn.growing import new_learner
from mcframe.plugin.registry import installed

ROOT = Path(__file__).parents[1]
COMMAND = [sys.executable, "-m", "mcframe"]


def strict_json(text):
    def refuse(constant):
        raise ValueError(f"{constant} isn't JSON")

    return json.loads(text, parse_constant=refuse)


def process(command, *words, env=(), **keywords):
    words = [*COMMAND, *command.split(), *map(str, words)]
    environment = {**os.environ, **dict(env)}
    return subprocess.run(words, capture_output=True, encoding="utf-8", env=environment, **keywords)


def started(command, *words):
    words = [*COMMAND, *command.split(), *map(str, words)]
    return subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE, encoding="utf-8")


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.005)


def outcomes(model, state, action):
    """The probability of each (next state, reward) of a pair."""
    pair = state * model.n_actions + action
    found = defaultdict(float)
    for k in range(*model.offsets[pair : pair + 2]):
        found[int(model.next_state[k]), round(float(model.reward[k]), 9)] += model.probability[k]
    return dict(found)


def learner_of(world, **settings):
    job = prepare(mcframe.load_world(world), settings, installed())
    learner = new_learner(job.world.model, job.settings)
    learner.compile()
    return learner


def played(world, **settings):
    """Each episode of a real run, as (state, action, reward) steps, with the snapshot after it."""
    learner = learner_of(world, **settings)
    while not learner.clock.is_over():
        learner.advance(learner.clock.steps + 1)
        episode, n = learner.episode, learner.episode.n_steps
        actions = learner.action_index.actions(episode.states[:n], episode.actions[:n])
        steps = zip(
            episode.states[:n].tolist(), actions.tolist(), episode.rewards[:n].tolist(), strict=True
        )
        yield list(steps), learner.snapshot()


def numbers_of(result):
    """All of a run's JSON that one seed must always give."""
    fields = result if isinstance(result, dict) else result.to_dict()
    return {name: value for name, value in fields.items() if name not in ("seconds", "settings")}


def chain(rewards, gamma=1.0):
    """States in a row, each with one action, and then the end."""
    table = {state: {"go": [(1, state + 1, reward)]} for state, reward in enumerate(rewards)}
    return mcframe.Model.from_outcomes({**table, len(rewards): {}}, gamma=gamma, start=0)


def gambler(goal=100, heads=0.4):
    """Sutton and Barto, Example 4.3. Each capital has its own stakes."""
    table = {
        capital: {
            stake: [
                (heads, capital + stake, float(capital + stake == goal)),
                (1 - heads, capital - stake, 0),
            ]
            for stake in range(1, min(capital, goal - capital) + 1)
        }
        for capital in range(goal + 1)
    }
    return mcframe.Model.from_outcomes(table, gamma=1)


def always(model, action):
    return np.tile(np.eye(model.n_actions)[model.actions.index(action)], (model.n_states, 1))


def panel(figure, title):
    return next(axes for axes in figure.axes if axes.get_title().startswith(title))


def drawn(axes, gid):
    return next(artist for artist in axes.get_children() if artist.get_gid() == gid)
