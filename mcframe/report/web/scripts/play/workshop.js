// The tab in which a world is picked, typed, painted, opened and saved.

import { box, button, download, fill, h, signButton } from "../dom.js";
import { t } from "../words.js";
import { Drafts } from "./drafts.js";
import { Editor } from "./editor.js";
import { Palette } from "./palette.js";
import { reference } from "./reference.js";

const BLANK = `gamma 0.9
actions up right down left
tile G reward 1 terminal

map
  S . . . . .
  . . . . . .
  . . . . . .
  . . . . . G
end
`;

export class Workshop {
  /** @param {Offer} offer @param {import("./history.js").History} history @param {() => void} onBrush */
  constructor(offer, history, onBrush) {
    this.offer = offer;
    this.history = history;
    this.editor = new Editor((text) => history.change({ ...history.now, text }, "typing"));
    this.palette = new Palette(history, onBrush);

    this.drafts = new Drafts(offer.drafts, (sheet) => history.change(sheet));

    const blank = { name: "new", text: BLANK, is_given: false };
    const sheets = [...(offer.given ? [offer.given] : []), blank, ...offer.worlds];
    this.sheets = sheets;
    this.edited = h("option", { hidden: true });
    const options = sheets.map((sheet) =>
      h("option", {}, sheet === blank ? t("A new map") : sheet.name),
    );
    this.menu = h("select", { id: "worlds", "aria-label": t("World") }, ...options, this.edited);
    this.menu.onchange = () => history.change(sheets[this.menu.selectedIndex] ?? history.now);

    const file = h("input", { type: "file", id: "file", hidden: true });
    file.onchange = async () => {
      if (file.files?.length) await this.open(file.files[0]);
      file.value = "";
    };
    this.save = button(t("Save"), () =>
      download(`${history.now.name}.world`, history.now.text ?? ""),
    );
    this.undo = signButton("↶", t("Undo"), () => history.undo());
    this.redo = signButton("↷", t("Redo"), () => history.redo());
    const changes = offer.changes.join("; ");
    this.changes = h(
      "p",
      { className: "small" },
      t("The command line adds: {changes}", { changes }),
    );
    this.about = box("fields");
    this.element = box(
      "tab",
      box("row", this.menu, ...reference(offer.reference)),
      box(
        "row",
        button(t("Open…"), () => file.click()),
        this.save,
        this.undo,
        this.redo,
        file,
      ),
      this.palette.element,
      this.editor.element,
      this.about,
      h("p", { className: "small when-hidden" }, t("The world's text is hidden with its model.")),
      this.editor.problem,
      this.changes,
      this.drafts.element,
    );
  }

  show() {
    const { now, past, future } = this.history;
    const index = this.sheets.findIndex((sheet) => JSON.stringify(sheet) === JSON.stringify(now));
    const isKnown = this.sheets.some(({ name }) => name === now.name);
    this.edited.textContent = isKnown ? t("{name}, edited", { name: now.name }) : now.name;
    this.menu.selectedIndex = index < 0 ? this.sheets.length : index;
    const examples = this.offer.examples.map(({ world }) => world);
    this.drafts.note(
      now,
      [...this.sheets, ...examples].some(({ text }) => text === now.text),
    );
    this.undo.disabled = !past.length;
    this.redo.disabled = !future.length;
    this.save.disabled = now.text === null;
    this.changes.hidden = !now.is_given || !this.offer.changes.length;
    this.editor.show(now.text);
    const about = now.is_given ? "" : (this.offer.summaries[now.name] ?? "");
    this.about.hidden = now.text !== null;
    fill(this.about, about, h("p", { className: "small" }, t("This world has no text to edit.")));
  }

  /** @param {File} file */
  async open(file) {
    const { name } = file;
    if (file.size > this.offer.most_bytes) {
      return this.editor.report({
        text: t("{name} is larger than 1 MiB. Use `mcframe run` for it.", { name }),
      });
    }
    try {
      const text = new TextDecoder("utf-8", { fatal: true }).decode(await file.arrayBuffer());
      const stem = name.replace(/(?<=.)\.[^.]*$/, "");
      this.history.change({ name: stem, text: text.replace(/\r\n?/g, "\n"), is_given: false });
    } catch {
      this.editor.report({ text: t("{name} isn't text in UTF-8, as a world is.", { name }) });
    }
  }
}
