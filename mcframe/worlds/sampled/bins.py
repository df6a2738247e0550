"""Bins, which turn the floats of an observation into a few ranges each."""

import json
import math
import re
from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from numbers import Integral
from typing import Any

import numpy as np

from mcframe._util.errors import Refusal
from mcframe.worlds.sampled.values import flat

Cuts = tuple[float, ...]
MOST_BINS = 10_000
# Unless a count is given, all the binned parts together have about this many bins.
USUAL_CELLS, FEWEST, MOST = 1500, 3, 30
# This share of the pilot's values may lie beyond each end of the evenly cut range.
OUTLIERS = 0.001


@dataclass(frozen=True)
class Bins:
    """For each part its rising cuts, or None if it is kept whole. A cut is in the bin above it."""

    cuts: tuple[Cuts | None, ...]

    def key(self, observation: Any) -> tuple[Any, ...]:
        parts = zip(self.cuts, flat(observation), strict=True)
        return tuple([part if cuts is None else bisect(cuts, part) for cuts, part in parts])

    def label(self, key: Sequence[Any]) -> list[Any]:
        """A bin is written `-0.5..0.25`, and the outer ones `..-0.5` and `0.25..`."""
        return [
            part if cuts is None else "..".join(["", *map(_written, cuts), ""][part : part + 2])
            for cuts, part in zip(self.cuts, key, strict=True)
        ]


def _written(cut: float) -> str:
    return repr(cut).removesuffix(".0")


def bins_text(asked: Any) -> str:
    """As --bins takes them: 6, or 6,6,12,12, or with lists of cuts as in [0.5,1],6."""
    if isinstance(asked, str):
        return asked
    try:
        text = json.dumps(asked, default=lambda value: value.tolist(), separators=(",", ":"))
    except AttributeError:
        text = repr(asked)
    return text[1:-1] if text.startswith("[") and len(asked) > 1 else text


def parsed_bins(text: str) -> Any:
    try:
        asked = json.loads(f"[{re.sub('[x×，]', ',', text)}]")
    except (ValueError, RecursionError):
        raise Refusal(
            "--bins takes one count, or one for each float as in 6,6,12,12, not {found!r:.60}.",
            found=text,
        ) from None
    return asked[0] if len(asked) == 1 else asked


def chosen_bins(asked: Any, seen: list[list[Any]]) -> Bins | None:
    """`seen` has the parts of each observation in the pilot. True asks for the usual counts."""
    if len({len(parts) for parts in seen}) > 1:
        if asked is True:
            return None
        raise Refusal("With bins, every observation must have the same number of parts.")
    columns = [*zip(*seen, strict=True)]
    floats = [k for k, column in enumerate(columns) if _is_continuous(column, asked is True)]
    if asked is True:
        if not floats:
            return None
        asked = min(MOST, max(FEWEST, round(USUAL_CELLS ** (1 / len(floats)))))
    wanted = _by_part(asked, floats, len(columns))
    cuts = [_cuts(wanted[k], column) if k in wanted else None for k, column in enumerate(columns)]
    return Bins(tuple(cuts)) if wanted else None


def _is_continuous(column: Sequence[Any], spares_few: bool) -> bool:
    """An array of floats may hold counts and flags, which get bins only when asked."""
    values = set(column)
    if not any(isinstance(value, float) for value in column):
        return False
    if not all(isinstance(value, int | float) for value in values):
        return False
    return not (spares_few and len(values) <= MOST and all(float(v).is_integer() for v in values))


def _by_part(asked: Any, floats: list[int], n_parts: int) -> dict[int, Any]:
    if isinstance(asked, Integral):
        return dict.fromkeys(floats, asked)
    each = [*asked] if isinstance(asked, Sequence | np.ndarray) else []
    are_cuts = all(np.ndim(one) == 0 and one is not None for one in each) and (
        len(each) > n_parts or not all(isinstance(one, Integral) for one in each)
    )
    if each and are_cuts and len(floats or range(n_parts)) == 1:
        return {[*floats, 0][0]: each}
    if len(each) == n_parts:
        return {k: one for k, one in enumerate(each) if one is not None}
    if each and len(each) == len(floats):
        return dict(zip(floats, each, strict=True))
    raise Refusal(
        "An observation has {n:part|parts}, of which {floats:is a float|are floats}. So the bins "
        "must be one count, or a count or a list of cuts for each, not {found!r:.60}.",
        n=n_parts,
        floats=len(floats),
        found=asked,
    )


def _cuts(asked: Any, column: Sequence[Any]) -> Cuts:
    try:
        values = np.array(column, np.float64)
        if isinstance(asked, Integral) and 1 <= int(asked) <= MOST_BINS:
            return _even_cuts(int(asked), values[np.isfinite(values)])
        cuts = tuple(map(float, asked))
        if len(cuts) < MOST_BINS and all(a < b for a, b in pairwise((-math.inf, *cuts, math.inf))):
            return cuts
    except (TypeError, ValueError, IndexError):
        pass
    raise Refusal(
        "A part that is a number takes a count of bins from 1 to {most:,}, or a rising list of "
        "cuts. This is neither: {found!r:.60}.",
        most=MOST_BINS,
        found=asked,
    )


def _even_cuts(count: int, values: Any) -> Cuts:
    """They are short decimals. Where the values lie on both sides of 0, one cut is at 0."""
    low, high = np.quantile(values, [OUTLIERS, 1 - OUTLIERS])
    width = (high - low) / count or max(abs(low), 1) / count
    cuts = low + width * np.arange(1, count)
    if count > 1 and low < 0 < high:
        cuts -= cuts[np.abs(cuts).argmin()]
    return tuple(round(float(cut), 2 - math.floor(math.log10(width))) + 0.0 for cut in cuts)
