// Moves by hand, from whichever state is on show, and how far the goal is from there.

import { button, capitalised, grouped, make, messageOf } from "./dom.js";
import type { Frame, Position, Report, Source, Trail } from "./protocol.js";
import type { Runner } from "./runner.js";
import { Dropped, Solver } from "./solver.js";
import type { Stepper } from "./stepper.js";

/** The model as it was when it was last asked about, which may have been edited since. */
type Game = { model: Source; hasGoal: boolean; best: Report | undefined };

export class Hand {
  readonly #runner: Runner;
  readonly #stepper: Stepper;
  /** Its own, so that moves can be made during a search. */
  readonly #solver = new Solver();
  readonly #choices = make("div", { className: "choices", role: "group", ariaLabel: "Moves to make" });
  readonly #actions = make("div", { className: "row" });
  readonly #verdict = make("p", { className: "verdict", role: "status" });
  readonly #improve: (model: Source, moves: string[]) => void;
  #game: Game | undefined;
  /** Counts the states that have been on show, so that a late reply is known for one. */
  #showing = 0;

  /** `improve` is to look for a shorter solution than some moves. */
  constructor(runner: Runner, stepper: Stepper, improve: (model: Source, moves: string[]) => void) {
    this.#improve = improve;
    this.#runner = runner;
    this.#stepper = stepper;
    const title = make("h3", {}, "Make a move yourself");
    stepper.element.append(make("div", { className: "hand" }, title, this.#choices, this.#actions, this.#verdict));
    stepper.watchers.push(() => this.#guard(this.#offer()));
  }

  /** Comes before the solution, if there is one, is put on show. */
  begin(model: Source, hasGoal: boolean, best?: Report): void {
    this.#game = { model, hasGoal, best };
  }

  /** Puts the start on show. */
  async showStart(): Promise<void> {
    if (this.#game) this.#stepper.show([(await this.#position(this.#game, [])).frame]);
  }

  #guard(work: Promise<void>): void {
    work.catch((error) => {
      if (error instanceof Dropped) return;
      this.#choices.inert = false;
      this.#choices.replaceChildren(make("pre", { className: "error" }, messageOf(error)));
    });
  }

  #position({ model, best }: Game, moves: string[]): Promise<Position> {
    const start = best?.story.start ?? null;
    return this.#solver.ask("position", { model, trail: { start, moves } }, this.#runner.limits());
  }

  async #offer(): Promise<void> {
    const [game, { frames, place }] = [this.#game, this.#stepper];
    this.#showing++;
    this.#verdict.replaceChildren();
    // The buttons are about to be replaced.
    if (this.#choices.parentElement?.contains(document.activeElement))
      this.#stepper.element.focus({ preventScroll: true });
    this.#choices.inert = this.#actions.inert = true;
    if (!game || frames.length === 0) {
      this.#choices.replaceChildren();
      this.#actions.replaceChildren();
      return this.#solver.stop();
    }

    const past = frames.slice(0, place + 1);
    const moves = past.slice(1).map(({ label }) => label);
    const position = await this.#position(game, moves);
    const move = async (label: string): Promise<void> => {
      const next = frames[place + 1];
      if (next?.label === label) return this.#stepper.show(frames, place + 1);
      this.#stepper.show([...past, (await this.#position(game, [...moves, label])).frame], place + 1);
    };
    const choices: (HTMLElement | string)[] = position.moves.map((label) =>
      button(label, () => this.#guard(move(label))),
    );
    if (position.omitted > 0) choices.push(`and ${grouped(position.omitted)} more`);
    this.#choices.replaceChildren(...(choices.length > 0 ? choices : ["No move can be made here."]));

    const [trail, solution] = [{ start: position.start, moves }, game.best?.story.frames ?? []];
    this.#actions.replaceChildren();
    if (game.hasGoal && !position.is_goal) {
      this.#actions.append(button("How far is the goal?", () => this.#measure(game, trail, position, past)));
    }
    if (solution.length > 0 && frames !== solution) {
      this.#actions.append(button("Back to the solution", () => this.#stepper.show(solution)));
    }
    const isWhole = frames === solution && game.best?.story.omitted === 0;
    if (!game.best?.cost && (isWhole || position.is_goal)) {
      const route = isWhole ? solution.slice(1).map(({ label }) => label) : moves;
      this.#actions.append(button("Look for a shorter way", () => this.#improve(game.model, route)));
    }
    if (position.is_goal)
      this.#verdict.append(`This is a goal, at a cost of ${position.cost}${loss(game, position, "0")}.`);
    this.#choices.inert = this.#actions.inert = false;
  }

  #measure(game: Game, trail: Trail, position: Position, past: Frame[]): void {
    this.#stepper.pause();
    const showing = this.#showing;
    const tell = ({ status, reason, cost, story }: Report): void => {
      if (showing !== this.#showing) return;
      if (story.frames.length > 0) {
        const way = button(
          "Show the way",
          () => this.#stepper.show([...past, ...story.frames.slice(1)], past.length),
          "small",
        );
        const verdict = cost === null ? `From here, ${story.headline}` : `${capitalised(story.headline)} from here`;
        this.#verdict.replaceChildren(`${verdict}${cost === null ? "" : loss(game, position, cost)}. `, way);
      } else if (status === "unreachable") {
        this.#verdict.replaceChildren("This is a dead end: no moves lead to a goal from here.");
      } else {
        const advice = this.#runner.advice(reason ?? "");
        this.#verdict.replaceChildren(`That is not known: the search ${story.headline}. ${advice}`);
      }
    };
    const question = { model: game.model, trail, count: false, ...this.#runner.choices };
    this.#runner.run("Searching from here", async (ask) => tell(await ask("solve", question)), tell);
  }
}

/** How the moves so far and those that are left compare with the best, if that is known. */
function loss({ best }: Game, position: Position, left: string): string {
  if (!best?.cost) return "";
  const lost = BigInt(position.cost) + BigInt(left) - BigInt(best.cost);
  return lost === 0n ? ": as good as the best" : `: in all ${grouped(lost)} more than the best`;
}
