// Making and finding elements. Text only ever goes in as text: nothing on these pages parses HTML.

export function make<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<Omit<HTMLElementTagNameMap[Tag], "innerHTML" | "outerHTML">> = {},
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function button(label: string, onclick: () => void, className = ""): HTMLButtonElement {
  return make("button", { type: "button", onclick, className }, label);
}

export function byId<Kind extends HTMLElement>(id: string, kind: new () => Kind): Kind {
  const found = document.getElementById(id);
  if (!(found instanceof kind)) throw new Error(`the page lacks #${id}`);
  return found;
}

export const element = (id: string): HTMLElement => byId(id, HTMLElement);

/** Shows a text in an element, or hides that if there is none. */
export function say(element: HTMLElement, text: string | null | undefined): void {
  element.textContent = text ?? "";
  element.hidden = !text;
}

/** Scrolls a box, and not the page, until a part of it is in the middle. */
export function centre(part: Element, box: Element): void {
  const [inner, outer] = [part.getBoundingClientRect(), box.getBoundingClientRect()];
  box.scrollBy(
    inner.x + inner.width / 2 - outer.x - outer.width / 2,
    inner.y + inner.height / 2 - outer.y - outer.height / 2,
  );
}

/** The library has escaped all text in `svg`, and the page's policy would run no script in it. */
export const parseSvg = (svg: string): Element => new DOMParser().parseFromString(svg, "image/svg+xml").documentElement;

/** So many lines of a box are on show at once. */
const TALLEST = 20;

/** Fills a box that is only to be read. Its label says if there is more in it than can be seen. */
export function fillBox(box: HTMLTextAreaElement, name: string, text: string): void {
  const lines = text.trimEnd().split("\n").length;
  [box.value, box.rows] = [text, Math.min(lines, TALLEST) + 1];
  box.labels[0]?.replaceChildren(lines > TALLEST ? `${name}: ${grouped(lines)} lines, which scroll` : name);
}

/** Says whether it could. There is no clipboard on a page that is not served securely. */
export const copy = async (text: string): Promise<boolean> =>
  (await navigator.clipboard?.writeText(text).then(
    () => true,
    () => false,
  )) ?? false;

/** A button that asks for a file. */
export function fileButton(label: string, take: (file: File) => void): HTMLLabelElement {
  const input = make("input", { type: "file", ariaLabel: label, className: "unseen" });
  input.onchange = () => {
    const file = input.files?.[0];
    if (file) take(file);
    // The same file may be chosen again once it has been edited.
    input.value = "";
  };
  return make("label", { className: "button small" }, "Open a file", input);
}

/** Asks before a text is thrown away, unless it is empty or one of those that can be had again. */
export const mayReplace = (what: string, text: string, known: string[]): boolean =>
  ["", ...known].includes(text) || confirm(`Replace what you have in ${what}?`);

export const grouped = (number: number | bigint): string => number.toLocaleString("en");

export const capitalised = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

export const counted = (count: number, noun: string): string => `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;

/** The greatest size among any number of items, or 0. */
export const most = <Item>(items: Item[], size: (item: Item) => number): number =>
  items.reduce((largest, item) => Math.max(largest, size(item)), 0);
