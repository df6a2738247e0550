"""`make_env`: a world as a Gymnasium environment."""

from typing import Any

from mcframe._util.errors import Refusal
from mcframe.api.opening import WorldLike, load_world


def make_env(
    world: WorldLike, *, max_episode_steps: int | None = None, render_mode: str | None = None
) -> Any:
    """A `gymnasium.Env` whose observations and actions are the world's, counted from 0.

    Many worlds never end, so give `max_episode_steps` unless your own loop cuts episodes.
    `render_mode` is "ansi" or "rgb_array". `reset(options={"state": …})` chooses the start.
    """
    try:
        import gymnasium
    except ImportError:
        raise Refusal(
            'This needs {library}. In the clone of mcframe, run: pip install ".[{extra}]"',
            library="Gymnasium",
            extra="gym",
        ) from None
    from mcframe.report.environment import RenderedEnv

    if render_mode not in (None, "ansi", "rgb_array"):
        raise Refusal(
            "render_mode must be 'ansi', 'rgb_array' or None, not {found}.", found=repr(render_mode)
        )
    spec = gymnasium.envs.registration.EnvSpec(
        "mcframe/World-v0",
        f"{RenderedEnv.__module__}:{RenderedEnv.__name__}",
        kwargs={"world": load_world(world), "render_mode": render_mode},
    )
    return gymnasium.make(spec, max_episode_steps=max_episode_steps)
