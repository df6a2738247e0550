// The playground: ties the world, the method and the runs to the viewer.

import { themeButton } from "../colours.js";
import { box, Choice, fill, h, signButton } from "../dom.js";
import { Viewer } from "../viewer.js";
import { t } from "../words.js";
import { Answerer } from "./answerer.js";
import { Channel } from "./channel.js";
import { Conductor } from "./conductor.js";
import { Driver } from "./driver.js";
import { History } from "./history.js";
import { recalled, remember } from "./memory.js";
import { Method } from "./method.js";
import { Run } from "./run.js";
import { tape } from "./tape.js";
import { Transport } from "./transport.js";
import { Workshop } from "./workshop.js";

export class Playground {
  channels = [new Channel(), new Channel()];
  /** @type {Conductor | null} */
  conductor = null;
  /** @type {Driver | null} */
  driver = null;
  /** @type {((conductor: Conductor) => void) | null} */
  whenAnswered = null;
  timer = 0;
  isKept = true;
  tab = "world";
  showsTape = true;
  tapes = box("tapes");

  /** @param {Offer} offer */
  constructor(offer) {
    const kept = recalled();
    const isReload = kept.launch === offer.launch;
    const usual = offer.worlds.find(({ name }) => name === "book-5x5") ?? offer.worlds[0];
    this.offer = offer;
    this.history = new History(offer.given ?? usual, () => this.openWorld());
    this.viewer = new Viewer(() => this.show());
    this.answerer = new Answerer(
      offer.most_bytes,
      () => this.show(),
      () => this.takeAnswer(),
    );
    this.workshop = new Workshop(offer, this.history, () => this.takeBrush());
    const typed = isReload ? kept.methods : [{ ...offer.preset }];
    this.method = new Method(offer, typed, () => this.restart());
    this.transport = new Transport({
      play: () => this.conduct((one) => (one.isPlaying ? one.pause() : one.play())),
      step: () => this.conduct((one) => one.step()),
      episode: () => this.conduct((one) => one.episode()),
      reset: () => (this.answerer.answered ? this.restart(0) : this.openWorld()),
      drive: () => this.drive(!this.driver),
      stop: () =>
        [this.answerer.channel, ...this.channels].forEach((one) => one.asked && one.stop()),
      pace: () => this.conductor?.interrupt(),
    });
    this.tabs = new Choice(
      "tab",
      t("Settings"),
      { world: t("World"), method: t("Method") },
      (tab) => {
        this.tab = tab;
        this.workshop.palette.pick("");
        this.show();
      },
    );
    this.strips = new Choice(
      "strip",
      t("Show"),
      { tape: t("Episode"), curve: t("Gap") },
      (strip) => {
        this.showsTape = strip === "tape";
        this.show();
      },
    );
    this.transport.pace.value = kept.pace ?? "faster";
    if (kept.theme) document.documentElement.dataset.theme = kept.theme;
    if (kept.world) this.restore(kept, isReload);
    this.build();
    this.openWorld();
    if (isReload) this.whenAnswered = (conductor) => conductor.catchUp(kept.steps);
    this.channels[0].connect();
    setInterval(() => {
      this.watch();
      if (!this.isKept) this.keep();
    }, 250);
  }

  /** After another launch, the older text is one undo away. @param {any} kept @param {boolean} isReload */
  restore({ world, past, future, choices, tab }, isReload) {
    if (isReload) {
      Object.assign(this.history, { now: world, past, future });
      Object.assign(this.viewer.choices, choices);
      this.tab = tab;
    } else if (world.text !== null) {
      const older = { ...world, is_given: false };
      if (!this.offer.given) this.history.now = older;
      else if (older.text !== this.offer.given.text) this.history.past = [older];
    }
  }

