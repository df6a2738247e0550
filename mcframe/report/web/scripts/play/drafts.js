// The list of recent drafts. The server stores them, so they outlast it and this browser.

import { box, button, fill, h, write } from "../dom.js";
import { t } from "../words.js";

const newKey = () => Math.random().toString(36).slice(2, 14);

export class Drafts {
  /** The draft that edits go to. Another world, or a pristine one, begins the next. */
  key = newKey();
  /** @type {Map<string, Sheet>} */
  unsent = new Map();
  list = box("drafts");
  problem = h("p", { className: "small fault", role: "status" });
  element = box("", h("h2", { className: "small" }, t("Recent drafts")), this.list, this.problem);

  /** @param {Draft[]} drafts the latest first @param {(sheet: Sheet) => void} onPick */
  constructor(drafts, onPick) {
    this.drafts = drafts;
    this.onPick = onPick;
    this.show();
  }

  /** @param {Sheet} sheet @param {boolean} isPristine */
  note(sheet, isPristine) {
    const own = this.drafts.find(({ key }) => key === this.key);
    const twin = this.drafts.find((one) => one.sheet.text === sheet.text);
    const isKept = isPristine || Boolean(twin) || !sheet.text?.trim();
    const isAnother = isKept ? twin !== own : own?.sheet.name !== sheet.name;
    if (isAnother) this.key = newKey();
    if (isKept) return;
    const draft = { key: this.key, time: Date.now(), sheet: { ...sheet, is_given: false } };
    this.drafts = [draft, ...this.drafts.filter(({ key }) => key !== this.key)];
    this.unsent.set(draft.key, draft.sheet);
    this.show();
  }

  /** What the server doesn't take is sent again with the next edit. */
  send() {
    for (const [key, sheet] of this.unsent) {
      const body = JSON.stringify(sheet);
      // A browser lets only a small request outlast its page.
      const request = { method: "PUT", body, keepalive: body.length < 16_000 };
      fetch(`/drafts/${key}${location.search}`, request)
        .then(async (answer) => (answer.ok ? "" : await answer.text()))
        .catch(() => t("The server can't be reached."))
        .then((cause) => {
          if (!cause && this.unsent.get(key) === sheet) this.unsent.delete(key);
          write(
            this.problem,
            cause && t("This draft isn't stored, so use Save. {cause}", { cause }),
          );
        });
    }
  }

  show() {
    const format = new Intl.DateTimeFormat(document.documentElement.lang, {
      dateStyle: "short",
      timeStyle: "short",
    });
    const buttons = this.drafts.map(({ sheet, time }) =>
      button(`${sheet.name} · ${format.format(time)}`, () => this.onPick(sheet), {
        title: sheet.text?.slice(0, 600),
      }),
    );
    fill(this.list, ...buttons);
    this.element.hidden = !buttons.length;
  }
}
