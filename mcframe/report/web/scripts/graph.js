// Draws a few states as a graph: a node for each, and a tag for each of its actions.

import { colour } from "./colours.js";
import { drawOverlay } from "./overlay.js";
import { cross, disc, head, label, line } from "./pen.js";
import { chosen, inkOf, written } from "./scene.js";
import { figure, t } from "./words.js";

const BORDER = 0.45;

/** @implements {Painter} */
export class GraphPainter {
  /** @param {Graph} graph @param {number} nStates */
  constructor(graph, nStates) {
    this.graph = graph;
    this.nStates = nStates;
    const all = [...graph.nodes, ...graph.dots.map((dot) => dot.at)];
    const axes = [0, 1].map((axis) => all.map((point) => point[axis]));
    this.corner = axes.map((along) => Math.min(...along) - BORDER);
    const [width, height] = axes.map((along, i) => Math.max(...along) + BORDER - this.corner[i]);
    /** @type {Point} */
    this.size = [width, height];
    this.margins = [8, 4, 8, 4];
    this.largest = 0;
  }

  /** @param {number} cell @returns {Point} */
  centre(cell) {
    const [x, y] = this.graph.nodes[cell];
    return [x - this.corner[0], y - this.corner[1]];
  }

  /** @param {number} x @param {number} y */
  cellAt(x, y) {
    return this.graph.nodes.slice(0, this.nStates).findIndex((_, cell) => {
      const at = this.centre(cell);
      return Math.hypot(at[0] - x, at[1] - y) < 0.5;
    });
  }

  /** @param {Lens} lens @param {Point} point @returns {Point} */
  pixel(lens, [x, y]) {
    return [lens.x + (x - this.corner[0]) * lens.across, lens.y + (y - this.corner[1]) * lens.down];
  }

  /** @param {Lens} lens */
  radius(lens) {
    return Math.min(40, Math.max(15, 0.4 * Math.min(lens.across, lens.down)));
  }

  /** @param {Pen} pen @param {Lens} lens @param {number} cell */
  outline(pen, lens, cell) {
    pen.arc(...this.pixel(lens, this.graph.nodes[cell]), this.radius(lens) + 2, 0, 2 * Math.PI);
  }

  /** @param {Pen} pen @param {Lens} lens @param {Scene} scene */
  draw(pen, lens, scene) {
    const radius = this.radius(lens);
    const nodes = this.graph.nodes.map((node) => this.pixel(lens, node));
    const dots = this.graph.dots.map((dot) => {
      const isChosen = chosen(scene, dot.state).includes(dot.action);
      const ink = isChosen ? inkOf(scene, dot.state) : "faint";
      return { ...dot, at: this.pixel(lens, dot.at), isChosen, ink };
    });
    for (const { state, at, edges, isChosen, ink } of dots) {
      pen.globalAlpha = isChosen ? 1 : 0.55;
      line(pen, [nodes[state], at], ink, isChosen ? 3 : 1);
      for (const edge of edges) {
        drawEdge(pen, at, nodes[edge.target], radius, edge, edge.target === state, ink);
      }
    }
    pen.globalAlpha = 1;
    for (const { state, action, at, isChosen, ink } of dots) {
      const pair = state * scene.layout.actions.length + action;
      const { view, tables } = scene;
      const number = { triangles: tables?.q, visits: tables?.visits }[String(view)]?.[pair];
      const name = scene.layout.actions[action];
      const text = number === undefined ? name : `${name} ${written(scene, number)}`;
      pen.font = "650 12px system-ui, sans-serif";
      const width = Math.min(120, pen.measureText(text).width) + 12;
      pen.beginPath();
      pen.roundRect(at[0] - width / 2, at[1] - 10, width, 20, 5);
      pen.fillStyle = number === undefined ? colour("paper") : scene.scale.colour(number);
      pen.fill();
      pen.strokeStyle = colour(isChosen ? ink : "line");
      pen.lineWidth = isChosen ? 2 : 1;
      pen.stroke();
      label(pen, text, ...at, 12, { bold: isChosen, room: width - 8 });
    }
    nodes.forEach((at, state) => drawNode(pen, scene, state, at, radius));
    if (scene.overlay)
      drawOverlay(pen, scene.overlay, (state) => nodes[state], 2.4 * radius, false);
  }
}

/** @param {Pen} pen @param {Point} from @param {Point} to @param {number} radius @param {Edge} edge
 * @param {boolean} isBack @param {string} ink */
function drawEdge(pen, from, to, radius, { probability, reward }, isBack, ink) {
  const [dx, dy, bend] = [to[0] - from[0], to[1] - from[1], isBack ? 0.55 : 0.08];
  /** @type {Point} */
  const via = [from[0] + dx / 2 - dy * bend, from[1] + dy / 2 + dx * bend];
  const share = radius / Math.hypot(via[0] - to[0], via[1] - to[1]);
  /** @type {Point} */
  const tip = [to[0] + (via[0] - to[0]) * share, to[1] + (via[1] - to[1]) * share];
  pen.beginPath();
  pen.moveTo(...from);
  pen.quadraticCurveTo(...via, ...tip);
  pen.strokeStyle = colour(ink);
  pen.lineWidth = 1.25;
  pen.stroke();
  head(pen, via, tip, 9, ink);
  const texts = [
    probability < 1 - 1e-9 && `${figure(100 * probability, 2)}%`,
    reward && `${reward > 0 ? "+" : ""}${figure(reward, 3)}`,
  ];
  const [x, y] = [0, 1].map((i) => (from[i] + 2 * via[i] + tip[i]) / 4);
  const alpha = pen.globalAlpha;
  pen.globalAlpha = 1;
  label(pen, texts.filter(Boolean).join(" "), x, y, 11, { ink: "faint", halo: true });
  pen.globalAlpha = alpha;
}

/** @param {Pen} pen @param {Scene} scene @param {number} state @param {Point} at @param {number} radius */
function drawNode(pen, scene, state, [x, y], radius) {
  const { layout, tables } = scene;
  const acts = (tables?.greedy[state] ?? -1) >= 0;
  const isHeated = acts && scene.view !== "triangles";
  const fill = isHeated ? scene.scale.colour(scene.measure(state)) : colour("start");
  disc(pen, [x, y], radius, fill, "faint");
  if (tables && !acts) disc(pen, [x, y], radius - 3, "", "faint");
  const style = { room: 2.3 * radius, bold: true };
  label(pen, layout.labels[state] ?? t("end"), x, y - (acts ? 7 : 0), 12, style);
  if (acts) label(pen, written(scene, scene.measure(state)), x, y + 8, 12, { room: 2 * radius });
  if (tables?.wrong?.[state]) cross(pen, [x + radius * 0.75, y - radius * 0.75], 7);
}
