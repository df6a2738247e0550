// Draws a map, a chart by labels, or a list of states: cells in rows and columns.

import { colour } from "./colours.js";
import { drawState, TINY } from "./grid-cells.js";
import { drawOverlay, route } from "./overlay.js";
import { disc, label, line } from "./pen.js";
import { chosen } from "./scene.js";

/** A colour for each action, so that a chart's regions show.
 * @param {Layout} layout @returns {(action: number) => string} */
function tints({ amounts }) {
  const roles = ["floor", "bonus", "key", "portal", "coin", "door", "start"];
  if (!amounts) return (action) => colour(roles[action] ?? "floor");
  const [low, high] = [Math.min(...amounts), Math.max(...amounts)];
  return (action) => {
    const share = amounts[action] / (Math.max(-low, high) || 1);
    return `color-mix(in srgb, ${colour(share < 0 ? "less" : "more")} ${Math.abs(100 * share) || 0}%, ${colour("floor")})`;
  };
}

/** @implements {Painter} */
export class GridPainter {
  /** @param {Layout} layout @param {Board} board */
  constructor(layout, board) {
    this.layout = layout;
    this.board = board;
    this.wide = { list: 1.5, chart: layout.moves ? 1 : 1.25 }[String(layout.kind)] ?? 1;
    this.nColumns = board.columns.length;
    /** @type {Point} */
    this.size = [this.nColumns * this.wide, board.rows.length];
    const longest = board.rows.reduce((most, name) => Math.max(most, name.length), 0);
    const named = board.axes.length ? 17 : 0;
    this.margins = [
      Math.min(90, 7 * longest + 7) + named,
      17 + named + (board.title ? 17 : 0),
      2,
      2,
    ];
    this.largest = 104;
    this.tints = layout.kind === "chart" && !layout.moves ? tints(layout) : null;
    this.cellOf = new Map(Array.from(board.states, (state, cell) => [state, cell]));
  }

  /** @param {number} cell @returns {Point} */
  centre(cell) {
    return [((cell % this.nColumns) + 0.5) * this.wide, Math.floor(cell / this.nColumns) + 0.5];
  }

  /** @param {number} x @param {number} y */
  cellAt(x, y) {
    const isInside = x >= 0 && y >= 0 && x < this.size[0] && y < this.size[1];
    return isInside ? Math.floor(y) * this.nColumns + Math.floor(x / this.wide) : -1;
  }

  /** @param {Lens} lens @param {number} cell @returns {Point} */
  pixel(lens, cell) {
    const [x, y] = this.centre(cell);
    return [lens.x + x * lens.across, lens.y + y * lens.down];
  }

  /** @param {Pen} pen @param {Lens} lens @param {number} cell */
  outline(pen, lens, cell) {
    const [x, y] = this.pixel(lens, cell);
    const [width, height] = [lens.across * this.wide, lens.down].map((size) => Math.max(9, size));
    pen.roundRect(x - width / 2, y - height / 2, width, height, 3);
  }

  /** @param {Pen} pen @param {Lens} lens @param {Scene} scene */
  draw(pen, lens, scene) {
    const [left, top] = this.margins;
    const { pool } = this.layout;
    /** @type {(state: number) => Point | null} */
    const where = (state) => {
      const cell = (pool ? pool[state] : this.cellOf.get(state)) ?? -1;
      return cell < 0 ? null : this.pixel(lens, cell);
    };
    this.drawAxes(pen, lens);
    pen.save();
    pen.beginPath();
    pen.rect(left - 1, top - 1, lens.width, lens.height);
    pen.clip();
    const states = scene.tables?.busiest ?? this.board.states;
    const cells = this.inSight(lens);
    for (const cell of cells) this.drawGround(pen, lens, scene, cell, states[cell]);
    this.drawWalls(pen, lens);
    if (scene.showsPath) this.drawPaths(pen, lens, scene, where);
    for (const cell of cells) {
      const [x, y] = this.pixel(lens, cell);
      const box = { x, y, width: lens.across * this.wide, height: lens.down };
      if (states[cell] >= 0) drawState(pen, scene, states[cell], box);
      this.drawSymbol(pen, box, cell, (scene.tables?.greedy[states[cell]] ?? -1) >= 0);
    }
    pen.restore();
    if (scene.overlay) drawOverlay(pen, scene.overlay, where, lens.down);
  }

  /** @param {Lens} lens */
  inSight(lens) {
    /** @type {(corner: number, room: number, size: number, n: number) => number[]} */
    const span = (corner, room, size, n) => [
      Math.max(0, Math.floor(-corner / size)),
      Math.min(n, Math.ceil((room - corner) / size)),
    ];
    const [first, last] = span(lens.x, lens.width, lens.across * this.wide, this.nColumns);
    const [top, bottom] = span(lens.y, lens.height, lens.down, this.size[1]);
    const cells = [];
    for (let row = top; row < bottom; row++) {
      for (let column = first; column < last; column++) cells.push(row * this.nColumns + column);
    }
    return cells;
  }

