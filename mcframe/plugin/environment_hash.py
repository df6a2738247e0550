"""A hash of a world that can only be played, so that an edited one is another world.

It takes in a player's code and data, where an edit shows however rarely it matters, and a little
play, where an edit shows wherever it was made: in a file that `step` reads, or in a library.
"""

import hashlib
from collections.abc import Iterator
from functools import lru_cache
from random import Random

from mcframe.plugin.fingerprint import fingerprint
from mcframe.worlds.process import Environment

EPISODES, STEPS = 10, 30


@lru_cache(maxsize=1)
def environment_hash(world: Environment) -> bytes:
    """Kept, so that a world's jobs share one even if it never plays the same twice."""
    digest = hashlib.sha256(ascii(world.states).encode())
    for part in _evidence(world):
        digest.update(ascii(part).encode())
    return digest.digest()


def _evidence(world: Environment) -> Iterator[object]:
    try:
        # Each episode's seed sets the generators.
        yield fingerprint(player := world.player(), with_generators=False)
        draw = Random(0)
        for seed in range(EPISODES):
            yield player.reset(seed)
            for _ in range(STEPS):
                yield (outcome := player.step(draw.randrange(world.n_actions)))
                if any(outcome[2:]):
                    break
    except Exception:
        # The runs will say what is wrong with it.
        yield fingerprint(world.player, with_generators=False)
