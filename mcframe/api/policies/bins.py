"""The bins that a policy was learned on. It is the same policy only on those bins."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from mcframe._util.errors import InputError
from mcframe._util.numbers import parse_number
from mcframe.api.policies.loading import as_result, is_path
from mcframe.storage.tables.policies import read_policy_rows
from mcframe.worlds.sampled.parts import same_parts
from mcframe.worlds.sampled.pilot import is_complete, with_bins
from mcframe.worlds.sampled.world import Sampled
from mcframe.worlds.world import World, sampled_of

_BIN = re.compile(r"(.*?)\.\.(.*)")


def with_policy_bins(world: World, source: Any) -> World:
    """A simulator or an environment is opened again, on the policy's bins if it has any."""
    if (known := sampled_of(world)) is None:
        return world
    is_table = not (result := as_result(source))
    cuts = () if is_table and is_complete(known) else policy_cuts(result or source, known)
    if is_table and known.bins:
        pairs = zip(cuts, known.bins.cuts, strict=False)
        if all({*theirs} <= {*(ours or ())} for theirs, ours in pairs if theirs):
            return world
    if not any(cuts) or (known.bins and tuple(cuts) == known.bins.cuts):
        return world
    return replace(world, model=with_bins(known, [*cuts]))


def policy_cuts(source: Any, world: Sampled) -> Sequence[Any]:
    """By the world's parts, the cuts of the bins that a run or a table has, if any."""
    if (result := as_result(source)) and (own := sampled_of(result.world)) and own.bins:
        order = same_parts(own.part_names, world.part_names) or range(len(own.bins.cuts))
        return [own.bins.cuts[n] for n in order]
    if is_path(source) and not result:
        with suppress(InputError):
            return _cuts_in_labels(read_policy_rows(Path(source), world.part_names))
    return ()


def _cuts_in_labels(rows: Mapping[Any, Any]) -> list[tuple[float, ...] | None]:
    """By part, the cuts that the labels of a table's bins name."""
    cuts: list[tuple[float, ...] | None] = []
    for column in zip(*rows, strict=False):
        found = [_BIN.fullmatch(str(part)) for part in column]
        ends = (parse_number(end) for label in found if label for end in label.groups())
        if not str(column[0]).startswith("#"):
            own = tuple(sorted({end for end in ends if end is not None}))
            cuts.append(own if all(found) else None)
    return cuts
