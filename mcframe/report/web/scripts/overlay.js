// An episode, drawn over any kind of board.

import { colour } from "./colours.js";
import { disc, line, tag } from "./pen.js";

const TRAIL = 400;

/** A line through the states that are on this board.
 * @param {Pen} pen @param {ArrayLike<number>} states @param {(state: number) => Point | null} where
 * @param {string} ink @param {number} width */
export function route(pen, states, where, ink, width) {
  /** @type {Point[][]} */
  const pieces = [[]];
  for (let i = 0; i < states.length; i++) {
    const point = where(states[i]);
    if (point) pieces[pieces.length - 1].push(point);
    else pieces.push([]);
  }
  for (const piece of pieces) line(pen, piece, ink, width);
}

/** @param {Pen} pen @param {Overlay} overlay @param {(state: number) => Point | null} where
 * @param {number} size the pixels of a cell */
export function drawOverlay(pen, overlay, where, size, hasTrail = true) {
  const { trail, agent, lit, counted = [], changed = [] } = overlay;
  const radius = Math.max(5, size * 0.2);
  /** @type {(state: number | undefined, draw: (at: Point) => void) => void} */
  const on = (state, draw) => {
    const at = state === undefined ? null : where(state);
    if (at) draw(at);
  };
  pen.globalAlpha = 0.35;
  const recent = Array.prototype.slice.call(trail, -TRAIL);
  if (hasTrail) route(pen, recent, where, "agent", Math.max(2, size * 0.11));
  pen.globalAlpha = 1;
  for (const state of counted) {
    on(state, ([x, y]) => {
      disc(pen, [x - size * 0.36, y + size * 0.36], Math.max(2, size * 0.07), colour("counted"));
    });
  }
  for (const state of changed) {
    on(state, (at) => disc(pen, at, Math.max(4, size * 0.44), "", "counted", 2.5));
  }
  on(agent, (at) => disc(pen, at, radius, colour("agent"), "paper", 2));
  if (!lit) return;
  const ink = lit.counts ? "counted" : "faint";
  on(lit.state, ([x, y]) => {
    const reach = Math.max(7, size * 0.44);
    pen.setLineDash(lit.counts ? [] : [4, 6]);
    disc(pen, [x, y], reach, "", ink, 3);
    pen.setLineDash([]);
    tag(pen, lit.text, [x, y - reach - 9], ink);
  });
}
