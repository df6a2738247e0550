// The tab in which the initial policy is painted. A state that isn't painted acts uniformly.

import { box, button, Choice, fill, h, write } from "../dom.js";
import { actionsOf } from "../scene.js";
import { t } from "../words.js";

const [MOST_BRUSHES, ERASER] = [40, "uniform"];

/** Without its number, which an edit of the map may change. @param {Layout} layout @param {number} state */
const keyOf = (layout, state) => layout.names[state].replace(/^s\d+ /, "");

export class Sketch {
  /** An action's number, the eraser, or nothing if a click pins. */
  brush = "";
  /** @type {Layout | null} */
  layout = null;
  about = h("p", { className: "small" });
  brushes = box("palette");
  choice = new Choice("action", "", {}, () => {});

  /**
   * @param {Record<string, Record<string, string>>} policies by world, then state: an action's name
   * @param {() => void} onBrush @param {() => void} onChange
   */
  constructor(policies, onBrush, onChange) {
    this.policies = new Map(Object.entries(policies));
    this.onBrush = onBrush;
    this.onChange = onChange;
    this.clear = button(t("Make it uniform"), () => this.change({}), { id: "uniform" });
    this.element = box("tab", this.about, this.brushes, box("row", this.clear));
  }

  get policy() {
    return this.policies.get(this.layout?.name ?? "") ?? {};
  }

  /** @param {Record<string, string>} policy */
  change(policy) {
    this.policies.set(this.layout?.name ?? "", policy);
    this.onChange();
  }

  /** The action of each painted state that has it. @returns {Map<number, number>} */
  actions() {
    const { layout, policy } = this;
    const found = new Map();
    if (!layout?.has_model || !Object.keys(policy).length) return found;
    for (const state of layout.names.keys()) {
      const action = layout.actions.indexOf(policy[keyOf(layout, state)]);
      if (actionsOf(layout, state).includes(action)) found.set(state, action);
    }
    return found;
  }

  /** As the viewer draws it. @param {boolean} isWanted even if nothing is painted @returns {Tables | undefined} */
  tables(isWanted) {
    const { layout } = this;
    const painted = this.actions();
    if (!layout?.has_model || !(isWanted || painted.size)) return;
    return {
      greedy: Int32Array.from(layout.names, (_, state) => painted.get(state) ?? -1),
      values: new Float64Array(layout.names.length).fill(NaN),
      q: new Float64Array(layout.available.length).fill(NaN),
    };
  }

  /** @param {string} brush */
  pick(brush) {
    const isNew = brush !== this.brush;
    this.choice.set((this.brush = brush));
    if (isNew) this.onBrush();
  }

  /** All of the states in a cell. @param {Place} place */
  paint({ board, cell }) {
    const { layout } = this;
    if (!layout) return;
    const { pool } = layout;
    const own = layout.boards[board].states[cell];
    const states = pool ? [...pool.keys()].filter((state) => pool[state] === cell) : [own];
    const policy = { ...this.policy };
    for (const state of states.filter((one) => one >= 0)) {
      if (this.brush === ERASER) delete policy[keyOf(layout, state)];
      else if (actionsOf(layout, state).includes(Number(this.brush))) {
        policy[keyOf(layout, state)] = layout.actions[Number(this.brush)];
      }
    }
    this.change(policy);
  }

  /** @param {Layout | null} layout */
  show(layout) {
    if (layout === this.layout) return;
    this.layout = layout;
    this.brushes.hidden = this.clear.hidden = !layout?.has_model;
    const about = layout?.has_model
      ? t(
          "Choose an action, and paint the initial policy on the map. A state follows it until its first improvement, and acts uniformly if it isn't painted. An ε-greedy policy type explores around it.",
        )
      : t("A policy can be painted only where all of the states are known.");
    write(this.about, about);
    const options = (layout?.actions ?? []).slice(0, MOST_BRUSHES).map((name, action) => {
      const sign = layout?.signs[action];
      return [String(action), sign === name ? name : `${sign} ${name}`];
    });
    const all = { ...Object.fromEntries(options), [ERASER]: t("uniform"), "": t("Inspect") };
    this.choice = new Choice("action", t("Paint with"), all, (brush) => this.pick(brush));
    fill(this.brushes, this.choice.element);
    this.pick("");
  }
}
