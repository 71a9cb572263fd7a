// Some moves as one line, which can be copied, and in which a move leads to its step.

import { button, copy, counted, make } from "./dom.js";
import type { Frame } from "./protocol.js";

/** So many moves are listed until more are asked for. */
const LISTED = 150;

/** The parts of the line. Where two gaps meet there is one, and there is none at either end. */
function parts(spelt: string[]): string[] {
  let isAfterGap = true;
  const joined = spelt.map((part) => {
    const own = (isAfterGap ? part.trimStart() : part).replace(/ {2,}/g, " ");
    isAfterGap = own === "" ? isAfterGap : own.endsWith(" ");
    return own;
  });
  return [...joined.slice(0, -1), ...joined.slice(-1).map((part) => part.replace(/[,;]? $/, ""))];
}

export class Line {
  readonly #moves = make("code", { className: "moves" });
  readonly #more = button("", () => this.#list(this.#frames.length), "small");
  readonly #omitted = make("span", { className: "faint" });
  readonly #copy = button("Copy", () => this.#take(), "small");
  readonly element = make("div", { className: "spelling", hidden: true });
  readonly #go: (frames: Frame[], place: number) => void;
  #frames: Frame[] = [];
  #parts: string[] = [];

  constructor(go: (frames: Frame[], place: number) => void) {
    this.#go = go;
    this.element.append(make("p", {}, this.#moves, " ", this.#more, " ", this.#omitted), this.#copy);
  }

  /** `omitted` more moves have no frames. `rest` spells those, unless it is null. */
  show(frames: Frame[], omitted = 0, rest: string | null = ""): void {
    this.#frames = frames;
    this.#parts = parts([...frames.slice(1).map(({ spelt }) => spelt), ...(rest ? [rest] : [])]);
    this.element.hidden = frames.length < 2;
    this.#copy.hidden = omitted > 0 && rest === null;
    this.#copy.textContent = "Copy";
    const fate = rest === null ? "too many to show or to copy" : "which Copy takes too";
    this.#omitted.textContent = omitted > 0 ? `and then ${counted(omitted, "more move")}, ${fate}` : "";
    this.#list(LISTED);
  }

  /** Marks the move that leads to this step, or none. */
  mark(place: number | undefined): void {
    this.#moves.querySelector("[aria-current]")?.removeAttribute("aria-current");
    if (place) this.#moves.querySelectorAll("span")[place - 1]?.setAttribute("aria-current", "step");
  }

  #list(most: number): void {
    const [frames, hidden] = [this.#frames, this.#frames.length - 1 - most];
    const listed = this.#parts.slice(0, Math.min(most, frames.length - 1)).flatMap((part, k) => {
      const [, before = "", word = "", after = ""] = /^(\s*)(.*?)(\s*)$/s.exec(part) ?? [];
      return [before, make("span", { onclick: () => this.#go(frames, k + 1) }, word), after];
    });
    this.#moves.replaceChildren(...listed.filter((part) => part !== ""));
    this.#more.hidden = hidden <= 0;
    this.#more.textContent = hidden > 0 ? `Show ${counted(hidden, "more move")}` : "";
  }

  async #take(): Promise<void> {
    const line = this.#parts.join("");
    if (await copy(line)) {
      this.#copy.textContent = "Copied";
    } else {
      this.#moves.replaceChildren(line);
      [this.#more.hidden, this.#omitted.textContent] = [true, "It is selected, for you to copy."];
      getSelection()?.selectAllChildren(this.#moves);
    }
  }
}
