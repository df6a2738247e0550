// The steps of an episode around the one that is being told, as a table.

import { h } from "../dom.js";
import { figure, t } from "../words.js";

const short = (/** @type {number} */ value) => figure(value, figure(value, 3).length > 6 ? 2 : 3);

/** @param {import("./replay.js").Replay} replay @param {number} width in steps @param {string} name */
export function tape(replay, width, name) {
  const { layout, path, hasReturns } = replay;
  if (!path) return [];
  const { phase, step } = replay.beat;
  const n = path.actions.length;
  const now = { walk: step - 1, update: step, back: step }[String(phase)] ?? -1;
  const isWalking = phase === "walk" || phase === "update";
  const head = hasReturns && path.n_sampled ? path.n_sampled : n;
  const first = Math.max(0, Math.min(now - Math.floor(width / 2), n - width));
  const steps = Array.from({ length: width }, (_, i) => first + i);
  const isWalked = (/** @type {number} */ one) => one < (isWalking ? now + 1 : n);
  const isSummed = (/** @type {number} */ one) => !isWalking && one >= step;
  const counts = (/** @type {number} */ one) => replay.counted.has(one);

  /** @type {(heading: string, text: (one: number) => string) => HTMLElement} */
  const row = (heading, text) => {
    const cells = steps.map((one) => {
      const styles = [
        one === now && "now",
        one >= head && "tail",
        isSummed(one) && counts(one) && "counts",
      ];
      return h("td", { className: styles.filter(Boolean).join(" ") }, isWalked(one) && text(one));
    });
    return h("tr", {}, h("th", { scope: "row" }, heading), ...cells);
  };
  const state = (/** @type {number} */ one) => layout.names[path.states[one]].replace(/ \(.*/, "");
  const sign = (/** @type {number} */ one) => layout.signs[path.actions[one]];
  return h(
    "table",
    { className: "tape" },
    row(name ? t("{name}: {text}", { name, text: "t" }) : "t", String),
    ...(name
      ? [row(t("Pair"), (one) => state(one) + sign(one))]
      : [row(t("State"), state), row(t("Action"), sign)]),
    row(t("Reward"), (one) => short(path.rewards[one])),
    hasReturns && row(t("Return g"), (one) => (isSummed(one) ? short(path.returns[one]) : "")),
    hasReturns && row(t("Counts"), (one) => (!isSummed(one) ? "" : counts(one) ? "✓" : "–")),
  );
}
