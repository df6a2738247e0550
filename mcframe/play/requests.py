"""All that a page can ask for."""

from typing import Annotated

from msgspec import Meta, Struct, field

MOST_LOGGED = 200_000
Count = Annotated[int, Meta(ge=0, le=2**62)]


class Sheet(Struct, forbid_unknown_fields=True):
    """A world: its text or, with none, the name of one that is on offer.

    `is_given` says that it came from the command line, whose --set and --gamma then apply.
    """

    name: Annotated[str, Meta(max_length=1000)]
    text: str | None = None
    is_given: bool = False


class _Request(Struct, tag_field="do", tag=str.lower, forbid_unknown_fields=True):
    pass


class Open(_Request):
    world: Sheet


class Drive(_Request):
    seed: Count
    state: Count | None = None


class Move(_Request):
    action: Count


class Begin(_Request):
    """Settings are as they are typed after their flags. `policy` has the painted states' actions.

    The runs of a race share one layout, so neither shows the states that only it has met.
    """

    world: Sheet
    settings: dict[str, Annotated[str, Meta(max_length=200)]]
    policy: dict[Count, Count] = field(default_factory=dict)
    is_race: bool = False


class Episode(_Request):
    pass


class Improve(_Request):
    pass


class Advance(_Request):
    until: Count | None = None


class Log(_Request):
    """Of the run's first `steps` or, with none, of the episodes that were driven."""

    steps: Annotated[int, Meta(ge=1, le=MOST_LOGGED)] | None = None


Request = Open | Drive | Move | Begin | Episode | Improve | Advance | Log
