// The gap or the estimated value by steps, which is also the slider that chooses the step shown.

import { colour } from "./colours.js";
import { box, h, write } from "./dom.js";
import { drawLooks, lastLook, looksOf, rangeOf } from "./looks.js";
import { disc, label, line } from "./pen.js";
import { brief, figure, t } from "./words.js";

const [LEFT, TOP, RIGHT, BOTTOM] = [42, 18, 14, 20];
export const TRACK_INKS = ["accent", "agent"];

/** The check from which every later one found the policy optimal. @param {Check[]} checks */
export function settled(checks) {
  return checks[checks.findLastIndex((check) => check.gap !== 0) + 1];
}

/** @param {Check[]} checks */
function sinceWhen(checks) {
  const from = settled(checks);
  return from
    ? t("★ Optimal at every check from step {n:,} on.", { n: from.steps })
    : t("Not optimal at the last check.");
}

/** Nearly logarithmic, so that one huge early gap doesn't flatten the small ones at the end.
 * @param {Check[]} checks @param {number} floor */
function gapScale(checks, floor) {
  const top = checks.reduce((most, { gap }) => Math.max(most, gap ?? 0), 0) || 1;
  const hasEndless = checks.some(({ gap }) => gap === null);
  const ceiling = TOP + (hasEndless ? 14 : 0);
  const least = checks.reduce((low, { gap }) => (gap ? Math.min(low, gap) : low), top);
  const unit = Math.max(least, top / 1e5);
  const share = (/** @type {number} */ gap) => Math.log1p(gap / unit) / Math.log1p(top / unit);
  const y = (/** @type {number | null} */ gap) =>
    gap === null ? TOP : floor - share(gap) * (floor - ceiling);
  const middle = Number((unit * Math.expm1(Math.log1p(top / unit) / 2)).toPrecision(1));
  return { y, levels: [0, middle, top, ...(hasEndless ? [null] : [])] };
}

/** @param {Track[]} tracks @param {number} floor */
function valueScale(tracks, floor) {
  const [low, high] = rangeOf(tracks.flatMap(({ checks }) => looksOf(checks)));
  const y = (/** @type {number | null} */ value) =>
    floor - (((value ?? high) - low) / (high - low)) * (floor - TOP);
  return { y, levels: [low, (low + high) / 2, high] };
}

export class Curve {
  /** @type {Track[]} */
  tracks = [];
  /** @type {number[]} */
  stops = [];
  steps = 0;

  /** @param {(steps: number | null) => void} onMove null is for the latest, as it comes */
  constructor(onMove) {
    this.onMove = onMove;
    this.canvas = h("canvas", { tabIndex: 0, role: "slider", "aria-label": t("The step shown") });
    this.stayed = h("p", { className: "stayed" });
    this.meaning = h("p", { className: "small" });
    this.element = box("curve", box("frame", this.canvas), this.stayed, this.meaning);
    this.canvas.onpointerdown = (event) => {
      this.canvas.setPointerCapture(event.pointerId);
      this.point(event);
    };
    this.canvas.onpointermove = (event) => event.buttons && this.point(event);
    this.canvas.onkeydown = (event) => this.key(event);
    new ResizeObserver(() => this.draw()).observe(this.canvas);
  }

  /** @param {Track[]} tracks @param {number | null} cursor */
  show(tracks, cursor) {
    this.tracks = tracks;
    const all = tracks.flatMap((track) => track.frames.map((frame) => frame.steps));
    this.stops = [...new Set(all)].sort((a, b) => a - b);
    const [first = 0, last = 0] = [this.stops[0], this.stops.at(-1)];
    this.steps = this.stops.findLast((steps) => steps <= (cursor ?? Infinity)) ?? first;
    Object.assign(this.canvas, {
      ariaValueMin: first,
      ariaValueMax: last,
      ariaValueNow: this.steps,
      ariaValueText: t("After {n:step|steps}", { n: this.steps }),
    });
    const isSampled = tracks.some((track) => track.isSampled);
    const isGraded = tracks.every(({ checks }) => !checks.length || checks[0].gap !== undefined);
    const sentences = tracks.flatMap(({ checks }, i) => {
      if (!checks.length || !(isGraded || isSampled)) return [];
      const text = isSampled ? lastLook(checks, this.steps) : sinceWhen(checks);
      return tracks.length > 1 ? t("{name}: {text}", { name: "AB"[i], text }) : text;
    });
    write(this.stayed, sentences.join(" "));
    let meaning = isGraded
      ? t(
          "Gap: the most that the greedy policy loses against the best, in any state that a start can reach.",
        )
      : t("With no exact answer there is no gap. The slider still chooses the step.");
    if (isSampled) {
      meaning = t("Band: the greedy policy's value. Dashes: the most that any policy may earn.");
    }
    const isRevealed = tracks.some(({ checks }) => checks.some(({ look }) => look?.exact));
    write(this.meaning, [meaning, isRevealed ? t("Rings: its exact value.") : []].flat().join(" "));
    this.draw();
  }

