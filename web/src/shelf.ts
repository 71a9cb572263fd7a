// A page's work, by name. All tabs share it, and none writes over what it has not seen.

import { inBrowser, inTab } from "./storage.js";

/** How a page stores its work. */
export type Format<Work> = {
  /** Before a name, the key of its work. */
  prefix: string;
  /** The key of the name that a new tab opens. */
  chosen: string;
  read(stored: unknown, name: string): Work | undefined;
};

const UNSTORED =
  "Your latest changes will be lost with this tab: this browser's storage is too small for them, or off.";

const isSame = (one: unknown, other: unknown): boolean => JSON.stringify(one) === JSON.stringify(other);

export class Shelf<Work> {
  /** These are stored only once they are changed. */
  readonly builtIn = new Map<string, Work>();
  readonly #format: Format<Work>;
  /** What the browser would not store. */
  readonly #unstored = new Map<string, Work>();
  #name = "";
  /** What was stored under that name when this tab last looked. */
  #seen: unknown;
  #news: string | undefined;

  constructor(format: Format<Work>) {
    this.#format = format;
  }

  /** Of the chosen work; at first empty. */
  get name(): string {
    return this.#name;
  }

  get work(): Work | undefined {
    return this.#changed(this.#name) ?? this.#original(this.#name);
  }

  /** The names that are not built in. */
  get own(): string[] {
    const { prefix } = this.#format;
    const names = [...inBrowser.names(prefix), ...inBrowser.names(`origin/${prefix}`), ...this.#unstored.keys()];
    const own = names.filter((name) => !this.builtIn.has(name) && (this.#changed(name) ?? this.#original(name)));
    return [...new Set(own)].sort(new Intl.Collator("en", { numeric: true }).compare);
  }

  get isFromLink(): boolean {
    return inBrowser.recall(this.#originKey(this.#name)) !== undefined;
  }

  get canReset(): boolean {
    return this.#changed(this.#name) !== undefined && this.#original(this.#name) !== undefined;
  }

  get hasUnstored(): boolean {
    return this.#unstored.size > 0;
  }

  /** What the visitor should know of the chosen work. */
  get notice(): string | undefined {
    return this.#unstored.has(this.#name) ? UNSTORED : this.#news;
  }

  has(name: string): boolean {
    return this.builtIn.has(name) || this.own.includes(name);
  }

  /** `name`, or else the first of "name (2)" and so on that is free. */
  freeName(name: string): string {
    const stem = name.replace(/ \(\d+\)$/, "");
    return this.has(name) ? this.#firstFree((number) => `${stem} (${number + 1})`) : name;
  }

  /** Chooses what this tab had before a reload, or else what any tab chose last. */
  restore(otherwise: string): void {
    const { name, work, seen = work } = (inTab.recall(`tab/${this.#format.prefix}`) ?? {}) as Record<string, unknown>;
    const edited = typeof name === "string" && work !== undefined ? this.#format.read(work, name) : undefined;
    if (edited) {
      [this.#name, this.#seen] = [String(name), seen];
      this.save(edited);
    } else {
      const known = [name, inBrowser.recall(this.#format.chosen)].filter((name) => typeof name === "string");
      this.choose(known.find((name) => this.has(name)) ?? otherwise);
    }
  }

  choose(name: string): void {
    [this.#name, this.#news] = [name, undefined];
    this.#seen = inBrowser.recall(this.#key);
    this.#remember(undefined);
  }

  save(work: Work): void {
    if (this.#isOvertaken && !isSame(inBrowser.recall(this.#key), work)) {
      const shared = this.#name;
      this.choose(this.freeName(shared));
      this.#news = `Another tab has changed “${shared}”, so what you have here is now “${this.#name}”.`;
    }
    const change = isSame(work, this.#original(this.#name)) ? undefined : work;
    if (inBrowser.keep(this.#key, change) || !change) this.#unstored.delete(this.#name);
    else this.#unstored.set(this.#name, work);
    this.#seen = inBrowser.recall(this.#key);
    this.#remember(work);
  }

  /** Under a name that is free. */
  saveAs(name: string, work: Work): void {
    this.choose(name);
    this.save(work);
  }

  /** Shelves what a link holds, unless that is here unchanged, and gives its name. */
  adopt(work: Work): string {
    const known = this.own.find((name) => !this.#changed(name) && isSame(this.#original(name), work));
    const name = known ?? this.#firstFree((number) => `link ${number}`);
    if (!inBrowser.keep(this.#originKey(name), work)) this.#unstored.set(name, work);
    return name;
  }

  /** Forgets the changes to the chosen work, or with `isWhole` all of it. Another tab's changes are shown instead. */
  discard(isWhole: boolean): void {
    const isOvertaken = this.#isOvertaken;
    this.#unstored.delete(this.#name);
    if (!isOvertaken) {
      inBrowser.keep(this.#key, undefined);
      if (isWhole) inBrowser.keep(this.#originKey(this.#name), undefined);
    }
    this.choose(this.#name);
    if (isOvertaken) this.#news = "These are the changes of another tab, which have been kept.";
  }

  get #key(): string {
    return this.#format.prefix + this.#name;
  }

  #originKey(name: string): string {
    return `origin/${this.#format.prefix}${name}`;
  }

  get #isOvertaken(): boolean {
    const stored = inBrowser.recall(this.#key);
    return stored !== undefined && !isSame(stored, this.#seen);
  }

  #read(key: string, name: string): Work | undefined {
    const stored = inBrowser.recall(key);
    return stored === undefined ? undefined : this.#format.read(stored, name);
  }

  #changed(name: string): Work | undefined {
    return this.#unstored.get(name) ?? this.#read(this.#format.prefix + name, name);
  }

  #original(name: string): Work | undefined {
    return this.builtIn.get(name) ?? this.#read(this.#originKey(name), name);
  }

  #firstFree(nameOf: (number: number) => string): string {
    const taken = new Set([...this.builtIn.keys(), ...this.own]);
    let number = 1;
    while (taken.has(nameOf(number))) number++;
    return nameOf(number);
  }

  /** The tab has its own copy of what it has edited, since another tab may go on from that under the same name. */
  #remember(work: Work | undefined): void {
    const [key, name] = [`tab/${this.#format.prefix}`, this.#name];
    const seen = isSame(this.#seen, work) ? undefined : (this.#seen ?? null);
    if (!inTab.keep(key, work ? { name, seen, work } : { name })) inTab.keep(key, { name });
    inBrowser.keep(this.#format.chosen, name);
  }
}
