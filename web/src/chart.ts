// The layers of an exploration, as a bar chart that is also a table.

import { grouped, make } from "./dom.js";

/** Past this many layers, a bar stands for several. */
const MOST_BARS = 100;

export function chart(layers: number[]): HTMLTableElement {
  const span = Math.ceil(layers.length / MOST_BARS);
  const bars = Array.from({ length: Math.ceil(layers.length / span) }, (_, place) => {
    const [first, sizes] = [place * span, layers.slice(place * span, (place + 1) * span)];
    const moves = sizes.length > 1 ? `${first}–${first + sizes.length - 1}` : String(first);
    return { moves, size: sizes.reduce((sum, size) => sum + size) };
  });
  const largest = Math.max(...bars.map(({ size }) => size));
  const rows = bars.map(({ moves, size }) => {
    const bar = make("div", { className: "bar" });
    bar.style.width = `${(100 * size) / largest}%`;
    return make("tr", {}, make("th", { scope: "row" }, moves), make("td", {}, grouped(size)), make("td", {}, bar));
  });
  const head = make("tr", {}, ...["moves", "states", ""].map((name) => make("th", { scope: "col" }, name)));
  return make("table", { className: "chart", ariaLabel: "The states at each number of moves" }, head, ...rows);
}
