// Draws states that are numbers, such as a gambler's capital, as bars along a line.

import { colour } from "./colours.js";
import { drawOverlay } from "./overlay.js";
import { cross, disc, label, line } from "./pen.js";
import { actionsOf, chosen, inkOf, written } from "./scene.js";
import { t } from "./words.js";

/** @implements {Painter} */
export class BarPainter {
  /** @param {Board} board */
  constructor(board) {
    this.board = board;
    /** @type {Point} */
    this.size = [board.states.length, 1];
    this.margins = [56, 26, 10, 36];
    this.largest = 0;
  }

  /** @param {number} cell @returns {Point} */
  centre(cell) {
    return [cell + 0.5, 0.5];
  }

  /** @param {number} x */
  cellAt(x) {
    return x >= 0 && x < this.size[0] ? Math.floor(x) : -1;
  }

  /** @param {Pen} pen @param {Lens} lens @param {number} cell */
  outline(pen, lens, cell) {
    pen.rect(lens.x + cell * lens.across - 1, lens.y, lens.across + 2, lens.down);
  }

  /** @param {Pen} pen @param {Lens} lens @param {Scene} scene */
  draw(pen, lens, scene) {
    const { layout, view, scale, tables } = scene;
    const { states, columns, axes } = this.board;
    const amounts = layout.amounts ?? layout.actions.map((_, action) => action);
    const byAction = view === "arrows" || view === "triangles";
    const [low, high] = byAction
      ? [Math.min(...amounts) - 0.5, Math.max(...amounts) + 0.5]
      : [Math.min(0, scale.low), Math.max(0, scale.high) || Number(scale.low >= 0)];
    const y = (/** @type {number} */ value) =>
      lens.y + lens.down * Math.min(1, Math.max(0, (high - value) / (high - low)));
    const x = (/** @type {number} */ cell) => lens.x + (cell + 0.5) * lens.across;
    const [left, bottom] = [this.margins[0], lens.y + lens.down];

    const every = Math.ceil((16 * amounts.length * 1.5) / lens.down);
    const ticks = byAction
      ? layout.actions.flatMap((name, a) => (a % every ? [] : { name, at: amounts[a] }))
      : [low, (low + high) / 2, high].map((at) => ({ name: written(scene, at), at }));
    for (const { name, at } of ticks) {
      line(
        pen,
        [
          [left, y(at)],
          [lens.width, y(at)],
        ],
        "line",
        1,
      );
      label(pen, name, left - 5, y(at), 11, { ink: "faint", align: "right", room: left - 6 });
    }
    label(pen, byAction ? t("Action") : scale.title, 4, 9, 12, { ink: "faint", align: "left" });
    label(pen, axes[0] ?? t("State"), lens.width / 2, bottom + 27, 12, { ink: "faint" });

    const gap = [1, 2, 5, 10, 20, 50, 100].find((n) => n * lens.across >= 34) ?? 1000;
    states.forEach((state, cell) => {
      if (x(cell) < left || x(cell) > lens.width) return;
      if (cell % gap === 0) label(pen, columns[cell], x(cell), bottom + 10, 11, { ink: "faint" });
      if (!tables || tables.greedy[state] < 0) return;
      const [edge, width] = [x(cell) - lens.across / 2, Math.max(1, lens.across - 1)];
      const tall = Math.max(1, lens.down / (high - low));
      for (const action of view === "triangles" ? actionsOf(layout, state) : []) {
        pen.fillStyle = scale.colour(tables.q[state * amounts.length + action]);
        pen.fillRect(edge, y(amounts[action]) - tall / 2, width, tall);
      }
      const dot = Math.min(6, Math.max(1.5, lens.across * 0.4));
      for (const action of byAction ? chosen(scene, state) : []) {
        disc(pen, [x(cell), y(amounts[action])], dot, colour(inkOf(scene, state)));
      }
      const value = scene.measure(state);
      pen.fillStyle = colour(value < 0 ? "less" : view === "visits" ? "visited" : "more");
      if (!byAction) pen.fillRect(edge, y(0), width, y(value) - y(0));
      if (tables.wrong?.[state]) cross(pen, [x(cell), lens.y - 5], Math.min(6, lens.across / 2));
    });
    /** @type {(state: number) => Point} */
    const where = (state) => [x(states.indexOf(state)), bottom - 8];
    if (scene.overlay) drawOverlay(pen, scene.overlay, where, 24, false);
  }
}
