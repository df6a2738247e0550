// The tab that offers the examples of the book's chapter.

import { box, Choice, h, write } from "../dom.js";
import { t } from "../words.js";

export class Examples {
  note = h("p", { id: "note", role: "status" });

  /** @param {Example[]} examples @param {(example: Example) => void} onPick */
  constructor(examples, onPick) {
    this.examples = examples;
    const titles = examples.map(({ number, title }) => [number, `${number}  ${title}`]);
    this.choice = new Choice("example", t("Examples"), Object.fromEntries(titles), () => {});
    // A click on the one that is chosen sets it up again.
    this.choice.inputs.forEach((input, i) => (input.onclick = () => onPick(examples[i])));
    const about = h("p", { className: "small" }, t("The figures of chapter 5 of Zhao's book."));
    this.element = box("tab examples", about, this.choice.element, this.note);
  }

  /** @param {Sheet} world */
  show(world) {
    const example = this.examples.find((one) => one.world.name === world.name);
    this.choice.set(example?.number ?? "");
    write(this.note, example?.note ?? "");
  }
}
