// The list of what is on a shelf, and the buttons that add to it and take from it.

import { button, make, say } from "./dom.js";
import type { Shelf } from "./shelf.js";

/** What a picker needs of its page. */
export type Page<Work> = {
  select: HTMLSelectElement;
  notice: HTMLElement;
  /** The work as it stands. */
  read(): Work;
  /** Puts other work on show. */
  show(work: Work): void;
  /** What New begins with. */
  blank(): Work;
  /** One that is built in, but is listed with the visitor's own. */
  template?: string;
};

export class Picker<Work> {
  readonly #shelf: Shelf<Work>;
  readonly #page: Page<Work>;
  readonly #reset = button("Reset", () => this.#discard("Discard your changes to", false), "small");
  readonly #delete = button("Delete", () => this.#discard("Delete", true), "small");
  /** What the built-in names are shown as, where that is not themselves. */
  readonly #labels: Map<string, string>;

  constructor(shelf: Shelf<Work>, page: Page<Work>) {
    [this.#shelf, this.#page] = [shelf, page];
    const { select } = page;
    this.#labels = new Map(Array.from(select.options, ({ value, text }) => [value, text]));
    select.after(
      button("New", () => this.#add("untitled", page.blank()), "small"),
      button("Save as", () => this.#add(shelf.name, page.read()), "small"),
      this.#reset,
      this.#delete,
    );
    select.onchange = () => {
      shelf.choose(select.value);
      this.open();
    };
    addEventListener("storage", () => this.list());
    addEventListener("beforeunload", (event) => shelf.hasUnstored && event.preventDefault());
  }

  /** Shows the chosen work, or if that is gone the first that is built in. */
  open(): void {
    const shelf = this.#shelf;
    if (!shelf.work) shelf.choose([...shelf.builtIn.keys()][0] ?? "");
    this.#tell();
    this.#page.show(shelf.work ?? this.#page.blank());
  }

  /** Stores the work as it stands. */
  save(): void {
    this.#shelf.save(this.#page.read());
    this.#tell();
  }

  list(): void {
    const { builtIn, own, name, canReset } = this.#shelf;
    const group = (label: string, names: string[]): HTMLOptGroupElement =>
      make("optgroup", { label }, ...names.map((name) => new Option(this.#labels.get(name) ?? name, name)));
    // Another tab may have deleted what this one has on show.
    const yours = builtIn.has(name) || own.includes(name) ? own : [...own, name];
    const { template } = this.#page;
    const given = [...builtIn.keys()].filter((name) => name !== template);
    const groups = [group("Yours", template ? [template, ...yours] : yours), group("Built in", given)];
    this.#page.select.replaceChildren(...groups.filter((group) => group.hasChildNodes()));
    this.#page.select.value = name;
    [this.#reset.hidden, this.#delete.hidden] = [!canReset, builtIn.has(name)];
  }

  #tell(): void {
    this.list();
    say(this.#page.notice, this.#shelf.notice);
  }

  #add(suggested: string, work: Work): void {
    const shelf = this.#shelf;
    let name = prompt("Its name:", shelf.freeName(suggested))?.trim();
    while (name && shelf.has(name)) name = prompt(`“${name}” is taken. Its name:`, shelf.freeName(name))?.trim();
    if (!name) return;
    shelf.saveAs(name, work);
    this.open();
  }

  #discard(question: string, isWhole: boolean): void {
    if (!confirm(`${question} “${this.#page.select.selectedOptions[0]?.text}”?`)) return;
    this.#shelf.discard(isWhole);
    this.open();
  }
}
