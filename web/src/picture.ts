// The picture of a search, with the step at hand marked in it.

import { button, centre, make, parseSvg } from "./dom.js";

/** A picture is shown at this share of its size, or less if it would not fit. */
const SCALE = 0.8;

/** One that is more than so many windows tall scrolls in a box. */
const TALLEST = 1.2;

export class Picture {
  readonly #box = make("div", { className: "picture", tabIndex: 0, role: "img", ariaLabel: "A picture of the search" });
  readonly #about = make("span");
  readonly #save = make("a", { download: "search.svg" }, "Save as SVG");
  readonly #zoom = button("", () => this.#fit(!this.#box.classList.contains("zoomed")), "small");
  readonly #caption = make("figcaption", { className: "row" }, this.#about, this.#zoom, this.#save);
  readonly element = make("figure", { hidden: true }, this.#caption, this.#box);

  /** Takes its room, so that nothing moves when it comes, and gives the pixels across for which it is to be laid out. */
  reserve(): number {
    this.element.hidden = false;
    this.element.style.visibility = "hidden";
    return this.element.clientWidth / SCALE;
  }

  show(svg: string | undefined): void {
    URL.revokeObjectURL(this.#save.href);
    this.element.hidden = svg === undefined;
    this.element.style.visibility = "";
    this.#box.replaceChildren();
    if (svg === undefined) return;
    const drawing = parseSvg(svg);
    this.#box.style.setProperty("--width", `${SCALE * Number(drawing.getAttribute("width"))}px`);
    this.#box.classList.toggle("coloured", drawing.querySelector(".drawn") !== null);
    this.#box.append(drawing);
    this.#save.href = URL.createObjectURL(new Blob([svg], { type: "image/svg+xml" }));
    this.#fit(false);
  }

  #fit(isZoomed: boolean): void {
    const box = this.#box;
    box.classList.toggle("zoomed", isZoomed);
    box.classList.toggle("tall", box.scrollHeight > TALLEST * innerHeight);
    this.#zoom.textContent = isZoomed ? "Fit it" : "Zoom in";
    this.#about.textContent =
      isZoomed || box.classList.contains("tall") ? "The search; scroll for all of it." : "The search.";
    const current = box.querySelector(".current");
    if (current) centre(current, box);
  }

  /** Marks the state after so many of the solution's moves, or none. */
  mark(place: number | undefined, moves: number): void {
    this.#box.querySelector(".current")?.classList.remove("current");
    if (place === undefined) return;
    const nodes = [...this.#box.querySelectorAll(".state.solution, .gap")];
    // The middle of a long solution is one node.
    const gap = nodes.findIndex((node) => node.classList.contains("gap"));
    const node = nodes[gap < 0 || place < gap ? place : Math.max(gap, nodes.length - 1 - (moves - place))];
    node?.classList.add("current");
    if (node) centre(node, this.#box);
  }
}
