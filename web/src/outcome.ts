// Shows a report: its headline, its steps beside its picture or its layers, and its notes.

import { chart } from "./chart.js";
import { capitalised, grouped, make, say } from "./dom.js";
import { Picture } from "./picture.js";
import type { Report } from "./protocol.js";
import type { Ask, Runner } from "./runner.js";
import { Failure } from "./solver.js";
import { Stepper } from "./stepper.js";

export class Outcome {
  readonly stepper = new Stepper();
  readonly element: HTMLElement;

  readonly #runner: Runner;
  readonly #headline = make("h2", { className: "headline", role: "status" });
  readonly #advice = make("p", { className: "advice", hidden: true });
  readonly #layers = make("div", { className: "layers", hidden: true });
  readonly #notes = make("ul", { className: "notes" });
  readonly #picture = new Picture();
  #report: Report | undefined;

  constructor(runner: Runner) {
    this.#runner = runner;
    const views = make("div", { className: "views" }, this.stepper.element, this.#layers, this.#picture.element);
    this.element = make("div", { className: "outcome" }, this.#headline, this.#advice, views, this.#notes);
    this.stepper.watchers.push(() => this.#mark());
  }

  clear(headline = ""): void {
    this.#report = undefined;
    this.#headline.textContent = headline;
    delete this.#headline.dataset.status;
    say(this.#advice, null);
    this.#layers.hidden = true;
    this.#notes.replaceChildren();
    this.#picture.show(undefined);
    this.stepper.show([]);
  }

  /** The report is on show when this returns. Its picture follows, if there can be one and there is `ask`. */
  async show(report: Report, ask?: Ask): Promise<void> {
    const { story, layers, status, reason } = report;
    this.clear(capitalised(story.headline));
    this.#report = report;
    this.#headline.dataset.status = status;
    const proof = status === "unreachable" ? "That is a proof: no moves lead to the goal." : null;
    say(this.#advice, reason ? this.#runner.advice(reason) : proof);
    if (story.omitted > 0) this.#note(`the last ${grouped(story.omitted)} moves are not shown`);
    for (const note of story.notes) this.#note(note);
    if (report.fault) this.#runner.warn(report.fault);
    if (layers?.length) {
      const farthest = story.frames.flatMap(({ rows }) => ["A farthest state:", make("pre", {}, rows.join("\n"))]);
      this.#layers.replaceChildren(chart(layers), ...farthest);
      this.#layers.hidden = false;
    } else {
      this.stepper.show(story.frames);
    }
    if (!ask || (status === "stopped" && story.start === null)) return;
    try {
      this.#picture.show(await ask("picture", {}));
      this.#mark();
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      this.#note(`there is no picture: ${error.message}`);
    }
  }

  #note(note: string): void {
    this.#notes.append(make("li", {}, note));
  }

  #mark(): void {
    const [{ frames, place }, story] = [this.stepper, this.#report?.story];
    if (story)
      this.#picture.mark(
        frames[place] && frames[place] === story.frames[place] ? place : undefined,
        story.frames.length - 1 + story.omitted,
      );
  }
}
