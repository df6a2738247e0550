// Runs on their boards, with the gap curve and the pinned cell. Both pages are built around it.

import { Curve } from "./curve.js";
import { box, Choice, fill, h, signButton } from "./dom.js";
import { TINY } from "./grid-cells.js";
import { Inspector } from "./inspector.js";
import { legend } from "./legend.js";
import { Panel } from "./panel.js";
import { measurer, scaleOf } from "./scene.js";
import { t } from "./words.js";

const MOST_BOARDS = 4;

export class Viewer {
  /** What a person has chosen. It outlasts a change of run, and pages keep it over a reload. */
  choices = {
    /** @type {View} */
    view: "arrows",
    showsExact: false,
    /** @type {boolean | null} */
    showsPath: null,
    /** @type {Place | null} */
    pin: null,
    /** @type {number | null} */
    cursor: null,
    board: 0,
  };
  /** The world's, and the one that is drawn: a frame may have more states. @type {Layout | null} */
  usual = null;
  /** @type {Layout | null} */
  layout = null;
  /** @type {Exact | null} */
  exact = null;
  /** @type {Track[]} */
  tracks = [];
  /** @type {Panel[]} */
  panels = [];
  /** @type {import("./canvas.js").Hands} */
  hands = { pin: (pin) => this.pin(pin), magnify: (factor) => this.magnify(factor), paint: null };
  isWaiting = false;
  keyed = "";

  /** @param {() => void} onChoice */
  constructor(onChoice) {
    this.onChoice = onChoice;
    const views = {
      arrows: t("Arrows"),
      values: t("Values"),
      triangles: t("Action values"),
      visits: t("Visits"),
      error: t("Error"),
    };
    this.views = new Choice("view", t("View"), views, (view) => this.choose({ view }));
    const sources = { learned: t("Learned"), exact: t("Exact") };
    this.sources = new Choice("source", t("Numbers"), sources, (source) => {
      this.choose({ showsExact: source === "exact" });
    });
    this.path = h("input", { type: "checkbox", autocomplete: "off" });
    this.path.onchange = () => this.choose({ showsPath: this.path.checked });
    this.pathLabel = h("label", { className: "switch" }, this.path, t("Path"));
    this.boardMenu = h("select", { id: "board", "aria-label": t("Which map") });
    this.boardMenu.onchange = () => {
      const [board, { pin }] = [this.boardMenu.selectedIndex, this.choices];
      this.choose({ board, pin: pin && { board, cell: pin.cell } });
    };
    const zoom = box(
      "row zoom",
      signButton("−", t("Zoom out"), () => this.magnify(1 / 1.6)),
      signButton("+", t("Zoom in"), () => this.magnify(1.6)),
      signButton("▣", t("Show the whole"), () => this.magnify(0)),
    );
    const tools = [this.sources.element, this.views.element, this.pathLabel, this.boardMenu, zoom];
    this.boardMenu.hidden = true;
    this.lanes = box("panels");
    this.key = h("ul", { className: "key", "aria-label": t("Key") });
    this.stage = h(
      "section",
      { className: "card stage" },
      box("row tools", ...tools),
      this.lanes,
      this.key,
    );
    this.curve = new Curve((cursor) => this.choose({ cursor }));
    this.progress = h("section", { className: "card progress" }, this.curve.element);
    this.inspector = new Inspector((state) => {
      const cell = this.layout?.pool?.[state] ?? 0;
      this.pin({ board: 0, cell, state });
    });
    this.element = box("viewer", this.stage, this.progress, this.inspector.element);
    for (const event of ["theme", "resize"]) addEventListener(event, () => this.refresh());
  }

  /** @param {Layout} layout @param {Exact | null} exact @param {Track[]} tracks */
  show(layout, exact, tracks) {
    Object.assign(this, { usual: layout, exact, tracks });
    this.refresh();
  }

  /** @param {Partial<Viewer["choices"]>} changes */
  choose(changes) {
    Object.assign(this.choices, changes);
    this.draw();
    this.onChoice();
  }

  /** @param {Place} pin */
  pin(pin) {
    this.choose({ pin, board: pin.board });
    this.inspector.announce();
  }

  /** @param {number} factor */
  magnify(factor) {
    for (const canvas of this.panels.flatMap((panel) => panel.canvases)) canvas.magnify(factor);
    this.refresh();
  }

  /** Draws once, however many changes come before the screen is next painted. */
  refresh() {
    if (this.isWaiting) return;
    this.isWaiting = true;
    requestAnimationFrame(() => {
      this.isWaiting = false;
      this.draw();
    });
  }

  /** @param {Track} track @returns {Frame | undefined} */
  frameOf({ frames, frame }) {
    const { cursor } = this.choices;
    if (cursor === null) return frame ?? frames.at(-1);
    return frames.findLast(({ steps }) => steps <= cursor) ?? frames[0];
  }

