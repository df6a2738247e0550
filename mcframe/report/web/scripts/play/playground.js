// The playground: ties the world, the method and the runs to the viewer.

import { themeButton } from "../colours.js";
import { box, Choice, download, h, signButton } from "../dom.js";
import { Viewer } from "../viewer.js";
import { t } from "../words.js";
import { Answerer } from "./answerer.js";
import { Channel } from "./channel.js";
import { Conductor } from "./conductor.js";
import { Driver } from "./driver.js";
import { Examples } from "./examples.js";
import { History } from "./history.js";
import { recalled, remember } from "./memory.js";
import { Method } from "./method.js";
import { Run } from "./run.js";
import { Sketch } from "./sketch.js";
import { Strip } from "./strip.js";
import { Transport } from "./transport.js";
import { Veil } from "./veil.js";
import { Workshop } from "./workshop.js";

const PATIENCE_SECONDS = 2;

export class Playground {
  channels = [new Channel(), new Channel()];
  /** @type {Conductor | null} */
  conductor = null;
  /** @type {Driver | null} */
  driver = null;
  /** @type {((conductor: Conductor) => void) | null} */
  whenAnswered = null;
  /** Where the runs were before a reload, until there are runs to go there. @type {Bookmark[] | null} */
  bookmarks = null;
  timer = 0;
  isKept = true;
  tab = "world";
  /** Said until the next command. */
  remark = "";

  /** @param {Offer} offer */
  constructor(offer) {
    const kept = recalled();
    const isReload = kept.launch === offer.launch;
    const usual = offer.worlds.find(({ name }) => name === "book-5x5") ?? offer.worlds[0];
    const [show, restart] = [() => this.show(), () => this.restart()];
    this.offer = offer;
    this.history = new History(offer.given ?? usual, () => this.openWorld());
    this.viewer = new Viewer(show);
    this.answerer = new Answerer(offer.most_bytes, show, () => this.takeAnswer());
    this.workshop = new Workshop(offer, this.history, () => this.takeBrush());
    this.sketch = new Sketch(kept.policies ?? {}, () => this.takeBrush(), restart);
    this.method = new Method(offer, isReload ? kept.methods : [{ ...offer.preset }], restart);
    this.examples = new Examples(offer.examples, (example) => this.setUp(example));
    this.veil = new Veil(() => this.repeat(), show);
    this.strip = new Strip(this.viewer, show, () => this.saveLogs());
    const isSlow = () => ["steps", "episodes"].includes(this.transport.pace.value);
    this.transport = new Transport({
      play: () => this.conduct(isSlow(), (one) => (one.isPlaying ? one.pause() : one.play())),
      step: () => this.conduct(true, (one) => one.step()),
      episode: () => this.conduct(true, (one) => one.episode()),
      improve: () => this.conduct(true, (one) => one.improve()),
      // The code of a world with no text may have been mended.
      reset: () => (this.answerer.answered?.text ? this.restart(0) : this.openWorld()),
      drive: () => this.drive(!this.driver),
      stop: () => this.stop(),
      pace: () => this.conductor?.goal || this.conductor?.interrupt(),
    });
    this.sheets = {
      world: this.workshop,
      policy: this.sketch,
      method: this.method,
      examples: this.examples,
    };
    const names = {
      world: t("World"),
      policy: t("Policy"),
      method: t("Method"),
      examples: t("Examples"),
    };
    this.tabs = new Choice("tab", t("Settings"), names, (tab) => {
      this.tab = tab;
      this.dropBrushes();
      this.show();
    });
    this.transport.pace.value = kept.pace ?? "faster";
    if (kept.theme) document.documentElement.dataset.theme = kept.theme;
    if (kept.world) this.restore(kept, isReload);
    this.build();
    this.openWorld();
    if (isReload) this.bookmarks = kept.bookmarks;
    this.channels[0].connect();
    setInterval(() => {
      this.watch();
      if (!this.isKept) this.keep();
    }, 250);
  }

