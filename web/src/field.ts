// The field of one parameter: what it is for, its value, whether that is the model's own, and its mistakes.

import { button, capitalised, fileButton, grouped, make, mayReplace, messageOf, say } from "./dom.js";
import type { Parameter } from "./protocol.js";
import { readFile } from "./solver.js";

/** A box with more letters makes the page crawl. */
const LONGEST_SHOWN = 200_000;

/** A box grows to so many lines. */
const TALLEST = 12;

/** A default that is worth editing, rather than a formula. */
const PLAIN = /^[-\d\s,[\]]+$/;

type Options = {
  /** Unless it is the default. */
  value: string | undefined;
  /** What it was given before its parameter changed. */
  earlier: string | undefined;
  onChange(value: string | undefined): void;
  onEnter(): void;
};

export class Field {
  readonly parameter: Parameter;
  readonly element = make("div", { className: "field" });
  readonly #input: HTMLInputElement | HTMLTextAreaElement;
  readonly #changed = make("span", { className: "changed" }, "changed");
  readonly #reset = button("Default", () => this.#take(this.parameter.default), "small");
  readonly #restore = button("Bring back mine", () => this.#take(this.#options.earlier ?? ""), "small");
  readonly #trouble = make("p", { className: "error", role: "alert", hidden: true });
  readonly #options: Options;
  #value: string | undefined;
  /** The last text that came from a file or a button, and so is no edit. */
  #taken = "";

  constructor(parameter: Parameter, options: Options) {
    [this.parameter, this.#options, this.#value] = [parameter, options, options.value];
    const { name, kind, help } = parameter;
    const typed = { id: `parameter-${name}`, spellcheck: false, autocapitalize: "off" };
    const input = kind === "text" ? make("textarea", { ...typed, wrap: "off" }) : make("input", typed);
    this.#input = input;
    if (input instanceof HTMLInputElement && kind === "boolean") input.type = "checkbox";
    input.oninput = () => this.#set("checked" in input && kind === "boolean" ? String(input.checked) : input.value);
    input.onkeydown = (event) => this.#press(event);

    const isLong = kind === "text" ? !/^\S{1,10}$/.test(parameter.default) : this.#shownDefault.length > 8;
    const open = (file: File): Promise<void> =>
      readFile(file).then(
        (text) => this.#take(text),
        (error) => this.warn(messageOf(error)),
      );
    const file = kind === "text" && isLong ? [fileButton(`A file for ${name}`, open)] : [];
    const label = make("label", { htmlFor: input.id }, name.replaceAll("_", " "));
    const about = make("p", { id: `about-${name}`, className: "faint", hidden: !help }, capitalised(help));
    input.setAttribute("aria-describedby", about.id);
    this.element.classList.toggle("wide", isLong || help.length > 45);
    const head = make("div", { className: "row" }, label, this.#changed, this.#reset, this.#restore, ...file);
    this.element.append(head, input, this.#trouble, about);
    this.#fill();
  }

  warn(message: string | null): void {
    say(this.#trouble, message);
    this.#input.ariaInvalid = String(message !== null);
  }

  /** A formula means nothing to a player, so its field is empty. */
  get #shownDefault(): string {
    const { kind, default: value } = this.parameter;
    return kind !== "expression" || PLAIN.test(value) ? value : "";
  }

  /** Enter solves, but in a box for several lines it begins one. */
  #press(event: KeyboardEvent): void {
    const { kind, default: value } = this.parameter;
    const hasLines = kind === "text" && (value === "" || `${value}${this.#input.value}`.includes("\n"));
    if (event.key !== "Enter" || hasLines || event.shiftKey || event.ctrlKey || event.metaKey || event.isComposing)
      return;
    event.preventDefault();
    this.#options.onEnter();
  }

  #take(text: string): void {
    const { name, kind } = this.parameter;
    if (kind === "text" && !mayReplace(name, this.#value ?? "", [text, this.#taken])) return;
    this.#taken = text;
    this.warn(null);
    this.#set(text);
    this.#fill();
  }

  #set(value: string): void {
    const { kind, default: own } = this.parameter;
    this.#value = value === own || (kind === "expression" && value.trim() === "") ? undefined : value;
    this.#options.onChange(this.#value);
    this.#mark();
  }

  #fill(): void {
    const [input, value] = [this.#input, this.#value ?? this.#shownDefault];
    input.readOnly = value.length > LONGEST_SHOWN;
    input.value = input.readOnly ? `(${grouped(value.length)} letters, too many to show)` : value;
    if (input instanceof HTMLInputElement)
      [input.checked, input.placeholder] = [value === "true", this.#shownDefault || "automatic"];
    this.#mark();
  }

  #mark(): void {
    const input = this.#input;
    this.#changed.hidden = this.#reset.hidden = this.#value === undefined;
    this.#restore.hidden = this.#value !== undefined || this.#options.earlier === undefined;
    if (input instanceof HTMLTextAreaElement) {
      input.rows = Math.max(input.value.split("\n", TALLEST).length, this.parameter.default === "" ? 3 : 1);
    }
  }
}
