// Moves by hand, from whichever state is on show, and how far the goal is from there.

import { dressed } from "./board.js";
import { button, capitalised, grouped, make, messageOf, say } from "./dom.js";
import { Line } from "./line.js";
import { Pad, type Pick } from "./pad.js";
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
  readonly #pad = new Pad((pick) => this.#queue(pick));
  readonly #error = make("pre", { className: "error", hidden: true });
  readonly #actions = make("div", { className: "row" });
  readonly #verdict = make("p", { className: "verdict", role: "status" });
  readonly #line = new Line((frames, place) => this.#stepper.show(frames, place));
  readonly #improve: (model: Source, moves: string[]) => void;
  #game: Game | undefined;
  /** Counts the states that have been on show, so that a late reply is known for one. */
  #showing = 0;
  /** The moves that have been asked for are made in turn, however quickly they come. */
  #moving: Promise<void> = Promise.resolve();
  /** The last position that was asked for, which making a move and offering the next both need. */
  #known: { game: Game; moves: string; position: Promise<Position> } | undefined;

  /** `improve` is to look for a shorter solution than some moves. */
  constructor(runner: Runner, stepper: Stepper, improve: (model: Source, moves: string[]) => void) {
    this.#improve = improve;
    this.#runner = runner;
    this.#stepper = stepper;
    const parts = [this.#pad.element, this.#error, this.#actions, this.#verdict, this.#line.element];
    const hand = make("div", { className: "hand" }, make("h3", {}, "Make a move yourself"), ...parts);
    stepper.element.append(hand);
    stepper.watchers.push(() => this.#guard(this.#offer()));
    stepper.board.onTap = (text) => this.#pad.tap(text);
    // Along the solution the arrows step through that, unless the focus is here.
    stepper.onKey = ({ key, target }) =>
      !(target instanceof HTMLInputElement) &&
      (stepper.frames !== this.#game?.best?.story.frames || hand.contains(document.activeElement)) &&
      this.#pad.steer(key);
  }

  /** Comes before the solution, if there is one, is put on show. */
  begin(model: Source, hasGoal: boolean, best?: Report): void {
    this.#game = { model, hasGoal, best };
    this.#pad.reset(best?.story.frames.map(({ word }) => word) ?? []);
  }

  /** Puts the start on show, and takes the keys. */
  async showStart(): Promise<void> {
    if (this.#game) this.#stepper.show([(await this.#position(this.#game, [])).frame]);
    this.#stepper.element.focus({ preventScroll: true });
  }

  #guard(work: Promise<void>): Promise<void> {
    return work.catch((error) => {
      if (!(error instanceof Dropped)) say(this.#error, messageOf(error));
    });
  }

  async #position(game: Game, frames: Frame[]): Promise<Position> {
    const trail = { start: game.best?.story.start ?? null, moves: labels(frames) };
    const moves = JSON.stringify(trail.moves);
    if (this.#known?.game !== game || this.#known.moves !== moves) {
      const position = this.#solver.ask("position", { model: game.model, trail }, this.#runner.limits.read());
      this.#known = { game, moves, position };
      position.catch(() => {
        if (this.#known?.position === position) this.#known = undefined;
      });
    }
    const position = await this.#known.position;
    dressed([position.frame], position.sprites);
    return position;
  }

  #queue(pick: Pick): void {
    const game = this.#game;
    this.#stepper.pause();
    this.#moving = this.#moving.then(() =>
      game && game === this.#game ? this.#guard(this.#move(game, pick)) : undefined,
    );
  }

  async #move(game: Game, pick: Pick): Promise<void> {
    const [{ frames, place }, showing] = [this.#stepper, this.#showing];
    const past = frames.slice(0, place + 1);
    const offer = pick((await this.#position(game, past)).moves);
    if (!offer || showing !== this.#showing) return;
    if (frames[place + 1]?.label === offer.label) return this.#stepper.show(frames, place + 1);
    const { frame } = await this.#position(game, [...past, { ...offer, rows: [], board: null }]);
    if (showing === this.#showing) this.#stepper.show([...past, frame], place + 1);
  }

  async #offer(): Promise<void> {
    const [game, { frames, place }, showing] = [this.#game, this.#stepper, ++this.#showing];
    this.#verdict.replaceChildren();
    say(this.#error, null);
    // These buttons are about to be replaced.
    if (this.#actions.contains(document.activeElement)) this.#stepper.element.focus({ preventScroll: true });
    this.#actions.inert = true;
    if (!game || frames.length === 0) return this.#solver.stop();
    this.#line.show(frames === game.best?.story.frames ? [] : frames);
    this.#line.mark(place);

    const past = frames.slice(0, place + 1);
    const [moves, position] = [labels(past), await this.#position(game, past)];
    if (showing !== this.#showing) return;
    this.#pad.show(position.moves, position.omitted);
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
      const route = isWhole ? labels(solution) : moves;
      this.#actions.append(button("Look for a shorter way", () => this.#improve(game.model, route)));
    }
    if (position.is_goal)
      this.#verdict.append(`This is a goal, at a cost of ${position.cost}${loss(game, position, "0")}.`);
    this.#actions.inert = false;
  }

  #measure(game: Game, trail: Trail, position: Position, past: Frame[]): void {
    this.#stepper.pause();
    const showing = this.#showing;
    const tell = ({ status, reason, cost, story }: Report): void => {
      if (showing !== this.#showing) return;
      if (story.frames.length > 0) {
        const way = button(
          "Show the way",
          () => this.#stepper.show([...past, ...dressed(story.frames, story.sprites).slice(1)], past.length),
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
    const question = { model: game.model, trail, count: false, ...this.#runner.limits.choices };
    this.#runner.run("Searching from here", async (ask) => tell(await ask("solve", question)), tell);
  }
}

const labels = (frames: Frame[]): string[] => frames.slice(1).map(({ label }) => label);

/** How the moves so far and those that are left compare with the best, if that is known. */
function loss({ best }: Game, position: Position, left: string): string {
  if (!best?.cost) return "";
  const lost = BigInt(position.cost) + BigInt(left) - BigInt(best.cost);
  return lost === 0n ? ": as good as the best" : `: in all ${grouped(lost)} more than the best`;
}
