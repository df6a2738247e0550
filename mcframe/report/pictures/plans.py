"""A sheet's panels for a world of any layout, and how they are arranged."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.figure import Figure, FigureBase
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from rich.cells import cell_len

from mcframe._util.arrays import Floats, Ints
from mcframe.messages import words
from mcframe.report import naming
from mcframe.report.blocks import (
    WRONG,
    WRONG_ACTION,
    ActionValues,
    Block,
    Curve,
    Paths,
    Policy,
    States,
    WorldMap,
)
from mcframe.report.layout import Layout, boards
from mcframe.report.layout.boards import FEW_STATES, MOST_ARROWS
from mcframe.report.naming import tile_key
from mcframe.report.pictures import action_values, graphs, lines, maps, paths
from mcframe.report.pictures.curves import draw_curve
from mcframe.report.pictures.style import INK, literal, titled_figure
from mcframe.report.text import COLOURS
from mcframe.worlds.grid import Role
from mcframe.worlds.names import state_label
from mcframe.worlds.world import model_of

MOST_PANELS_OF_Q, MOST_TILES = 12, 16
SLIDE = 1.6
"""The shape that a sheet should come near, as its width over its height."""

Draw = Callable[[Any], object]


class Plan:
    """Collects panels: a set for each of the world's boards, and then those that stand alone."""

    def __init__(self, layout: Layout, blocks: Iterable[Block]) -> None:
        self.layout, self.world = layout, layout.world
        self.sets: list[list[Draw]] = [[] for _ in layout.boards]
        self.alone: list[Draw] = []
        self.notes = [board.note for board in layout.boards[:1]] + [naming.action_key(self.world)]
        self.key = _key(layout)
        sizes = (
            [graphs.size_of(layout.graph)] if layout.graph else [*map(maps.size_of, layout.boards)]
        )
        self.listed = [] if layout.boards or layout.line is not None else layout.listed(FEW_STATES)
        height = 3.6 if layout.line is not None else 1.2 + 0.2 * len(self.listed)
        self.size = np.max(sizes or [(5.0, max(3.0, height))], axis=0)
        for block in blocks:
            match block:
                case WorldMap():
                    self._world_map()
                case States():
                    self._states(block)
                case ActionValues():
                    self._action_values(block.q, block.title)
                case Paths():
                    self._paths(block)
                case Curve():
                    self._add(partial(draw_curve, curve=block), (4.2, 3.0))

    def figure(self, title: str) -> Figure:
        rows, columns = self.shape()
        figure = keyed_figure([title, *self.notes], self.key, self.size * (columns, rows))
        self.draw(figure, rows, columns)
        return figure

    def shape(self) -> tuple[int, int]:
        """Rows and columns: near the shape of a slide, with few blanks, and no set split."""
        n = len(self._panels())
        step = (len(self.sets[0]) or 1) if len(self.sets) > 1 else 1

        def fault(columns: int) -> float:
            rows = -(-n // columns)
            ratio = self.size[0] * columns / (self.size[1] * rows)
            return float(abs(np.log(ratio / SLIDE)) + 2.5 * (rows * columns / n - 1))

        columns = min(range(step, n + 1, step), key=fault)
        return -(-n // columns), columns

    def draw(self, figure: FigureBase, rows: int, columns: int) -> None:
        cells = figure.add_gridspec(rows, columns)
        for place, draw in enumerate(self._panels()):
            draw(figure.add_subplot(cells[place]))

    def _panels(self) -> list[Draw]:
        return [*(draw for panels in self.sets for draw in panels), *self.alone]

    def _on_boards(self, draw: Callable[..., None], **given: Any) -> None:
        for panels, board in zip(self.sets, self.layout.boards, strict=True):
            panels.append(partial(draw, board=board, **given))

    def _add(self, draw: Draw, least: Sequence[float] = (0, 0)) -> None:
        self.alone.append(draw)
        self.size = np.maximum(self.size, least)

    def _world_map(self) -> None:
        world, layout = self.world, self.layout
        if layout.graph:
            self._add(partial(graphs.draw_graph, world=world, graph=layout.graph, title=""))
        elif not layout.boards:
            self._policy(Policy(words("The actions of each state"), world.model.available))
        elif layout.map and not layout.is_grid:
            self.sets, self.notes = [], []
            self._add(partial(maps.draw_tiles, board=layout.map, title=words("Map")))
        else:
            self._on_boards(_draw_numbered, layout=layout)

    def _states(self, block: States) -> None:
        for layer in block.layers:
            if isinstance(layer, Policy):
                self._policy(layer)
            else:
                self._values(layer.numbers, layer.title)
        if block.samples is not None:
            self._samples(block.samples, words("Samples"))

    def _policy(self, layer: Policy) -> None:
        layout, title, policy = self.layout, words("Policy"), layer.probabilities
        if policy is None:
            title, policy = layer.title, layer.chosen.astype(np.float64)
        elif layout.line is not None and (policy.sum(axis=1) > 1.5).any():
            title = words("Policy, with all tied actions")
        wrong = np.isin(layer.flags or [""] * len(policy), (WRONG_ACTION, WRONG))
        if wrong.any():
            title = words("{title} (✖ not optimal)", title=title)
        given: dict[str, Any] = {
            "world": self.world,
            "policy": policy,
            "title": title,
            "wrong": wrong,
        }
        if layout.boards:
            self._on_boards(maps.draw_policy, **given)
        elif layout.graph:
            self._add(partial(graphs.draw_graph, graph=layout.graph, **given))
        elif layout.line is not None:
            self._add(partial(lines.draw_policy, line=layout.line, **given))
        else:
            self._add(partial(action_values.draw_policy, states=self.listed, **given))

    def _values(self, values: Floats, title: str) -> None:
        given: dict[str, Any] = {"values": values, "title": title}
        if self.layout.boards:
            self._on_boards(maps.draw_values, **given)
        elif self.layout.line is not None:
            self._add(partial(lines.draw_values, world=self.world, line=self.layout.line, **given))
        else:
            self._add(partial(lines.draw_bars, world=self.world, states=self.listed, **given))

    def _samples(self, visits: Ints, title: str) -> None:
        if not self.layout.boards:
            self._values(visits.sum(axis=1), title)
        elif self.layout.is_pooled and (model := model_of(self.world)):
            board, totals = boards.by_cell(model, self.layout.boards[0], visits.sum(axis=1))
            title = words("{title}, of all states in a cell", title=title)
            self.sets[0].append(
                partial(maps.draw_visits, board=board, visits=totals[:, None], title=title)
            )
        else:
            self._on_boards(maps.draw_visits, visits=visits, title=title)

    def _paths(self, block: Paths) -> None:
        given: dict[str, Any] = {"episodes": block.episodes, "title": block.title}
        if ground := self.layout.ground:
            self._add(partial(paths.draw_on_ground, ground=ground, **given))
        else:
            draw = partial(paths.draw_in_time, world=self.world, line=self.layout.line, **given)
            self._add(draw, (4.2, 3.0))
        self.key += paths.key(ground, block.episodes) if block.has_outcomes else paths.ends_key()

    def _action_values(self, q: Floats, title: str) -> None:
        world, found = self.world, self.layout.boards
        actions = world.model.actions
        side = max([0, *(max(board.grid.state_at.shape) for board in found)])
        is_charted = bool(found) and not found[0].is_pooled
        if is_charted and side <= MOST_ARROWS and naming.directions(world):
            self._on_boards(action_values.draw_triangles, world=world, q=q, title=title)
            if side <= action_values.MOST_NUMBERS:
                cell = 0.95 if len(actions) > 4 else 0.75
                self.size = np.maximum(
                    self.size, cell * np.array(found[0].grid.tile_at.shape[::-1]) + 0.8
                )
        elif is_charted and len(actions) * len(found) <= MOST_PANELS_OF_Q:
            for action, name in enumerate(actions):
                named = words("{title} of {action}", title=title, action=name)
                norm = action_values.scale(q)
                self._on_boards(maps.draw_values, values=q[:, action], title=named, norm=norm)
        elif self.layout.line is not None:
            given: dict[str, Any] = {"line": self.layout.line, "q": q, "title": title}
            self._add(partial(action_values.draw_against_line, world=world, **given))
        else:
            most = action_values.MOST_ROWS // (2 if found else 1)
            known = np.flatnonzero((~np.isnan(q)).any(axis=1))
            if len(states := self.layout.listed(most, known)) < len(known):
                title = words("{title}, in {n} states", title=title, n=len(states))
            draw = partial(action_values.draw_table, world=world, states=states, q=q, title=title)
            self._add(draw, (1.8 + 0.5 * min(len(actions), 9), 1.2 + 0.18 * len(states)))


def keyed_figure(titles: Sequence[str], key: Sequence[Artist], size: Floats) -> Figure:
    longest = max([1, *(cell_len(str(entry.get_label())) for entry in key)])
    width = max(size[0], min(0.075 * longest + 0.8, 7), 4.5)
    columns = max(1, min(len(key), int(width / (0.075 * longest + 0.7))))
    figure = titled_figure("\n".join(titles), width, size[1] + 0.25 * -(-len(key) // columns))
    if key:
        figure.legend(handles=key, loc="outside lower center", ncols=columns, fontsize=10)
    return figure


def _key(layout: Layout) -> list[Artist]:
    if layout.graph and (model := model_of(layout.world)):
        ring: dict[str, Any] = {"ls": "", "marker": "o", "ms": 11, "mec": INK}
        start = Line2D([], [], mfc=COLOURS[Role.START], mew=2, label=words("start"), **ring)
        end = Line2D([], [], mfc=COLOURS[Role.TARGET], label=words("ends the episode"), **ring)
        return [start, end] if model.ends.any() else [start]
    if not (board := layout.map):
        return []
    entries: list[Artist] = [
        Patch(fc=COLOURS[role], ec="#777777", label=literal(f" {symbol}  {meaning}"))
        for symbol, role, meaning in tile_key(board.grid)[:MOST_TILES]
    ]
    if board.grid.thin_walls:
        entries.append(Line2D([], [], color=INK, lw=4, label=words("thin wall")))
    return entries


def _draw_numbered(axes: Any, layout: Layout, board: boards.Board) -> None:
    maps.draw_tiles(axes, board, words("States"), with_symbols=True)
    state_at = board.grid.state_at
    if max(state_at.shape) <= (maps.MOST_NUMBERS if layout.is_grid else MOST_ARROWS):
        states, is_placed = board.states.tolist(), layout.is_grid or board.axes
        names = {s: f"s{s + 1}" if is_placed else state_label(layout.world, s)[:12] for s in states}
        maps.draw_texts(axes, board, names)