  /** Returns whether the browser took it. */
  keep() {
    this.isKept = true;
    const { now: world, past, future } = this.history;
    const state = {
      ...{ launch: this.offer.launch, world, tab: this.tab, choices: this.viewer.choices },
      methods: this.method.forms.map((form) => form.values),
      pace: this.transport.pace.value,
      theme: document.documentElement.dataset.theme,
      steps: this.conductor?.runs.map((run) => run.steps) ?? [],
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
    viewer.progress.prepend(this.strips.element, this.tapes);
    document.body.append(
      h("header", {}, box("row brand", name, box("row", widen, themeButton())), transport.element),
      h(
        "aside",
        { className: "card" },
        this.tabs.element,
        this.workshop.element,
        this.method.element,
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
    if (this.answerer.layout?.name !== now.name) this.viewer.choices.pin = null;
    document.title = `${now.name} · mcframe`;
    if (this.driver) this.driver.isOver = true;
    this.driver = this.whenAnswered = null;
    this.isKept = false;
    this.dismiss();
    this.workshop.show();
    this.answerer.open(now);
    this.show();
  }

  takeAnswer() {
    const { fault, warnings, layout, answered } = this.answerer;
    this.workshop.editor.report(fault, warnings);
    this.workshop.palette.show(layout);
    const act = this.whenAnswered;
    if (answered) this.restart(act ? 0 : 400);
    if (this.conductor) act?.(this.conductor);
    this.whenAnswered = null;
    this.show();
  }

  takeBrush() {
    const { viewer, workshop, answerer } = this;
    viewer.hands.paint = workshop.palette.brush
      ? ({ cell }, isFirst) => {
          const width = answerer.layout?.boards[0].columns.length ?? 1;
          workshop.palette.paint(Math.floor(cell / width), cell % width, isFirst);
        }
      : null;
    // On a phone the tiles are far below the map.
    if (viewer.hands.paint) viewer.lanes.scrollIntoView({ block: "nearest" });
    viewer.refresh();
  }

  dismiss() {
    clearTimeout(this.timer);
    this.conductor?.dismiss();
    this.conductor = null;
    if (!this.whenAnswered && this.answerer.layout) this.viewer.choices.cursor = null;
  }

  /** Begins anew, after a wait that lets a person finish typing. */
  restart(ms = 400) {
    this.dismiss();
    const { answered, layout } = this.answerer;
    if (ms) this.timer = setTimeout(() => this.restart(0), ms);
    else if (answered && layout) {
      const news = () => this.show();
      const runs = this.method.forms.map(
        (form, i) => new Run(this.channels[i], answered, layout, form.settings(), news),
      );
      this.conductor = new Conductor(
        runs,
        () => /** @type {any} */ (this.transport.pace.value),
        news,
      );
    }
    this.show();
  }

  /** @param {(conductor: Conductor) => void} act */
  conduct(act) {
    this.driver = null;
    Object.assign(this.viewer.choices, { cursor: null, showsExact: false });
    if (!this.conductor) this.restart(0);
    if (this.conductor) act(this.conductor);
    else this.whenAnswered = act;
    this.show();
  }

  /** From the pinned cell, if there is one. @param {boolean} isOn */
  drive(isOn) {
    const { channel, layout, exact } = this.answerer;
    this.conductor?.pause();
    const from = this.viewer.pinnedState();
    this.driver =
      isOn && layout ? new Driver(channel, layout, exact, from, () => this.show()) : null;
    if (isOn) Object.assign(this.viewer.choices, { cursor: null, pin: null });
    this.show();
  }

  /** @param {KeyboardEvent} event */
  key(event) {
    const target = /** @type {Element} */ (event.target);
    const isTyping = target.matches("textarea, select, input[type=text]");
    const key = event.key?.toLowerCase();
    if (event.altKey) return;
    if (event.ctrlKey || event.metaKey) {
      if (target.matches("input[type=text]") || !["z", "y"].includes(key)) return;
      this.history[key === "y" || event.shiftKey ? "redo" : "undo"]();
    } else if (isTyping) return;
    else if (key === "escape") {
      this.workshop.palette.pick("");
      this.viewer.choices.pin = null;
      if (this.driver) this.drive(false);
    } else if (!this.driver?.press(event.key) && !this.transport.press(event.key)) return;
    event.preventDefault();
    event.stopPropagation();
  }

  show() {
    const { viewer, driver, conductor, answerer } = this;
    const runs = conductor?.runs ?? [];
    const names = runs.map((_, i) => (runs.length > 1 ? "AB"[i] : ""));
    let tracks = runs.map((run, i) => run.track(names[i], runs[1 - i]));
    if (!tracks.length) tracks = [{ title: "", frames: [], checks: [] }];
    if (driver) {
      const overlay = { trail: driver.trail, agent: driver.state };
      tracks = tracks.map((track) => ({
        ...track,
        frame: undefined,
        overlay,
        caption: driver.caption,
      }));
    }
    if (answerer.layout) viewer.show(answerer.layout, answerer.exact, tracks);
    viewer.element.classList.toggle("is-stale", Boolean(answerer.fault));

    const width = Math.max(3, Math.floor((viewer.progress.clientWidth - 84) / 54));
    const tapes = runs.flatMap(({ replay }, i) => (replay ? tape(replay, width, names[i]) : []));
    const strip = driver ? [driver.element] : this.showsTape ? tapes : [];
    if (this.tapes.firstChild !== strip[0]) fill(this.tapes, ...strip);
    this.tapes.hidden = !strip.length;
    viewer.curve.element.hidden = strip.length > 0;
    this.strips.element.hidden = !tapes.length || Boolean(driver);
    this.strips.set(this.showsTape ? "tape" : "curve");

    this.tabs.set(this.tab);
    this.workshop.element.hidden = this.tab !== "world";
    this.method.element.hidden = this.tab !== "method";
    this.method.show(runs);
    this.transport.show({
      isPlaying: conductor?.isPlaying ?? false,
      canGoOn: conductor?.canGoOn ?? (answerer.isBusy || !answerer.fault),
      canDrive: Boolean(answerer.answered),
      isDriving: Boolean(driver),
    });
    this.watch();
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
    if (runs.some((run) => run.isCompiling)) {
      transport.notify(t("Compiling this method. That takes a few seconds, once."), false);
    } else if (n >= 2) transport.notify(t("Still working, after {n} s.", { n }), false);
    else if (answerer.fault && !answerer.isBusy) {
      transport.notify(
        this.tab === "world" && answerer.fault.line ? "" : answerer.fault.text,
        true,
      );
    } else transport.notify(fault?.text ?? "", true);
  }
}
