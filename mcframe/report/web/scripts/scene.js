// What a view shows of the tables, whatever the kind of board.

import { countScale, signedScale } from "./colours.js";
import { brief, figure, t } from "./words.js";

/** The actions that a state has. @param {Layout} layout @param {number} state */
export function actionsOf(layout, state) {
  const n = layout.actions.length;
  const found = [];
  for (let action = 0; action < n; action++) {
    if (layout.available[state * n + action]) found.push(action);
  }
  return found;
}

/** The greedy action, or all that tie for the best. @param {Scene} scene @param {number} state */
export function chosen({ layout, tables }, state) {
  if (!tables || tables.greedy[state] < 0) return [];
  const { best } = tables;
  if (!best) return [tables.greedy[state]];
  return actionsOf(layout, state).filter((action) => best[state * layout.actions.length + action]);
}

/** @param {Layout} layout @param {Tables} tables @param {number} state */
export function samples(layout, { visits }, state) {
  const n = layout.actions.length;
  let total = 0;
  for (let pair = state * n; pair < (state + 1) * n; pair++) total += visits?.[pair] ?? 0;
  return total;
}

/** An action is faint if it rests on no sample, and the policy doesn't prefer it.
 * @param {Scene} scene @param {number} state */
export function inkOf({ layout, tables }, state) {
  const chance = tables?.policy?.[state * layout.actions.length + tables.greedy[state]] ?? 1;
  const isPreferred = chance * actionsOf(layout, state).length > 1.001;
  if (tables?.visits && !samples(layout, tables, state) && !isPreferred) return "faint";
  return tables?.wrong?.[state] ? "wrong" : "ink";
}

/** With as many digits as have room. A number is left out sooner than cut short.
 * @param {Scene} scene @param {number} value @param {number} room in pixels */
export function written({ view }, value, room = Infinity) {
  if (Number.isNaN(value)) return "";
  const sign = view === "error" && value > 0 ? "+" : "";
  const texts = (view === "error" ? [2, 1] : [3, 2, 1]).map((digits) =>
    view === "visits" ? brief(value, digits) : sign + figure(value, digits),
  );
  const roomy = texts.slice(0, 2).find((text) => text.length * 7 <= room);
  return roomy ?? texts.slice(1).find((text) => text.length * 4.7 <= room) ?? "";
}

/** @param {Layout} layout @param {Tables | null} tables @param {Tables | null} exact @param {View} view
 * @returns {(state: number) => number} */
export function measurer(layout, tables, exact, view) {
  if (!tables) return () => NaN;
  if (view === "visits") return (state) => samples(layout, tables, state);
  if (view !== "error") return (state) => tables.values[state];
  return (state) => {
    const action = tables.greedy[state];
    if (action < 0 || !exact) return 0;
    const [learned, best] = [tables.q[state * layout.actions.length + action], exact.values[state]];
    // A report keeps seven digits.
    return Math.abs(learned - best) < 2e-7 * Math.abs(best) ? 0 : learned - best;
  };
}

/** One scale for all that are shown side by side.
 * @param {Layout} layout @param {(Tables | null)[]} shown @param {Tables | null} exact @param {View} view */
export function scaleOf(layout, shown, exact, view) {
  let [low, high] = [Infinity, -Infinity];
  const include = (/** @type {number} */ value) => {
    if (!Number.isFinite(value)) return;
    low = Math.min(low, value);
    high = Math.max(high, value);
  };
  // The exact answer's range keeps the colours steady while it learns.
  const isSteady = exact && view !== "visits" && view !== "error";
  for (const tables of isSteady ? [exact] : shown) {
    const measure = measurer(layout, tables, exact, view);
    if (view === "triangles") tables?.q.forEach(include);
    else tables?.greedy.forEach((action, state) => action >= 0 && include(measure(state)));
  }
  if (low > high) low = high = 0;
  if (view === "visits") return countScale(t("Samples"), low, high);
  if (view === "error") {
    const size = Math.max(-low, high);
    return signedScale(t("Greedy action's q − exact value"), -size, size);
  }
  return signedScale(view === "triangles" ? t("Action value q") : t("Value v"), low, high);
}
