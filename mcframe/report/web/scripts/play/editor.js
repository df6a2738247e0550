// The world's text, with its line numbers, and a fault marked at its place.

import { box, button, fill, h, write } from "../dom.js";
import { t } from "../words.js";

const [LINE, PADDING] = [18, 6];

export class Editor {
  /** @param {(text: string) => void} onInput */
  constructor(onInput) {
    this.area = h("textarea", {
      id: "text",
      wrap: "off",
      spellcheck: false,
      autocapitalize: "off",
      autocomplete: "off",
      "aria-label": t("The world's text"),
      "aria-describedby": "problem",
    });
    this.numbers = h("pre", { className: "numbers", "aria-hidden": true });
    this.band = h("pre", { className: "band", hidden: true, "aria-hidden": true });
    this.element = box("editor", this.numbers, box("sheet", this.band, this.area));
    this.problem = h("p", { className: "problem", id: "problem", role: "status" });
    this.area.oninput = () => onInput(this.area.value);
    this.area.onscroll = () => this.follow();
  }

  /** @param {string | null} text */
  show(text) {
    const { area } = this;
    this.element.hidden = text === null;
    if (area.value !== (text ?? "")) {
      const { value, scrollTop, scrollLeft } = area;
      area.value = text ?? "";
      // As after any undo, the caret goes to the end of what changed.
      let same = 0;
      while (same < value.length && value.at(-1 - same) === area.value.at(-1 - same)) same++;
      area.selectionStart = area.selectionEnd = value ? area.value.length - same : 0;
      Object.assign(area, { scrollTop, scrollLeft });
    }
    write(
      this.numbers,
      area.value
        .split("\n")
        .map((_, i) => i + 1)
        .join("\n"),
    );
    this.follow();
  }

  follow() {
    const { scrollTop, scrollLeft } = this.area;
    this.numbers.scrollTop = scrollTop;
    this.band.style.translate = `${-scrollLeft}px ${-scrollTop}px`;
  }

  /** @param {Fault | null} fault @param {string[]} warnings */
  report(fault, warnings = []) {
    const { line = 0, column = 1 } = fault ?? {};
    this.area.ariaInvalid = String(Boolean(fault));
    this.problem.classList.toggle("fault", Boolean(fault));
    this.band.hidden = !line;
    if (!fault || !line) return write(this.problem, fault?.text ?? warnings.join("\n"));
    const lines = this.area.value.split("\n");
    const before = [...(lines[line - 1] ?? "")].slice(0, column - 1).join("");
    const word = lines[line - 1]?.slice(before.length).match(/^\S+/)?.[0] ?? "\u00a0";
    this.band.style.top = `${PADDING + LINE * (line - 1)}px`;
    fill(this.band, before, h("mark", {}, word));
    const go = () => {
      const start = lines.slice(0, line - 1).reduce((sum, one) => sum + one.length + 1, 0);
      this.area.focus();
      this.area.setSelectionRange(
        start + before.length,
        start + before.length + word.trim().length,
      );
      this.area.scrollTop = LINE * (line - 3);
    };
    fill(this.problem, button(t("Line {line}", { line }), go), fault.text);
  }
}
