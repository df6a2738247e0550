// The data that `report/viewer` makes, and what the scripts pass to each other.

type Numbers = Int8Array | Int32Array | Float32Array | Float64Array;
type Point = [number, number];
type Pen = CanvasRenderingContext2D;
type View = "arrows" | "values" | "triangles" | "visits" | "error";

/** `states` and `tiles` go by cell, in reading order. A graph and a line have a cell for each state. */
interface Board {
  title: string;
  rows: string[];
  columns: string[];
  axes: string[];
  states: Numbers;
  tiles: Numbers;
  symbols: string[];
  roles: string[];
  walls: [Point, Point][];
}

interface Graph {
  /** One more than there are states, if an edge leads to an end that is no state. */
  nodes: Point[];
  dots: { state: number; action: number; at: Point; edges: Edge[] }[];
}

interface Edge {
  target: number;
  probability: number;
  reward: number;
}

interface Layout {
  name: string;
  summary: string;
  gamma: number;
  has_model: boolean;
  kind: "map" | "chart" | "list" | "graph" | "line";
  boards: Board[];
  graph: Graph | null;
  /** Where many states share a cell of the one board: each state's cell. */
  pool: Numbers | null;
  /** What the parts of a state's name are, if it has several. */
  parts: string;
  names: string[];
  labels: string[];
  start: number;
  available: Numbers;
  actions: string[];
  signs: string[];
  /** Each action's way down and to the right, if all have one. */
  moves: Point[] | null;
  amounts: Numbers | null;
  key: [string, string, string][];
  notes: string[];
}

/** Arrays go by state, or by state and then action. */
interface Tables {
  q: Numbers;
  values: Numbers;
  greedy: Numbers;
  /** The greedy policy's likeliest states in turn, or else `strokes` from cell to cell. */
  path?: Numbers;
  strokes?: [number, number, boolean][][];
  /** By cell, the state of a pool that the greedy policy meets most. */
  busiest?: Numbers;
  best?: Numbers;
  policy?: Numbers;
  visits?: Numbers;
  wrong?: Numbers;
}

interface Exact {
  tables: Tables | null;
  uncertain: Numbers | null;
  text: string;
}

interface Check {
  steps: number;
  /** Null if it is not finite, and absent if there is no exact answer. */
  gap?: number | null;
  look?: Look | null;
}

/** What samples said of the greedy policy at some step. */
interface Look {
  steps: number;
  value: number | null;
  interval: [number, number] | null;
  bound: number | null;
  /** The value with its interval, in words. */
  earned: string;
  verdict: string;
  exact: { text: string; value: number | null } | null;
}

/** What MC Basic has gathered since its last improvement. `size` is null if batches grow. */
interface Batch {
  counts: Numbers;
  means: Numbers;
  episodes: number;
  size: number | null;
}

interface Frame extends Tables, Check {
  episodes: number;
  policy: Numbers;
  visits: Numbers;
  verdict: string;
  /** The rest are the playground's. A world with no model may have more states by now. */
  layout?: Layout;
  batch?: Batch | null;
  improvements: number;
  is_check: boolean;
  is_passing: boolean;
}

interface Command {
  text: string;
  notes: string[];
}

/** What an episode puts on the board. */
interface Overlay {
  trail: ArrayLike<number>;
  agent?: number;
  lit?: { state: number; text: string; counts: boolean };
  counted?: Set<number>;
  changed?: Set<number>;
}

/** A run as it is shown. `frame`, if there is one, stands in for the last of `frames`. */
interface Track {
  title: string;
  frames: Frame[];
  checks: Check[];
  frame?: Frame;
  overlay?: Overlay;
  caption?: string;
  /** The initial policy, which is shown until there is a frame. */
  sketch?: Tables;
  isSampled?: boolean;
}

interface Scale {
  low: number;
  high: number;
  title: string;
  colour(value: number): string;
}

interface Scene {
  layout: Layout;
  tables: Tables | null;
  view: View;
  scale: Scale;
  /** The number that the view shows for a state. */
  measure(state: number): number;
  overlay?: Overlay;
  showsPath: boolean;
}

/** Where a board lies on its canvas: the pixel of its corner, and the pixels of a unit. */
interface Lens {
  x: number;
  y: number;
  across: number;
  down: number;
  width: number;
  height: number;
}

/** How a kind of board is drawn. Places are in its own units. */
interface Painter {
  size: Point;
  /** In pixels: left, top, right, bottom. */
  margins: number[];
  /** The most pixels of a unit, or 0 to stretch it over the canvas. */
  largest: number;
  centre(cell: number): Point;
  cellAt(x: number, y: number): number;
  draw(pen: Pen, lens: Lens, scene: Scene): void;
  outline(pen: Pen, lens: Lens, cell: number): void;
}

interface Place {
  board: number;
  cell: number;
  state?: number;
}

interface Sheet {
  name: string;
  text: string | null;
  is_given: boolean;
}

interface Field {
  name: string;
  flag: string;
  help: string;
  type: "int" | "float" | "bool" | "str";
  choices: string[];
  usual: string;
  is_locked?: boolean;
}

interface Declared {
  name: string;
  summary: string;
  options: Field[];
  policy: string | null;
  visit: string | null;
}

interface Offer {
  launch: string;
  given: Sheet | null;
  changes: string[];
  worlds: Sheet[];
  summaries: Record<string, string>;
  examples: Example[];
  drafts: Draft[];
  /** By heading, then example: what it means. */
  reference: Record<string, Record<string, string>>;
  most_bytes: number;
  most_logged: number;
  settings: Field[];
  preset: Record<string, string>;
  plugins: Record<string, Declared[]>;
  problems: string[];
}

interface Example {
  number: string;
  title: string;
  note: string;
  world: Sheet;
  settings: Record<string, string>;
  policy: Record<string, string>;
  view: View;
}

interface Draft {
  key: string;
  time: number;
  sheet: Sheet;
}

interface Begun {
  settings: Record<string, any>;
  title: string;
  averaging: string;
  follows_q: boolean;
  is_off_policy: boolean;
  command: Command;
  /** Up to step 0, in whose place the page puts the step shown. */
  paused_command: Command;
  policy: string | null;
  notes: string[];
}

/** Where a run is shown: after `steps`, or `at` a beat of what it `played` next. */
interface Bookmark {
  steps: number;
  played?: "episode" | "improve";
  at?: number;
}

interface Beat {
  phase: "walk" | "update" | "back" | "evaluate" | "change";
  step: number;
  update?: Update;
}

/** One call by which an algorithm changed a pair's estimate, from `old` to `new`. */
interface Update {
  kind: "average" | "update" | "assign" | "nudge";
  step: number;
  state: number;
  action: number;
  /** The sample, the value or the error that the algorithm gave. */
  given: number;
  old: number;
  new: number;
  /** The weight of the pair's earlier samples, and how much the call added to it. */
  past: number;
  added: number;
  visits: number;
}

/** `states` and `returns` have one more entry than the rest. */
interface Path {
  states: Numbers;
  actions: Numbers;
  rewards: Numbers;
  returns: Numbers;
  is_sample: Numbers;
  ended: boolean;
  n_steps: number;
  n_sampled: number;
  n_unseen: number;
  /** By step, what the algorithm got from `run.act`, `run.target` and `run.chance`. */
  chosen: Record<number, number>;
  targets: Record<number, number>;
  chances: Record<number, number>;
  updates: Update[];
}

interface Fault {
  text: string;
  line?: number;
  column?: number;
}
