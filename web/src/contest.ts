// The page for the contest problems.

import numberTransformation from "../../samples/number-transformation.txt";
import rainyDay from "../../samples/rainy-day.txt";
import { button, byId, element, fileButton, fillBox, mayReplace, messageOf } from "./dom.js";
import { Editor } from "./editor.js";
import { Outcome } from "./outcome.js";
import { Picker } from "./picker.js";
import { Runner } from "./runner.js";
import { Shelf } from "./shelf.js";
import { readFile } from "./solver.js";

const EXAMPLES = {
  "rainy-day": { input: rainyDay, from: "112233", to: "223311", alphabet: "1-6", format: "lightoj-1141" },
  "number-transformation": { input: numberTransformation, from: "6", to: "27", alphabet: "", format: "lightoj-1141" },
};

/** UVa has no count, and ends with 0 0. */
const SAMPLES = {
  "rainy-day": rainyDay,
  "number-transformation": numberTransformation,
  "uva-11730": `${numberTransformation.replace(/^.*\n/, "")}0 0\n`,
};

type Problem = keyof typeof EXAMPLES;
type Work = { problem: Problem } & (typeof EXAMPLES)[Problem];

const format = byId("format", HTMLSelectElement);
const output = byId("output", HTMLTextAreaElement);
const input = new Editor(element("input"), "input", [], () => edited(true));
const boxes = {
  from: byId("from", HTMLInputElement),
  to: byId("to", HTMLInputElement),
  alphabet: byId("alphabet", HTMLInputElement),
  format,
};
const names = Object.keys(boxes) as (keyof typeof boxes)[];

const [judging, solving] = [new Runner(), new Runner()];
const outcome = new Outcome(solving);
element("judge-actions").append(...judging.controls);
element("judge-messages").append(judging.messages);
element("case-actions").append(...solving.controls);
element("case-result").append(solving.messages, outcome.element);

let problem: Problem = "rainy-day";

/** The last input that came from a file, and so is no edit. */
let opened = "";

let [lines, writing] = ["", 0];

/** Writing to the box takes time that grows with all that is in it, so lines that come one by one wait a little. */
function addLines(more: string): void {
  lines += more;
  writing ||= window.setTimeout(() => setLines(lines), 200);
}

function setLines(all: string): void {
  clearTimeout(writing);
  [lines, writing] = [all, 0];
  fillBox(output, "Output", all);
}

const judged = (): keyof typeof SAMPLES =>
  problem === "number-transformation" && format.value === "uva-11730" ? "uva-11730" : problem;

function judge(): void {
  setLines("");
  const { text } = input;
  input.underline(text, []);
  judging.run("Answering", async (ask) => {
    const { output, error, warning, line } = await ask("judge", { problem: judged(), input: text }, (progress) => {
      if ("output" in progress) addLines(progress.output);
    });
    setLines(output);
    judging.warn(error ? `error: ${error}` : warning && `warning: ${warning}`);
    if (!error || !line) return;
    input.underline(text, [
      { message: error, notes: [], place: { source: "input", from: [line, 1], to: [line, Infinity] } },
    ]);
  });
}

function solve(): void {
  outcome.clear();
  // A line that is pasted often brings a space with it.
  const [from, to, alphabet] = [boxes.from.value.trim(), boxes.to.value.trim(), boxes.alphabet.value.trim() || null];
  solving.run("Solving", async (ask) => {
    const asked = problem === "rainy-day" ? ask("relabel", { from, to, alphabet }) : ask("factors", { from, to });
    await outcome.show(await asked, ask);
  });
}

/** The example of a problem, with the fields that `textOf` has. */
function workOn(problem: Problem, textOf: (name: keyof typeof boxes | "input") => unknown = () => undefined): Work {
  const work = { problem, ...EXAMPLES[problem] };
  for (const name of [...names, "input"] as const) work[name] = String(textOf(name) ?? work[name]);
  return work;
}

/** Work that is stored under the name of its problem need not say which that is. */
function asWork(stored: unknown, name: string): Work {
  const fields = (stored ?? {}) as Record<string, unknown>;
  return workOn((fields.problem ?? name) === "rainy-day" ? "rainy-day" : "number-transformation", (key) => fields[key]);
}

function show(work: Work): void {
  problem = work.problem;
  input.open(work.input);
  for (const name of names) [boxes[name].value, boxes[name].disabled] = [work[name], false];
  for (const part of document.querySelectorAll<HTMLElement>("[data-problem]")) {
    part.hidden = part.dataset.problem !== problem;
  }
  judge();
  solve();
}

const shelf = new Shelf({ prefix: "contest/", chosen: "problem", read: asWork });
for (const name of Object.keys(EXAMPLES) as Problem[]) shelf.builtIn.set(name, workOn(name));
const picker = new Picker(shelf, {
  select: byId("problem", HTMLSelectElement),
  notice: element("notice"),
  read: () => workOn(problem, (name) => (name === "input" ? input.text : boxes[name].value)),
  blank: () => workOn(problem),
  show,
});

function take(text: string): void {
  if (!mayReplace("the input", input.text, [text, opened, ...Object.values(SAMPLES)])) return;
  input.open(text);
  opened = text;
  picker.save();
  judge();
}

/** An answer beside another question would pass for its answer. */
function edited(isJudged: boolean): void {
  picker.save();
  (isJudged ? judging : solving).cancel();
  if (isJudged) setLines("");
  else outcome.clear();
}

element("input-head").append(
  button("Sample", () => take(SAMPLES[judged()]), "small"),
  fileButton("A file of input", (file) => readFile(file).then(take, (error) => judging.warn(messageOf(error)))),
);
for (const name of names) boxes[name].oninput = () => edited(name === "format");
format.onchange = () => Object.values(SAMPLES).includes(input.text) && take(SAMPLES[judged()]);
element("judge").onclick = judge;
element("case").onsubmit = (event) => {
  event.preventDefault();
  solve();
};
shelf.restore(problem);
picker.open();
