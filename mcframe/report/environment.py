"""The environment that `make_env` makes. Importing it needs Gymnasium."""

import warnings
from functools import cached_property
from typing import Any

from mcframe.messages import words
from mcframe.report.layout.stages import Stage
from mcframe.report.terminal.scenes import scene
from mcframe.worlds.gym_env import WorldEnv
from mcframe.worlds.world import World


class RenderedEnv(WorldEnv):
    metadata = {"render_modes": ["ansi", "rgb_array"], "render_fps": 4}  # noqa: RUF012

    def __init__(self, world: World, render_mode: str | None = None) -> None:
        super().__init__(world)
        self.render_mode = render_mode

    def render(self) -> Any:
        if self.render_mode == "ansi":
            return scene(self._stage, self.state)
        if self.render_mode == "rgb_array":
            return self._camera.frame(self.state)
        warnings.warn(words("To render, give make_env a render_mode."), stacklevel=2)
        return None

    def __getstate__(self) -> dict[str, Any]:
        """A copy makes its own figure."""
        return {name: value for name, value in vars(self).items() if name != "_camera"}

    @cached_property
    def _stage(self) -> Stage:
        return Stage(self.world)

    @cached_property
    def _camera(self) -> Any:
        from mcframe.report.pictures.camera import Camera

        return Camera(self._stage)
