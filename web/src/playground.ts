// The page for models.

import { byId, copy, element, make, messageOf, say } from "./dom.js";
import { asDraft, type Draft, fromFragment, toFragment } from "./draft.js";
import { Editor } from "./editor.js";
import { Fields } from "./fields.js";
import { Hand } from "./hand.js";
import { few } from "./language.js";
import { Outcome } from "./outcome.js";
import { Picker } from "./picker.js";
import type { Aim, Entry, Report, Source } from "./protocol.js";
import { type Ask, Runner } from "./runner.js";
import { Shelf } from "./shelf.js";
import { Dropped, Failure, Solver, Unloaded } from "./solver.js";

/** Milliseconds after a key until the model is checked. */
const PAUSE = 250;

const CHECKING = { seconds: 10, megabytes: 1024 };

const FIRST = "sliding";

const TEMPLATE = {
  name: "my own model",
  text: `# From 1 to the target, by adding 1 or doubling.
# Start from this one: say what a state is, which moves there are, and what the goal is.

# The number to reach.
param target = 100

state n: 1..=target = 1

move add { n += 1 }
move double { n *= 2 }

goal n == target
`,
};

const [notice, source] = [element("notice"), byId("source", HTMLDetailsElement)];

const runner = new Runner("The search was not getting anywhere: a loop in the model may never end.");
runner.limits.offerChoices(true);
const outcome = new Outcome(runner);
const hand = new Hand(runner, outcome.stepper, improve);
const editor = new Editor(element("editor"), "model", few, onChange);
const fields = new Fields(element("fields"), onChange, () => press("solve"));
const checker = new Solver();
element("actions").append(...runner.controls);
element("result").append(runner.messages, outcome.element);

const shelf = new Shelf({ prefix: "draft/", chosen: "chosen", read: asDraft });
/** There is none until the solver has brought the built-in models. */
let picker: Picker<Draft> | undefined;
let checking: ReturnType<typeof setTimeout> | undefined;

/** The fragment of the address, and the name under which that link has been shelved. */
let linked = { fragment: location.hash, name: "" };

const draft = (): Draft => ({ text: editor.text, settings: fields.settings });

/** Loads the model as it stands, and shows what it says of itself and its parameters. */
async function load(ask: Ask): Promise<{ model: Source; hasGoal: boolean }> {
  const [{ text }, { name }] = [editor, shelf];
  const description = await ask("describe", { text });
  const isCurrent = text === editor.text && name === shelf.name;
  if (description && isCurrent) {
    const [summary = "This model is kept in this browser.", ...rules] = description.about;
    element("summary").replaceChildren(summary, " ", make("span", { className: "faint" }, rules.join(" ")));
    fields.show(description.parameters);
  }
  const isDeclared = ([name]: [string, string]): boolean =>
    description?.parameters.some((it) => it.name === name) ?? true;
  const model = { text, settings: fields.settings.filter(isDeclared) };
  return { model, hasGoal: (await ask("load", { model })).has_goal };
}

/** A mistake stands beside its field, or else under the model, or under all fields while that is folded away. */
function blame(error?: unknown): void {
  const failure = error instanceof Failure ? error : undefined;
  const isPlaced = fields.blame(failure) || error === undefined;
  const message = isPlaced ? null : `${failure?.reason ? "Checking the model was " : ""}${messageOf(error)}`;
  say(element("mistakes"), source.open ? message : null);
  say(element("input-mistakes"), source.open ? null : message);
}

/** Underlines whatever mistake or fault `work` meets in the model as it stands. */
async function underlining(work: () => Promise<unknown>, checked?: Promise<void>): Promise<void> {
  const { text } = editor;
  try {
    await work();
  } catch (error) {
    // A check that finds nothing would wipe out the underlining of a fault, so that comes after it.
    if (error instanceof Failure) Promise.resolve(checked).then(() => editor.underline(text, error.mistakes));
    throw error;
  }
}

async function check(): Promise<void> {
  try {
    await underlining(() => load((name, request) => checker.ask(name, request, CHECKING)));
    editor.underline(editor.text, []);
    blame();
  } catch (error) {
    if (!(error instanceof Dropped || error instanceof Unloaded)) blame(error);
  }
  checker.release();
}

function onChange(): void {
  leaveLink();
  if (!picker) {
    if (!shelf.name) shelf.choose(shelf.freeName("untitled"));
    shelf.save(draft());
    return;
  }
  picker.save();
  element("stale").hidden = false;
  clearTimeout(checking);
  checking = setTimeout(check, PAUSE);
}

/** From now on a reload shows what is stored, and not what a link in the address holds. */
function leaveLink(): void {
  if (location.hash) history.replaceState(null, "", location.pathname + location.search);
  element("link").hidden = true;
}

