"""What `--paths` and `--q` add to the report of a run, a solution or an evaluation."""

from typing import NamedTuple

import numpy as np

from mcframe._util.errors import Refusal
from mcframe.learn.starts import find_start
from mcframe.messages import words
from mcframe.plugin import Option
from mcframe.report.blocks import ActionValues, Medium, Only, Paths, Report
from mcframe.report.episodes import LONGEST_CUT, Episode, sample
from mcframe.report.layout import Layout
from mcframe.report.wording import values_title
from mcframe.results.evaluation import Evaluation
from mcframe.results.result import Result
from mcframe.results.solution import Solution
from mcframe.worlds.policies import epsilon_greedy
from mcframe.worlds.process import Gives
from mcframe.worlds.world import logged_of, model_of, require

PATHS = Option(
    "paths", None, "Show this many sample episodes of the policy.", type=int, low=0, high=100
)
# Where many states share a cell, as on a racetrack, paths say more than the policy's map.
USUAL_PATHS = 3

HasPolicy = Result | Solution | Evaluation


class Asked(NamedTuple):
    """What a report is to show beyond the usual. `whole` is for a trace."""

    paths: int | None = None
    q: bool = False
    whole: bool = False


PLAIN = Asked()


def extras(thing: HasPolicy, layout: Layout, asked: Asked, has_outcomes: bool = True) -> Report:
    def paths(n: int) -> Report:
        yield Paths(layout, *sample_paths(thing, n), has_outcomes)

    if asked.q:
        yield _action_values(thing, layout)
    if asked.paths is None and layout.is_pooled and model_of(thing.world):
        yield Only(Medium.GRAPHIC, paths(USUAL_PATHS))
    elif asked.paths is not None and PATHS.checked(asked.paths):
        yield from paths(asked.paths)


def sample_paths(thing: HasPolicy, n: int) -> tuple[str, list[Episode]]:
    """A title, and the episodes."""
    world, title = thing.world, words("Sample episodes")
    if logged_of(world):
        require(world, Gives.PLAY)
    if isinstance(thing, Solution):
        if thing.horizon is not None:
            title = words("Sample episodes, keeping to the first step's policy")
        length = thing.horizon and min(thing.horizon, LONGEST_CUT)
        return title, sample(world, thing.policy, n, thing._paths_seed, length=length)
    settings = thing.settings or getattr(thing, "_paths_from", {})
    start, seed = find_start(settings.get("start"), world), settings.get("seed", 0)
    if isinstance(thing, Evaluation):
        return title, sample(world, thing.policy, n, seed, start)
    # A run's first action, if it was fixed, is no part of the policy that it learned.
    episodes = sample(world, epsilon_greedy(world.model, thing.greedy), n, seed, (start[0], -1))
    return words("Sample episodes of the greedy policy"), episodes


def _action_values(thing: HasPolicy, layout: Layout) -> ActionValues:
    if isinstance(thing, Result):
        q = np.where(thing.visits > 0, thing.q, np.nan)
        return ActionValues(layout, words("Learned action values"), q)
    if thing.q is None:
        raise Refusal(
            "{name} has no model, so it has no exact action values for --q. `run --q` shows "
            "learned ones.",
            name=thing.world.name,
        )
    title = values_title(words("Action values"), thing.uncertain_states)
    return ActionValues(layout, title, np.where(thing.world.model.available, thing.q, np.nan))
