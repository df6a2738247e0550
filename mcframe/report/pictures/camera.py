"""A world with the agent in it, as an array of pixels. The background is drawn once and kept."""

from typing import Any

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.patches import Circle

from mcframe.report.layout.boards import Board
from mcframe.report.layout.graphs import graph
from mcframe.report.layout.stages import AGENT, Stage
from mcframe.report.pictures import graphs, maps
from mcframe.report.pictures.style import INK, SERIES, literal, name_ticks, styled
from mcframe.worlds.names import state_label

DPI = 80
# Video codecs want sides that this divides.
BLOCK = 16
MARKS = {True: {"marker": "o", "color": SERIES[0]}, False: {"marker": "D", "color": SERIES[1]}}


class Camera:
    """All of its frames have one size."""

    def __init__(self, stage: Stage) -> None:
        self.stage, self.graph, self.line = stage, graph(stage.world), stage.layout.numbers
        if board := stage.board(0):
            size = maps.size_of(board)
        else:
            size = graphs.size_of(self.graph) if self.graph else (6, 1.8)
        pixels = np.ceil(np.maximum(np.add(size, (0, 0.4)), (4.5, 0)) * DPI / BLOCK) * BLOCK
        self.figure = Figure((pixels[0] / DPI, pixels[1] / DPI), DPI, layout="constrained")
        self.canvas: Any = FigureCanvasAgg(self.figure)
        with styled():
            self._set(board)

    def frame(self, state: int) -> Any:
        with styled():
            if (board := self.stage.board(state)) is not self.board:
                self._set(board)
            self.canvas.restore_region(self.background)
            axes, height = self.figure.axes[0], self.figure.bbox.height
            drawn = [*self._marks(axes, state), self.figure.text(0.5, 8 / height, "", ha="center")]
            drawn[-1].set(text=literal(self.stage.caption(state)), size=10)
            for artist in drawn:
                self.figure.draw_artist(artist)
                artist.remove()
        return np.array(self.canvas.buffer_rgba())[:, :, :3].copy()

    def _set(self, board: Board | None) -> None:
        world = self.stage.world
        self.figure.clear()
        self.figure.supxlabel(" ")
        axes = self.figure.add_subplot()
        if board:
            maps.draw_tiles(axes, board, world.name, with_symbols=True)
        elif self.graph:
            graphs.draw_graph(axes, world, self.graph, world.name)
        else:
            places = np.arange(world.model.n_states) if self.line is None else self.line
            axes.plot([places.min(), places.max()], [0, 0], color=INK)
            axes.set(title=literal(world.name), yticks=[])
            axes.spines["left"].set_visible(False)
            if self.line is None:
                name_ticks(axes.xaxis, [state_label(world, s) for s in range(len(places))], 5)
        axes.autoscale_view()
        axes.set_autoscale_on(False)
        self.canvas.draw()
        self.board, self.background = board, self.canvas.copy_from_bbox(self.figure.bbox)

    def _marks(self, axes: Any, state: int) -> list[Any]:
        if self.board:
            size = max(5, 2 * maps.points(axes, self.board, 0.28))
            return [
                axes.plot(column, row, **MARKS[sign == AGENT], ms=size, mec="white")[0]
                for sign, (row, column) in self.stage.entities(state).items()
            ]
        if self.graph:
            ring = Circle(tuple(self.graph.states[state]), graphs.RADIUS, fill=False)
            ring.set(color=SERIES[0], lw=6)
            return [axes.add_artist(ring)]
        place = state if self.line is None else self.line[state]
        return [*axes.plot(place, 0, "o", ms=14, color=SERIES[0])]
