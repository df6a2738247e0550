// One episode that the engine has run, told a beat at a time: the walk, the way back, the change.

import { figure, t } from "../words.js";

/** @typedef {{phase: "walk" | "back" | "change", step: number}} Beat */

export class Replay {
  at = 0;

  /** @param {Layout} layout @param {Path} path @param {Frame} before @param {Frame} after @param {boolean} hasReturns */
  constructor(layout, path, before, after, hasReturns) {
    this.layout = layout;
    this.path = path;
    this.before = before;
    this.after = after;
    this.hasReturns = hasReturns;
    const n = path.actions.length;
    /** The steps before the tail, which is told in one beat each way. */
    this.head = hasReturns && path.n_sampled ? Math.min(n, path.n_sampled) : n;
    const steps = [...Array(this.head).keys()];
    const tail = this.head < n ? [this.head] : [];
    /** @type {Beat[]} */
    this.beats = [
      ...[...steps, this.head, ...(this.head < n ? [n] : [])].map((step) => beat("walk", step)),
      ...(hasReturns ? [...steps, ...tail].reverse() : []).map((step) => beat("back", step)),
      beat("change", 0),
    ];
    // An algorithm may leave samples out, so the counts that it reports have the last word.
    /** @type {Map<number, number>} */
    const taken = new Map();
    /** For each step that counts, which of its pair's samples it gives. */
    this.sampleNumber = new Map();
    for (let step = this.head - 1; step >= 0; step--) {
      const pair = this.pair(step);
      const number = (taken.get(pair) ?? before.visits[pair]) + 1;
      if (!path.is_sample[step] || number > after.visits[pair]) continue;
      taken.set(pair, number);
      this.sampleNumber.set(step, number);
    }
  }

  get beat() {
    return this.beats[this.at];
  }

  get isOver() {
    return this.at === this.beats.length - 1;
  }

  finish() {
    this.at = this.beats.length - 1;
  }

  /** @param {number} step */
  pair(step) {
    return this.path.states[step] * this.layout.actions.length + this.path.actions[step];
  }

  /** @returns {{frame: Frame, overlay: Overlay, caption: string}} */
  told() {
    const { phase, step } = this.beat;
    const { states, returns } = this.path;
    if (phase === "walk") {
      const overlay = { trail: states.slice(0, step + 1), agent: states[step] };
      return { frame: this.before, overlay, caption: this.walking(step) };
    }
    const done = [...this.sampleNumber].filter(([one]) => one >= step);
    const counted = new Set(done.map(([one]) => states[one]));
    if (phase === "change") {
      const changed = new Set(this.after.greedy.keys());
      for (const state of changed) {
        if (this.after.greedy[state] === this.before.greedy[state]) changed.delete(state);
      }
      return {
        frame: this.after,
        overlay: { trail: states, counted, changed },
        caption: this.changing(changed),
      };
    }
    const frame = {
      ...this.before,
      q: this.before.q.slice(),
      visits: Float64Array.from(this.before.visits),
    };
    for (const [one, number] of done) {
      const pair = this.pair(one);
      frame.visits[pair] = number;
      if (number === this.after.visits[pair]) frame.q[pair] = this.after.q[pair];
    }
    const lit = {
      state: states[step],
      action: this.path.actions[step],
      text: `g = ${figure(returns[step])}`,
      counts: this.sampleNumber.has(step),
    };
    return { frame, overlay: { trail: states, counted, lit }, caption: this.returning(step) };
  }

  /** @param {number} step */
  walking(step) {
    const { layout, path } = this;
    const state = layout.names[path.states[step]];
    if (!step) return t("Episode {n:,} starts in {state}.", { n: this.after.episodes, state });
    if (step > this.head) {
      const n = path.n_steps - this.head;
      return t(
        "The tail: {n:more step|more steps}, which give no samples but complete the returns.",
        { n },
      );
    }
    const action = layout.actions[path.actions[step - 1]];
    const values = { step: step - 1, action, reward: figure(path.rewards[step - 1]), state };
    if (step < path.n_steps)
      return t("t = {step}: {action} pays {reward}, and leads to {state}.", values);
    return path.ended
      ? t("t = {step}: {action} pays {reward}, and ends the episode.", values)
      : t("t = {step}: {action} pays {reward}. The episode is cut here.", values);
  }

  /** @param {number} step */
  returning(step) {
    const { layout, path, before, after } = this;
    const g = figure(path.returns[step]);
    if (step === this.head)
      return t("Backward, from the end. The tail's return is g = {g}.", { g });
    const bracketed = (/** @type {number} */ value) =>
      value < 0 ? `(${figure(value)})` : figure(value);
    const later = step + 1 < path.n_steps ? path.returns[step + 1] : 0;
    const sum = `g = ${figure(path.rewards[step])} + ${figure(layout.gamma)} × ${bracketed(later ?? NaN)} = ${g}`;
    const [pair, n] = [this.pair(step), this.sampleNumber.get(step)];
    const q = `q(${layout.names[path.states[step]]}, ${layout.actions[path.actions[step]]})`;
    const values = { step, sum, q, n, old: figure(before.q[pair]), new: figure(after.q[pair]) };
    if (!n) return t("t = {step}: {sum}. This visit doesn't count.", values);
    if (n < after.visits[pair]) {
      return t("t = {step}: {sum}. It counts: sample {n:,} of {q}, with more to come.", values);
    }
    return before.q[pair] === after.q[pair]
      ? t("t = {step}: {sum}. It counts: sample {n:,} of {q}, which is still {new}.", values)
      : t(
          "t = {step}: {sum}. It counts: with sample {n:,}, the average {q} goes from {old} to {new}.",
          values,
        );
  }

  /** @param {Set<number>} changed */
  changing(changed) {
    const { layout, path, before, after } = this;
    const [state] = changed;
    const names = (/** @type {Frame} */ frame) => layout.actions[frame.greedy[state]];
    const values = {
      n: changed.size,
      state: layout.names[state],
      old: names(before),
      new: names(after),
    };
    const sentences = [
      !this.hasReturns && t("This algorithm updates q as it walks."),
      !changed.size && t("No greedy action changes."),
      changed.size === 1 && t("The policy changes in {state}, from {old} to {new}.", values),
      changed.size > 1 && t("The policy changes in {n:state|states}, which are ringed.", values),
      path.n_unseen && t("{n:step|steps} of this episode went unshown.", { n: path.n_unseen }),
      after.verdict,
    ];
    return sentences.filter(Boolean).join(" ");
  }
}

/** @param {Beat["phase"]} phase @param {number} step @returns {Beat} */
const beat = (phase, step) => ({ phase, step });
