// Steps through states, by buttons, a slider and keys, or plays them.

import { Board } from "./board.js";
import { button, grouped, make } from "./dom.js";
import type { Frame } from "./protocol.js";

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
  /** Has the first say on a key, and tells whether it has used it. */
  onKey: (event: KeyboardEvent) => boolean = () => false;
  readonly board = new Board();
  #timer: ReturnType<typeof setInterval> | undefined;

  readonly #caption = make("p", { className: "caption" });
  /** The longest caption, which is not seen. */
  readonly #room = make("p", { className: "room" });
  readonly #slider = make("input", { type: "range", min: "0", ariaLabel: "Step" });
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
    this.element.append(
      this.board.element,
      make("div", { className: "captions" }, this.#room, this.#caption),
      controls,
    );
    document.addEventListener("keydown", (event) => {
      if (!this.#takes(event)) return;
      const own = this.onKey(event) ? () => {} : keys[event.key];
      if (own) event.preventDefault();
      own?.();
    });
  }

  show(frames: Frame[], place = 0): void {
    this.frames = frames;
    this.element.hidden = frames.length === 0;
    this.#slider.max = String(frames.length - 1);
    this.board.fit(frames);
    const longest = frames.reduce((longest, { word }) => (word.length > longest.length ? word : longest), "");
    this.#room.replaceChildren(...caption(frames.length, frames.length, longest));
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
      this.board.show(frame, this.marksChanges ? before : undefined);
      this.#caption.replaceChildren(...(before ? caption(this.place, last, frame.word) : ["The start"]));
      this.#slider.value = String(this.place);
    }
    for (const watch of this.watchers) watch();
  }
}

function caption(place: number, last: number, word: string): (Node | string)[] {
  return [`Move ${grouped(place)} of ${grouped(last)}: `, make("code", {}, word)];
}
