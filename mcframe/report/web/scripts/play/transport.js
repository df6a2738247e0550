// The buttons that move learning on, and the notice over the map when something is slow or wrong.

import { box, button, h, write } from "../dom.js";
import { t } from "../words.js";

export class Transport {
  /** @param {Record<"play" | "step" | "episode" | "improve" | "reset" | "drive" | "stop" | "pace", () => void>} on */
  constructor(on) {
    /** @type {(id: string, text: string, key: string, act: () => void) => HTMLButtonElement} */
    const keyed = (id, text, key, act) =>
      button(text, act, { id, title: t("Key: {key}", { key }), "aria-keyshortcuts": key });
    this.play = keyed("play", "", "P", on.play);
    this.play.className = "primary";
    this.step = keyed("step", t("Step"), "S", on.step);
    this.episode = keyed("episode", t("Episode"), "E", on.episode);
    this.improve = keyed("improve", t("Improve"), "I", on.improve);
    this.reset = keyed("reset", t("Reset"), "R", on.reset);
    this.drive = keyed("drive", t("Drive"), "D", on.drive);
    const paces = {
      steps: t("Step by step"),
      episodes: t("By episodes"),
      faster: t("Ever faster"),
      full: t("Full speed"),
    };
    const options = Object.entries(paces).map(([value, text]) => h("option", { value }, text));
    this.pace = h("select", { id: "pace", "aria-label": t("Pace"), onchange: on.pace }, ...options);
    this.buttons = [this.play, this.step, this.episode, this.improve, this.reset, this.drive];
    this.element = box("row transport", this.play, this.pace, ...this.buttons.slice(1));
    this.text = h("p", { role: "status" });
    this.stop = button(t("Stop"), on.stop, { id: "stop" });
    this.notice = box("row status", this.text, this.stop);
    this.notice.hidden = true;
  }

  /** Returns whether the key was one of its own. @param {string} key */
  press(key) {
    const own = this.buttons.find(
      (one) => one.getAttribute("aria-keyshortcuts") === key.toUpperCase(),
    );
    own?.click();
    return Boolean(own);
  }

  /** @param {{isPlaying: boolean, canGoOn: boolean, canDrive: boolean, isDriving: boolean}} state */
  show({ isPlaying, canGoOn, canDrive, isDriving }) {
    write(this.play, isPlaying ? t("❚❚ Pause") : t("► Learn"));
    for (const one of [this.play, this.step, this.episode, this.improve]) {
      if (!canGoOn && one === document.activeElement) this.reset.focus();
      one.disabled = !canGoOn;
    }
    this.drive.disabled = !canDrive;
    this.drive.setAttribute("aria-pressed", String(isDriving));
  }

  /** @param {string} text @param {"work" | "fault" | "remark"} kind only work can be stopped */
  notify(text, kind = "work") {
    this.notice.hidden = !text;
    this.stop.hidden = kind !== "work";
    this.text.classList.toggle("fault", kind === "fault");
    write(this.text, text);
  }
}