const DOING = { solve: "Solving", explore: "Exploring", play: "Loading", either: "Solving" };

/** `either` solves a model that has a goal, and explores any other. */
type Job = keyof typeof DOING;

function run(job: Job): void {
  clearTimeout(checking);
  const checked = check();
  element("stale").hidden = true;
  outcome.clear();
  runner.run(DOING[job], (ask) => underlining(() => answer(job, ask), checked), keep);
}

/** The model that is being solved. */
let solving: Source | undefined;

async function solve(ask: Ask, model: Source, more: { aim?: Aim; improve?: string } = {}): Promise<void> {
  solving = model;
  await present(await ask("solve", { model, count: false, ...runner.limits.choices, ...more }), ask);
}

function present(report: Report, ask?: Ask): Promise<void> {
  if (solving) hand.begin(solving, true, report);
  return outcome.show(report, ask);
}

function keep(best: Report): void {
  present(best);
}

/** What is on show stays there until the search ends. */
function improve(model: Source, moves: string[]): void {
  runner.run("Shortening", (ask) => solve(ask, model, { aim: "short", improve: moves.join("\n") }), keep);
}

async function answer(job: Job, ask: Ask): Promise<void> {
  const { model, hasGoal } = await load(ask).catch((error) => {
    // The check that runs beside this shows the mistake itself, where it is.
    if (!(error instanceof Failure) || error.mistakes.length === 0) throw error;
    throw new Failure("The puzzle has a mistake, which is shown where it is.", { mistakes: error.mistakes });
  });
  if (job === "play") {
    hand.begin(model, hasGoal);
    outcome.clear("By hand");
    await hand.showStart();
  } else if (job === "explore" || (job === "either" && !hasGoal)) {
    solving = undefined;
    await present(await ask("explore", { model }), ask);
  } else {
    await solve(ask, model);
  }
}

function show({ text, settings }: Draft): void {
  editor.open(text);
  fields.open(settings);
  element("summary").textContent = "";
  // Whoever has written a model wants to see it, and whoever has been sent one wants to play it.
  source.open ||= !gallery.some((entry) => entry.text === text) && !shelf.isFromLink;
  element("link").hidden = true;
  if (shelf.name !== linked.name) leaveLink();
  run("either");
}

/** Shelves what a link holds, and gives what to say if that cannot be read. */
async function follow(fragment: string): Promise<string | undefined> {
  linked = { fragment, name: "" };
  try {
    if (fragment) linked.name = shelf.adopt(await fromFragment(fragment));
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}

function openLinked(trouble: string | undefined): void {
  if (linked.name) shelf.choose(linked.name);
  else shelf.restore(FIRST);
  picker?.open();
  if (trouble) say(notice, trouble);
}

async function share(): Promise<void> {
  const link = byId("link", HTMLInputElement);
  try {
    link.value = new URL(await toFragment(draft()), location.href).href;
  } catch (error) {
    return say(notice, messageOf(error));
  }
  link.hidden = false;
  link.select();
  const copied = await copy(link.value);
  say(notice, `This link holds the model and its parameters.${copied ? " It has been copied." : ""}`);
}

async function fetchGallery(): Promise<Entry[]> {
  try {
    return await checker.ask("gallery", {}, CHECKING);
  } catch (error) {
    element("summary").textContent = "The solver has not been loaded.";
    runner.warn(messageOf(error));
    await runner.retry();
    element("summary").textContent = "Loading the solver…";
    return fetchGallery();
  }
}

function press(job: Job): void {
  run(job);
  // On a phone the answer may lie above the model, or below the input.
  const { top } = element("actions").getBoundingClientRect();
  if (top < 0 || top > innerHeight / 2) element("actions").scrollIntoView();
}

const gallery = await fetchGallery();
for (const { name, text } of [TEMPLATE, ...gallery]) shelf.builtIn.set(name, { text, settings: [] });
const trouble = await follow(location.hash || linked.fragment);
const blank = (): Draft => ({ text: TEMPLATE.text, settings: [] });
const select = byId("picker", HTMLSelectElement);
picker = new Picker(shelf, { select, notice, read: draft, show, blank, template: TEMPLATE.name });
if (shelf.name) {
  // The visitor has begun to type, and is not to be interrupted.
  onChange();
  element("stale").hidden = true;
  if (linked.fragment) say(notice, trouble ?? `The model of your link is in the list, as “${linked.name}”.`);
} else {
  openLinked(trouble);
}

for (const job of ["solve", "explore", "play"] as const) element(job).onclick = () => press(job);
element("solve-this").onclick = () => press("solve");
element("share").onclick = share;
document.addEventListener("keydown", ({ key, ctrlKey, metaKey }) => {
  if (key === "Enter" && (ctrlKey || metaKey)) press("solve");
});
addEventListener("hashchange", async () => openLinked(await follow(location.hash)));