  draw() {
    const { exact, tracks, choices } = this;
    const frames = tracks.flatMap((track) => this.frameOf(track) ?? []);
    const layout = frames[0]?.layout ?? this.usual;
    if (!layout) return;
    if (layout !== this.layout) {
      fill(this.boardMenu, ...layout.boards.map(({ title }) => h("option", {}, title)));
    }
    this.layout = layout;
    const best = exact?.tables ?? null;
    const sketch = frames.length ? undefined : tracks[0]?.sketch;
    const isOwn = Boolean(frames.length || sketch);
    const isExact = !isOwn || (choices.showsExact && Boolean(best));
    let barred = isExact ? ["visits", "error"] : best ? [] : ["error"];
    if (sketch && !isExact) barred = ["values", "triangles", "visits", "error"];
    const usable = barred.includes("values") ? "arrows" : "values";
    const view = barred.includes(choices.view) ? usable : choices.view;
    this.views.set(view, barred);
    this.sources.set(isExact ? "exact" : "learned", !isOwn ? ["learned"] : best ? [] : ["exact"]);

    const shown = isExact || sketch ? tracks.slice(0, 1) : tracks;
    const tables = shown.map((track) => (isExact ? best : (this.frameOf(track) ?? sketch ?? null)));
    const hasPath = Boolean(tables[0]?.path ?? tables[0]?.strokes);
    const wantsPath =
      choices.showsPath ?? (Boolean(layout.pool) || layout.boards[0].tiles.length > 900);
    this.path.checked = wantsPath;
    this.pathLabel.hidden = !hasPath;
    const scale = scaleOf(layout, tables, best, view);
    if (this.panels.length !== shown.length) {
      this.panels = shown.map((_, i) => this.panels[i] ?? new Panel());
      fill(this.lanes, ...this.panels.map((panel) => panel.element));
    }
    const blank = t("A state with no arrow takes each of its actions equally often.");
    const scenes = shown.map((track, i) => {
      const isLive = choices.cursor === null && !(isExact && frames.length);
      const measure = measurer(layout, tables[i], best, view);
      const overlay = isLive ? track.overlay : undefined;
      const showsPath = hasPath && wantsPath && !overlay;
      const scene = { layout, tables: tables[i], view, scale, measure, overlay, showsPath };
      const frame = isExact ? undefined : this.frameOf(track);
      const panel = this.panels[i];
      const counts = { steps: frame?.steps ?? 0, episodes: frame?.episodes ?? 0 };
      const exactTitle = best ? t("The exact answer") : layout.name;
      const ownTitle = sketch ? t("The initial policy") : track.title;
      panel.showBatch(frame?.batch);
      panel.say(
        isExact ? exactTitle : ownTitle,
        frame ? t("{steps:step|steps}, {episodes:episode|episodes}", counts) : layout.summary,
        (isLive && track.caption) || (frame?.verdict ?? (isExact ? (exact?.text ?? "") : blank)),
      );
      this.drawBoards(panel, scene);
      return scene;
    });
    const [canvas] = this.panels[0].canvases;
    const isTiny = canvas.painter && canvas.lens(canvas.painter).down < TINY;
    // Like a caption, the key doesn't shrink, so the map stands still.
    const keyed = `${layout.name} ${this.key.clientWidth}`;
    this.key.style.minHeight = this.keyed === keyed ? `${this.key.offsetHeight}px` : "";
    this.keyed = keyed;
    fill(this.key, ...legend(scenes[0], view !== "arrows" || Boolean(isTiny || layout.graph)));
    this.element.classList.toggle("has-pin", Boolean(choices.pin));
    this.curve.show(tracks, choices.cursor);
    this.inspect(scenes[0], frames);
  }

  /** All of them if they are few. Otherwise the agent's, or the one that is chosen.
   * @param {Panel} panel @param {Scene} scene */
  drawBoards(panel, scene) {
    const { boards, pool } = scene.layout;
    const { pin, board } = this.choices;
    const busy = scene.overlay?.lit?.state ?? scene.overlay?.agent ?? -2;
    const agents = boards.findIndex(({ states }) => states.includes(busy));
    const only = agents >= 0 ? agents : Math.min(board, boards.length - 1);
    const indices = boards.length <= MOST_BOARDS ? [...boards.keys()] : [only];
    this.boardMenu.hidden = boards.length <= MOST_BOARDS;
    this.boardMenu.selectedIndex = only;
    panel.arrange(
      indices.map((index) => boards[index]),
      this.hands,
    );
    indices.forEach((index, i) => {
      const canvas = panel.canvases[i];
      const isPinned = pin?.board === index && pin.cell < boards[index].states.length;
      const cell = pool?.[busy] ?? boards[index].states.indexOf(busy);
      if (cell >= 0 && canvas.zoom > 1 && canvas.board === boards[index]) canvas.reveal(cell);
      canvas.show(scene, index, isPinned ? pin.cell : -1);
    });
  }

  /** The state of the pinned cell: -1 if it has none, and undefined if no cell is pinned.
   * @param {Tables | null} tables */
  pinnedState(tables = null) {
    const { pin } = this.choices;
    const state = pin ? this.layout?.boards[pin.board]?.states[pin.cell] : undefined;
    const pool = this.layout?.pool;
    if (!pin || !pool || state === undefined) return state;
    const likely = [pin.state ?? -1, tables?.busiest?.[pin.cell] ?? -1];
    return likely.find((one) => pool[one] === pin.cell) ?? pool.indexOf(pin.cell);
  }

  /** With no cell pinned it follows the episode, or shows the start.
   * @param {Scene} scene @param {Frame[]} frames */
  inspect({ layout, tables, overlay }, frames) {
    const [changed] = overlay?.changed ?? [];
    const busy = overlay?.lit?.state ?? overlay?.agent ?? changed;
    const state = this.pinnedState(tables) ?? busy ?? layout.start;
    /** @type {number[]} */
    const fellows = [];
    layout.pool?.forEach((cell, other, pool) => cell === pool[state] && fellows.push(other));
    this.inspector.show(layout, state, fellows, frames, this.exact);
  }
}