  /** After another launch, the older text is one undo away. @param {any} kept @param {boolean} isReload */
  restore({ world, past, future, choices, tab, isHidden, isChosen }, isReload) {
    if (isReload) {
      Object.assign(this.history, { now: world, past, future });
      Object.assign(this.viewer.choices, choices);
      this.tab = tab;
      this.veil.hides.checked = isHidden;
      this.method.isChosen = isChosen;
    } else if (world.text !== null) {
      const older = { ...world, is_given: false };
      if (!this.offer.given) this.history.now = older;
      else if (older.text !== this.offer.given.text) this.history.past = [older];
    }
  }

  /** Returns whether the browser took it. */
  keep() {
    this.isKept = true;
    this.workshop.drafts.send();
    const { now: world, past, future } = this.history;
    const reached = this.conductor?.runs.map((run) => run.bookmark) ?? [];
    const state = {
      ...{ launch: this.offer.launch, world, tab: this.tab, choices: this.viewer.choices },
      methods: this.method.forms.map((form) => form.values),
      isChosen: this.method.isChosen,
      isHidden: this.veil.hides.checked,
      policies: Object.fromEntries(this.sketch.policies),
      pace: this.transport.pace.value,
      theme: document.documentElement.dataset.theme,
      bookmarks: this.bookmarks ?? this.conductor?.goal ?? reached,
    };
    return remember({ ...state, past, future }) || remember({ ...state, past: [], future: [] });
  }

  build() {
    const { viewer, transport } = this;
    const widen = signButton("◧", t("Hide or show the settings"), () => {
      document.body.classList.toggle("is-wide");
      viewer.refresh();
    });
    const name = h("h1", {}, "mcframe ", h("span", {}, "play"));
    document.body.append(
      h("header", {}, box("row brand", name, box("row", widen, themeButton())), transport.element),
      h(
        "aside",
        { className: "card" },
        this.method.means.element,
        this.veil.element,
        this.tabs.element,
        ...Object.values(this.sheets).map(({ element }) => element),
      ),
      h("main", {}, viewer.element, transport.notice),
    );
    addEventListener("keydown", (event) => this.key(event), { capture: true });
    addEventListener("theme", () => this.workshop.palette.show(this.answerer.layout));
    addEventListener("pagehide", () => this.keep());
    addEventListener("beforeunload", (event) => this.keep() || event.preventDefault());
  }

  openWorld() {
    const { now } = this.history;
    const { layout } = this.answerer;
    if (layout && layout.name !== now.name) this.viewer.choices.pin = null;
    document.title = `${now.name} · mcframe`;
    if (this.driver) this.driver.isOver = true;
    this.driver = this.whenAnswered = this.bookmarks = null;
    this.isKept = false;
    this.dismiss();
    this.workshop.show();
    this.examples.show(now);
    this.answerer.open(now);
    this.show();
  }

  /** @param {Example} example */
  setUp({ world, settings, policy, view }) {
    this.method.set([{ ...settings }]);
    this.method.isChosen = true;
    this.sketch.policies.set(world.name, policy);
    Object.assign(this.viewer.choices, { view, showsExact: false });
    this.history.change(world);
    this.restart(0);
  }

  takeAnswer() {
    const { fault, warnings, layout, answered } = this.answerer;
    this.workshop.editor.report(fault, warnings);
    this.workshop.palette.show(layout);
    const { whenAnswered: act, bookmarks } = this;
    if (answered) this.restart(act || bookmarks ? 0 : 400);
    if (bookmarks) this.conductor?.catchUp(bookmarks);
    if (this.conductor) act?.(this.conductor);
    this.whenAnswered = null;
    if (answered) this.bookmarks = null;
    this.show();
  }

  takeBrush() {
    const { viewer, workshop, answerer, sketch } = this;
    viewer.hands.paint = workshop.palette.brush
      ? ({ cell }, isFirst) => {
          const width = answerer.layout?.boards[0].columns.length ?? 1;
          workshop.palette.paint(Math.floor(cell / width), cell % width, isFirst);
        }
      : null;
    if (sketch.brush) {
      viewer.hands.paint = (place) => sketch.paint(place);
      viewer.choices.showsExact = false;
    }
    // On a phone the tiles are far below the map.
    if (viewer.hands.paint) viewer.lanes.scrollIntoView({ block: "nearest" });
    viewer.refresh();
  }

