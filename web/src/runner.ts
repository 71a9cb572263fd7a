// Runs one job at a time, with its limits, its progress and Stop, and says how it went wrong if it did.

import { button, capitalised, counted, grouped, make, messageOf, say } from "./dom.js";
import { LimitsPanel } from "./limits.js";
import type { Progress, Reach, Report, Requests } from "./protocol.js";
import { Dropped, Failure, Solver, Unloaded } from "./solver.js";

/** A search tells its progress ten times a second, unless it is stuck in one state. In milliseconds. */
const SILENCE = 2000;

export type Ask = <Name extends keyof Requests>(
  name: Name,
  fields: Requests[Name][0],
  watch?: (progress: Progress) => void,
) => Promise<Requests[Name][1]>;

/** `keep` gets the report with its best solution or its finished layers, if the job ends without a report of its own. */
type Job = {
  doing: string;
  began: number;
  heard: number;
  reached: string;
  best?: Report;
  keep: (best: Report) => void;
};

export class Runner {
  readonly #stop = Object.assign(
    button("Stop", () => this.#interrupt()),
    { disabled: true, title: "Stop (Escape)" },
  );
  readonly limits = new LimitsPanel();
  /** What goes beside the buttons that begin a job. */
  readonly controls = [this.#stop, ...this.limits.elements];
  readonly messages: HTMLElement;

  readonly #status = make("p", { className: "status" });
  readonly #error = make("pre", { className: "error", role: "alert", hidden: true });
  readonly #retry = make("button", { type: "button", hidden: true }, "Try again");
  readonly #solver = new Solver();
  readonly #ifStuck: string | undefined;
  #job: Job | undefined;

  /** `ifStuck` is what to say of a job that has long told no progress, if that means anything. */
  constructor(ifStuck?: string) {
    this.#ifStuck = ifStuck;
    this.messages = make("div", { className: "messages" }, this.#status, this.#error, this.#retry);
    document.addEventListener("keydown", ({ key, defaultPrevented }) => {
      if (key === "Escape" && !defaultPrevented) this.#interrupt();
    });
  }

  /** Ends any earlier job. `doing` is a word such as "Solving". */
  async run(doing: string, work: (ask: Ask) => Promise<void>, keep: Job["keep"] = () => {}): Promise<void> {
    this.#solver.stop();
    const job: Job = { doing, began: performance.now(), heard: performance.now(), reached: "", keep };
    const ticker = setInterval(() => this.#tick(), 200);
    this.#job = job;
    this.#stop.disabled = false;
    this.#tick();
    this.warn(null);
    const ask: Ask = (name, fields, watch) => {
      if (this.#job !== job) throw new Dropped();
      job.heard = performance.now();
      const replied = this.#solver.ask(name, fields, this.limits.read(), (progress) => {
        hear(job, progress);
        watch?.(progress);
      });
      return replied.then((reply) => {
        delete job.best;
        return reply;
      });
    };
    try {
      await work(ask);
      if (this.#job === job) this.#finish(`Took ${since(job.began)}.`);
    } catch (error) {
      if (this.#job !== job) return;
      if (job.best) job.keep(job.best);
      const reason = error instanceof Failure ? error.reason : null;
      this.warn(reason ? `${capitalised(messageOf(error))}. ${this.advice(reason)}` : messageOf(error));
      this.#finish("");
      if (error instanceof Unloaded) this.retry().then(() => this.run(doing, work, keep));
    } finally {
      clearInterval(ticker);
    }
  }

  /** Ends any job without a word, and forgets the last. */
  cancel(): void {
    this.#solver.stop();
    this.#finish("");
    this.warn(null);
  }

  warn(message: string | null): void {
    say(this.#error, message);
    this.#retry.hidden = true;
  }

  /** Offers another try below the last warning, and waits until that is taken. */
  retry(): Promise<void> {
    this.#retry.hidden = false;
    return new Promise((resolve) => {
      this.#retry.onclick = () => resolve(this.warn(null));
    });
  }

  /** What to do about a limit that has just acted. */
  advice(reason: string): string {
    if (reason === "promise") return "If you are sure of the model’s promises, choose Trust promises under Limits.";
    if (reason === "aim") return "A shorter one may exist. More time, under Limits, narrows the gap.";
    if (reason === "interrupted" || reason === "fault") return "This is the best so far. It is not proved least.";
    if (reason === "timeout") return this.#stuck(SILENCE / 4) ?? "You can allow more time under Limits.";
    return "You can allow more memory under Limits. The fewest command can use all that your machine has, and its disk.";
  }

  #stuck(silence: number): string | undefined {
    return this.#job && performance.now() - this.#job.heard > silence ? this.#ifStuck : undefined;
  }

  #tick(): void {
    const job = this.#job;
    if (!job) return;
    const silence = this.#stuck(SILENCE) ? ` No progress for ${since(job.heard)}.` : "";
    this.#status.textContent = `${job.doing} for ${since(job.began)}${job.reached}.${silence}`;
    this.#status.ariaBusy = "true";
  }

  #interrupt(): void {
    const job = this.#job;
    if (!job) return;
    const hint = this.#stuck(SILENCE) ?? "";
    this.#solver.stop();
    this.#finish(`Stopped after ${since(job.began)}${job.reached}. ${hint}`);
    if (job.best) job.keep(job.best);
  }

  #finish(status: string): void {
    this.#job = undefined;
    this.#solver.release();
    this.#stop.disabled = true;
    this.#status.textContent = status;
    this.#status.ariaBusy = "false";
  }
}

function since(time: number): string {
  const seconds = (performance.now() - time) / 1000;
  return `${seconds.toFixed(seconds < 1 ? 2 : 1)} s`;
}

function hear(job: Job, progress: Progress): void {
  job.heard = performance.now();
  if ("report" in progress) job.best = progress.report;
  if ("layers" in progress) job.best = explored((job.best?.layers ?? []).concat(progress.layers));
  if (!("depth" in progress)) return;
  job.reached = reached(progress);
  // The headline of a best solution ends with the lower bound, which goes on rising.
  if (job.best?.story.start) job.best.story.headline = job.best.story.headline.replace(/\d+$/, progress.depth);
}

/** The report of an exploration that is stopped after these layers. */
function explored(layers: number[]): Report {
  const states = layers.reduce((sum, size) => sum + size);
  const headline = `stopped, with ${counted(states, "state")} within ${counted(layers.length - 1, "move")}`;
  const story = { headline, frames: [], sprites: [], omitted: 0, rest: null, start: null, notes: [] };
  return { status: "stopped", reason: "interrupted", cost: null, fault: null, layers, story };
}

function reached({ depth, best, states, memory, filling, filled }: Reach): string {
  const table = filling ? `, filling a table of ${grouped(filling)} entries${filled ? ` (${filled}%)` : ""}` : "";
  const known = best ? `best ${best}, none below ${depth}` : `depth ${depth}`;
  return `: ${known}, ${grouped(states)} states, ${grouped(Math.round(memory / 2 ** 20))} MB${table}`;
}
