// The marks that every kind of board is made of. Places and sizes are in pixels.

import { colour } from "./colours.js";

/**
 * Centred, and smaller if it would be wider than `room`.
 * @param {Pen} pen @param {string} text @param {number} x @param {number} y @param {number} size
 * @param {{ink?: string, room?: number, bold?: boolean, align?: CanvasTextAlign, halo?: boolean}} style
 */
export function label(pen, text, x, y, size, style = {}) {
  const { ink = "ink", room = Infinity, bold = false, align = "center", halo = false } = style;
  const setSize = (/** @type {number} */ pixels) => {
    pen.font = `${bold ? 650 : 400} ${Math.round(pixels)}px system-ui, sans-serif`;
  };
  setSize(size);
  if (text.length * size > room && pen.measureText(text).width > room) {
    setSize(Math.max(9, Math.floor((size * room) / pen.measureText(text).width)));
    while (text.length > 2 && pen.measureText(text).width > 1.25 * room) {
      text = text.slice(0, -2) + "…";
    }
  }
  pen.textAlign = align;
  pen.textBaseline = "middle";
  if (halo) {
    pen.strokeStyle = colour("paper");
    pen.lineWidth = 4;
    pen.strokeText(text, x, y, Math.min(room, 1e4));
  }
  pen.fillStyle = colour(ink);
  pen.fillText(text, x, y, Math.min(room, 1e4));
}

/** @param {Pen} pen @param {Point[]} points @param {string} ink @param {number} width */
export function line(pen, points, ink, width) {
  pen.beginPath();
  for (const point of points) pen.lineTo(...point);
  pen.strokeStyle = colour(ink);
  pen.lineWidth = width;
  pen.stroke();
}

/** @param {Pen} pen @param {Point[]} points @param {string} fill */
export function polygon(pen, points, fill) {
  pen.beginPath();
  for (const point of points) pen.lineTo(...point);
  pen.closePath();
  pen.fillStyle = fill;
  pen.fill();
}

/** @param {Pen} pen @param {Point} at @param {number} radius @param {string} fill */
export function disc(pen, at, radius, fill, ink = "", width = 1) {
  pen.beginPath();
  pen.arc(...at, radius, 0, 2 * Math.PI);
  pen.fillStyle = fill;
  if (fill) pen.fill();
  pen.strokeStyle = colour(ink);
  pen.lineWidth = width;
  if (ink) pen.stroke();
}

/** The head of an arrow that comes `from` there.
 * @param {Pen} pen @param {Point} from @param {Point} to @param {number} size @param {string} ink */
export function head(pen, from, [x, y], size, ink) {
  const angle = Math.atan2(y - from[1], x - from[0]);
  /** @type {(turn: number) => Point} */
  const barb = (turn) => [x - size * Math.cos(angle + turn), y - size * Math.sin(angle + turn)];
  polygon(pen, [[x, y], barb(0.5), barb(-0.5)], colour(ink));
}

/**
 * An arrow through the centre or, `isTied`, out of it. To stay is a ring.
 * @param {Pen} pen @param {Point} at @param {Point} move @param {number} reach @param {string} ink
 */
export function arrow(pen, [x, y], [down, right], reach, ink, isTied = false) {
  const width = Math.max(1, reach / 6);
  if (!down && !right) return disc(pen, [x, y], reach * (isTied ? 0.3 : 0.5), "", ink, width);
  const unit = (reach * (isTied ? 1.15 : 1)) / Math.hypot(down, right);
  /** @type {(share: number) => Point} */
  const along = (share) => [x + right * unit * share, y + down * unit * share];
  line(pen, [along(isTied ? 0 : -0.9), along(0.6)], ink, width);
  head(pen, [x, y], along(1), Math.max(3.5, reach * (isTied ? 0.62 : 0.8)), ink);
}

/** The mark of a wrong action. @param {Pen} pen @param {Point} at @param {number} radius */
export function cross(pen, [x, y], radius) {
  const isBadge = radius >= 4.5;
  if (isBadge) disc(pen, [x, y], radius, colour("wrong"));
  const arm = radius * (isBadge ? 0.42 : 0.8);
  for (const sign of [1, -1]) {
    /** @type {Point[]} */
    const ends = [
      [x - arm, y - sign * arm],
      [x + arm, y + sign * arm],
    ];
    line(pen, ends, isBadge ? "paper" : "wrong", Math.max(0.8, radius / 4));
  }
}

/** @param {Pen} pen @param {string} text @param {Point} at @param {string} ink */
export function tag(pen, text, [x, y], ink) {
  pen.font = "650 13px system-ui, sans-serif";
  const width = pen.measureText(text).width + 14;
  x = Math.min(Math.max(x, width / 2), pen.canvas.clientWidth - width / 2);
  y = Math.max(y, 11);
  pen.beginPath();
  pen.roundRect(x - width / 2, y - 11, width, 22, 11);
  pen.fillStyle = colour(ink);
  pen.fill();
  label(pen, text, x, y + 0.5, 13, { ink: "paper", bold: true });
}
