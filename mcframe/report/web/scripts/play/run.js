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
  /** @type {Begun | null} */
  begun = null;
  /** @type {Fault | null} */
  fault = null;
  /** @type {string[] | null} */
  endNotes = null;
  isCompiling = false;

  /**
   * @param {import("./channel.js").Channel} channel @param {Layout} layout
   * @param {object} asked the fields of its first request @param {() => void} onNews
   */
  constructor(channel, layout, asked, onNews) {
    this.channel = channel;
    this.layout = layout;
    this.onNews = onNews;
    this.ready = this.ask({ do: "begin", ...asked });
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

  /** @returns {Bookmark} */
  get bookmark() {
    const { replay } = this;
    if (!replay) return { steps: this.steps };
    return {
      steps: replay.before.steps,
      played: replay.path ? "episode" : "improve",
      at: replay.at,
    };
  }

  /** Returns the last event of each kind.
   * @param {{do: string} & Record<string, unknown>} request @returns {Promise<Record<string, any>>} */
  async ask(request) {
    /** @type {Record<string, any>} */
    const events = {};
    const ending = await this.channel.ask(request, (event) => {
      events[event.kind] = event;
      this.isCompiling = event.kind === "compiling";
      if (event.kind === "begun") this.begun = event;
      if (event.kind === "ended") this.endNotes = event.notes;
      if (event.kind === "frame") this.add(event.frame);
      if (request.do !== "episode") this.onNews();
    });
    this.isCompiling = false;
    if (ending === "stopped") this.fault = { text: t("Stopped. Reset to begin again.") };
    else if (ending !== "done") this.fault = ending;
    return events;
  }

  /** Plays one episode, or all up to the next improvement, and begins to tell that.
   * @param {"episode" | "improve"} stretch */
  async tell(stretch) {
    if (!this.canLearn) return;
    const last = this.frames.at(-1);
    if (stretch === "improve") this.replay = null;
    const path = (await this.ask({ do: stretch })).episode?.path ?? null;
    const after = this.frames.at(-1);
    // If the episode has met new states, the frame before it was sent again, with room for them.
    const before = this.frames.find(({ steps }) => steps === (last?.steps ?? 0)) ?? last;
    if (this.fault || !this.begun || !before || !after) return;
    const isTold =
      path || (after.improvements > before.improvements && before.q.length === after.q.length);
    if (isTold)
      this.replay = new Replay(after.layout ?? this.layout, path, before, after, this.begun);
  }

  /** @param {number | null} until so many steps, or else its end */
  async advance(until) {
    this.replay = null;
    if (this.canLearn) await this.ask({ do: "advance", until });
  }

  /** @param {Bookmark} bookmark */
  async returnTo({ steps, played, at = 0 }) {
    if (steps) await this.advance(steps);
    if (played && this.steps === steps) await this.tell(played);
    if (this.replay) this.replay.at = Math.min(at, this.replay.beats.length - 1);
  }

  /** A passing frame is there only until the next, and so is a point of the curve that is no check.
   * @param {Frame} frame */
  add(frame) {
    const last = this.frames.at(-1);
    const isAgain = last?.steps === frame.steps;
    frame.layout ??= last?.layout;
    frame.is_check ||= isAgain && last.is_check;
    if (last?.is_passing || isAgain) this.frames.pop();
    if (!last?.is_check || isAgain) this.checks.pop();
    this.frames.push(frame);
    this.checks.push({ steps: frame.steps, gap: frame.gap, look: frame.look });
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
