// The parameters of a model, and the values that the visitor has given them.

import { make } from "./dom.js";
import { Field } from "./field.js";
import type { Parameter } from "./protocol.js";
import type { Failure } from "./solver.js";

export class Fields {
  readonly #root: HTMLElement;
  readonly #more = make("details", { className: "more" });
  readonly #onChange: () => void;
  readonly #onEnter: () => void;
  /** Those that differ from their defaults, the last to be changed last. */
  #values = new Map<string, string>();
  /** Those whose parameters have gone or changed. They count for nothing, but can be had again. */
  #setAside = new Map<string, string>();
  /** Until the model has been read, there are none. */
  #fields: Field[] | undefined;

  constructor(root: HTMLElement, onChange: () => void, onEnter: () => void) {
    [this.#root, this.#onChange, this.#onEnter] = [root, onChange, onEnter];
  }

  get settings(): [string, string][] {
    return [...this.#values];
  }

  open(settings: [string, string][]): void {
    [this.#values, this.#setAside, this.#fields] = [new Map(settings), new Map(), undefined];
    this.#more.open = false;
    this.#root.replaceChildren();
  }

  /** A value belongs to its parameter as that was declared, and goes with it. */
  show(parameters: Parameter[]): void {
    const known = this.#fields?.map((field) => field.parameter);
    // Fields that stay as they are keep the focus.
    if (JSON.stringify(parameters) === JSON.stringify(known)) return;
    const defaultOf = (all: Parameter[], name: string): string | undefined =>
      all.find((it) => it.name === name)?.default;
    const outlived = this.settings.filter(([name]) => {
      const now = defaultOf(parameters, name);
      return now === undefined || now !== defaultOf(known ?? parameters, name);
    });
    for (const [name, value] of outlived) {
      this.#values.delete(name);
      this.#setAside.set(name, value);
    }
    this.#render(parameters);
    if (known && outlived.length > 0) this.#onChange();
  }

  /** Shows a mistake beside the field that it is about, if there is one, and says so. Without one, it clears them all. */
  blame(failure?: Failure): boolean {
    const [mistake] = failure?.mistakes ?? [];
    // A model's own refusal has no place. It most likely follows from the last change.
    const name = mistake?.place ? mistake.place.source.split("the value of ")[1] : this.settings.at(-1)?.[0];
    const blamed = this.#fields?.find((field) => mistake && field.parameter.name === name);
    for (const field of this.#fields ?? []) {
      field.warn(field === blamed && mistake ? [mistake.message, ...mistake.notes].join("\n") : null);
    }
    this.#more.open ||= blamed?.parameter.is_main === false;
    return blamed !== undefined;
  }

  #render(parameters: Parameter[]): void {
    const field = (parameter: Parameter): Field => {
      const { name } = parameter;
      const onChange = (value: string | undefined): void => {
        this.#values.delete(name);
        if (value !== undefined) this.#values.set(name, value);
        this.#onChange();
      };
      const [value, earlier] = [this.#values.get(name), this.#setAside.get(name)];
      return new Field(parameter, { value, earlier, onChange, onEnter: this.#onEnter });
    };
    this.#fields = parameters.map(field);
    const group = (isMain: boolean): HTMLElement => {
      const own = this.#fields?.filter(({ parameter }) => parameter.is_main === isMain) ?? [];
      return make("div", { className: "fields" }, ...own.map((field) => field.element));
    };
    const others = parameters.filter(({ is_main }) => !is_main).map(({ name }) => name);
    this.#more.replaceChildren(make("summary", {}, `More: ${others.join(", ")}`), group(false));
    this.#more.hidden = others.length === 0;
    this.#more.open ||= others.some((name) => this.#values.has(name));
    this.#root.replaceChildren(group(true), this.#more);
    this.#root.hidden = parameters.length === 0;
  }
}
