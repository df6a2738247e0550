// Takes one run, or two side by side, forward at the pace that is asked for.

/** @typedef {import("./run.js").Run} Run */
/** @typedef {"steps" | "episodes" | "faster" | "full"} Pace */

const sleep = (/** @type {number} */ ms) => new Promise((resolve) => setTimeout(resolve, ms));

export class Conductor {
  isPlaying = false;
  nTasks = 0;
  /** Where the runs were before a reload, until they are there again. @type {Bookmark[] | null} */
  goal = null;
  /** What is being done. Each task waits for the one before. */
  work = Promise.resolve();

  /** @param {Run[]} runs @param {() => Pace} pace @param {() => void} onNews */
  constructor(runs, pace, onNews) {
    this.runs = runs;
    this.pace = pace;
    this.onNews = onNews;
    this.isDismissed = false;
    this.next(() => this.all((run) => run.ready));
  }

  /** Whether it was asked for more than to begin. */
  get isUnderWay() {
    return this.nTasks > 1;
  }

  get canGoOn() {
    const { runs } = this;
    return !runs.some((run) => run.fault) && runs.some((run) => run.canLearn || run.isTelling);
  }

  /** @param {() => Promise<unknown>} task */
  next(task) {
    this.nTasks++;
    this.work = this.work.then(async () => {
      if (!this.isDismissed && this.canGoOn) await task();
      this.isPlaying &&= this.canGoOn;
      if (!this.isDismissed) this.onNews();
    });
  }

  /** @param {(run: Run, index: number) => unknown} act */
  all(act) {
    return Promise.all(this.runs.map(act));
  }

  async beat() {
    const telling = this.runs.filter((run) => run.isTelling);
    for (const { replay } of telling) if (replay) replay.at++;
    if (!telling.length) await this.all((run) => run.tell("episode"));
  }

  /** The rest of this episode, or else all of the next. */
  async wholeEpisode() {
    if (!this.runs.some((run) => run.isTelling)) await this.all((run) => run.tell("episode"));
    for (const run of this.runs) run.replay?.finish();
  }

  step() {
    this.pause();
    this.next(() => this.beat());
  }

  episode() {
    this.pause();
    this.next(() => this.wholeEpisode());
  }

  /** To the improvement that is being told, or else to the next. */
  improve() {
    this.pause();
    this.next(() =>
      this.all(({ replay, isTelling }, i) => {
        if (!(isTelling && replay?.isImproved)) return this.runs[i].tell("improve");
        const full = replay.beats.findIndex(({ phase }) => phase === "evaluate");
        replay.at = full > replay.at ? full : replay.beats.length - 1;
      }),
    );
  }

  /** @param {Bookmark[]} goal */
  catchUp(goal) {
    if (!goal.some(({ steps, played }) => steps || played)) return;
    this.goal = goal;
    this.next(() => this.all((run, i) => this.goal && goal[i] && run.returnTo(goal[i])));
    this.work = this.work.then(() => {
      // Firefox cuts a page's sockets before it is left, and the next page still has to get there.
      if (!this.runs.some((run) => run.fault)) this.goal = null;
      if (!this.isDismissed) this.onNews();
    });
  }

  /** For what an ended run can still do. @param {() => Promise<unknown>} task */
  meanwhile(task) {
    this.pause();
    this.work = this.work.then(async () => void (this.isDismissed || (await task())));
  }

  play() {
    this.isPlaying = true;
    this.next(async () => {
      while (this.isPlaying && this.canGoOn) {
        const began = performance.now();
        const ms = await this.move();
        this.onNews();
        if (this.isPlaying) await sleep(ms - (performance.now() - began));
      }
    });
  }

  /** Returns for how many milliseconds it should be seen. */
  async move() {
    const pace = this.pace();
    if (pace === "steps") {
      await this.beat();
      const told = this.runs.flatMap((run) => run.replay ?? []);
      if (told.every((replay) => replay.isOver)) return 1400;
      // A long episode is told faster.
      const usual = Math.min(450, 16_000 / Math.max(...told.map(({ beats }) => beats.length)));
      return Math.max(16, told.some(({ beat }) => beat.phase !== "walk") ? 1.6 * usual : usual);
    }
    if (pace === "episodes") return this.wholeEpisode().then(() => 200);
    const least = Math.min(...this.runs.filter((run) => run.canLearn).map((run) => run.steps));
    const until = pace === "full" || least === Infinity ? null : Math.ceil(least * 1.07 + 20);
    await this.all((run) => run.advance(until));
    return 60;
  }

  /** Ends the stretch at full speed, so that the next one has the new pace. */
  interrupt() {
    for (const run of this.runs) run.channel.pause();
  }

  pause() {
    this.isPlaying = false;
    this.goal = null;
    this.interrupt();
  }

  dismiss() {
    this.isDismissed = true;
    this.isPlaying = false;
    for (const { channel } of this.runs) if (channel.asked) channel.stop();
  }
}
