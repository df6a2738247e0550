// What a cell of a grid holds. The smaller it is, the less.

import { colour } from "./colours.js";
import { arrow, cross, disc, label, polygon } from "./pen.js";
import { actionsOf, chosen, inkOf, written } from "./scene.js";

/** @typedef {{x: number, y: number, width: number, height: number}} Box its centre and its size */

/** Below this many pixels, arrows give way to the colours of the values. */
export const TINY = 9;

/** @param {Pen} pen @param {Scene} scene @param {number} state @param {Box} box */
export function drawState(pen, scene, state, box) {
  const { x, y, width, height } = box;
  const size = Math.min(width, height);
  const { layout, view, tables } = scene;
  const room = width - 5;
  const text = () => written(scene, scene.measure(state), room);
  const isNamed = layout.kind === "list" && size >= 34;
  const shift = isNamed ? size * 0.08 : 0;
  if (tables && tables.greedy[state] >= 0 && size >= TINY) {
    if (view === "triangles") {
      (layout.moves && width === height ? drawWedges : drawStripes)(pen, scene, state, box);
      pen.strokeStyle = colour("faint");
      pen.lineWidth = Math.min(1.5, size / 30);
      pen.strokeRect(x - width / 2, y - height / 2, width, height);
    } else if (view === "arrows") {
      const hasValue = size >= 42;
      const reach = size * (hasValue ? 0.21 : 0.33);
      drawChoice(pen, scene, state, [x, y + shift - (hasValue ? size * 0.09 : 0)], reach, room);
      const small = Math.min(15, size * 0.21);
      if (hasValue) label(pen, text(), x, y + size * 0.32, small, { room });
    } else if (width >= 30 && height >= 12) {
      label(pen, text(), x, y + shift, Math.min(20, Math.max(10, size * 0.29)), { room });
    }
  }
  if (isNamed) label(pen, layout.labels[state], x, y - height / 2 + 10, 12, { room, bold: true });
  if (tables?.wrong?.[state]) {
    const radius = Math.min(8, Math.max(size < 20 ? 3.5 : 4.5, size * 0.14));
    pen.globalAlpha = inkOf(scene, state) === "faint" ? 0.4 : 1;
    if (size >= 13)
      cross(pen, [x + width / 2 - radius - 0.5, y - height / 2 + radius + 0.5], radius);
    else cross(pen, [x, y], size * 0.34);
    pen.globalAlpha = 1;
  }
}

/** @param {Pen} pen @param {Scene} scene @param {number} state @param {Point} at
 * @param {number} reach @param {number} room */
function drawChoice(pen, scene, state, at, reach, room) {
  const { moves, signs } = scene.layout;
  const [actions, ink] = [chosen(scene, state), inkOf(scene, state)];
  pen.globalAlpha = ink === "faint" ? 0.45 : 1;
  if (moves) {
    // Tied arrows would run together.
    if (reach < 5) actions.length = Math.min(1, actions.length);
    for (const action of actions) arrow(pen, at, moves[action], reach, ink, actions.length > 1);
  } else if (reach >= 4) {
    const text = actions.map((action) => signs[action]).join(" ");
    label(pen, text, at[0], at[1] + 0.5, Math.min(text.length > 3 ? 13 : 18, reach * 2), {
      ink,
      room,
      bold: true,
    });
  }
  pen.globalAlpha = 1;
}

/** A triangle toward each move, and a disc for staying.
 * @param {Pen} pen @param {Scene} scene @param {number} state @param {Box} box */
function drawWedges(pen, scene, state, { x, y, width }) {
  const { layout, tables, scale } = scene;
  const moves = layout.moves ?? [];
  const spread = moves.some(([down, right]) => down && right) ? Math.PI / 8 : Math.PI / 4;
  const best = chosen(scene, state);
  /** @type {(angle: number, share: number) => Point} */
  const toward = (angle, share) => {
    const reach = (share * width) / Math.max(Math.abs(Math.cos(angle)), Math.abs(Math.sin(angle)));
    return [x + reach * Math.cos(angle), y + reach * Math.sin(angle)];
  };
  const stays = (/** @type {number} */ action) => Number(!moves[action].some(Boolean));
  const actions = actionsOf(layout, state).sort((a, b) => stays(a) - stays(b));
  const hasMiddle = actions.length > 4;
  const q = (/** @type {number} */ action) => tables?.q[state * moves.length + action] ?? NaN;
  const angle = (/** @type {number} */ action) => Math.atan2(...moves[action]);
  for (const action of actions) {
    const rim = [-spread, 0, spread].map((turn) => toward(angle(action) + turn, 0.5));
    if (stays(action)) disc(pen, [x, y], width * 0.17, scale.colour(q(action)));
    else polygon(pen, [[x, y], ...rim], scale.colour(q(action)));
    pen.strokeStyle = colour("line");
    pen.lineWidth = 0.75;
    pen.stroke();
  }
  for (const action of actions) {
    const at = toward(angle(action), stays(action) ? 0 : hasMiddle ? 0.335 : 0.3);
    const bold = best.includes(action);
    if (width >= 56) {
      const style = {
        bold,
        room: width * (moves[action][1] || stays(action) ? (hasMiddle ? 0.34 : 0.38) : 0.45),
      };
      label(pen, written(scene, q(action), style.room), ...at, 5.5 + width / 15, style);
    } else if (bold) disc(pen, at, Math.max(1, width * 0.06), colour("ink"));
  }
}

/** Where actions have no direction: a stripe for each, from the top.
 * @param {Pen} pen @param {Scene} scene @param {number} state @param {Box} box */
function drawStripes(pen, scene, state, { x, y, width, height }) {
  const { layout, tables, scale } = scene;
  const [actions, best] = [actionsOf(layout, state), chosen(scene, state)];
  const heading = layout.kind === "list" && height >= 34 ? 18 : 0;
  const tall = (height - heading) / actions.length;
  actions.forEach((action, i) => {
    const q = tables?.q[state * layout.actions.length + action] ?? NaN;
    const [middle, bold] = [y - height / 2 + heading + (i + 0.5) * tall, best.includes(action)];
    pen.fillStyle = scale.colour(q);
    pen.fillRect(x - width / 2, middle - tall / 2, width, tall);
    const text = `${layout.signs[action]} ${written(scene, q, width - 20)}`;
    if (tall >= 11 && width >= 44) label(pen, text, x, middle, 11, { bold, room: width - 4 });
    else if (bold) disc(pen, [x, middle], Math.min(2.5, tall / 2.5), colour("ink"));
  });
}
