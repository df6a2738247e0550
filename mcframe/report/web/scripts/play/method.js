// The tab in which one run, or two to race, are chosen, with the command that repeats each.

import { box, button, Choice, commandBox, download, fill, h, write } from "../dom.js";
import { t } from "../words.js";
import { Form } from "./form.js";

export class Method {
  shown = 0;
  /** Whether a person has chosen between the book's means and the faster defaults. */
  isChosen = false;
  /** @type {Form[]} */
  forms = [];
  /** @type {import("./run.js").Run[]} */
  runs = [];
  /** The run whose command is shown, and up to which step. @type {[Begun | null, number]} */
  commanded = [null, 0];
  /** @type {number[]} */
  steps = [];

  /** @param {Offer} offer @param {Record<string, string>[]} values of each run @param {() => void} onChange */
  constructor(offer, values, onChange) {
    this.offer = offer;
    this.onChange = onChange;
    this.race = h("input", { type: "checkbox", id: "race" });
    this.race.onchange = () => {
      const { values } = this.forms[0];
      this.set(this.race.checked ? [values, { ...values }] : [values]);
      onChange();
    };
    this.lanes = new Choice("lane", t("Run"), { 0: t("Run A"), 1: t("Run B") }, (lane) => {
      this.shown = Number(lane);
      this.arrange();
    });
    const ways = { true: t("The book's means"), false: t("Faster defaults") };
    this.means = new Choice("means", t("Averaging"), ways, (textbook) => {
      this.setTextbook(textbook);
      onChange();
    });
    this.means.element.onclick = () => (this.isChosen = true);
    const usual = () => {
      this.set([{ ...offer.preset }]);
      this.isChosen = false;
      onChange();
    };
    this.holder = box("");
    this.holder.oninput = ({ target }) => {
      this.isChosen ||= target instanceof HTMLInputElement && target.name === "textbook";
    };
    this.problem = h("p", { className: "problem", id: "notes", role: "status" });
    this.command = box("fields");
    this.element = box(
      "tab",
      h("label", { className: "switch" }, this.race, t("Race two settings side by side")),
      this.lanes.element,
      this.holder,
      box("row", button(t("Clear the settings"), usual, { id: "usual" })),
      this.problem,
      this.command,
      ...offer.problems.map((problem) => h("p", { className: "small" }, problem)),
    );
    this.set(values);
  }

  /** @param {Record<string, string>[]} values of each run */
  set(values) {
    this.forms = values.map((typed) => new Form(this.offer, typed, this.onChange));
    this.race.checked = values.length > 1;
    this.shown = values.length - 1;
    this.commanded = [null, 0];
    this.runs = [];
    this.arrange();
  }

  /** @param {string} textbook */
  setTextbook(textbook) {
    for (const form of this.forms) {
      form.values.textbook = textbook;
      form.build();
    }
  }

  /** Until a person chooses, a lesson takes the book's means and any other run the faster defaults.
   * Returns whether that changed the settings. @param {boolean} isLesson */
  suit(isLesson) {
    const isSuited = this.isChosen || isLesson === (this.forms[0].values.textbook === "true");
    if (!isSuited) this.setTextbook(String(isLesson));
    return !isSuited;
  }

  arrange() {
    this.lanes.element.hidden = this.forms.length < 2;
    this.lanes.set(String(this.shown));
    fill(this.holder, this.forms[this.shown].element);
    this.show(this.runs, this.steps);
  }

  /** @param {import("./run.js").Run[]} runs @param {number[]} steps at which each is shown paused, or 0 */
  show(runs, steps) {
    Object.assign(this, { runs, steps });
    this.means.set(this.forms[this.shown].values.textbook ?? "false");
    const { begun = null, endNotes = null, steps: last = 0 } = runs[this.shown] ?? {};
    write(this.problem, (endNotes ?? begun?.notes ?? []).join("\n"));
    const n = endNotes && steps[this.shown] === last ? 0 : (steps[this.shown] ?? 0);
    if (begun === this.commanded[0] && n === this.commanded[1]) return;
    this.commanded = [begun, n];
    if (!begun) return fill(this.command);
    this.forms[this.shown].resolved(begun.settings);
    const { command, paused_command: paused, policy } = begun;
    const text = paused.text.replace(/(?<= --(steps|stop-at) )0(?= )/, String(n));
    const file = begun.settings.initial_policy_file;
    const title = n
      ? t("The same run in a terminal, up to step {n:,}", { n })
      : t("The same run in a terminal");
    fill(
      this.command,
      h("hr"),
      h("h2", {}, title),
      commandBox(n ? { ...paused, text } : command),
      policy && h("p", { className: "small" }, t("It reads the painted policy from a file.")),
      policy && button(t("Save {file}", { file }), () => download(file, policy), { id: "painted" }),
    );
  }
}
