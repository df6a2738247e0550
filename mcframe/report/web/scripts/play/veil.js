// The switch that hides the model, and what is left to see: only what the samples support.

import { box, button, h } from "../dom.js";
import { t } from "../words.js";

export class Veil {
  isRevealed = false;
  /** @type {WeakMap<Layout, Layout>} */
  bare = new WeakMap();
  hides = h("input", { type: "checkbox", id: "hide", autocomplete: "off" });

  /** @param {() => void} onSwitch @param {() => void} onReveal */
  constructor(onSwitch, onReveal) {
    this.hides.onchange = () => {
      this.isRevealed = false;
      onSwitch();
    };
    const reveal = () => {
      this.isRevealed = !this.isRevealed;
      onReveal();
    };
    this.reveal = button(t("Reveal the answer"), reveal, { id: "reveal" });
    const label = h("label", { className: "switch" }, this.hides, t("Hide the model"));
    this.element = box("row veil", label, this.reveal);
  }

  get isDown() {
    return this.hides.checked && !this.hides.disabled && !this.isRevealed;
  }

  /** @param {Layout | null} layout */
  show(layout) {
    this.hides.disabled = layout?.has_model === false;
    this.reveal.hidden = !this.hides.checked || this.hides.disabled;
    this.reveal.ariaPressed = String(this.isRevealed);
    document.body.classList.toggle("is-hidden", this.isDown);
  }

  /** With no rewards and no chances. @param {Layout} layout */
  layout(layout) {
    if (!this.isDown) return layout;
    const { graph, boards } = layout;
    const bare = this.bare.get(layout) ?? {
      ...layout,
      key: [],
      boards: boards.map((board) => ({ ...board })),
      graph: graph && { ...graph, dots: graph.dots.map((dot) => ({ ...dot, edges: [] })) },
    };
    this.bare.set(layout, bare);
    return bare;
  }

  /** @param {Exact | null} exact */
  exact(exact) {
    const text = t("The model is hidden. As it learns, samples alone will judge the policy.");
    return this.isDown ? { tables: null, uncertain: null, text } : exact;
  }

  /** A run that is judged by samples has their verdict. @param {Track} track @returns {Track} */
  track(track) {
    if (!this.hides.checked && !this.hides.disabled) return track;
    const { frames, checks, frame } = track;
    return {
      ...track,
      frames: frames.map((one) => this.frame(one)),
      frame: frame && this.frame(frame),
      checks: checks.map(({ steps, look }) => ({ steps, look: look && this.look(look) })),
      isSampled: true,
    };
  }

  /** @param {Look} look */
  look(look) {
    return this.isDown ? { ...look, exact: null } : look;
  }

  /** @param {Frame} frame @returns {Frame} */
  frame(frame) {
    const { look, steps } = frame;
    let verdict = t("It has too few steps to be judged by samples.");
    if (look) verdict = [this.look(look).exact?.text, look.verdict].filter(Boolean).join(" ");
    if (look && look.steps !== steps) {
      verdict = t("At step {n:,}: {verdict}", { n: look.steps, verdict });
    }
    return { ...frame, verdict, ...(this.isDown && { wrong: undefined, path: undefined }) };
  }
}
