// The key under the boards: colours, marks, tiles and the signs of actions.

import { colour } from "./colours.js";
import { h } from "./dom.js";
import { written } from "./scene.js";
import { t } from "./words.js";

/** @param {string} symbol @param {string} role */
export function swatch(symbol, role) {
  const style = `background: ${colour(role)}; ${role === "wall" ? "color: #fff" : ""}`;
  return h("b", { className: "swatch", style }, symbol);
}

/** @param {Scene} scene @param {boolean} isHeated */
export function legend(scene, isHeated) {
  const { layout, scale, tables, view } = scene;
  /** @type {(...parts: (Node | string)[]) => HTMLElement} */
  const item = (...parts) => h("li", {}, ...parts);
  const items = [];
  if (tables && isHeated) {
    const along = (/** @type {number} */ share) =>
      view === "visits"
        ? (scale.low + 1) ** (1 - share) * (scale.high + 1) ** share - 1
        : scale.low + share * (scale.high - scale.low);
    const stops = Array.from({ length: 21 }, (_, i) => scale.colour(along(i / 20)));
    const bar = h("b", { className: "bar", style: `background: linear-gradient(90deg, ${stops})` });
    // Learned numbers may lie beyond the exact ones, whose range this is.
    const isOpen = tables.wrong && view !== "visits" && view !== "error";
    const [low, high] = [scale.low, scale.high].map((end, i) =>
      h("span", {}, isOpen && `${"≤≥"[i]} `, written(scene, end)),
    );
    items.push(item(h("strong", {}, scale.title), low, bar, high));
  }
  if (tables?.wrong) items.push(item(h("b", { className: "badge" }, "✕"), t("wrong action")));
  if (scene.overlay?.counted) {
    items.push(item(h("b", { className: "sampled" }, "●"), t("gave a sample")));
  }
  if (scene.showsPath) {
    const text = tables?.strokes ? t("sample episodes") : t("likeliest path");
    items.push(item(h("b", { className: "stroke" }), text));
  }
  for (const [symbol, role, meaning] of layout.key) items.push(item(swatch(symbol, role), meaning));
  layout.signs.forEach((sign, action) => {
    const name = layout.actions[action];
    if (!layout.moves && !layout.graph && sign !== name)
      items.push(item(swatch(sign, "floor"), name));
  });
  return [...items, ...layout.notes.map((note) => item(note))];
}
