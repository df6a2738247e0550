// One run's part of the stage: its title, its boards, and what is said of it.

import { Canvas } from "./canvas.js";
import { box, fill, h, write } from "./dom.js";
import { t } from "./words.js";

/** The pixels of a board's title and of the names along its edges. */
const EDGES = 56;

export class Panel {
  /** @type {Canvas[]} */
  canvases = [];
  width = 0;
  title = h("h2");
  clock = h("span", { className: "clock" });
  filled = h("progress", { "aria-hidden": true });
  filling = h("span");
  batch = box("row small batch", this.filling, this.filled);
  boards = box("boards");
  caption = h("p", { className: "caption" });
  element = box("panel", box("row", this.title, this.clock), this.batch, this.boards, this.caption);

  /** The caption grows, but doesn't shrink under one title, so the map stands still.
   * @param {string} title @param {string} clock @param {string} caption */
  say(title, clock, caption) {
    const { style } = this.caption;
    const isSame = title === this.title.textContent && this.width === this.element.clientWidth;
    this.width = this.element.clientWidth;
    style.minHeight = isSame ? `${this.caption.offsetHeight}px` : "";
    write(this.title, (this.title.title = title));
    write(this.clock, clock);
    write(this.caption, caption);
  }

  /** @param {Batch | null | undefined} batch */
  showBatch(batch) {
    this.batch.hidden = !batch;
    const [n, size] = [batch?.episodes ?? 0, batch?.size ?? 0];
    Object.assign(this.filled, { hidden: !size, max: size || 1, value: n });
    const text = size
      ? t("Batch: {n:,} of {size:episode|episodes}", { n, size })
      : t("Batch: {n:episode|episodes} so far", { n });
    write(this.filling, text);
  }

  /** In as many columns as make the cells largest.
   * @param {Board[]} boards @param {import("./canvas.js").Hands} hands */
  arrange(boards, hands) {
    if (this.canvases.length !== boards.length) {
      this.canvases = boards.map((_, i) => this.canvases[i] ?? new Canvas(hands));
      fill(this.boards, ...this.canvases.map((canvas) => canvas.element));
    }
    const { clientWidth, clientHeight, style } = this.boards;
    const widest = Math.max(...boards.map(({ columns }) => columns.length));
    const ways = boards.map((_, i) => {
      const across = i + 1;
      const rows = boards.flatMap((_, first) => {
        const own = boards.slice(first, first + across).map(({ rows }) => rows.length);
        return first % across ? [] : Math.max(...own);
      });
      const tall = (clientHeight - EDGES * rows.length) / rows.reduce((sum, n) => sum + n);
      return { across, rows, size: Math.min(tall, (clientWidth / across - EDGES) / widest) };
    });
    const { across, rows, size } = ways.reduce((best, way) => (way.size > best.size ? way : best));
    style.gridTemplateColumns = `repeat(${across}, minmax(0, 1fr))`;
    style.gridTemplateRows = rows
      .map((n) => `minmax(0, ${n * Math.max(1, size) + EDGES}fr)`)
      .join(" ");
  }
}
