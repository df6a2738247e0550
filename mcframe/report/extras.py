"""What `--paths` and `--q` add to the view of a run, a solution or an evaluation."""

from dataclasses import dataclass, field

import numpy as np

from mcframe._util.arrays import Floats
from mcframe._util.errors import Refusal
from mcframe.learn.starts import find_start
from mcframe.messages import words
from mcframe.plugin import Option
from mcframe.report.describing import values_title
from mcframe.report.episodes import LONGEST_CUT, Episode, likeliest_path, occupancy, sample
from mcframe.results.evaluation import Evaluation
from mcframe.results.result import Result
from mcframe.results.solution import Solution
from mcframe.worlds.model.model import Model
from mcframe.worlds.policies import epsilon_greedy
from mcframe.worlds.world import World

PATHS = Option(
    "paths", None, "Show this many sample episodes of the policy.", type=int, low=0, high=100
)

Found = Result | Solution | Evaluation


@dataclass(frozen=True, eq=False)
class Extras:
    """`q` is nan outside A(s), and where a run has no sample."""

    episodes: list[Episode] = field(default_factory=list)
    episodes_title: str = ""
    q: Floats | None = None
    q_title: str = ""


def extras(thing: object, paths: int | None = None, q: bool = False) -> Extras:
    paths = 0 if paths is None else PATHS.checked(paths)
    if not (paths or q):
        return Extras()
    if not isinstance(thing, Found):
        raise Refusal(
            "Only a run, a solution or an evaluation has paths and action values to show."
        )
    episodes, title = _episodes(thing, paths)
    return Extras(episodes, title, *(_action_values(thing) if q else (None, "")))


def followed(thing: Found) -> Floats:
    """The policy whose paths are shown. A run's is the greedy one."""
    if isinstance(thing, Result):
        return epsilon_greedy(thing.world.model, thing.greedy)
    return thing.policy


def most_met(world: World, policy: Floats | None, q: Floats, most: int) -> list[int]:
    """The states that have action values, in their order. Of too many, those on its way."""
    states = np.flatnonzero((~np.isnan(q)).any(axis=1))
    if len(states) > most and policy is not None and isinstance(world.model, Model):
        met = occupancy(world.model, policy)
        met[likeliest_path(world.model, policy)] = np.inf
        states = states[np.argsort(-met[states], kind="stable")]
    return sorted(states[:most].tolist())


def _episodes(thing: Found, n: int) -> tuple[list[Episode], str]:
    world, policy = thing.world, followed(thing)
    if isinstance(thing, Solution):
        title = words("Sample episodes")
        if thing.horizon is not None:
            title = words("Sample episodes, keeping to the first step's policy")
        length = thing.horizon and min(thing.horizon, LONGEST_CUT)
        return sample(world, policy, n, thing._paths_seed, length=length), title
    settings = thing.settings or getattr(thing, "_paths_from", {})
    start = find_start(settings.get("start"), world)
    if isinstance(thing, Evaluation):
        return sample(world, policy, n, settings.get("seed", 0), start), words("Sample episodes")
    # A run's first action, if it was fixed, is no part of the policy that it learned.
    episodes = sample(world, policy, n, settings["seed"], (start[0], -1))
    return episodes, words("Sample episodes of the greedy policy")


def _action_values(thing: Found) -> tuple[Floats, str]:
    if isinstance(thing, Result):
        return np.where(thing.visits > 0, thing.q, np.nan), words("Learned action values")
    if thing.q is None:
        raise Refusal(
            "{name} can only be played, so it has no exact action values for --q. `run --q` shows "
            "learned ones.",
            name=thing.world.name,
        )
    title = values_title(words("Action values"), thing.uncertain_states)
    return np.where(thing.world.model.available, thing.q, np.nan), title
