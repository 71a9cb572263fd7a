// The picture of a search, with the step at hand marked in it.

import { centre, make } from "./dom.js";

export class Picture {
  readonly #box = make("div", { className: "picture", tabIndex: 0, role: "img", ariaLabel: "A picture of the search" });
  readonly #save = make("a", { download: "search.svg" }, "Save as SVG");
  readonly element = make("figure", { hidden: true }, this.#box, make("figcaption", {}, "The search. ", this.#save));

  /** The library has escaped all text in `svg`, and the page's policy would run no script in it. */
  show(svg: string | undefined): void {
    URL.revokeObjectURL(this.#save.href);
    this.element.hidden = svg === undefined;
    this.#box.replaceChildren();
    if (svg === undefined) return;
    this.#box.append(new DOMParser().parseFromString(svg, "image/svg+xml").documentElement);
    this.#save.href = URL.createObjectURL(new Blob([svg], { type: "image/svg+xml" }));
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
