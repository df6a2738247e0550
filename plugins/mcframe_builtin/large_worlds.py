"""What exploring starts do by default in a hard world. None leaves a setting as it is."""

from mcframe.plugin import Setup

# With fewer pairs, each one's turn comes often enough.
MANY_PAIRS, FOCUS = 10_000, 0.6
# More actions than a king's moves on a map.
MANY_ACTIONS = 9
# Where one episode from each pair takes more steps, starts alone can't settle a close call.
LONG_ROUND = 50_000
LONG_EPISODE, SHORT_TAIL, MORE_STEPS = 100, 200, 3


def horizon(setup: Setup) -> str | None:
    """A simulator's short episodes that never end keep one length, so that their sums compare."""
    is_steady = not (setup.has_model or setup.ends) and setup.tail <= SHORT_TAIL
    return "adaptive" if setup.is_large and not is_steady else None


def focus(setup: Setup) -> float | None:
    """Without a model the states may have no bound, so most of them hardly matter."""
    is_vast = setup.n_pairs > MANY_PAIRS or not setup.has_model
    return FOCUS if setup.is_large and is_vast else None


def starts(setup: Setup) -> str | None:
    """Where nothing ends, a return sums many rewards, whose luck would drown a close call."""
    return "paired" if not (setup.has_model or setup.ends or setup.merges) else None


def optimism(setup: Setup) -> float | None:
    return 2.0 if _has_close_calls(setup) else None


def average(setup: Setup) -> str | None:
    """With a focus or optimism, the promising actions get samples enough to outweigh their past."""
    return "forgiving" if setup.is_large and not (focus(setup) or optimism(setup)) else None


def length(setup: Setup) -> int:
    """Rivals gain from every step that gives a sample. Undiscounted, a cut would skew late ones."""
    return LONG_EPISODE if _has_close_calls(setup) and setup.gamma < 1 else setup.length


def steps(setup: Setup) -> int:
    """To tell many close actions apart takes more samples than to find a way."""
    is_wide = _is_wide(setup) and setup.has_model and focus(setup)
    needs_more = is_wide or (_has_close_calls(setup) and not setup.is_large)
    return setup.steps * (MORE_STEPS if needs_more else 1)


def _is_wide(setup: Setup) -> bool:
    return setup.has_chance and not setup.textbook and setup.n_pairs > MANY_ACTIONS * setup.n_states


def _has_close_calls(setup: Setup) -> bool:
    """A large world with few actions is likelier a maze, which needs `forgiving` more."""
    if setup.is_large:
        return _is_wide(setup) and not focus(setup)
    is_long = setup.gamma < 1 and setup.n_pairs * setup.tail > LONG_ROUND
    return setup.has_chance and is_long and not setup.textbook
