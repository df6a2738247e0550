"""What exploring starts do by default in a large world. None leaves a setting as it is."""

from mcframe.plugin import Setup

# With fewer pairs, each one's turn comes often enough.
MANY_PAIRS, FOCUS = 10_000, 0.6


def horizon(setup: Setup) -> str | None:
    return "adaptive" if setup.is_large else None


def focus(setup: Setup) -> float | None:
    """Without a model the states may have no bound, so most of them hardly matter."""
    is_vast = setup.n_pairs > MANY_PAIRS or not setup.has_model
    return FOCUS if (setup.is_large and is_vast) or starts(setup) else None


def starts(setup: Setup) -> str | None:
    """Where nothing ends, a return sums many rewards, whose luck would drown a close call."""
    return "paired" if not (setup.has_model or setup.ends or setup.merges) else None


def average(setup: Setup) -> str | None:
    """With a focus, the promising actions get starts enough to outweigh their past."""
    return "forgiving" if setup.is_large and not focus(setup) else None
