// One board on a canvas: it fits, zooms and moves, and is one stop of the Tab key.

import { BarPainter } from "./bars.js";
import { colour } from "./colours.js";
import { box, h } from "./dom.js";
import { GraphPainter } from "./graph.js";
import { GridPainter } from "./grid.js";
import { t } from "./words.js";

/** @type {Record<string, Point>} */
const WAYS = { ArrowUp: [0, -1], ArrowRight: [1, 0], ArrowDown: [0, 1], ArrowLeft: [-1, 0] };

/**
 * @typedef {object} Hands what the pointer and the keys do
 * @property {(place: Place) => void} pin
 * @property {(factor: number) => void} magnify
 * @property {((place: Place, isFirst: boolean) => void) | null} paint
 */

export class Canvas {
  /** @type {Scene | null} */
  scene = null;
  /** @type {Painter | null} */
  painter = null;
  /** @type {Board | null} */
  board = null;
  index = 0;
  pinned = -1;
  zoom = 1;
  /** The place that is in the middle, in shares of the whole. */
  middle = [0.5, 0.5];
  /** @type {{x: number, y: number, cell: number, hasMoved: boolean} | null} */
  drag = null;

  /** @param {Hands} hands */
  constructor(hands) {
    this.hands = hands;
    this.canvas = h("canvas", { tabIndex: 0, role: "application" });
    this.element = box("board frame", this.canvas);
    this.canvas.onpointerdown = (event) => this.press(event);
    this.canvas.onpointermove = (event) => this.pull(event);
    this.canvas.onpointerup = () => this.release();
    this.canvas.onpointercancel = () => (this.drag = null);
    this.canvas.onkeydown = (event) => this.key(event);
    this.canvas.addEventListener("wheel", (event) => this.wheel(event), { passive: false });
    new ResizeObserver(() => this.draw()).observe(this.canvas);
  }

  /** @param {Scene} scene @param {number} index @param {number} pinned a cell, or -1 */
  show(scene, index, pinned) {
    const { layout } = scene;
    const board = layout.boards[index];
    if (board !== this.board) {
      if (board.states.length !== this.board?.states.length) this.zoom = 1;
      if (layout.graph) this.painter = new GraphPainter(layout.graph, board.states.length);
      else if (layout.kind === "line") this.painter = new BarPainter(board);
      else this.painter = new GridPainter(layout, board);
    }
    Object.assign(this, { scene, board, index, pinned });
    const name = board.title || layout.name;
    this.canvas.ariaLabel = t("{name}. Arrow keys choose a cell; + and − zoom.", { name });
    this.canvas.classList.toggle("grabs", this.zoom > 1 || Boolean(this.hands.paint));
    this.draw();
  }

  /** @param {Painter} painter @returns {Lens} */
  lens(painter) {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    const [left, top, right, bottom] = painter.margins;
    const room = [width - left - right, height - top - bottom].map((size) => Math.max(1, size));
    const fits = room.map((size, axis) => size / painter.size[axis]);
    const units = fits.map((fit, axis) => {
      const zoom = axis && painter instanceof BarPainter ? 1 : this.zoom;
      return zoom * (painter.largest ? Math.min(...fits, painter.largest) : fit);
    });
    const [x, y] = units.map((unit, axis) => {
      const whole = unit * painter.size[axis];
      const slack = Math.max(0, 0.5 - room[axis] / whole / 2);
      this.middle[axis] = Math.min(0.5 + slack, Math.max(0.5 - slack, this.middle[axis]));
      return painter.margins[axis] + room[axis] / 2 - this.middle[axis] * whole;
    });
    return { x, y, across: units[0], down: units[1], width, height };
  }

  draw() {
    const { canvas, painter, scene } = this;
    const pen = canvas.getContext("2d");
    if (!pen || !painter || !scene || !canvas.clientWidth) return;
    canvas.width = Math.round(canvas.clientWidth * devicePixelRatio);
    canvas.height = Math.round(canvas.clientHeight * devicePixelRatio);
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.lineCap = pen.lineJoin = "round";
    const lens = this.lens(painter);
    painter.draw(pen, lens, scene);
    if (this.pinned < 0) return;
    pen.beginPath();
    painter.outline(pen, lens, this.pinned);
    pen.strokeStyle = colour("accent");
    pen.lineWidth = 3;
    pen.stroke();
  }

  /** Toward the pinned cell, or else about the middle. @param {number} factor */
  magnify(factor, towardPin = true) {
    if (!this.painter) return;
    const unit = this.lens(this.painter).across / this.zoom;
    this.zoom = Math.max(1, Math.min(this.zoom * factor, Math.max(3, 130 / unit)));
    if (towardPin && this.pinned >= 0) this.reveal(this.pinned, true);
    this.canvas.classList.toggle("grabs", this.zoom > 1 || Boolean(this.hands.paint));
    this.draw();
  }

