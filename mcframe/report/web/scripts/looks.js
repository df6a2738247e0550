// The curve of a run that is judged by samples: its value's interval, and the bound on its gap.

import { colour } from "./colours.js";
import { disc, line, polygon } from "./pen.js";
import { figure, t } from "./words.js";

const IN_RANGE = 1000;

/** Those that have an interval, once each. @param {Check[]} checks */
export function looksOf(checks) {
  const looks = new Map(checks.flatMap(({ look }) => (look ? [[look.steps, look]] : [])));
  return [...looks.values()].flatMap(({ value, interval, ...rest }) =>
    value !== null && interval ? { ...rest, value, interval } : [],
  );
}

/** What the last look up to this step found. @param {Check[]} checks @param {number} steps */
export function lastLook(checks, steps) {
  const look = looksOf(checks).findLast((one) => one.steps <= steps);
  if (!look) return t("No interval yet.");
  const { earned, bound } = look;
  return bound === null
    ? t("Value: {earned}. No bound on the gap.", { earned })
    : t("Value: {earned}. Gap: at most {bound}.", { earned, bound: figure(bound) });
}

/** The lowest and the highest value to show. Early looks, which would flatten the rest, may overflow.
 * @param {ReturnType<typeof looksOf>} looks */
export function rangeOf(looks) {
  const latest = Math.max(...looks.map(({ steps }) => steps));
  const values = looks
    .filter(({ steps }) => steps >= latest / IN_RANGE)
    .flatMap(({ interval, value, bound }) => [...interval, value + (bound ?? 0)]);
  const [low, high] = values.length ? [Math.min(...values), Math.max(...values)] : [0, 1];
  return high > low ? [low, high] : [low - 1, high + 1];
}

/** @param {Pen} pen @param {Check[]} checks @param {(steps: number, value: number) => Point} at @param {string} ink */
export function drawLooks(pen, checks, at, ink) {
  const looks = looksOf(checks);
  const edge = (/** @type {number} */ end) => looks.map((one) => at(one.steps, one.interval[end]));
  pen.globalAlpha = 0.22;
  polygon(pen, [...edge(0), ...edge(1).reverse()], colour(ink));
  pen.globalAlpha = 1;
  const values = looks.map(({ steps, value }) => at(steps, value));
  line(pen, values, ink, 2);
  for (const last of values.slice(-1)) disc(pen, last, 3, colour(ink));
  const bounded = looks.filter(({ bound }) => bound !== null);
  const ceilings = bounded.map(({ steps, value, bound }) => at(steps, value + (bound ?? 0)));
  pen.setLineDash([4, 3]);
  line(pen, ceilings, ink, 1.25);
  pen.setLineDash([]);
  for (const { steps, exact } of looks) {
    if (typeof exact?.value === "number")
      disc(pen, at(steps, exact.value), 2.5, "", "counted", 1.5);
  }
}
