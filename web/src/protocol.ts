// What the pages and the workers say to each other. `play/src` has the other side.

export type Source = {
  text: string;
  /** Names and values, as for `--set`. */
  settings: [string, string][];
  backend?: "auto" | "interpreter" | "native";
};

/** Moves from a start, or from the first start. Both are as an earlier reply has written them. */
export type Trail = { start: string | null; moves: string[] };

export type Limits = { seconds: number; megabytes: number };

export type Aim = "least" | "short" | "any";

export type Entry = { name: string; summary: string; text: string };

/** `is_main` if it is the puzzle's own input. */
export type Parameter = {
  name: string;
  kind: "text" | "boolean" | "expression";
  default: string;
  help: string;
  is_main: boolean;
};

export type Description = { about: string[]; parameters: Parameter[] };

/** A move by its name, for people on its own, and as a part of a line. */
export type Spelling = { label: string; word: string; spelt: string };

/** The text of a cell, and its SVG. */
export type Sprite = [string, string];

/** Each cell is its column, its row and the place of its sprite. */
export type Placing = { columns: number; rows: number; cells: [number, number, number][] };

/** A state, and the move that led to it. The page adds the `sprites` that have come with it. */
export type Frame = Spelling & { rows: string[]; board: Placing | null; sprites?: Sprite[] };

/** `rest` spells the moves that are `omitted`, unless that is too long. */
export type Story = {
  headline: string;
  frames: Frame[];
  sprites: Sprite[];
  omitted: number;
  rest: string | null;
  start: string | null;
  notes: string[];
};

/** A move that can be made. Its `heading` is in rows down and columns to the right. */
export type Offer = Spelling & { heading: [number, number] | null; piece: string | null };

/** Costs are in digits, since they may pass 2^53. */
export type Report = {
  status: "found" | "bounded" | "unreachable" | "explored" | "stopped";
  reason: string | null;
  /** Only if it is proved least. */
  cost: string | null;
  /** In `show`, or past the best solution. The report stands without it. */
  fault: string | null;
  layers: number[] | null;
  story: Story;
};

export type Position = {
  start: string;
  frame: Frame;
  sprites: Sprite[];
  cost: string;
  is_goal: boolean;
  moves: Offer[];
  omitted: number;
};

export type Problem = "rainy-day" | "number-transformation" | "uva-11730" | "prime-path";

/** `line` is that of the error. */
export type Judged = { output: string; warning: string | null; error: string | null; line: number | null };

/** Each request, with its fields and its reply. */
export type Requests = {
  gallery: [object, Entry[]];
  describe: [{ text: string }, Description | null];
  load: [{ model: Source }, { has_goal: boolean }];
  position: [{ model: Source; trail: Trail }, Position];
  solve: [{ model: Source; count: boolean; aim?: Aim; trust?: boolean; trail?: Trail; improve?: string }, Report];
  explore: [{ model: Source; depth?: number }, Report];
  plan: [{ domain: string; problem: string; aim: Aim }, Report];
  factors: [{ from: string; to: string }, Report];
  relabel: [{ from: string; to: string; alphabet: string | null }, Report];
  judge: [{ problem: Problem; input: string }, Judged];
  /** The SVG of the last report, for so many pixels across. */
  picture: [{ width: number }, string];
  /** What the command prints of the last report with `--json`. */
  json: [object, string];
  decode: [{ name: string; bytes: Uint8Array }, string];
};

export type Request = { [Name in keyof Requests]: { ask: Name } & Requests[Name][0] & Limits }[keyof Requests];

/** A line and a column, both from 1. Columns count characters, not UTF-16 units. */
export type Point = [number, number];

export type Mistake = { message: string; notes: string[]; place: { source: string; from: Point; to: Point } | null };

export type Refusal = { message: string; mistakes: Mistake[]; reason: string | null };

export type Reply = { value: unknown } | { error: Refusal };

/** With a `best`, no solution costs less than `depth`. */
export type Reach = {
  depth: string;
  best: string | null;
  states: number;
  memory: number;
  filling: number | null;
  filled: number | null;
};

/** How far a search has come, its report if it were stopped now, its new layers, or the lines that a judge has added. */
export type Progress = Reach | { report: Report } | { layers: number[] } | { output: string };

/** The module comes first, and then one request at a time. */
export type ToWorker = WebAssembly.Module | Request;

export type FromWorker = { progress: Progress } | { reply: Reply; memory: number } | { crash: string };
