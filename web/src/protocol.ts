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

export type Parameter = { name: string; kind: "text" | "boolean" | "expression"; default: string };

/** A state, and the move that led to it. */
export type Frame = { label: string; rows: string[] };

export type Story = { headline: string; frames: Frame[]; omitted: number; start: string | null; notes: string[] };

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
  cost: string;
  is_goal: boolean;
  moves: string[];
  omitted: number;
};

export type Problem = "rainy-day" | "number-transformation" | "uva-11730" | "prime-path";

/** Each request, with its fields and its reply. */
export type Requests = {
  gallery: [object, Entry[]];
  parameters: [{ text: string }, Parameter[] | null];
  load: [{ model: Source }, { has_goal: boolean }];
  position: [{ model: Source; trail: Trail }, Position];
  solve: [{ model: Source; count: boolean; aim?: Aim; trust?: boolean; trail?: Trail; improve?: string }, Report];
  explore: [{ model: Source; depth?: number }, Report];
  plan: [{ domain: string; problem: string; aim: Aim }, Report];
  factors: [{ from: string; to: string }, Report];
  relabel: [{ from: string; to: string; alphabet: string | null }, Report];
  judge: [{ problem: Problem; input: string }, { output: string; warning: string | null; error: string | null }];
  /** The SVG of the last report. */
  picture: [object, string];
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

/** How far a search has come, its report if it were stopped now, or the lines that a judge has added. */
export type Progress = Reach | { report: Report } | { output: string };

/** The module comes first, and then one request at a time. */
export type ToWorker = WebAssembly.Module | Request;

export type FromWorker = { progress: Progress } | { reply: Reply; memory: number } | { crash: string };
