// The pinned cell: for each of its actions, the learned q beside the exact one.

import { box, fill, h, write } from "./dom.js";
import { actionsOf } from "./scene.js";
import { brief, count, figure, t } from "./words.js";

export class Inspector {
  /** @param {(state: number) => void} onChoose among the states of one cell */
  constructor(onChoose) {
    this.title = h("h2");
    this.others = h("select", { hidden: true, "aria-label": t("The states of this cell") });
    this.others.onchange = () => onChoose(Number(this.others.value));
    this.parts = h("p", { className: "small" });
    this.body = h("div", { className: "scrolls" });
    this.said = h("p", { className: "unseen", role: "status" });
    const heading = box("row", this.title, this.others);
    const card = { className: "card", id: "cell", "aria-label": t("The pinned cell") };
    this.element = h("section", card, heading, this.parts, this.body, this.said);
    this.listed = "";
  }

  /** For a screen reader: only when a person moves the pin, and not as the numbers run. */
  announce() {
    write(this.said, `${this.title.textContent}. ${this.body.innerText}`);
  }

  /**
   * @param {Layout} layout @param {number} state @param {number[]} fellows all states of its cell
   * @param {Frame[]} frames @param {Exact | null} exact
   */
  show(layout, state, fellows, frames, exact) {
    this.others.hidden = fellows.length < 2;
    this.title.hidden = !this.others.hidden;
    if (this.listed !== String(fellows)) {
      fill(this.others, ...fellows.map((value) => h("option", { value }, layout.names[value])));
      this.listed = String(fellows);
    }
    this.others.value = String(state);
    write(this.title, layout.names[state] ?? t("No state"));
    write(this.parts, layout.parts);
    const actions = state < 0 ? [] : actionsOf(layout, state);
    if (!actions.length) {
      const text = state < 0 ? t("The agent is never here.") : t("Episodes end here.");
      return fill(this.body, h("p", { className: "small" }, text));
    }
    const tables = exact?.tables;
    const doubt = exact?.uncertain?.[state] && t("Uncertain: the exact numbers here may be wrong.");
    const isRace = frames.length > 1;
    const written = (/** @type {number} */ value) =>
      figure(value, isRace ? 3 : frames[0]?.batch ? 4 : 5);
    const headings = [
      t("Action"),
      ...frames.flatMap(({ batch }, i) =>
        isRace
          ? ["n", t("q of {name}", { name: "AB"[i] })]
          : [
              t("Policy"),
              ...(batch ? [t("In batch"), t("Batch mean")] : [t("Samples")]),
              t("Learned q"),
            ],
      ),
      ...(tables ? [t("Exact q")] : []),
    ];
    const rows = actions.map((action) => {
      const pair = state * layout.actions.length + action;
      const [name, sign] = [layout.actions[action], layout.signs[action]];
      const learned = frames.flatMap((frame) => {
        const mark = frame.greedy[state] !== action ? "" : frame.wrong?.[state] ? "✕" : "●";
        const chance = isRace ? [] : [cell(`${figure(100 * frame.policy[pair], 3)}%`)];
        const { batch } = frame;
        const n = (batch?.counts ?? frame.visits)[pair];
        return [
          ...chance,
          cell((isRace ? brief : count)(n)),
          batch && !isRace && cell(n ? written(batch.means[pair]) : ""),
          cell(written(frame.q[pair]), mark),
        ];
      });
      const best = tables && cell(written(tables.q[pair]), tables.best?.[pair] ? "●" : "");
      const heading = h("th", { scope: "row" }, sign === name ? name : `${sign} ${name}`);
      return h("tr", {}, heading, ...learned, best);
    });
    const values = frames.flatMap((frame) => [
      h("td", { colSpan: isRace ? 1 : frame.batch ? 3 : 2 }),
      cell(written(frame.values[state]), ""),
    ]);
    const best = tables && cell(written(tables.values[state]), "");
    const table = h(
      "table",
      {},
      h("thead", {}, h("tr", {}, ...headings.map((text) => h("th", { scope: "col" }, text)))),
      h("tbody", {}, ...rows),
      h("tfoot", {}, h("tr", {}, h("th", { scope: "row" }, t("Value v")), ...values, best)),
    );
    fill(this.body, doubt ? h("p", { className: "fault" }, doubt) : null, table);
  }
}

/** @param {string} text @param {string} [mark] the greedy action's, or a best one's */
function cell(text, mark) {
  const className = { "✕": "wrong", "●": "best" }[String(mark)] ?? "";
  const title = { "✕": t("Chosen, and wrong"), "●": t("The best") }[String(mark)] ?? "";
  return h("td", { className, title }, text, mark !== undefined && h("i", {}, mark));
}