  /** Moves the cell to the middle, if it is near the edge or beyond. @param {number} cell */
  reveal(cell, always = false) {
    if (!this.painter) return;
    const [lens, at] = [this.lens(this.painter), this.painter.centre(cell)];
    const shares = [
      (lens.x + at[0] * lens.across) / lens.width,
      (lens.y + at[1] * lens.down) / lens.height,
    ];
    shares.forEach((share, axis) => {
      const size = this.painter?.size[axis] ?? 1;
      if (always || Math.abs(share - 0.5) > 0.4) this.middle[axis] = at[axis] / size;
    });
  }

  /** @param {MouseEvent} event */
  cellUnder({ offsetX, offsetY }) {
    if (!this.painter) return -1;
    const lens = this.lens(this.painter);
    return this.painter.cellAt((offsetX - lens.x) / lens.across, (offsetY - lens.y) / lens.down);
  }

  /** @param {PointerEvent} event */
  press(event) {
    if (event.button) return;
    const cell = this.cellUnder(event);
    this.drag = { x: event.offsetX, y: event.offsetY, cell, hasMoved: false };
    this.canvas.setPointerCapture(event.pointerId);
    if (cell >= 0) this.hands.paint?.({ board: this.index, cell }, true);
  }

  /** @param {PointerEvent} event */
  pull(event) {
    const { drag, painter } = this;
    if (!drag || !painter) return;
    const moved = [event.offsetX - drag.x, event.offsetY - drag.y];
    const distance = Math.hypot(...moved);
    if (distance < 4 && !drag.hasMoved) return;
    const lens = this.lens(painter);
    if (this.hands.paint) {
      // A quick hand skips cells, so paint all along the way.
      for (let gone = 0; gone <= distance; gone += Math.min(2, lens.down / 2)) {
        const [x, y] = [drag.x, drag.y].map((at, axis) => at + (moved[axis] * gone) / distance);
        const cell = painter.cellAt((x - lens.x) / lens.across, (y - lens.y) / lens.down);
        if (cell >= 0 && cell !== drag.cell) this.hands.paint({ board: this.index, cell }, false);
        drag.cell = cell;
      }
    } else {
      this.middle[0] -= moved[0] / lens.across / painter.size[0];
      this.middle[1] -= moved[1] / lens.down / painter.size[1];
      this.draw();
    }
    Object.assign(drag, { x: event.offsetX, y: event.offsetY, hasMoved: true });
  }

  release() {
    const { drag } = this;
    this.drag = null;
    if (drag && !drag.hasMoved && drag.cell >= 0 && !this.hands.paint) {
      this.hands.pin({ board: this.index, cell: drag.cell });
    }
  }

  /** A pinch comes as a wheel with Ctrl. @param {WheelEvent} event */
  wheel(event) {
    if (!event.ctrlKey || !this.painter) return;
    event.preventDefault();
    const [lens, before] = [this.lens(this.painter), this.zoom];
    const under = [
      (event.offsetX - lens.x) / lens.across / this.painter.size[0],
      (event.offsetY - lens.y) / lens.down / this.painter.size[1],
    ];
    this.magnify(Math.exp(-Math.sign(event.deltaY) / 6), false);
    this.middle = under.map((at, axis) => at + ((this.middle[axis] - at) * before) / this.zoom);
    this.draw();
  }

  /** @param {KeyboardEvent} event */
  key(event) {
    if (event.ctrlKey || event.metaKey || event.altKey || !this.board) return;
    const first = Math.max(0, this.board.states.indexOf(this.scene?.layout.start ?? 0));
    const place = { board: this.index, cell: this.pinned < 0 ? first : this.pinned };
    const factor = { "+": 1.6, "=": 1.6, "-": 1 / 1.6, 0: 0 }[event.key];
    if (event.key in WAYS) {
      const steps = this.pinned < 0 ? 0 : event.shiftKey ? 10 : 1;
      for (let i = 0; i < steps; i++) place.cell = this.neighbour(place.cell, WAYS[event.key]);
      this.reveal(place.cell);
    } else if (event.key === " " || event.key === "Enter") this.hands.paint?.(place, true);
    else if (factor !== undefined) this.hands.magnify(factor);
    else return;
    event.preventDefault();
    if (factor === undefined) this.hands.pin(place);
  }

  /** In a graph or on a line, states simply come in turn. @param {number} cell @param {Point} way */
  neighbour(cell, [right, down]) {
    const { painter } = this;
    if (!(painter instanceof GridPainter)) {
      return Math.max(0, Math.min(cell + right + down, (this.board?.states.length ?? 1) - 1));
    }
    const [x, y] = painter.centre(cell);
    const next = painter.cellAt(x + right * painter.wide, y + down);
    return next < 0 ? cell : next;
  }
}
