// Tiles to paint with: the world's own, and some ready-made ones that declare themselves.

import { box, Choice, fill, h, signButton } from "../dom.js";
import { swatch } from "../legend.js";
import { t } from "../words.js";
import { declaredTiles, declaring, painted, resized } from "./map-text.js";

/** A symbol, a role, a name and properties. */
const readyMade = () => [
  [".", "floor", t("Floor"), ""],
  ["#", "wall", t("Wall"), ""],
  ["S", "start", t("Start"), ""],
  ["G", "goal", t("Goal"), "reward 1 terminal"],
  ["H", "pit", t("Hole"), "reward -1 terminal"],
  ["T", "target", t("Target"), "reward 1"],
  ["X", "penalty", t("Forbidden"), "reward -1"],
  ["~", "ice", t("Ice"), "slip left 0.2 right 0.2"],
  ["E", "exit", t("Exit"), "reward 1 exit"],
  ["B", "blocks", t("Bumper"), "reward -1 blocks"],
  [">", "oneway", t("One way"), "only right"],
  ["P", "portal", t("Portal"), "to S"],
  ["c", "coin", t("Coin"), "reward 1 once"],
  ["K", "key", t("Key"), "gives key"],
  ["D", "door", t("Door"), "needs key"],
];

export class Palette {
  /** The symbol that a click paints, or nothing if a click pins. */
  brush = "";
  stroke = 0;
  listed = "";

  /** @param {import("./history.js").History} history @param {() => void} onBrush */
  constructor(history, onBrush) {
    this.history = history;
    this.onBrush = onBrush;
    /** @type {(sign: string, name: string, down: number, across: number) => HTMLElement} */
    const sizer = (sign, name, down, across) =>
      signButton(sign, name, () => this.edit((text) => resized(text, down, across)));
    this.brushes = box("");
    const sizes = box(
      "row",
      h("span", { className: "small" }, t("Rows")),
      sizer("−", t("Remove a row"), -1, 0),
      sizer("+", t("Add a row"), 1, 0),
      h("span", { className: "small" }, t("Columns")),
      sizer("−", t("Remove a column"), 0, -1),
      sizer("+", t("Add a column"), 0, 1),
    );
    this.element = box("palette", this.brushes, sizes);
    this.choice = new Choice("brush", "", {}, () => {});
  }

  /** @param {(text: string) => string} change */
  edit(change, gesture = "") {
    const { now } = this.history;
    if (now.text !== null) this.history.change({ ...now, text: change(now.text) }, gesture);
  }

  /** @param {string} brush */
  pick(brush) {
    const isNew = brush !== this.brush;
    this.brush = brush;
    this.choice.set(brush && `tile ${brush}`);
    if (isNew) this.onBrush();
  }

  /** @param {Layout | null} layout */
  show(layout) {
    const { text } = this.history.now;
    this.element.hidden = text === null || layout?.kind !== "map";
    if (text === null || layout?.kind !== "map") return this.pick("");
    const declared = declaredTiles(text);
    const roles = new Map(layout.key.map(([symbol, role]) => [symbol, role]));
    const tiles = new Map(readyMade().map(([symbol, ...rest]) => [symbol, rest]));
    for (const [symbol, properties] of declared) {
      const [role = "floor", name = "", usual = null] = tiles.get(symbol) ?? [];
      const isUsual = usual === properties;
      tiles.set(symbol, [
        roles.get(symbol) ?? (isUsual ? role : "floor"),
        isUsual ? name : "",
        properties,
      ]);
    }
    /** @type {Record<string, Node | string>} */
    const options = { "": t("Inspect") };
    for (const [symbol, [role, name, properties]] of [...tiles].slice(0, 40)) {
      const tile = swatch(symbol, role);
      tile.title = properties;
      options[`tile ${symbol}`] = new DocumentFragment();
      /** @type {DocumentFragment} */ (options[`tile ${symbol}`]).append(
        tile,
        name || (properties.length > 19 ? `${properties.slice(0, 18)}…` : properties),
      );
    }
    const listed = JSON.stringify([...tiles, swatch("", "floor").style.background]);
    if (listed === this.listed) return;
    this.listed = listed;
    this.choice = new Choice("brush", t("Paint with"), options, (value) =>
      this.pick(value.slice(5)),
    );
    fill(this.brushes, this.choice.element);
    this.pick(tiles.has(this.brush) ? this.brush : "");
  }

  /** @param {number} row @param {number} column @param {boolean} isFirst of a stroke */
  paint(row, column, isFirst) {
    if (isFirst) this.stroke++;
    this.edit((text) => {
      // A door needs a key to be declared, even before one lies on the map.
      for (const [symbol, , , properties] of readyMade()) {
        const isNeeded =
          symbol === this.brush ||
          (symbol === "K" && this.brush === "D" && !declaredTiles(text).has("D"));
        if (properties && isNeeded && !declaredTiles(text).has(symbol)) {
          text = declaring(text, `tile ${symbol} ${properties}`);
        }
      }
      return painted(text, row, column, this.brush);
    }, `stroke ${this.stroke}`);
  }
}
