// The world that is being made, with all that it was before.

const [MOST_STEPS, MOST_CHARACTERS] = [200, 1_500_000];

export class History {
  /** @type {Sheet[]} */
  past = [];
  /** @type {Sheet[]} */
  future = [];
  /** What made the last change, and when. */
  last = { gesture: "", time: 0 };

  /** @param {Sheet} now @param {() => void} onChange */
  constructor(now, onChange) {
    this.now = now;
    this.onChange = onChange;
  }

  /** The changes of one `gesture`, such as a burst of typing, are undone together.
   * @param {Sheet} sheet */
  change(sheet, gesture = "") {
    if (JSON.stringify(sheet) === JSON.stringify(this.now)) return;
    const time = performance.now();
    const hasPaused = gesture === "typing" && time - this.last.time > 800;
    if (!gesture || gesture !== this.last.gesture || hasPaused) this.past.push(this.now);
    const size = () => this.past.reduce((sum, { text }) => sum + (text?.length ?? 0), 0);
    while (this.past.length > MOST_STEPS || (this.past.length > 1 && size() > MOST_CHARACTERS)) {
      this.past.shift();
    }
    Object.assign(this, { now: sheet, future: [], last: { gesture, time } });
    this.onChange();
  }

  undo() {
    this.move(this.past, this.future);
  }

  redo() {
    this.move(this.future, this.past);
  }

  /** @param {Sheet[]} from @param {Sheet[]} to */
  move(from, to) {
    const sheet = from.pop();
    if (!sheet) return;
    to.push(this.now);
    this.now = sheet;
    this.last.gesture = "";
    this.onChange();
  }
}
