"""Where a world's states are drawn. Whatever draws a world asks `layout_of` for this."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mcframe._util.arrays import Floats, Ints
from mcframe.report.episodes import likeliest_path, occupancy
from mcframe.report.layout import boards, graphs, projection, trails
from mcframe.report.layout.boards import FEW_STATES, MOST_CHARTS, Board
from mcframe.report.naming import as_numbers, rank
from mcframe.worlds.world import World, model_of, sampled_of


@dataclass(frozen=True, eq=False)
class Layout:
    """The states lie on `charts`, in a `graph` or along a `line`, or else they are listed.

    Of too many, those that the `policy` meets are shown. A world with no model has its `visits`
    by state for that purpose.
    """

    world: World
    charts: list[Board]
    policy: Floats | None = None
    visits: Ints | None = None

    @cached_property
    def map(self) -> Board | None:
        """The world's own map, with no state's data on it."""
        return boards.whole_map(self.world)

    @property
    def is_grid(self) -> bool:
        """Whether the map's cells are the states, which is so in a world file."""
        return self.world.grid is not None

    @property
    def is_pooled(self) -> bool:
        return any(board.is_pooled for board in self.charts)

    @cached_property
    def graph(self) -> graphs.Graph | None:
        model = self.world.model
        is_amounts = model.n_actions > 2 and as_numbers(model.actions) is not None
        if self.charts or (is_amounts and self.numbers is not None):
            return None
        return graphs.graph(self.world)

    @cached_property
    def numbers(self) -> Floats | None:
        """The number that each state is, if all are numbers."""
        return as_numbers(self.world.model.states or ())

    @property
    def line(self) -> Floats | None:
        return None if self.charts or self.graph else self.numbers

    @cached_property
    def boards(self) -> list[Board]:
        """The charts, or else rows of states where a picture's list would be too long."""
        is_short = self.visits is not None or self.world.model.n_states <= FEW_STATES
        if self.charts or is_short or self.line is not None:
            return self.charts
        return [boards.in_rows(self.world)]

    @cached_property
    def ground(self) -> trails.Ground | None:
        return trails.ground(self.world)

    def listed(self, most: int, among: Ints | None = None) -> list[int]:
        """The states for a table of at most so many rows."""
        model, labels = model_of(self.world), self.world.model.states
        states = np.arange(self.world.model.n_states) if among is None else among
        if self.visits is not None:
            states = states[self.visits[states] > 0]
            if labels and len(states) <= most and projection.n_parts(labels) < 2:
                return sorted(states.tolist(), key=lambda state: rank(labels[state]))
            return [*states[np.argsort(-self.visits[states], kind="stable")][:most].tolist()]
        if len(states) > most and model and self.policy is not None:
            met = occupancy(model, self.policy)
            met[likeliest_path(model, self.policy)] = np.inf
            states = states[np.argsort(-met[states], kind="stable")]
        return sorted(states[:most].tolist())


def layout_of(
    world: World,
    policy: Floats | None = None,
    samples: Ints | None = None,
    values: Floats | None = None,
    most: int = MOST_CHARTS,
) -> Layout:
    """With no model, only the states that have `samples` are shown. If they have too many parts
    for `most` charts, the two parts that best explain their `values` and `policy` make one.
    """
    if not (sampled := sampled_of(world)):
        return Layout(world, boards.charts(world, None, policy, most), policy)
    visits = samples.sum(axis=1) if samples is not None and samples.any() else None
    weights = np.ones(sampled.n_states, np.int64) if visits is None else visits
    if sampled.cells is not None and (ground := boards.whole_map(world)):
        return Layout(world, [projection.on_map(ground, sampled.cells, weights)], policy, visits)
    charts = boards.charts(world, weights > 0, policy, most)
    is_whole = charts and not charts[0].note and max(charts[0].grid.tile_at.shape) <= FEW_STATES
    if not is_whole and visits is not None and projection.n_parts(world.model.states or ()) > 1:
        charts = [projection.project(world, visits, values, policy)]
    return Layout(world, charts, policy, visits)