  /** @param {Pen} pen @param {Lens} lens @param {Scene} scene @param {number} cell @param {number} state */
  drawGround(pen, lens, scene, cell, state) {
    const tile = this.board.tiles[cell];
    if (this.board.symbols[tile] === " " && state < 0) return;
    const role = this.board.roles[tile];
    const [x, y] = this.pixel(lens, cell);
    const [width, height] = [lens.across * this.wide, lens.down];
    const snap = (/** @type {number} */ at) => Math.round(at * devicePixelRatio) / devicePixelRatio;
    const [left, top] = [snap(x - width / 2), snap(y - height / 2)];
    const [wide, tall] = [snap(x + width / 2) - left, snap(y + height / 2) - top];
    const acts = (scene.tables?.greedy[state] ?? -1) >= 0;
    const isHeated = height < TINY || !["arrows", "triangles"].includes(scene.view);
    pen.fillStyle = colour(role);
    if (acts && isHeated) pen.fillStyle = scene.scale.colour(scene.measure(state));
    else if (acts && this.tints) pen.fillStyle = this.tints(chosen(scene, state)[0]);
    pen.fillRect(left, top, wide, tall);
    if (height < TINY) return;
    // Streaks tell ice from floor in any view, and to any eye.
    for (const reach of role === "ice" ? [0.18, 0.3] : []) {
      const [right, bottom] = [left + wide, top + tall];
      line(
        pen,
        [
          [right - reach * wide, bottom],
          [right, bottom - reach * tall],
        ],
        "faint",
        1,
      );
    }
    pen.strokeStyle = colour("line");
    pen.lineWidth = 1;
    pen.strokeRect(left + 0.5, top + 0.5, wide, tall);
  }

  /** In a corner, if the middle is taken.
   * @param {Pen} pen @param {import("./grid-cells.js").Box} box @param {number} cell @param {boolean} isTaken */
  drawSymbol(pen, { x, y, width, height }, cell, isTaken) {
    const [symbol, role] = [this.board.symbols, this.board.roles].map(
      (list) => list[this.board.tiles[cell]],
    );
    if (" .#".includes(symbol)) return;
    const ink = role === "wall" ? "chalk" : "ink";
    if (height < TINY) {
      if (["start", "target", "goal"].includes(role)) disc(pen, [x, y], 3.5, colour(role), "ink");
    } else if (!isTaken) {
      label(pen, symbol, x, y + 1, Math.min(26, height * 0.6), { bold: true, ink });
    } else if (height >= 24) {
      const side = Math.min(18, Math.max(11, height * 0.27));
      const [left, top] = [x - width / 2 + 1, y - height / 2 + 1];
      pen.fillStyle = colour(role);
      pen.fillRect(left, top, side, side);
      label(pen, symbol, left + side / 2, top + side / 2 + 1, side * 0.78, { bold: true });
    }
  }

  /** @param {Pen} pen @param {Lens} lens */
  drawWalls(pen, lens) {
    pen.strokeStyle = colour("line");
    pen.lineWidth = 1;
    if (this.layout.kind === "map") {
      pen.strokeRect(lens.x, lens.y, this.size[0] * lens.across, this.size[1] * lens.down);
    }
    for (const [[above], [row, column]] of this.board.walls) {
      const [x, y] = [lens.x + column * lens.across, lens.y + row * lens.down];
      /** @type {Point} */
      const end = above < row ? [x + lens.across, y] : [x, y + lens.down];
      line(pen, [[x, y], end], "ink", Math.max(1.5, lens.down / 14));
    }
  }

  /** @param {Pen} pen @param {Lens} lens @param {Scene} scene @param {(state: number) => Point | null} where */
  drawPaths(pen, lens, { tables }, where) {
    const width = Math.max(2, lens.down * 0.13);
    pen.globalAlpha = lens.down < TINY ? 1 : 0.45;
    route(pen, tables?.path ?? [], where, "accent", width);
    pen.globalAlpha = 0.8;
    for (const [from, to, isJump] of tables?.strokes?.flat() ?? []) {
      pen.setLineDash(isJump ? [2, 6] : []);
      line(pen, [this.pixel(lens, from), this.pixel(lens, to)], "accent", isJump ? 1 : 2);
      disc(pen, this.pixel(lens, isJump ? from : to), 2.5, colour(isJump ? "wrong" : "accent"));
    }
    pen.setLineDash([]);
    pen.globalAlpha = 1;
  }

  /** The names stay at the edges, however it is moved. @param {Pen} pen @param {Lens} lens */
  drawAxes(pen, lens) {
    const { rows, columns, axes, title } = this.board;
    const [left, top] = [Math.max(lens.x, this.margins[0]), Math.max(lens.y, this.margins[1])];
    const every = (/** @type {number} */ least) =>
      [1, 2, 5, 10, 20, 50, 100, 200].find((n) => n >= least) ?? 500;
    const width = lens.across * this.wide;
    const last = columns[columns.length - 1];
    // A bin's name means nothing once it is cut short.
    const across = every((4 + 7 * (last.includes("..") ? 12 : Math.min(4, last.length))) / width);
    const down = every(12 / lens.down);
    columns.forEach((name, i) => {
      const x = lens.x + (i + 0.5) * width;
      if ((i + 1) % across || x < left || x > lens.width) return;
      label(pen, name, x, top - 8, 11, { ink: "faint", room: width * across });
    });
    rows.forEach((name, i) => {
      const y = lens.y + (i + 0.5) * lens.down;
      if ((i + 1) % down || y < top || y > lens.height) return;
      label(pen, name, left - 4, y, 11, { ink: "faint", align: "right", room: 84 });
    });
    const right = Math.min(lens.width, lens.x + this.size[0] * lens.across);
    const bottom = Math.min(lens.height, lens.y + this.size[1] * lens.down);
    const heading = { bold: true, room: lens.width - 8 };
    label(pen, title, (left + right) / 2, top - this.margins[1] + 9, 12, heading);
    if (!axes.length) return;
    label(pen, axes[1], (left + right) / 2, top - 25, 12, { ink: "faint" });
    pen.save();
    pen.translate(left - this.margins[0] + 8, Math.min((top + bottom) / 2, lens.height - 22));
    pen.rotate(-Math.PI / 2);
    label(pen, axes[0], 0, 0, 12, { ink: "faint" });
    pen.restore();
  }
}
