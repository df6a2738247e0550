// Under the map, in place of the curve: the episode that is being told, or the driver's buttons.

import { box, button, Choice, fill, h, signButton } from "../dom.js";
import { t } from "../words.js";
import { tape } from "./tape.js";

/** @typedef {import("./replay.js").Replay} Replay */

export class Strip {
  showsTape = true;
  tapes = box("tapes");
  /** @type {Replay[]} */
  replays = [];

  /** @param {import("../viewer.js").Viewer} viewer @param {() => void} onChange @param {() => void} onLog */
  constructor(viewer, onChange, onLog) {
    this.viewer = viewer;
    const names = { tape: t("Episode"), curve: t("Curve") };
    this.choice = new Choice("strip", t("Show"), names, (strip) => {
      this.showsTape = strip === "tape";
      onChange();
    });
    /** @type {(beat: (replay: Replay) => number) => () => void} */
    const goingTo = (beat) => () => {
      for (const one of this.replays)
        one.at = Math.max(0, Math.min(beat(one), one.beats.length - 1));
      onChange();
    };
    this.slider = h("input", {
      type: "range",
      id: "beat",
      "aria-label": t("The place in the episode"),
    });
    this.slider.oninput = goingTo(() => this.slider.valueAsNumber);
    const skip = goingTo(({ beats }) => beats.findLastIndex(({ phase }) => phase === "walk") + 1);
    this.beats = box(
      "row beats",
      signButton(
        "‹",
        t("One step back"),
        goingTo(({ at }) => at - 1),
      ),
      this.slider,
      button(t("Skip the walk"), skip, { id: "skip" }),
    );
    const title = t("Download this run's episodes as a log");
    this.log = button(t("Save log"), onLog, { id: "log", title });
    this.tools = box("row strip", this.choice.element, this.beats, this.log);
    viewer.progress.prepend(this.tools, this.tapes);
  }

  /** @param {import("./run.js").Run[]} runs @param {string[]} names @param {HTMLElement | undefined} driving */
  show(runs, names, driving) {
    const { progress, curve } = this.viewer;
    const width = Math.max(3, Math.floor((progress.clientWidth - 84) / 54));
    const tapes = runs.flatMap(({ replay }, i) => (replay ? tape(replay, width, names[i]) : []));
    const shown = driving ? [driving] : this.showsTape ? tapes : [];
    if (this.tapes.firstChild !== shown[0]) fill(this.tapes, ...shown);
    this.tapes.hidden = !shown.length;
    curve.element.hidden = shown.length > 0;
    this.replays = runs.flatMap(({ replay }) => replay ?? []);
    this.slider.max = String(Math.max(0, ...this.replays.map(({ beats }) => beats.length - 1)));
    this.slider.value = String(Math.max(0, ...this.replays.map(({ at }) => at)));
    this.tools.hidden = Boolean(driving) || !runs.some((run) => run.steps);
    this.choice.element.hidden = !tapes.length;
    this.beats.hidden = !shown.length;
    this.log.hidden = shown.length > 0;
    this.choice.set(this.showsTape ? "tape" : "curve");
  }
}
