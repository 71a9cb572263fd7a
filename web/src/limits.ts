// The limits and the other choices of a search, in a panel that opens below its buttons.

import { button, grouped, make, say } from "./dom.js";
import type { Aim, Limits } from "./protocol.js";
import { Failure } from "./solver.js";

const AIMS: Record<Aim, string> = { least: "the least", short: "a short one", any: "any solution" };

export class LimitsPanel {
  readonly #toggle = button("Limits", () => this.#open(this.#panel.hidden !== false), "toggle");
  readonly #panel = make("div", { className: "limits row", hidden: true });
  readonly #trust = make("input", { type: "checkbox", name: "trust" });
  readonly #aim = make("select", { name: "aim" }, ...Object.entries(AIMS).map(([aim, text]) => new Option(text, aim)));
  readonly #trouble = make("p", { className: "error", role: "status", hidden: true });
  readonly #seconds = this.#limit("Seconds", 30, 86_400);
  readonly #megabytes = this.#limit("Megabytes", 1024, 4000);
  readonly elements = [this.#toggle, this.#panel];

  constructor() {
    this.#panel.append(this.#trouble);
    this.#panel.oninput = () => say(this.#trouble, this.#mistake);
    this.#open(false);
  }

  /** Adds the aim, and the choice to let answers rest on any promises. Neither is stored, so no link can make them. */
  offerChoices(hasPromises: boolean): void {
    const trust = hasPromises ? [make("label", {}, "Trust promises", this.#trust)] : [];
    this.#trouble.before(make("label", {}, "Aim", this.#aim), ...trust);
  }

  get choices(): { aim: Aim; trust: boolean } {
    return { aim: this.#aim.value as Aim, trust: this.#trust.checked };
  }

  /** A bad value opens the panel, and is thrown. */
  read(): Limits {
    if (!this.#mistake) return { seconds: this.#seconds.valueAsNumber, megabytes: this.#megabytes.valueAsNumber };
    this.#open(true);
    say(this.#trouble, this.#mistake);
    throw new Failure("Nothing was done, since a value under Limits is wrong.");
  }

  get #mistake(): string | undefined {
    const bad = [this.#seconds, this.#megabytes].find((input) => !input.validity.valid);
    return bad && `${bad.name} must be a whole number from 1 to ${grouped(Number(bad.max))}.`;
  }

  #limit(name: string, value: number, max: number): HTMLInputElement {
    const input = make("input", { name, type: "number", min: "1", max: `${max}`, value: `${value}`, required: true });
    this.#panel.append(make("label", {}, name, input));
    return input;
  }

  #open(isOpen: boolean): void {
    this.#panel.hidden = !isOpen;
    this.#toggle.ariaExpanded = String(isOpen);
  }
}
