// Every text that a page shows, and numbers that are easy to read.

import { embedded } from "./data.js";

const catalogue = new Map(Object.entries(embedded("catalogue")));

/**
 * A literal template, translated and filled in. As in Python's `words`, `{n:step|steps}` is a
 * count and its noun, and `{n:,}` a count alone.
 * @param {string} template @param {Record<string, string | number>} values @returns {string}
 */
export function t(template, values = {}) {
  /** @param {string} _ @param {string} name @param {string} [style] */
  const field = (_, name, style) => {
    if (!style) return String(values[name]);
    const [one, many] = style.split("|");
    const n = Number(values[name]);
    return many === undefined ? count(n) : `${count(n)} ${n === 1 ? one : many}`;
  };
  return (catalogue.get(template) ?? template).replace(/\{(\w+)(?::([^}]*))?\}/g, field);
}

/** @param {number} n */
export const count = (n) => n.toLocaleString("en");

/** To so many digits, with no needless zero. @param {number} value */
export function figure(value, digits = 4) {
  if (Number.isNaN(value)) return t("none");
  // A half rounds up, as by hand, even if the computer's number falls a hair short of it.
  const size = Math.abs(value) * (1 + 1e-14);
  let text = String(size >= 10 ** digits ? Math.round(size) : +size.toPrecision(digits));
  if (size >= 1e6 || (size > 0 && size < 1e-3)) {
    text = size.toExponential(digits - 1).replace(/\.?0*e\+?/, "e");
  }
  return (value < 0 ? "−" : "") + (size === Infinity ? "∞" : text.replace("-", "−"));
}

/** Such as 950, 12k or 3.4M. @param {number} n */
export function brief(n, digits = 3) {
  const power = Math.min(3, Math.floor(Math.log10(Math.max(1, n * 1.0005)) / 3));
  const scaled = n / 1000 ** power;
  return (
    (scaled >= 10 ** digits ? Math.round(scaled) : +scaled.toPrecision(digits)) +
    ["", "k", "M", "G"][power]
  );
}
