// Steps through states, by buttons, a slider and keys, or plays them.

import { button, centre, grouped, make } from "./dom.js";
import type { Frame } from "./protocol.js";

/** Moves are listed this far on each side of the one at hand. */
const LISTED = 100;

/** Playing takes about so many milliseconds in all, and between those of a step. */
const PACE = { whole: 15_000, least: 40, most: 600 };

export class Stepper {
  readonly element: HTMLElement;
  /** Each is called after every change. */
  readonly watchers: (() => void)[] = [];
  frames: Frame[] = [];
  place = 0;
  /** Whether the rows of a frame line up with those of the one before, so that what differs can be marked. */
  marksChanges = true;
  #timer: ReturnType<typeof setInterval> | undefined;

  readonly #board = make("pre", { className: "board" });
  readonly #caption = make("p", { className: "caption" });
  readonly #slider = make("input", { type: "range", min: "0", ariaLabel: "Step" });
  readonly #moves = make("div", { className: "moves" });
  readonly #play = button("Play", () => this.#toggle(), "play");

  constructor() {
    const keys: Record<string, () => void> = {
      Home: () => this.#go(0),
      ArrowLeft: () => this.#go(this.place - 1),
      " ": () => this.#toggle(),
      ArrowRight: () => this.#go(this.place + 1),
      End: () => this.#go(Infinity),
    };
    const control = (sign: string, name: string, key: string): HTMLButtonElement =>
      Object.assign(
        button(sign, () => keys[key]?.()),
        { ariaLabel: name, title: name },
      );
    const controls = make(
      "div",
      { className: "row controls" },
      control("|‹", "First step (Home)", "Home"),
      control("‹", "Back (left arrow)", "ArrowLeft"),
      this.#play,
      control("›", "Forward (right arrow)", "ArrowRight"),
      control("›|", "Last step (End)", "End"),
      this.#slider,
    );
    this.#play.title = "Play or pause (space)";
    this.#slider.oninput = () => this.#go(this.#slider.valueAsNumber);
    this.element = make("div", { className: "stepper", tabIndex: 0, role: "group", ariaLabel: "Steps", hidden: true });
    this.element.append(this.#board, this.#caption, controls, this.#moves);
    document.addEventListener("keydown", (event) => {
      if (!keys[event.key] || !this.#takes(event)) return;
      event.preventDefault();
      keys[event.key]?.();
    });
  }

  show(frames: Frame[], place = 0): void {
    this.frames = frames;
    this.element.hidden = frames.length === 0;
    this.#slider.max = String(frames.length - 1);
    // The board keeps one size, so that the buttons stay under the finger.
    const [widths, heights] = [frames.flatMap(({ rows }) => rows), frames.map(({ rows }) => rows)].map((lists) =>
      lists.reduce((most, list) => Math.max(most, list.length), 1),
    );
    this.#board.style.setProperty("--columns", String(widths));
    this.#board.style.setProperty("--rows", String(heights));
    this.#go(place);
  }

  pause(): void {
    clearInterval(this.#timer);
    this.#timer = undefined;
    this.#play.textContent = "Play";
    this.#caption.ariaLive = "polite";
  }

  /** The arrows work wherever they have no other use. The other keys would scroll the page, so they need the focus. */
  #takes({ key, target, altKey, ctrlKey, metaKey, shiftKey }: KeyboardEvent): boolean {
    if (!(target instanceof Element) || altKey || ctrlKey || metaKey || shiftKey) return false;
    if (this.element.contains(target)) return key !== " " || !(target instanceof HTMLButtonElement);
    const isSeen = this.element.offsetParent !== null;
    return isSeen && key.startsWith("Arrow") && !target.closest("input, textarea, select, .cm-editor, .picture");
  }

  #go(place: number): void {
    this.pause();
    this.#render(place);
  }

  #toggle(): void {
    if (this.#timer === undefined) this.#start();
    else this.pause();
  }

  #start(): void {
    const last = this.frames.length - 1;
    const advance = (): void => (this.place + 1 < last ? this.#render(this.place + 1) : this.#go(last));
    if (this.place === last) this.#render(0);
    this.#timer = setInterval(advance, Math.min(PACE.most, Math.max(PACE.least, PACE.whole / last)));
    this.#play.textContent = "Pause";
    this.#caption.ariaLive = "off";
  }

  #render(wanted: number): void {
    const last = this.frames.length - 1;
    this.place = Math.max(0, Math.min(last, wanted));
    const [frame, before] = [this.frames[this.place], this.frames[this.place - 1]];
    if (frame) {
      const earlier = this.marksChanges ? before?.rows : undefined;
      this.#board.replaceChildren(make("span", {}, ...frame.rows.map((row, k) => marked(row, earlier?.[k]))));
      const count = `Move ${grouped(this.place)} of ${grouped(last)}: `;
      this.#caption.replaceChildren(...(before ? [count, make("code", {}, frame.label)] : ["The start"]));
      this.#slider.value = String(this.place);
      this.#list();
    }
    for (const watch of this.watchers) watch();
  }

  #list(): void {
    const first = Math.max(1, this.place - LISTED);
    const moves = this.frames.slice(first, first + 2 * LISTED).map(({ label }, k) => {
      const ariaCurrent = first + k === this.place ? "step" : null;
      // A span, since a button that is replaced would take the focus with it.
      return make("span", { ariaCurrent, onclick: () => this.#go(first + k) }, label);
    });
    this.#moves.replaceChildren(...moves);
    const current = moves[Math.max(0, this.place - first)];
    if (current) centre(current, this.#moves);
  }
}

/** A row, with the letters marked that the move has changed. Where its length has changed, they do not line up. */
function marked(row: string, before: string | undefined): HTMLElement {
  const [now, then] = [[...row], [...(before ?? row)]];
  const line = make("span", { className: "line" });
  if (now.length !== then.length || now.length > 500) line.append(row);
  else line.append(...now.map((letter, k) => (letter === then[k] ? letter : make("mark", {}, letter))));
  return line;
}
