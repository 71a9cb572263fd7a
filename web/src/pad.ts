// The buttons for the moves that can be made. A button keeps its place for a whole game, and is dimmed while its move
// cannot be made, so that the same spot does the same thing.

import { button, grouped, make, most, say } from "./dom.js";
import type { Offer } from "./protocol.js";

/** Picks a move among those that can be made once the moves before it have been. */
export type Pick = (offers: Offer[]) => Offer | undefined;

/** Each by its key, with its sign and its rows down and columns to the right. */
const WAYS = {
  ArrowUp: { sign: "↑", step: [-1, 0] },
  ArrowLeft: { sign: "←", step: [0, -1] },
  ArrowDown: { sign: "↓", step: [1, 0] },
  ArrowRight: { sign: "→", step: [0, 1] },
};

type Way = keyof typeof WAYS;

const KEYS = Object.keys(WAYS) as Way[];

/** Past so many buttons, a new move takes that of one which cannot be made. */
const MOST_BUTTONS = 60;

/** A longer move takes several lines. */
const WIDEST = 20;

const going = (way: Way, offers: Offer[]): Offer[] =>
  offers.filter(({ heading }) => heading?.every((part, axis) => Math.sign(part) === WAYS[way].step[axis]));

const distance = ({ heading }: Offer): number => Math.hypot(...(heading ?? []));

export class Pad {
  readonly #arrows = make("div", { className: "arrows", hidden: true });
  readonly #others = make("div", { className: "others" });
  readonly #remark = make("p", { className: "faint", hidden: true });
  readonly element = make("div", { className: "choices", role: "group", ariaLabel: "Moves to make" });
  readonly #make: (pick: Pick) => void;
  /** By the name of its move. */
  #buttons: Map<string, HTMLButtonElement> | undefined;
  #offers: Offer[] = [];
  #width = 0;
  /** The piece that was last moved or tapped, and the last move. */
  #piece: string | null = null;
  #last = "";

  constructor(makeMove: (pick: Pick) => void) {
    this.#make = makeMove;
    this.#arrows.append(
      ...KEYS.map((way) =>
        Object.assign(
          button("", () => this.steer(way)),
          { name: way },
        ),
      ),
    );
    this.element.append(this.#arrows, this.#others, this.#remark);
  }

  /** Begins a game, in which these moves are known to occur. */
  reset(words: string[]): void {
    [this.#buttons, this.#offers, this.#piece] = [undefined, [], null];
    this.#width = most(words, (word) => word.length);
    this.#arrows.hidden = true;
    this.#others.replaceChildren();
  }

  show(offers: Offer[], omitted: number): void {
    this.#offers = offers;
    if (!this.#buttons) {
      this.#buttons = new Map();
      this.#arrows.hidden = KEYS.every((way) => going(way, offers).length === 0);
      const width = Math.max(this.#width, ...offers.map(({ word }) => word.length));
      this.element.style.setProperty("--letters", String(Math.min(width, WIDEST)));
    }
    const ways = this.#arrows.hidden ? [] : KEYS.map((way) => going(way, offers));
    const onArrows = ways.filter((way) => way.length === 1).flat();
    const legal = new Map(offers.map((offer) => [offer.label, offer]));
    for (const offer of offers) {
      if (!this.#buttons.has(offer.label) && !onArrows.includes(offer)) this.#add(this.#buttons, offer.label, legal);
    }
    for (const [label, slot] of this.#buttons) {
      slot.textContent = legal.get(label)?.word ?? slot.textContent;
      // Were it really disabled, it would lose the focus.
      slot.ariaDisabled = String(!legal.has(label));
    }
    this.#showArrows();
    const more = omitted > 0 ? `There are ${grouped(omitted)} more moves.` : null;
    say(this.#remark, offers.length === 0 ? "No move can be made here." : more);
  }

  /** Makes the move that goes the way of a key, and says whether that is an arrow of this game. */
  steer(key: string): boolean {
    const way = KEYS.find((way) => way === key && !this.#arrows.hidden);
    if (way) this.#play((offers) => this.#toward(way, offers));
    return way !== undefined;
  }

  /** A tapped cell makes the move that is spelt as it is, or else chooses the piece that the arrows move. */
  tap(text: string): void {
    if (this.#arrows.hidden) return;
    this.#piece = text;
    this.#showArrows();
    this.#play((offers) => offers.find(({ word, heading }) => heading && word === text));
  }

  /** The nearest move that way, of the chosen piece if that has one. There is none if several pieces could go. */
  #toward(way: Way, offers: Offer[]): Offer | undefined {
    const all = going(way, offers);
    const own = all.filter(({ piece }) => piece === this.#piece);
    const [first, ...others] = (own.length > 0 ? own : all).sort((a, b) => distance(a) - distance(b));
    return first && others.every((it) => it.piece === first.piece && distance(it) > distance(first))
      ? first
      : undefined;
  }

  #play(pick: Pick): void {
    this.#make((offers) => {
      const offer = pick(offers);
      if (offer) [this.#piece, this.#last] = [offer.piece, offer.label];
      return offer;
    });
  }

  #showArrows(): void {
    for (const [place, way] of KEYS.entries()) {
      const [arrow, offer] = [this.#arrows.children[place], this.#toward(way, this.#offers)];
      arrow?.replaceChildren(WAYS[way].sign, make("span", {}, offer?.word ?? ""));
      arrow?.setAttribute("aria-disabled", String(!offer));
    }
  }

  #add(buttons: Map<string, HTMLButtonElement>, label: string, legal: Map<string, Offer>): void {
    const isSpare = (old: string): boolean => buttons.size >= MOST_BUTTONS && !legal.has(old) && old !== this.#last;
    const spare = [...buttons.keys()].find(isSpare) ?? "";
    const slot = buttons.get(spare) ?? this.#others.appendChild(make("button", { type: "button" }));
    slot.onclick = () => this.#play((offers) => offers.find((offer) => offer.label === label));
    buttons.delete(spare);
    buttons.set(label, slot);
  }
}
