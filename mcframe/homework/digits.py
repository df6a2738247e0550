"""How far a table's entries may be from the numbers that were printed."""

import numpy as np

from mcframe._util.arrays import Floats

# More digits than these add nothing to `arithmetic_error`.
MOST_DIGITS = 7


def rounding_error(table: Floats, least_decimals: int = 0) -> Floats:
    """Half a unit of each entry's last digit, whether it was printed by `%.2f` or by `%.4g`."""
    sizes = np.where(np.isfinite(table), abs(table), 0)
    if not sizes.any():
        return sizes
    leading = 10 ** np.floor(np.log10(sizes.clip(1e-300)))
    decimals, digits = _decimals(sizes, least_decimals), _decimals(sizes / leading, 2)
    return np.asarray(np.maximum(10.0**-decimals, leading * 10.0**-digits) / 2)


def arithmetic_error(table: Floats) -> float:
    """What another order of adding may do, as a share of the largest value."""
    finite = table[abs(table) < 1e38]
    return 2e-4 if (finite.astype(np.float32) == finite).all() else 1e-5


def _decimals(sizes: Floats, least: int) -> float:
    """The fewest decimals that write every one of these, or infinity."""
    for decimals in range(least, MOST_DIGITS + 1):
        # Numbers that were rounded in 32 bits are a little off in 64.
        if np.allclose(sizes.round(decimals), sizes, rtol=1.2e-7, atol=0):
            return decimals
    return np.inf