  dropBrushes() {
    this.workshop.palette.pick("");
    this.sketch.pick("");
  }

  dismiss() {
    clearTimeout(this.timer);
    this.conductor?.dismiss();
    this.conductor = null;
    this.remark = "";
    if (!this.bookmarks && this.answerer.layout) this.viewer.choices.cursor = null;
  }

  /** Begins anew, after a wait that lets a person finish typing. */
  restart(ms = 400) {
    this.dismiss();
    const { answered: world, layout } = this.answerer;
    if (ms) this.timer = setTimeout(() => this.restart(0), ms);
    else if (world && layout) {
      const [news, { forms }] = [() => this.show(), this.method];
      const hidden = this.veil.hides.checked && layout.has_model && { no_model: "true" };
      const policy = Object.fromEntries(this.sketch.actions());
      const runs = forms.map((form, i) => {
        const settings = { ...form.settings(), ...hidden };
        const asked = { world, settings, policy, is_race: forms.length > 1 };
        return new Run(this.channels[i], layout, asked, news);
      });
      const pace = () => /** @type {any} */ (this.transport.pace.value);
      this.conductor = new Conductor(runs, pace, news);
    }
    this.show();
  }

  /** Begins anew, and goes on to the step that was shown. */
  repeat() {
    const bookmarks = this.conductor?.goal ?? this.conductor?.runs.map((run) => run.bookmark);
    this.dropBrushes();
    this.restart(0);
    if (bookmarks) this.conductor?.catchUp(bookmarks);
  }

  /** @param {boolean} isLesson @param {(conductor: Conductor) => void} act */
  conduct(isLesson, act) {
    const { conductor } = this;
    this.driver = null;
    this.remark = "";
    Object.assign(this.viewer.choices, { cursor: null, showsExact: false });
    const isFresh = !conductor?.isUnderWay;
    if ((isFresh && this.method.suit(isLesson)) || !conductor) this.restart(0);
    if (this.conductor) act(this.conductor);
    else this.whenAnswered = act;
    this.show();
  }

  /** A run that is catching up only pauses, unless it is stuck. */
  stop() {
    const busy = [this.answerer.channel, ...this.channels].filter((one) => one.asked);
    if (!this.conductor?.goal) busy.forEach((one) => one.stop());
    this.bookmarks = null;
    this.conductor?.pause();
  }

  /** Of each run, up to the step shown. */
  saveLogs() {
    const { conductor, offer } = this;
    const shown = this.stepsShown();
    conductor?.meanwhile(() =>
      conductor.all(async (run, i) => {
        const steps = Math.min(shown[i] || run.steps, offer.most_logged);
        const { file } = steps ? await run.ask({ do: "log", steps }) : { file: null };
        if (file)
          download(`${run.layout.name}-run${shown.length > 1 ? "AB"[i] : ""}.csv`, file.text);
        if (shown[i] > steps) {
          this.remark = t(
            "The log has the first {n:,} steps. For more, add --log-to FILE to the command under Method.",
            { n: steps },
          );
        }
        this.show();
      }),
    );
  }

  /** From the pinned cell, if there is one. @param {boolean} isOn */
  drive(isOn) {
    const { channel, layout } = this.answerer;
    this.conductor?.pause();
    const from = this.viewer.pinnedState();
    const exact = () => this.veil.exact(this.answerer.exact);
    this.driver =
      isOn && layout ? new Driver(channel, layout, exact, from, () => this.show()) : null;
    if (isOn) Object.assign(this.viewer.choices, { cursor: null, pin: null });
    this.show();
  }

