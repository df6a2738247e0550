// Sums that a reader can check: a calculator that is given the numbers shown gives the result shown.

import { figure } from "../words.js";

const [FEWEST_DIGITS, MOST_DIGITS] = [4, 9];

/**
 * Writes `form` with a number for each #, and then its result. The numbers get as many digits as it
 * takes for `compute` to give that result from them.
 * @param {string} form @param {(...values: number[]) => number} compute
 * @returns {(result: number, ...values: number[]) => string}
 */
const sum =
  (form, compute) =>
  (result, ...values) => {
    const shown = (/** @type {number} */ digits) => values.map((value) => figure(value, digits));
    const read = (/** @type {string} */ text) => Number(text.replaceAll("−", "-"));
    let digits = FEWEST_DIGITS;
    while (digits < MOST_DIGITS && figure(compute(...shown(digits).map(read))) !== figure(result)) {
      digits++;
    }
    const texts = shown(digits);
    const filled = form.replace(/( ?)#/g, (_, space) => {
      const text = texts.shift() ?? "";
      return space + (space && text.startsWith("−") ? `(${text})` : text);
    });
    return `${filled} = ${figure(result)}`;
  };

export const discounted = sum("# + # × #", (reward, gamma, later) => reward + gamma * later);
export const product = sum("# × #", (a, b) => a * b);
export const ratio = sum("# × # / #", (last, target, chance) => (last * target) / chance);
export const mean = sum("(# × # + #) / #", (n, old, sample, total) => (n * old + sample) / total);
export const weighted = sum(
  "(# × # + # × #) / (# + #)",
  (past, old, weight, sample) => (past * old + weight * sample) / (past + weight),
);
export const stepped = sum("# + # × (# − #)", (old, size, sample) => old + size * (sample - old));
export const error = sum("# + # × # − #", (reward, gamma, later, q) => reward + gamma * later - q);
export const traced = sum("# + # × # × #", (old, size, trace, delta) => old + size * trace * delta);
