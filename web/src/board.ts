// One state: drawn if its model has a legend, and otherwise as its text.

import { centre, make, most, parseSvg } from "./dom.js";
import type { Frame, Placing, Sprite } from "./protocol.js";

/** The side of a cell, in the units of a sprite. */
const CELL = 20;

/** In a longer row, what has changed is not marked. */
const LONGEST_MARKED = 2000;

/** Gives frames the sprites that they have come with. */
export function dressed(frames: Frame[], sprites: Sprite[]): Frame[] {
  for (const frame of frames) frame.sprites = sprites;
  return frames;
}

export class Board {
  readonly element = make("div", { className: "board", role: "img" });
  /** Gets the text of a drawn cell that is tapped. */
  onTap: (text: string) => void = () => {};
  #size = { columns: 1, rows: 1 };
  #longest: string[] = [];

  /** Makes room for any of these, so that what stands below does not move as they change. */
  fit(frames: Frame[]): void {
    const size = (side: "columns" | "rows"): number => most(frames, ({ board }) => board?.[side] ?? 0);
    this.#size = { columns: size("columns"), rows: size("rows") };
    const texts = frames.filter(({ board }) => !board).map(({ rows }) => rows);
    this.#longest = [];
    for (const [place, row] of texts.flatMap((rows) => [...rows.entries()])) {
      if (row.length >= (this.#longest[place]?.length ?? 0)) this.#longest[place] = row;
    }
    const isMap = texts.every((rows) => rows.length > 2 && rows.every((row) => row.length === rows[0]?.length));
    this.element.classList.toggle("map", isMap);
    this.element.style.setProperty("--letters", String(most(this.#longest, (row) => row.length) || 1));
    this.element.style.setProperty("--lines", String(this.#longest.length || 1));
  }

  /** In a text, what differs from `before` is marked. */
  show({ rows, board, sprites }: Frame, before?: Frame): void {
    this.element.ariaLabel = rows.join("\n");
    this.element.classList.toggle("drawn", board !== null);
    if (board && sprites) {
      this.element.replaceChildren(this.#drawn(board, sprites));
      return;
    }
    const room = make("pre", { className: "room" }, ...this.#longest.map((row) => marked(row)));
    this.element.replaceChildren(room, make("pre", {}, ...rows.map((row, k) => marked(row, before?.rows[k]))));
    const change = this.element.querySelector("mark");
    if (change) centre(change, this.element);
  }

  #drawn({ cells }: Placing, sprites: Sprite[]): Element {
    const { columns, rows } = this.#size;
    const placed = cells.map(([x, y, k]) => `<g transform="translate(${x * CELL} ${y * CELL})">${sprites[k]?.[1]}</g>`);
    const box = `0 0 ${columns * CELL} ${rows * CELL}`;
    const svg = parseSvg(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="${box}">${placed.join("")}</svg>`);
    svg.setAttribute("style", `--columns: ${columns}; --rows: ${rows}`);
    for (const [place, [, , k]] of cells.entries()) {
      svg.children[place]?.addEventListener("click", () => this.onTap(sprites[k]?.[0] ?? ""));
    }
    return svg;
  }
}

/** A row, with the letters marked that the move has changed. Where its length has changed, they do not line up. */
function marked(row: string, before = row): HTMLElement {
  const [now, then] = [[...row], [...before]];
  const line = make("span", { className: "line" });
  if (row === before || now.length !== then.length || now.length > LONGEST_MARKED) line.append(row);
  else line.append(...now.map((letter, k) => (letter === then[k] ? letter : make("mark", {}, letter))));
  return line;
}
