"""What both commands do with a log's world and their settings."""

from dataclasses import replace

from mcframe._util.errors import Refusal
from mcframe.worlds.log.episodes import Episodes
from mcframe.worlds.world import World, log_of


def with_episodes(world: World, episodes: Episodes) -> World:
    return replace(world, model=replace(log_of(world), episodes=episodes, observations=()))


def refuse_unused(names: set[str]) -> None:
    for name in sorted(names):
        raise Refusal(
            "--{name} has no use here: a log's episodes were already played.",
            name=name.replace("_", "-"),
        )
