// What is said at each beat of a replay. Every sum is made of the numbers that the kernel reported.

import { actionsOf } from "../scene.js";
import { figure, t } from "../words.js";
import * as sums from "./sums.js";

const MOST_NAMED = 2;

/** @param {number} a @param {number} b */
const isClose = (a, b) => Math.abs(a - b) <= 1e-9 * Math.max(Math.abs(a), Math.abs(b)) + 1e-15;
/** @param {unknown[]} sentences */
const joined = (...sentences) => sentences.filter(Boolean).join(" ");

export class Captions {
  /** @param {import("./replay.js").Replay} replay */
  constructor(replay) {
    this.replay = replay;
    this.layout = replay.layout;
  }

  /** With no action, it stands for all of the state's. @param {{state: number, action?: number}} taken */
  name({ state, action = -1 }) {
    const { names, actions } = this.layout;
    return `(${names[state].replace(/^(s\d+) .*/, "$1")}, ${actions[action] ?? "·"})`;
  }

  /** @param {Path} path @param {number} step */
  walking(path, step) {
    const state = this.layout.names[path.states[step]];
    const n = this.replay.after.episodes;
    if (!step) return t("Episode {n:,} starts in {state}.", { n, state });
    const action = this.layout.actions[path.actions[step - 1]];
    const values = { step: step - 1, action, reward: figure(path.rewards[step - 1]), state };
    if (step < path.n_steps)
      return t("t = {step}: {action} pays {reward}, and leads to {state}.", values);
    return path.ended
      ? t("t = {step}: {action} pays {reward}, and ends the episode.", values)
      : t("t = {step}: {action} pays {reward}. The episode is cut here.", values);
  }

  /** @param {Path} path @param {number} step @param {Update | undefined} update */
  returning(path, step, update) {
    const [g, later] = path.returns.slice(step, step + 2);
    const sum = `g = ${sums.discounted(g, path.rewards[step], this.layout.gamma, later)}`;
    const { ratio, text } = this.importance(path, step);
    const opening = joined(t("t = {step}: {sum}.", { step, sum }), text);
    if (step >= path.n_sampled && !update) {
      return joined(opening, t("This step is in the tail, which gives no samples."));
    }
    if (!update) return joined(opening, t("This visit doesn't count."));
    const { given } = update;
    if (isClose(given, g)) return joined(opening, this.averaging(update, ratio));
    const sample = isClose(given, ratio * g) ? sums.product(given, ratio, g) : figure(given);
    return joined(opening, t("The sample is {sum}.", { sum: sample }), this.averaging(update));
  }

  /** The product of the later steps' ratios, if the algorithm asked for those.
   * @param {Path} path @param {number} step */
  importance({ targets, chances, n_steps: n }, step) {
    let [ratio, last, later] = [1, 1, n - 1];
    for (; later > step && later in targets && later in chances; later--) {
      [last, ratio] = [ratio, (ratio * targets[later]) / chances[later]];
    }
    if (!last || later > step || step === n - 1) {
      return { ratio, text: ratio ? "" : t("ρ is 0, since a later action wasn't greedy.") };
    }
    const sum = sums.ratio(ratio, last, targets[step + 1], chances[step + 1]);
    const text = t(
      "ρ = {sum}: the last ρ, times the next action's greedy chance over its real one.",
      { sum },
    );
    return { ratio, text };
  }

  /** How a sample moved its pair's estimate. @param {Update} update */
  averaging(update, ratio = 1) {
    const { given, old, new: mean, past, added, visits } = update;
    const { begun, before } = this.replay;
    const pair = this.name(update);
    const name = before.batch ? t("the batch mean of {pair}", { pair }) : `q${pair}`;
    const why = begun.settings.average !== "mean" && begun.averaging;
    const miss = Math.abs((past * old + added * given) / (past + added) - mean);
    const isMean = added > 0 && miss <= 1e-9 * (Math.abs(old) + Math.abs(given));
    if (isMean && !past) {
      const sum = `${name} = ${figure(mean)}`;
      return t("It counts, and there is no other sample to average it with: {sum}.", { sum });
    }
    if (isMean && added === 1 && (before.batch || past + 1 === visits)) {
      const sum = `${name} = ${sums.mean(mean, past, old, given, past + 1)}`;
      return t("It counts as sample {n:,}: {sum}.", { n: past + 1, sum });
    }
    if (isMean) {
      const isPlain = ratio === 1 || isClose(ratio, added);
      const values = {
        weight: isPlain ? figure(added) : sums.product(added, ratio, added / ratio),
        past: figure(past),
        sum: `${name} = ${sums.weighted(mean, past, old, added, given, past, added)}`,
      };
      const weighs = t(
        "It counts with the weight {weight}, and the earlier samples with {past}: {sum}.",
        values,
      );
      return joined(weighs, why);
    }
    if (isClose(given, old) || old === mean) {
      return t("It counts, and {name} stays at {value}.", { name, value: figure(mean) });
    }
    const size = (mean - old) / (given - old);
    const sum = `${name} = ${sums.stepped(mean, old, size, given, old)}`;
    const values = { size: figure(size), sum };
    return joined(t("It counts with the step size {size}: {sum}.", values), why);
  }

