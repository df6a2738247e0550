// The page of a saved run or study. What a reader chooses is kept in the address, so Back keeps it.

import { themeButton } from "./colours.js";
import { embedded } from "./data.js";
import { box, button, commandBox, download, fill, h } from "./dom.js";
import { Viewer } from "./viewer.js";
import { t } from "./words.js";

/**
 * @type {{
 *   runs: (Track & {layout: Layout, exact: Exact, text: string | null, command: Command})[],
 *   commands: Command[],
 * }}
 */
const { runs, commands } = embedded("data");
const viewer = new Viewer(remember);
const menu = h(
  "select",
  { id: "run", autocomplete: "off" },
  ...runs.map(({ title }) => h("option", {}, title)),
);
const again = box("card again");

function remember() {
  const kept = JSON.stringify({ run: menu.selectedIndex, ...viewer.choices });
  // Browsers limit how often an address may change, and a drag could reach that.
  clearTimeout(remember.timer);
  remember.timer = setTimeout(
    () => history.replaceState(null, "", `#${encodeURIComponent(kept)}`),
    60,
  );
}
remember.timer = 0;

function recall() {
  try {
    const { run, ...choices } = JSON.parse(decodeURIComponent(location.hash.slice(1)));
    menu.selectedIndex = run in runs ? run : 0;
    Object.assign(viewer.choices, choices);
  } catch {
    // An address with nothing kept in it opens the first run, at its end.
  }
  showRun();
}

function showRun() {
  const run = runs[menu.selectedIndex];
  const { layout, exact, text } = run;
  viewer.show(layout, exact, [run]);
  viewer.draw();
  const file = `${layout.name}.world`;
  fill(
    again,
    h("h2", {}, t("To repeat this run")),
    commandBox(run.command),
    text !== null &&
      h(
        "details",
        { id: "world" },
        h("summary", {}, t("The world's text")),
        h("pre", { tabIndex: 0 }, text),
      ),
    text !== null && button(t("Save {file}", { file }), () => download(file, text)),
  );
}

document.querySelector("header")?.append(themeButton());
if (commands.length) {
  const all = box("card again", h("h2", {}, t("To repeat it all")), ...commands.map(commandBox));
  document.getElementById("commands")?.append(all);
}
if (runs.length) {
  const chooser = h("label", { className: "row", hidden: runs.length < 2 }, t("Run"), menu);
  document.getElementById("explorer")?.append(chooser, viewer.element, again);
  menu.onchange = () => {
    showRun();
    remember();
  };
  for (const event of ["pageshow", "hashchange"]) addEventListener(event, recall);
  recall();
}