  /** On a log scale, with 0 at its left end. @param {number} steps */
  x(steps) {
    const first = Math.max(1, this.stops.find(Boolean) ?? 1) / 1.6;
    const last = Math.max(10 * first, this.stops.at(-1) ?? 1);
    const share = Math.log(Math.max(steps, first) / first) / Math.log(last / first);
    return LEFT + share * (this.canvas.clientWidth - LEFT - RIGHT);
  }

  /** @param {number} index */
  moveTo(index) {
    this.onMove(index >= this.stops.length - 1 ? null : this.stops[Math.max(0, index)]);
  }

  /** @param {PointerEvent} event */
  point(event) {
    const distances = this.stops.map((steps) => Math.abs(this.x(steps) - event.offsetX));
    this.moveTo(distances.lastIndexOf(Math.min(...distances)));
  }

  /** @param {KeyboardEvent} event */
  key(event) {
    const jumps = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1 };
    const far = { PageDown: -10, PageUp: 10, Home: -Infinity, End: Infinity };
    const jump = { ...jumps, ...far }[event.key];
    if (!jump || event.altKey) return;
    event.preventDefault();
    this.moveTo(this.stops.indexOf(this.steps) + jump);
  }

  draw() {
    const { canvas, tracks } = this;
    const { clientWidth: width, clientHeight: height } = canvas;
    const pen = canvas.getContext("2d");
    if (!pen || !width) return;
    canvas.width = Math.round(width * devicePixelRatio);
    canvas.height = Math.round(height * devicePixelRatio);
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.lineJoin = "round";
    const faint = { ink: "faint" };
    if (!this.stops.length) {
      return label(pen, t("The curve comes as it learns."), width / 2, height / 2, 13, faint);
    }
    const floor = height - BOTTOM;
    const isSampled = tracks.some((track) => track.isSampled);
    const checks = tracks.flatMap((track) => track.checks);
    const { y, levels } = isSampled ? valueScale(tracks, floor) : gapScale(checks, floor);
    const isNumbered = isSampled ? looksOf(checks).length : checks[0]?.gap !== undefined;
    for (const level of isNumbered ? levels : levels.slice(0, 1)) {
      line(
        pen,
        [
          [LEFT, y(level)],
          [width - RIGHT, y(level)],
        ],
        "line",
        1,
      );
      const text = isNumbered ? figure(level ?? Infinity, isSampled ? 3 : 2) : "";
      label(pen, text, LEFT - 5, y(level), 11, { ...faint, align: "right", room: LEFT - 6 });
    }
    for (let steps = 1; this.x(steps) <= width - RIGHT + 0.5; steps *= 10) {
      if (this.x(steps) > LEFT + 8) label(pen, brief(steps), this.x(steps), floor + 13, 11, faint);
    }
    label(pen, t("steps"), 0, floor + 13, 11, { ...faint, align: "left" });
    pen.save();
    pen.beginPath();
    pen.rect(0, 0, width, floor + 4);
    pen.clip();
    tracks.forEach((track, i) => {
      if (!isSampled) this.drawTrack(pen, track, y, i);
      else drawLooks(pen, track.checks, (steps, value) => [this.x(steps), y(value)], TRACK_INKS[i]);
    });
    pen.restore();
    const at = this.x(this.steps);
    line(
      pen,
      [
        [at, 6],
        [at, floor],
      ],
      "ink",
      1.5,
    );
    disc(pen, [at, 7], 6, colour("paper"), "ink", 2);
  }

  /** @param {Pen} pen @param {Track} track @param {(gap: number | null) => number} y @param {number} i */
  drawTrack(pen, { checks }, y, i) {
    /** @type {Point[]} */
    const points = [];
    for (const { steps, gap } of checks)
      if (gap !== undefined) points.push([this.x(steps), y(gap)]);
    pen.setLineDash(i ? [6, 3] : []);
    line(pen, points, TRACK_INKS[i], 2);
    pen.setLineDash([]);
    for (const last of points.slice(-1)) disc(pen, last, 3, colour(TRACK_INKS[i]));
    const from = settled(checks);
    const star = this.tracks.length > 1 ? `★${"AB"[i]}` : "★";
    const style = { ink: TRACK_INKS[i], halo: true, bold: true };
    if (from) label(pen, star, this.x(from.steps), y(0) - 10 - 13 * i, 15, style);
  }
}
