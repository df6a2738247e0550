// The tab in which one run, or two to race, are chosen, with the command that repeats each.

import { box, Choice, commandBox, fill, h, write } from "../dom.js";
import { t } from "../words.js";
import { Form } from "./form.js";

export class Method {
  shown = 0;
  /** @type {unknown} */
  begun = null;

  /** @param {Offer} offer @param {Record<string, string>[]} values of each run @param {() => void} onChange */
  constructor(offer, values, onChange) {
    this.offer = offer;
    this.onChange = onChange;
    this.forms = values.map((typed) => new Form(offer, typed, onChange));
    this.race = h("input", { type: "checkbox", id: "race", checked: values.length > 1 });
    this.race.onchange = () => this.setRace();
    this.lanes = new Choice("lane", t("Run"), { 0: t("Run A"), 1: t("Run B") }, (lane) => {
      this.shown = Number(lane);
      this.arrange();
    });
    this.holder = box("");
    this.problem = h("p", { className: "problem", id: "notes", role: "status" });
    this.command = box("fields");
    this.element = box(
      "tab",
      h("label", { className: "switch" }, this.race, t("Race two settings side by side")),
      this.lanes.element,
      this.holder,
      this.problem,
      this.command,
      ...offer.problems.map((problem) => h("p", { className: "small" }, problem)),
    );
    /** @type {import("./run.js").Run[]} */
    this.runs = [];
    this.arrange();
  }

  setRace() {
    this.forms.length = 1;
    if (this.race.checked)
      this.forms.push(new Form(this.offer, { ...this.forms[0].values }, this.onChange));
    this.shown = this.forms.length - 1;
    this.arrange();
    this.onChange();
  }

  arrange() {
    this.lanes.element.hidden = this.forms.length < 2;
    this.lanes.set(String(this.shown));
    fill(this.holder, this.forms[this.shown].element);
    this.show(this.runs);
  }

  /** @param {import("./run.js").Run[]} runs */
  show(runs) {
    this.runs = runs;
    const { begun = null, endNotes = null } = runs[this.shown] ?? {};
    write(this.problem, (endNotes ?? begun?.notes ?? []).join("\n"));
    if (begun === this.begun) return;
    this.begun = begun;
    if (!begun) return fill(this.command);
    this.forms[this.shown].resolved(begun.settings);
    fill(
      this.command,
      h("hr"),
      h("h2", {}, t("The same run in a terminal")),
      commandBox(begun.command),
    );
  }
}
