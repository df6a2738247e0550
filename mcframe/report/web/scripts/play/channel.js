// A socket to a worker of the server. Closing it kills the worker, whatever that is stuck in.

import { parse } from "../data.js";
import { t } from "../words.js";

/** How a request ended: with no fault, with one, or stopped by the page. @typedef {Fault | "done" | "stopped"} Ending */

export class Channel {
  /** @type {Promise<WebSocket> | null} */
  socket = null;
  /** @type {{onEvent: (event: any) => void, end: (ending: Ending) => void} | null} */
  asked = null;
  lastHeard = 0;

  /** For how many seconds it has worked without a word. */
  get silence() {
    return this.asked ? (performance.now() - this.lastHeard) / 1000 : 0;
  }

  connect() {
    if (this.socket) return this.socket;
    const socket = new WebSocket(`ws://${location.host}/worker${location.search}`);
    const opened = new Promise((resolve) => (socket.onopen = () => resolve(socket)));
    socket.onmessage = ({ data }) => this.socket === opened && this.hear(parse(data));
    socket.onclose = () => {
      if (this.socket !== opened) return;
      this.socket = null;
      this.end({ text: t("The server can't be reached. Your text is safe, and can be saved.") });
    };
    return (this.socket = opened);
  }

  /** A request that is still at work is stopped first.
   * @param {object} request @param {(event: any) => void} onEvent @returns {Promise<Ending>} */
  ask(request, onEvent) {
    if (this.asked) this.stop();
    this.lastHeard = performance.now();
    this.connect().then((socket) => socket.send(JSON.stringify(request)));
    return new Promise((end) => (this.asked = { onEvent, end }));
  }

  pause() {
    if (this.asked) this.socket?.then((socket) => socket.send("pause"));
  }

  stop() {
    this.socket?.then((socket) => socket.close());
    this.socket = null;
    this.end("stopped");
  }

  /** @param {any} event */
  hear(event) {
    this.lastHeard = performance.now();
    if (event.is_final) this.socket = null;
    if (event.kind === "done") this.end("done");
    else if (event.kind === "error") this.end(event);
    else this.asked?.onEvent(event);
  }

  /** @param {Ending} ending */
  end(ending) {
    const { asked } = this;
    this.asked = null;
    asked?.end(ending);
  }
}
