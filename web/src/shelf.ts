// The models to choose from. Each keeps its own changes, so that choosing another loses no work.

import { make } from "./dom.js";
import { type Draft, isDraft } from "./draft.js";
import type { Entry } from "./protocol.js";
import { keep, keys, recall } from "./storage.js";

const FIRST = "sliding";

const OWN: Entry = {
  name: "my own model",
  summary: "Start from this one: say what a state is, which moves there are, and what the goal is.",
  text: `# From 1 to the target, by adding 1 or doubling.
param target = 100

state n: 1..=target = 1

move add { n += 1 }
move double { n *= 2 }

goal n == target
`,
};

const DRAFT = "draft/";

export class Shelf {
  readonly #picker: HTMLSelectElement;
  readonly #entries: Entry[];
  /** Those that the browser would not store. */
  readonly #unstored = new Map<string, Draft>();
  /** The latest, which is stored only once it has been changed. */
  #link: { name: string; draft: Draft } | undefined;

  constructor(picker: HTMLSelectElement, gallery: Entry[]) {
    this.#picker = picker;
    this.#entries = [OWN, ...gallery];
    this.#list(recall("chosen"));
  }

  get summary(): string {
    return this.#entry?.summary ?? "This model came with a link.";
  }

  get isChanged(): boolean {
    return this.#changed !== undefined;
  }

  get draft(): Draft {
    return this.#changed ?? this.#original;
  }

  /** Chooses what a link holds. */
  adopt(draft: Draft): void {
    const names = this.#linkNames();
    let number = 1;
    while (names.includes(`link ${number}`)) number++;
    this.#link = { name: `link ${number}`, draft };
    this.#list(this.#link.name);
  }

  /** Returns a warning if it could not be kept. */
  save(draft: Draft): string | undefined {
    const isOriginal = this.#entry && JSON.stringify(draft) === JSON.stringify(this.#original);
    const warning = keep(this.#key, isOriginal ? undefined : draft);
    if (warning && !isOriginal) this.#unstored.set(this.#key, draft);
    else this.#unstored.delete(this.#key);
    return warning ?? keep("chosen", this.#picker.value);
  }

  /** Forgets the changes to the chosen one. */
  reset(): void {
    keep(this.#key, undefined);
    this.#unstored.delete(this.#key);
    this.#list(this.#picker.value);
  }

  get #key(): string {
    return DRAFT + this.#picker.value;
  }

  get #changed(): Draft | undefined {
    const stored = this.#unstored.get(this.#key) ?? recall(this.#key);
    return isDraft(stored) ? stored : undefined;
  }

  get #entry(): Entry | undefined {
    return this.#entries.find((entry) => entry.name === this.#picker.value);
  }

  get #original(): Draft {
    const link = this.#link?.name === this.#picker.value ? this.#link.draft : undefined;
    return link ?? { text: (this.#entry ?? OWN).text, settings: [] };
  }

  #linkNames(): string[] {
    const stored = keys().flatMap((key) => (key.startsWith(`${DRAFT}link `) ? [key.slice(DRAFT.length)] : []));
    return [...new Set([...stored, ...(this.#link ? [this.#link.name] : [])])].sort();
  }

  #list(chosen: unknown): void {
    const [yours, builtIn] = [[OWN.name, ...this.#linkNames()], this.#entries.slice(1).map((entry) => entry.name)];
    const group = (label: string, names: string[]): HTMLOptGroupElement =>
      make("optgroup", { label }, ...names.map((name) => new Option(name)));
    this.#picker.replaceChildren(group("Yours", yours), group("Built in", builtIn));
    this.#picker.value = [...yours, ...builtIn].find((name) => name === chosen) ?? FIRST;
  }
}
