// The page for models.

import { byId, element, messageOf, say } from "./dom.js";
import { asDraft, type Draft, fromFragment, toFragment } from "./draft.js";
import { Editor } from "./editor.js";
import { Fields } from "./fields.js";
import { Hand } from "./hand.js";
import { few } from "./language.js";
import { Outcome } from "./outcome.js";
import { Picker } from "./picker.js";
import type { Aim, Report, Source } from "./protocol.js";
import { type Ask, Runner } from "./runner.js";
import { Shelf } from "./shelf.js";
import { Dropped, Failure, Solver } from "./solver.js";

/** Milliseconds after a key until the model is checked. */
const PAUSE = 250;

const CHECKING = { seconds: 10, megabytes: 1024 };

const FIRST = "sliding";

const TEMPLATE = {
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

const [notice, mistakes] = [element("notice"), element("mistakes")];

const runner = new Runner("The search was not getting anywhere: a loop in the model may never end.");
runner.offerChoices(true);
const outcome = new Outcome(runner);
const hand = new Hand(runner, outcome.stepper, improve);
const editor = new Editor(element("editor"), "model", few, onChange);
const fields = new Fields(element("fields"), onChange);
const checker = new Solver();
element("actions").append(runner.stop, runner.settings);
element("result").append(runner.messages, outcome.element);

const shelf = new Shelf({ prefix: "draft/", chosen: "chosen", read: asDraft });
const summaries = new Map<string, string>();
/** There is none until the solver has brought the built-in models. */
let picker: Picker<Draft> | undefined;
let checking: ReturnType<typeof setTimeout> | undefined;

/** The fragment of the address, and the name under which that link has been shelved. */
let linked = { fragment: location.hash, name: "" };

const draft = (): Draft => ({ text: editor.text, settings: fields.settings });

/** Loads the model as it stands, and shows its parameters. */
async function load(ask: Ask): Promise<{ model: Source; hasGoal: boolean }> {
  const { text } = editor;
  const parameters = await ask("parameters", { text });
  if (parameters && text === editor.text) fields.show(parameters);
  const model = { text, settings: fields.settingsFor(parameters) };
  return { model, hasGoal: (await ask("load", { model })).has_goal };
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
    say(mistakes, null);
  } catch (error) {
    const isSlow = error instanceof Failure && error.reason !== null;
    if (!(error instanceof Dropped)) say(mistakes, `${isSlow ? "Checking the model was " : ""}${messageOf(error)}`);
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
  await present(await ask("solve", { model, count: false, ...runner.choices, ...more }), ask);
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
  const { model, hasGoal } = await load(ask);
  if (job === "play") {
    hand.begin(model, hasGoal);
    outcome.clear("By hand");
    await hand.showStart();
  } else if (job === "explore" || (job === "either" && !hasGoal)) {
    await outcome.show(await ask("explore", { model }), ask);
  } else {
    await solve(ask, model);
  }
}

function describe(): void {
  element("summary").textContent = summaries.get(shelf.name) ?? "This model is kept in this browser.";
}

function show({ text, settings }: Draft): void {
  editor.open(text);
  fields.open(settings);
  describe();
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
  // There is no clipboard on a page that is not served securely.
  const copied = await navigator.clipboard?.writeText(link.value).then(
    () => true,
    () => false,
  );
  say(notice, `This link holds the model and its parameters.${copied ? " It has been copied." : ""}`);
}

const gallery = await checker.ask("gallery", {}, CHECKING).catch((error) => {
  runner.warn(messageOf(error));
  throw error;
});
for (const { name, summary, text } of [TEMPLATE, ...gallery]) {
  shelf.builtIn.set(name, { text, settings: [] });
  summaries.set(name, summary);
}
const trouble = await follow(location.hash || linked.fragment);
const blank = (): Draft => ({ text: TEMPLATE.text, settings: [] });
const select = byId("picker", HTMLSelectElement);
picker = new Picker(shelf, { select, notice, read: draft, show, blank, template: TEMPLATE.name });
if (shelf.name) {
  // The visitor has begun to type, and is not to be interrupted.
  onChange();
  describe();
  element("stale").hidden = true;
  if (linked.fragment) say(notice, trouble ?? `The model of your link is in the list, as “${linked.name}”.`);
} else {
  openLinked(trouble);
}

for (const job of ["solve", "explore", "play"] as const) {
  element(job).onclick = () => {
    run(job);
    // On a phone the result stands above the model.
    if (element("result").getBoundingClientRect().top < 0) element("result").scrollIntoView();
  };
}
element("share").onclick = share;
document.addEventListener("keydown", ({ key, ctrlKey, metaKey }) => {
  if (key === "Enter" && (ctrlKey || metaKey)) element("solve").click();
});
addEventListener("hashchange", async () => openLinked(await follow(location.hash)));
