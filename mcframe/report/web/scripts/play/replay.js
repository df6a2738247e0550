// One episode that the engine has run, told a beat at a time: the walk, the way back, the change.

import { actionsOf } from "../scene.js";
import { figure } from "../words.js";
import { Captions } from "./captions.js";

export class Replay {
  at = 0;

  /** With no `path`, only the improvement that a stretch of episodes led to is told.
   * @param {Layout} layout @param {Path | null} path @param {Frame} before @param {Frame} after @param {Begun} begun */
  constructor(layout, path, before, after, begun) {
    this.layout = layout;
    this.path = path;
    this.before = before;
    this.after = after;
    this.begun = begun;
    this.hasReturns = Boolean(begun.settings.visit);
    this.isImproved = after.improvements > before.improvements;
    /** @type {Beat[]} */
    this.beats = path ? this.beatsOf(path) : [];
    if (after.batch && this.isImproved) this.beats.push({ phase: "evaluate", step: 0 });
    this.beats.push({ phase: "change", step: 0 });
    /** The steps whose returns were averaged. */
    this.counted = new Set(path?.updates.filter(isAverage).map(({ step }) => step));
    this.captions = new Captions(this);
  }

  /** Each update has a beat of its own. @param {Path} path @returns {Beat[]} */
  beatsOf({ actions, updates }) {
    const steps = [...actions.keys()];
    /** @type {(phase: Beat["phase"], own: Update[]) => Beat[][]} */
    const byStep = (phase, own) => {
      const beats = steps.map(() => /** @type {Beat[]} */ ([]));
      for (const update of own) beats[update.step]?.push({ phase, step: update.step, update });
      return beats;
    };
    const others = updates.filter((update) => !isAverage(update));
    const [online, averaged] = [
      byStep("update", others),
      byStep("back", updates.filter(isAverage)),
    ];
    /** @type {(phase: Beat["phase"], step: number) => Beat} */
    const beat = (phase, step) => ({ phase, step });
    return [
      beat("walk", 0),
      ...steps.flatMap((step) => [beat("walk", step + 1), ...online[step]]),
      ...(this.hasReturns ? steps.toReversed() : []).flatMap((step) =>
        averaged[step].length ? averaged[step] : beat("back", step),
      ),
    ];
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

  /** @param {{state: number, action: number}} taken */
  pair({ state, action }) {
    return state * this.layout.actions.length + action;
  }

  /** The tables once the first `n` beats have been told. @param {number} n @returns {Frame} */
  frame(n) {
    const { before } = this;
    const [q, visits] = [before.q, before.visits].map((table) => Float64Array.from(table));
    const batch = before.batch && {
      ...before.batch,
      counts: before.batch.counts.slice(),
      means: before.batch.means.slice(),
    };
    const updates = (/** @type {Beat[]} */ beats) => beats.flatMap(({ update }) => update ?? []);
    // Steps that go unshown, or episodes whose samples wait, may have moved a pair's mean already.
    const isBackward = !batch && this.beat.phase === "back";
    for (const update of isBackward ? updates(this.beats).reverse() : []) {
      q[this.pair(update)] = update.old;
      visits[this.pair(update)] = update.visits - 1;
    }
    for (const update of updates(this.beats.slice(0, n))) {
      const pair = this.pair(update);
      (batch?.means ?? q)[pair] = update.new;
      visits[pair] = update.visits;
      if (batch) batch.counts[pair] = update.past + update.added;
    }
    return this.valued({ ...before, q, visits, batch });
  }

  /** A full batch: its means are the action values of the policy that played it. */
  evaluated() {
    const { before, after } = this;
    const earlier = /** @type {Batch} */ (before.batch);
    const counts = earlier.counts.map((n, pair) => n + after.visits[pair] - before.visits[pair]);
    const episodes = earlier.episodes + after.episodes - before.episodes;
    const batch = { counts, means: after.q, episodes, size: episodes };
    const { q, visits, steps } = after;
    return this.valued({ ...before, q, visits, steps, episodes: after.episodes, batch });
  }

  /** With v = Σ π q. @param {Frame} frame @returns {Frame} */
  valued(frame) {
    const values = Float64Array.from(frame.values, (_, state) =>
      actionsOf(this.layout, state).reduce((sum, action) => {
        const pair = this.pair({ state, action });
        return sum + frame.policy[pair] * frame.q[pair];
      }, 0),
    );
    return { ...frame, values };
  }

  /** Whether it takes all of a state's actions equally often. @param {Frame} frame @param {number} state */
  isUniform({ policy }, state) {
    const row = actionsOf(this.layout, state).map((action) => policy[this.pair({ state, action })]);
    return row.length > 1 && row.every((chance) => chance === row[0]);
  }

  /** The states that have another greedy action, or their first. */
  changed() {
    const { before, after } = this;
    return [...after.greedy.keys()].filter(
      (state) =>
        after.greedy[state] !== before.greedy[state] ||
        (this.isUniform(before, state) && !this.isUniform(after, state)),
    );
  }

  /** @returns {{frame: Frame, overlay: Overlay, caption: string}} */
  told() {
    const { phase, step, update } = this.beat;
    const { path, captions } = this;
    const trail = path?.states ?? [];
    const sampled = [...this.counted].filter((one) => one >= step);
    const counted = new Set(sampled.map((one) => trail[one]));
    if (phase === "evaluate") {
      const frame = this.evaluated();
      return { frame, overlay: { trail: [] }, caption: captions.evaluating(frame) };
    }
    if (phase === "change" || !path) {
      const changed = this.changed();
      const overlay = { trail, counted, changed: new Set(changed) };
      return { frame: this.after, overlay, caption: captions.changing(changed) };
    }
    const frame = this.frame(this.at + 1);
    if (phase === "walk") {
      const overlay = { trail: path.states.slice(0, step + 1), agent: trail[step] };
      return { frame, overlay, caption: captions.walking(path, step) };
    }
    if (phase === "update" && update) {
      const lit = { state: update.state, text: `q = ${figure(update.new)}`, counts: true };
      const overlay = { trail: path.states.slice(0, step + 2), lit };
      const first = this.beats.findIndex((one) => one.phase === phase && one.step === step);
      return { frame, overlay, caption: captions.updating(path, update, this.frame(first).q) };
    }
    const lit = { state: trail[step], text: `g = ${figure(path.returns[step])}`, counts: !!update };
    const caption = captions.returning(path, step, update);
    return { frame, overlay: { trail, counted, lit }, caption };
  }
}

/** @param {Update} update */
const isAverage = ({ kind }) => kind === "average";
