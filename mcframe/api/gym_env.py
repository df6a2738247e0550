"""Any of our worlds as a Gymnasium environment."""

from typing import Any

from mcframe.api.loading import WorldLike, load_world
from mcframe.errors import InputError


def make_env(world: WorldLike, *, max_episode_steps: int | None = None) -> Any:
    """A `gymnasium.Env` whose observations and actions are the world's, counted from 0.

    Many worlds never end, so give `max_episode_steps` unless your own loop cuts episodes.
    """
    try:
        import gymnasium
    except ImportError:
        raise InputError(
            'This needs Gymnasium. Install mcframe\'s extra: pip install ".[gym]"'
        ) from None
    spec = gymnasium.envs.registration.EnvSpec(
        "mcframe/World-v0", "mcframe.api.world_env:WorldEnv", kwargs={"world": load_world(world)}
    )
    return gymnasium.make(spec, max_episode_steps=max_episode_steps)