  /** @param {KeyboardEvent} event */
  key(event) {
    const target = /** @type {HTMLElement} */ (event.target);
    const isTyping = target.matches("textarea, select, input[type=text]");
    const key = event.key?.toLowerCase();
    // Escape also ends the composing of a Chinese word.
    if (event.altKey || event.isComposing) return;
    if (event.ctrlKey || event.metaKey) {
      if (target.matches("input[type=text]") || !["z", "y"].includes(key)) return;
      this.history[key === "y" || event.shiftKey ? "redo" : "undo"]();
    } else if (isTyping) {
      if (key !== "escape") return;
      target.blur();
    } else if (key === "escape") {
      document.getElementById("reference")?.togglePopover(false);
      this.dropBrushes();
      this.viewer.choices.pin = null;
      if (this.driver) this.drive(false);
    } else if (!this.driver?.press(event.key) && !this.transport.press(event.key)) return;
    event.preventDefault();
    event.stopPropagation();
  }

  /** For each run. */
  stepsShown() {
    return this.viewer.tracks.map((track) => this.viewer.frameOf(track)?.steps ?? 0);
  }

  show() {
    const { viewer, driver, conductor, answerer, veil, sketch } = this;
    const { layout } = answerer;
    const runs = conductor?.runs ?? [];
    const names = runs.map((_, i) => (runs.length > 1 ? "AB"[i] : ""));
    veil.show(layout);
    sketch.show(layout);
    let tracks = runs.map((run, i) => veil.track(run.track(names[i], runs[1 - i])));
    if (!tracks.length) tracks = [{ title: "", frames: [], checks: [] }];
    if (!tracks[0].frames.length) tracks[0].sketch = sketch.tables(this.tab === "policy");
    if (driver) {
      const overlay = { trail: driver.trail, agent: driver.state };
      tracks = tracks.map((track) => ({
        ...track,
        frame: undefined,
        overlay,
        caption: driver.caption,
      }));
    }
    if (layout) viewer.show(veil.layout(layout), veil.exact(answerer.exact), tracks);
    viewer.element.classList.toggle("is-stale", Boolean(answerer.fault));
    this.strip.show(runs, names, driver?.element);

    this.tabs.set(this.tab);
    for (const [tab, { element }] of Object.entries(this.sheets)) element.hidden = tab !== this.tab;
    const isMoving = Boolean(conductor?.isPlaying || conductor?.goal);
    this.method.show(runs, isMoving ? [] : this.stepsShown());
    const canGoOn = conductor?.canGoOn ?? (answerer.isBusy || !answerer.fault);
    this.transport.show({
      isPlaying: conductor?.isPlaying ?? false,
      canGoOn: canGoOn && !this.goal(),
      canDrive: Boolean(answerer.answered),
      isDriving: Boolean(driver),
    });
    this.watch();
  }

  /** The step to which it is catching up, or 0. */
  goal() {
    if (this.answerer.fault || this.conductor?.runs.some((run) => run.fault)) return 0;
    return Math.max(0, ...(this.bookmarks ?? this.conductor?.goal ?? []).map(({ steps }) => steps));
  }

  /** Says what has gone wrong, or what takes long. */
  watch() {
    const { answerer, transport } = this;
    answerer.hurry();
    const runs = this.conductor?.runs ?? [];
    const fault = runs.find((run) => run.fault)?.fault;
    const n = Math.floor(
      Math.max(...[answerer.channel, ...this.channels].map((one) => one.silence)),
    );
    if (this.goal()) {
      transport.notify(t("Repeating the run up to step {n:,}, where it was.", { n: this.goal() }));
    } else if (runs.some((run) => run.isCompiling)) {
      transport.notify(t("Compiling this method. That takes a few seconds, once."));
    } else if (n >= PATIENCE_SECONDS) transport.notify(t("Still working, after {n} s.", { n }));
    else if (answerer.fault && !answerer.isBusy) {
      const isMarked = this.tab === "world" && answerer.fault.line && !this.veil.isDown;
      transport.notify(isMarked ? "" : answerer.fault.text, "fault");
    } else transport.notify(fault?.text ?? this.remark, fault ? "fault" : "remark");
  }
}
