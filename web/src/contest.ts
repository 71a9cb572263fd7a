// The page for the contest problems.

import numberTransformation from "../../samples/number-transformation.txt";
import rainyDay from "../../samples/rainy-day.txt";
import { byId, element, fileButton, messageOf, say } from "./dom.js";
import { Outcome } from "./outcome.js";
import { Runner } from "./runner.js";
import { readFile } from "./solver.js";
import { keep, recall } from "./storage.js";

const EXAMPLES = {
  "rainy-day": { input: rainyDay, from: "112233", to: "223311", alphabet: "1-6" },
  "number-transformation": { input: numberTransformation, from: "6", to: "27", alphabet: "" },
};

const [picker, format] = [byId("problem", HTMLSelectElement), byId("format", HTMLSelectElement)];
const output = byId("output", HTMLTextAreaElement);
const boxes = {
  input: byId("input", HTMLTextAreaElement),
  from: byId("from", HTMLInputElement),
  to: byId("to", HTMLInputElement),
  alphabet: byId("alphabet", HTMLInputElement),
  format,
};
const names = Object.keys(boxes) as (keyof typeof boxes)[];

const [judging, solving] = [new Runner(), new Runner()];
const outcome = new Outcome(solving);
element("judge-actions").append(judging.stop, judging.settings);
element("judge-messages").append(judging.messages);
element("case-actions").append(solving.stop, solving.settings);
element("case-result").append(solving.messages, outcome.element);

const problem = (): keyof typeof EXAMPLES => (picker.value === "rainy-day" ? "rainy-day" : "number-transformation");

let [lines, writing] = ["", 0];

/** Writing to the box takes time that grows with all that is in it, so lines that come one by one wait a little. */
function addLines(more: string): void {
  lines += more;
  writing ||= window.setTimeout(() => setLines(lines), 200);
}

function setLines(all: string): void {
  clearTimeout(writing);
  [lines, writing, output.value] = [all, 0, all];
}

function judge(): void {
  setLines("");
  const name = problem() === "number-transformation" && format.value === "uva-11730" ? "uva-11730" : problem();
  judging.run("Answering", async (ask) => {
    const { output, error, warning } = await ask("judge", { problem: name, input: boxes.input.value }, (progress) => {
      if ("output" in progress) addLines(progress.output);
    });
    setLines(output);
    judging.warn(error ? `error: ${error}` : warning && `warning: ${warning}`);
  });
}

function solve(): void {
  outcome.clear();
  // A line that is pasted often brings a space with it.
  const [from, to, alphabet] = [boxes.from.value.trim(), boxes.to.value.trim(), boxes.alphabet.value.trim() || null];
  solving.run("Solving", async (ask) => {
    const asked = problem() === "rainy-day" ? ask("relabel", { from, to, alphabet }) : ask("factors", { from, to });
    await outcome.show(await asked, ask);
  });
}

function save(): void {
  const work = Object.fromEntries(names.map((name) => [name, boxes[name].value]));
  say(element("notice"), keep(`contest/${problem()}`, work) ?? keep("problem", problem()));
}

function open(): void {
  const work = { format: "lightoj-1141", ...EXAMPLES[problem()], ...(recall(`contest/${problem()}`) as object) };
  for (const name of names) boxes[name].value = work[name];
  for (const part of document.querySelectorAll<HTMLElement>("[data-problem]")) {
    part.hidden = part.dataset.problem !== problem();
  }
  judge();
  solve();
}

function take(input: string): void {
  boxes.input.value = input;
  save();
  judge();
}

element("input-head").append(
  fileButton("A file of input", (file) => readFile(file).then(take, (error) => judging.warn(messageOf(error)))),
);
for (const name of names) {
  boxes[name].oninput = () => {
    save();
    // An answer beside another question would pass for its answer.
    const isJudged = name === "input" || name === "format";
    (isJudged ? judging : solving).cancel();
    if (isJudged) setLines("");
    else outcome.clear();
  };
}
element("judge").onclick = judge;
element("case").onsubmit = (event) => {
  event.preventDefault();
  solve();
};
picker.onchange = () => {
  open();
  save();
};
if (recall("problem") === "number-transformation") picker.value = "number-transformation";
open();
