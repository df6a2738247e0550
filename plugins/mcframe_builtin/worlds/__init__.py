"""The shipped worlds that the language can't say. Each is a file for `py:` or `track:` too."""

import inspect
from dataclasses import replace
from functools import partial
from pathlib import Path
from types import ModuleType

from mcframe.plugin import Option, WorldSource, hookimpl
from mcframe_builtin.sources import racetrack
from mcframe_builtin.worlds import (
    cart_pole,
    chase,
    easy21,
    gambler,
    inventory,
    jacks_car_rental,
    mountain_car,
    queue,
)


@hookimpl
def mcframe_plugins() -> list[WorldSource]:
    tracks = sorted(Path(__file__).parent.glob("*.track"))
    models = chase, easy21, gambler, jacks_car_rental
    simulators = cart_pole, inventory, mountain_car, queue
    return [*map(_python, (*models, *simulators)), *map(_track, tracks)]


def _python(module: ModuleType) -> WorldSource:
    file, keywords = Path(str(module.__file__)), inspect.signature(module.world).parameters
    options = [Option(k.name, k.default, "", type=k.annotation) for k in keywords.values()]
    name = file.stem.replace("_", "-")
    return WorldSource(name, module.world, _summary(file), options=options, file=file)


def _track(file: Path) -> WorldSource:
    rules, noise = racetrack.OPTIONS
    make = partial(racetrack.track, str(file))
    options = [replace(rules, default="sutton"), noise]
    return WorldSource(file.stem, make, _summary(file), options=options, compiled=False, file=file)


def _summary(file: Path) -> str:
    return file.read_text(encoding="utf-8").partition("\n")[0].strip('#" ')