  /** An update on the way, as temporal differences make.
   * @param {Path} path @param {Update} update @param {Numbers} q before this step's updates */
  updating(path, update, q) {
    const { kind, step, given, old, new: value } = update;
    const [name, reward, { gamma }] = [`q${this.name(update)}`, path.rewards[step], this.layout];
    const taken = { state: path.states[step], action: path.actions[step] };
    const [futures, own] = [this.futures(path, step, q), q[this.replay.pair(taken)]];
    const error = reward + gamma * futures[0].later - own;
    if (kind === "nudge" && error) {
      const trace = given / error;
      const sum = `${name} = ${sums.traced(value, old, (value - old) / given, trace, error)}`;
      return t("δ reaches a pair whose trace is {trace}: {sum}.", { trace: figure(trace), sum });
    }
    if (kind !== "update") {
      return t("The algorithm sets {name} to {value}.", { name, value: figure(value) });
    }
    const used = futures.find(({ later }) => isClose(reward + gamma * later, given));
    if (!used && given === old) {
      const [{ symbol, later }] = futures;
      const numbers = sums.error(error, reward, gamma, later, own);
      const sum = `δ = r + γ ${symbol} − q${this.name(taken)} = ${numbers}`;
      return t("t = {step}: {sum}.", { step, sum });
    }
    const sum = used
      ? `r + γ ${used.symbol} = ${sums.discounted(given, reward, gamma, used.later)}`
      : figure(given);
    return joined(t("The sample is {sum}.", { sum }), this.averaging(update));
  }

  /** What an algorithm may take the state after a step to be worth, the likelier first.
   * @param {Path} path @param {number} step @param {Numbers} q */
  futures(path, step, q) {
    if (path.ended && step + 1 === path.n_steps) return [{ symbol: t("q(end)"), later: 0 }];
    const [state, action] = [path.states[step + 1], path.chosen[step + 1]];
    const of = (/** @type {number} */ action) => q[this.replay.pair({ state, action })];
    const top = Math.max(...actionsOf(this.layout, state).map(of));
    const best = { symbol: `max q${this.name({ state })}`, later: top };
    if (action === undefined) return [best];
    const next = { symbol: `q${this.name({ state, action })}`, later: of(action) };
    return this.replay.begun.is_off_policy ? [best, next] : [next, best];
  }

  /** @param {Frame} frame */
  evaluating({ batch }) {
    return t(
      "The batch is full, with {n:episode|episodes}. Each q becomes its batch mean, so these are the values of the policy that played. Step improves it.",
      { n: batch?.episodes ?? 0 },
    );
  }

  /** @param {number[]} changed */
  changing(changed) {
    const { path, after, begun, isImproved } = this.replay;
    const more = changed.length - MOST_NAMED;
    return joined(
      !isImproved && this.waiting(),
      isImproved && !changed.length && t("No greedy action changes."),
      ...changed.slice(0, MOST_NAMED).map((state) => this.change(state)),
      more > 0 && t("It also changes in {n:other ringed state|other ringed states}.", { n: more }),
      isImproved && after.batch && t("The next batch starts with no samples."),
      !begun.follows_q && t("This algorithm learns its policy directly, and not from q."),
      path?.n_unseen && t("{n:step|steps} of this episode went unshown.", { n: path.n_unseen }),
      isImproved && !begun.settings.no_model && this.layout.has_model && after.verdict,
    );
  }

  waiting() {
    const { batch } = this.replay.after;
    if (!batch) return t("The policy isn't improved after this episode.");
    return t("q and the policy wait until the batch is full. Improve goes there.");
  }

  /** @param {number} state */
  change(state) {
    const { before, after, begun } = this.replay;
    const { names, actions } = this.layout;
    const q = (/** @type {number} */ action) => after.q[this.replay.pair({ state, action })];
    const [best, top] = [after.greedy[state], Math.max(...actionsOf(this.layout, state).map(q))];
    const values = {
      state: names[state],
      old: this.replay.isUniform(before, state) ? t("uniform") : actions[before.greedy[state]],
      new: actions[best],
      q: figure(q(best)),
    };
    return begun.follows_q && isClose(q(best), top)
      ? t(
          "The policy changes in {state}, from {old} to {new}: no q there is above its {q}.",
          values,
        )
      : t("The policy changes in {state}, from {old} to {new}.", values);
  }
}
