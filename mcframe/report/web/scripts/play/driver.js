// A person drives the agent, through the world's real chances. It teaches the learner nothing.

import { box, button, download, fill, h, write } from "../dom.js";
import { actionsOf } from "../scene.js";
import { figure, t } from "../words.js";

/** Each as a move, down and to the right. @type {Record<string, string>} */
const KEYS = {
  ArrowUp: "-1,0",
  ArrowRight: "0,1",
  ArrowDown: "1,0",
  ArrowLeft: "0,-1",
  ".": "0,0",
};

export class Driver {
  /** @type {number[]} */
  trail = [];
  total = 0;
  caption = "";
  isOver = false;
  work = Promise.resolve();
  actions = box("row");
  sum = h("p", { role: "status" });

  /**
   * @param {import("./channel.js").Channel} channel @param {Layout} layout
   * @param {() => Exact | null} exact @param {number | undefined} from @param {() => void} onNews
   */
  constructor(channel, layout, exact, from, onNews) {
    this.channel = channel;
    this.layout = layout;
    this.exact = exact;
    this.onNews = onNews;
    const help = layout.moves
      ? t("The arrow keys move, and 1 to 9 choose any action. Esc stops driving.")
      : t("The keys 1 to 9 choose an action. Esc stops driving.");
    const again = button(t("Start again"), () => this.start(from));
    const save = () =>
      this.queue(
        () => ({ do: "log" }),
        ({ text }) => download(`${layout.name}-driven.csv`, text),
      );
    const title = t("Download the episodes that you drove in this world as a log");
    this.element = box(
      "driving",
      this.actions,
      box("row", again, button(t("Save log"), save, { id: "driven", title }), this.sum),
      h("p", { className: "small" }, help),
    );
    this.start(from);
  }

  get state() {
    return this.trail[this.trail.length - 1];
  }

  /** Keys may come faster than answers. @param {() => object | null} request @param {(event: any) => void} onEvent */
  queue(request, onEvent) {
    this.work = this.work.then(async () => {
      const asked = request();
      const ending = asked && (await this.channel.ask(asked, onEvent));
      if (ending && typeof ending === "object") this.caption = ending.text;
      this.show();
    });
  }

  /** @param {number | undefined} from */
  start(from) {
    const state = from !== undefined && from >= 0 ? from : null;
    this.queue(
      () => ({ do: "drive", seed: Math.floor(Math.random() * 2 ** 32), state }),
      (event) => {
        Object.assign(this, { trail: [event.state], total: 0, isOver: false });
        this.caption = t("You are in {state}.", { state: this.layout.names[event.state] });
      },
    );
  }

  /** @param {number} action */
  move(action) {
    const { layout } = this;
    const isAllowed = () => !this.isOver && actionsOf(layout, this.state).includes(action);
    this.queue(
      () => (isAllowed() ? { do: "move", action } : null),
      ({ state, reward, is_over: isOver }) => {
        const best = this.exact()?.tables;
        const pair = this.state * layout.actions.length + action;
        const values = {
          action: layout.actions[action],
          reward: figure(reward),
          state: layout.names[state],
        };
        const loss = best ? best.values[this.state] - best.q[pair] : NaN;
        this.caption = [
          isOver
            ? t("{action} pays {reward}, and ends the episode.", values)
            : t("{action} pays {reward}, and leads to {state}.", values),
          best?.best?.[pair] ? t("No action was better.") : "",
          !best?.best?.[pair] && loss > 0
            ? t("The best action is worth {loss} more.", { loss: figure(loss, 3) })
            : "",
        ].join(" ");
        this.total += layout.gamma ** (this.trail.length - 1) * reward;
        this.trail.push(state);
        this.isOver = isOver;
      },
    );
  }

  /** Returns whether the key was one of its own. @param {string} key */
  press(key) {
    const action = /^[1-9]$/.test(key)
      ? (actionsOf(this.layout, this.state)[Number(key) - 1] ?? -1)
      : (this.layout.moves ?? []).map(String).indexOf(KEYS[key]);
    if (action >= 0) this.move(action);
    return action >= 0;
  }

  show() {
    const { layout } = this;
    const offered = actionsOf(layout, this.state);
    if (this.actions.dataset.offered !== String(offered)) {
      this.actions.dataset.offered = String(offered);
      const names = offered.map((action, i) => {
        const name = layout.moves ? layout.signs[action] : layout.actions[action];
        const title = `${i + 1}: ${layout.actions[action]}`;
        return button(name, () => this.move(action), {
          title,
          "aria-label": layout.actions[action],
        });
      });
      fill(this.actions, ...names);
    }
    const values = { n: Math.max(0, this.trail.length - 1), total: figure(this.total) };
    write(this.sum, t("{n:step|steps}, return {total}", values));
    this.onNews();
  }
}
