// One run in a worker of its own, and what it has shown so far.

import { settled } from "../curve.js";
import { t } from "../words.js";
import { Replay } from "./replay.js";

const [MOST_FRAMES, MOST_VALUES] = [400, 4_000_000];

/** A run, from its settings on. A reset makes a new one, so that nothing late can reach it. */
export class Run {
  /** @type {Frame[]} */
  frames = [];
  /** @type {Check[]} */
  checks = [];
  /** @type {Replay | null} */
  replay = null;
  /** @type {{settings: Record<string, any>, title: string, command: Command, notes: string[]} | null} */
  begun = null;
  /** @type {Fault | null} */
  fault = null;
  /** @type {string[] | null} */
  endNotes = null;
  isCompiling = false;
  isLastPassing = false;

  /**
   * @param {import("./channel.js").Channel} channel @param {Sheet} world @param {Layout} layout
   * @param {Record<string, string>} settings @param {() => void} onNews
   */
  constructor(channel, world, layout, settings, onNews) {
    this.channel = channel;
    this.layout = layout;
    this.onNews = onNews;
    this.ready = this.ask({ do: "begin", world, settings });
  }

  get steps() {
    return this.frames.at(-1)?.steps ?? 0;
  }

  get canLearn() {
    return !this.fault && !this.endNotes;
  }

  get isTelling() {
    return Boolean(this.replay && !this.replay.isOver);
  }

  /** @param {object} request @returns {Promise<Path | undefined>} */
  async ask(request) {
    let path;
    const ending = await this.channel.ask(request, (event) => {
      this.isCompiling = event.kind === "compiling";
      if (event.kind === "begun") this.begun = event;
      if (event.kind === "episode") path = event.path;
      if (event.kind === "ended") this.endNotes = event.notes;
      if (event.kind === "frame") this.add(event.frame, event.is_passing);
      if (!("do" in request && request.do === "episode")) this.onNews();
    });
    this.isCompiling = false;
    if (ending === "stopped") this.fault = { text: t("Stopped. Reset to begin again.") };
    else if (ending !== "done") this.fault = ending;
    return path;
  }

  async episode() {
    const before = this.frames.at(-1);
    const path = this.canLearn ? await this.ask({ do: "episode" }) : undefined;
    const after = this.frames.at(-1);
    const hasReturns = Boolean(this.begun?.settings.visit);
    if (path && after && !this.fault) {
      this.replay = new Replay(this.layout, path, before ?? this.frames[0], after, hasReturns);
    }
  }

  /** @param {number | null} until so many steps, or else its end */
  async advance(until) {
    this.replay = null;
    if (this.canLearn) await this.ask({ do: "advance", until });
  }

  /** A passing frame is there only until the next. @param {Frame} frame @param {boolean} isPassing */
  add(frame, isPassing) {
    if (this.isLastPassing || this.frames.at(-1)?.steps === frame.steps) {
      this.frames.pop();
      this.checks.pop();
    }
    this.isLastPassing = isPassing;
    this.frames.push(frame);
    this.checks.push({ steps: frame.steps, gap: frame.gap });
    if (this.frames.length > Math.max(8, Math.min(MOST_FRAMES, MOST_VALUES / frame.q.length))) {
      this.dropOne();
    }
  }

  /** The frame whose neighbours are closest on the curve, but not the one that it marks. */
  dropOne() {
    const { frames } = this;
    const marked = settled(this.checks)?.steps;
    const spans = frames
      .slice(1, -2)
      .map(({ steps }, i) =>
        steps === marked ? Infinity : frames[i + 2].steps / Math.max(1, frames[i].steps),
      );
    frames.splice(1 + spans.indexOf(Math.min(...spans)), 1);
  }

  /** In a race, what sets it apart from the other. @param {Run} [rival] */
  title(rival) {
    const [own, other] = [this, rival].map((run) => ({
      ...run?.begun?.settings,
      ...run?.begun?.settings.options,
    }));
    const apart = Object.keys(own).filter(
      (key) => typeof own[key] !== "object" && own[key] !== other[key],
    );
    const isTold = rival && apart.length;
    return isTold
      ? apart.map((key) => `${key.split(".").pop()} ${own[key]}`).join(", ")
      : (this.begun?.title ?? "");
  }

  /** @param {string} name @param {Run} [rival] @returns {Track} */
  track(name, rival) {
    const text = this.title(rival);
    const title = name ? t("{name}: {text}", { name, text }) : text;
    // The curve keeps what an episode comes to until it has been told.
    const [frames, checks] = [
      this.frames.slice(0, this.isTelling ? -1 : undefined),
      this.checks.slice(0, this.isTelling ? -1 : undefined),
    ];
    return { title, frames, checks, ...this.replay?.told() };
  }
}
