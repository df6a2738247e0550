// Keeps the map and the exact answer up with the text, in a worker that is dropped if it lags.

import { t } from "../words.js";
import { Channel } from "./channel.js";

const PATIENCE_SECONDS = 1.5;

export class Answerer {
  channel = new Channel();
  /** @type {Layout | null} */
  layout = null;
  /** @type {Exact | null} */
  exact = null;
  /** @type {Fault | null} */
  fault = null;
  /** @type {string[]} */
  warnings = [];
  /** The world that has been answered, and the one that waits to be. @type {Sheet | null} */
  answered = null;
  /** @type {Sheet | null} */
  waiting = null;
  isBusy = false;

  /** @param {number} mostBytes @param {() => void} onMap @param {() => void} onAnswer */
  constructor(mostBytes, onMap, onAnswer) {
    this.mostBytes = mostBytes;
    this.onMap = onMap;
    this.onAnswer = onAnswer;
  }

  /** @param {Sheet} world */
  async open(world) {
    this.answered = null;
    this.waiting = world;
    if (this.isBusy) return this.hurry();
    this.isBusy = true;
    while (this.waiting) {
      world = this.waiting;
      this.waiting = null;
      this.fault = await this.ask(world);
    }
    this.isBusy = false;
    this.answered = this.fault ? null : world;
    this.onAnswer();
  }

  /** Gives up on a world that is slow, once a newer one waits. */
  hurry() {
    if (this.waiting && this.channel.silence > PATIENCE_SECONDS) this.channel.stop();
  }

  /** @param {Sheet} world @returns {Promise<Fault | null>} */
  async ask(world) {
    if (new Blob([world.text ?? ""]).size > this.mostBytes) {
      return { text: t("This text is larger than 1 MiB. Save it, and use `mcframe run`.") };
    }
    let timer = 0;
    /** @type {{layout: Layout, warnings: string[]} | null} */
    let map = null;
    const show = (/** @type {Exact | null} */ exact) => {
      Object.assign(this, { layout: map?.layout, warnings: map?.warnings, exact });
      this.onMap();
    };
    const ending = await this.channel.ask({ do: "open", world }, (event) => {
      clearTimeout(timer);
      if (event.kind === "exact") return show(event.exact);
      map = event;
      // The map waits a moment for its answer, so that its arrows don't blink.
      timer = setTimeout(() => show(null), 250);
    });
    clearTimeout(timer);
    if (ending === "stopped")
      return { text: t("Stopped. Change the text, or reset, to try again.") };
    return ending === "done" ? null : ending;
  }
}
