// Shows a report: its headline, its moves in a line, its steps beside its picture or its layers, and its notes.

import { Board, dressed } from "./board.js";
import { chart } from "./chart.js";
import { capitalised, make, say } from "./dom.js";
import { Line } from "./line.js";
import { Picture } from "./picture.js";
import type { Frame, Report } from "./protocol.js";
import type { Ask, Runner } from "./runner.js";
import { Failure } from "./solver.js";
import { Stepper } from "./stepper.js";

export class Outcome {
  readonly stepper = new Stepper();
  readonly element: HTMLElement;

  readonly #runner: Runner;
  readonly #headline = make("h2", { className: "headline", role: "status" });
  readonly #advice = make("p", { className: "advice", hidden: true });
  readonly #line = new Line((frames, place) => this.stepper.show(frames, place));
  readonly #layers = make("div", { className: "layers", hidden: true });
  readonly #notes = make("ul", { className: "notes" });
  readonly #picture = new Picture();
  #report: Report | undefined;

  constructor(runner: Runner) {
    this.#runner = runner;
    const views = make("div", { className: "views" }, this.stepper.element, this.#layers, this.#picture.element);
    this.element = make(
      "div",
      { className: "outcome" },
      this.#headline,
      this.#advice,
      this.#line.element,
      views,
      this.#notes,
    );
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
    this.#line.show([]);
    this.stepper.show([]);
  }

  /** The report is on show when this returns. Its picture follows, if there can be one and there is `ask`. */
  async show(report: Report, ask?: Ask): Promise<void> {
    const { story, layers, status } = report;
    this.clear(capitalised(story.headline));
    this.#report = report;
    this.#headline.dataset.status = status;
    say(this.#advice, this.#advise(report));
    for (const note of story.notes) this.#note(note);
    if (report.fault) this.#runner.warn(report.fault);
    const frames = dressed(story.frames, story.sprites);
    if (layers?.length) {
      this.#layers.replaceChildren(chart(layers), ...frames.flatMap((frame) => ["A farthest state:", still(frame)]));
      this.#layers.hidden = false;
    } else {
      this.#line.show(frames, story.omitted, story.rest);
      this.stepper.show(frames);
    }
    if (!ask || (status === "stopped" && story.start === null)) return;
    try {
      this.#picture.show(await ask("picture", { width: this.#picture.reserve() }));
      this.#mark();
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      this.#note(`there is no picture: ${error.message}`);
    }
  }

  #advise({ status, reason, layers }: Report): string | null {
    if (layers && reason === "interrupted") return "These layers are complete. More may lie beyond them.";
    if (reason) return this.#runner.advice(reason);
    return status === "unreachable" ? "That is a proof: no moves lead to the goal." : null;
  }

  #note(note: string): void {
    this.#notes.append(make("li", {}, note));
  }

  #mark(): void {
    const [{ frames, place }, story] = [this.stepper, this.#report?.story];
    if (!story) return;
    const step = frames[place] && frames[place] === story.frames[place] ? place : undefined;
    this.#line.mark(step);
    this.#picture.mark(step, story.frames.length - 1 + story.omitted);
  }
}

function still(frame: Frame): HTMLElement {
  const board = new Board();
  board.fit([frame]);
  board.show(frame);
  return board.element;
}
