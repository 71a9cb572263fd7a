// The picture of a search, with the step at hand marked in it.

import { button, centre, make } from "./dom.js";

export class Picture {
  readonly #box = make("div", { className: "picture", tabIndex: 0, role: "img", ariaLabel: "A picture of the search" });
  readonly #save = make("a", { download: "search.svg" }, "Save as SVG");
  readonly #zoom = button("See it whole", () => this.#fit(!this.#box.classList.contains("whole")), "small");
  readonly #caption = make("figcaption", { className: "row" }, "The search.", this.#zoom, this.#save);
  readonly element = make("figure", { hidden: true }, this.#box, this.#caption);

  /** The library has escaped all text in `svg`, and the page's policy would run no script in it. */
  show(svg: string | undefined): void {
    URL.revokeObjectURL(this.#save.href);
    this.element.hidden = svg === undefined;
    this.#box.replaceChildren();
    if (svg === undefined) return;
    const drawing = new DOMParser().parseFromString(svg, "image/svg+xml").documentElement;
    this.#box.style.setProperty("--width", `${drawing.getAttribute("width")}px`);
    this.#box.append(drawing);
    this.#save.href = URL.createObjectURL(new Blob([svg], { type: "image/svg+xml" }));
  }

  #fit(isWhole: boolean): void {
    this.#box.classList.toggle("whole", isWhole);
    this.#zoom.textContent = isWhole ? "Zoom in" : "See it whole";
    const current = this.#box.querySelector(".current");
    if (current) centre(current, this.#box);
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
