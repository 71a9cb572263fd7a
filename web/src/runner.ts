// Runs one job at a time, with its limits, its progress and Stop, and says how it went wrong if it did.

import { button, capitalised, grouped, make, messageOf, say } from "./dom.js";
import type { Aim, Limits, Progress, Reach, Report, Requests } from "./protocol.js";
import { Dropped, Failure, Solver } from "./solver.js";

/** A search tells its progress ten times a second, unless it is stuck in one state. In milliseconds. */
const SILENCE = 2000;

export type Ask = <Name extends keyof Requests>(
  name: Name,
  fields: Requests[Name][0],
  watch?: (progress: Progress) => void,
) => Promise<Requests[Name][1]>;

/** `keep` gets the report with its best solution, if the job ends without a report of its own. */
type Job = {
  doing: string;
  began: number;
  heard: number;
  reached: string;
  best?: Report;
  keep: (best: Report) => void;
};

const AIMS: Aim[] = ["least", "short", "any"];

function limit(label: string, value: number, max: number): [HTMLLabelElement, () => number] {
  const input = make("input", { type: "number", min: "1", max: String(max), value: String(value), required: true });
  const read = (): number => {
    if (input.validity.valid) return input.valueAsNumber;
    throw new Failure(`Under Limits, “${label}” must be a whole number from 1 to ${grouped(max)}.`);
  };
  return [make("label", {}, label, input), read];
}

export class Runner {
  readonly stop = Object.assign(
    button("Stop", () => this.#interrupt()),
    { disabled: true, title: "Stop (Escape)" },
  );
  readonly settings: HTMLDetailsElement;
  readonly messages: HTMLElement;
  readonly limits: () => Limits;

  readonly #status = make("p", { className: "status" });
  readonly #error = make("pre", { className: "error", role: "alert", hidden: true });
  readonly #trust = make("input", { type: "checkbox" });
  readonly #aim = make("select", {}, ...AIMS.map((aim) => make("option", {}, aim)));
  readonly #solver = new Solver();
  readonly #ifStuck: string | undefined;
  #job: Job | undefined;

  /** `ifStuck` is what to say of a job that has long told no progress, if that means anything. */
  constructor(ifStuck?: string) {
    this.#ifStuck = ifStuck;
    const [time, seconds] = limit("Seconds", 30, 86_400);
    const [memory, megabytes] = limit("Megabytes", 1024, 4000);
    this.limits = () => ({ seconds: seconds(), megabytes: megabytes() });
    this.settings = make(
      "details",
      { className: "limits" },
      make("summary", {}, "Limits"),
      make("div", {}, time, memory),
    );
    this.messages = make("div", {}, this.#status, this.#error);
    document.addEventListener("keydown", ({ key, defaultPrevented }) => {
      if (key === "Escape" && !defaultPrevented) this.#interrupt();
    });
  }

  /** Adds the aim, and the choice to let answers rest on any promises. Neither is stored, so no link can make them. */
  offerChoices(hasPromises: boolean): void {
    const trust = hasPromises ? [make("label", {}, "Trust promises", this.#trust)] : [];
    this.settings.lastElementChild?.append(make("label", {}, "Aim", this.#aim), ...trust);
  }

  get choices(): { aim: Aim; trust: boolean } {
    return { aim: this.#aim.value as Aim, trust: this.#trust.checked };
  }

  /** Ends any earlier job. `doing` is a word such as "Solving". */
  async run(doing: string, work: (ask: Ask) => Promise<void>, keep: Job["keep"] = () => {}): Promise<void> {
    this.#solver.stop();
    const job: Job = { doing, began: performance.now(), heard: performance.now(), reached: "", keep };
    const ticker = setInterval(() => this.#tick(), 200);
    this.#job = job;
    this.stop.disabled = false;
    this.#tick();
    say(this.#error, null);
    const ask: Ask = (name, fields, watch) => {
      if (this.#job !== job) throw new Dropped();
      job.heard = performance.now();
      const replied = this.#solver.ask(name, fields, this.limits(), (progress) => {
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
    this.stop.disabled = true;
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
  if (!("depth" in progress)) return;
  job.reached = reached(progress);
  // The headline of a best solution ends with the lower bound, which goes on rising.
  if (job.best) job.best.story.headline = job.best.story.headline.replace(/\d+$/, progress.depth);
}

function reached({ depth, best, states, memory, filling, filled }: Reach): string {
  const table = filling ? `, filling a table of ${grouped(filling)} entries${filled ? ` (${filled}%)` : ""}` : "";
  const known = best ? `best ${best}, none below ${depth}` : `depth ${depth}`;
  return `: ${known}, ${grouped(states)} states, ${grouped(Math.round(memory / 2 ** 20))} MB${table}`;
}
