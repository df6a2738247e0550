// The world language's reference, on a card beside the editor.

import { box, button, h } from "../dom.js";
import { t } from "../words.js";

/** The card, and the button that opens it. @param {Offer["reference"]} sections */
export function reference(sections) {
  const tables = Object.entries(sections).flatMap(([title, entries]) => [
    h("h2", {}, title),
    h(
      "table",
      {},
      ...Object.entries(entries).map(([example, meaning]) =>
        h("tr", {}, h("td", {}, h("code", {}, example)), h("td", {}, meaning)),
      ),
    ),
  ]);
  // It stays open while a person types.
  const card = h("section", { id: "reference", className: "card", popover: "manual" });
  const toggling = { popoverTargetElement: card };
  const about = h("p", { className: "small" }, t("Outside the map, # starts a comment."));
  const close = button(t("Close"), () => {}, toggling);
  card.append(box("row", about, close), ...tables);
  return [button(t("Language"), () => {}, { ...toggling, id: "language" }), card];
}
