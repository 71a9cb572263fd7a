// The page for tasks in PDDL.

import couriers from "../../samples/couriers.pddl";
import monday from "../../samples/couriers-monday.pddl";
import rings from "../../samples/rings.pddl";
import two from "../../samples/rings-two.pddl";
import river from "../../samples/river.pddl";
import three from "../../samples/river-three.pddl";
import { byId, element, fileButton, fillBox, mayReplace, messageOf } from "./dom.js";
import { Editor } from "./editor.js";
import { pddl } from "./language.js";
import { Outcome } from "./outcome.js";
import { Picker } from "./picker.js";
import type { Mistake, Report } from "./protocol.js";
import { type Ask, Runner } from "./runner.js";
import { Shelf } from "./shelf.js";
import { Failure, readFile } from "./solver.js";

const FILES = ["domain", "problem"] as const;

type Work = Record<(typeof FILES)[number], string>;

const SAMPLES: Record<string, Work> = {
  river: { domain: river, problem: three },
  couriers: { domain: couriers, problem: monday },
  rings: { domain: rings, problem: two },
};

const runner = new Runner();
const outcome = new Outcome(runner);
const planFile = byId("plan", HTMLTextAreaElement);
runner.limits.offerChoices(false);
outcome.stepper.marksChanges = false;
element("actions").append(...runner.controls);
element("result").prepend(runner.messages, outcome.element);

const editors = {
  domain: new Editor(element("domain"), "domain", pddl, edited),
  problem: new Editor(element("problem"), "problem", pddl, edited),
};
const read = (): Work => ({ domain: editors.domain.text, problem: editors.problem.text });

function clear(): void {
  outcome.clear();
  element("plan-file").hidden = true;
}

/** An answer beside another question would pass for its answer. */
function edited(): void {
  picker.save();
  runner.cancel();
  clear();
}

function showReport(report: Report): void {
  const { frames, omitted } = report.story;
  outcome.show(report);
  fillBox(planFile, "The plan, as a file", frames.map(({ label }) => (label ? `${label}\n` : "")).join(""));
  element("plan-file").hidden = frames.length < 2 || omitted > 0;
}

function solve(): void {
  const work = read();
  const underline = (mistakes: Mistake[]): void => {
    for (const file of FILES) editors[file].underline(work[file], mistakes);
  };
  const plan = async (ask: Ask): Promise<void> => {
    try {
      showReport(await ask("plan", { ...work, aim: runner.limits.choices.aim }));
    } catch (error) {
      if (error instanceof Failure) underline(error.mistakes);
      throw error;
    }
  };
  clear();
  underline([]);
  runner.run("Planning", plan, showReport);
}

function show(work: Work): void {
  for (const file of FILES) editors[file].open(work[file]);
  runner.cancel();
  clear();
  if (work.domain && work.problem) solve();
}

function asWork(stored: unknown): Work {
  const fields = (stored ?? {}) as Record<string, unknown>;
  return { domain: String(fields.domain ?? ""), problem: String(fields.problem ?? "") };
}

const shelf = new Shelf({ prefix: "pddl/", chosen: "task", read: asWork });
for (const [name, work] of Object.entries(SAMPLES)) shelf.builtIn.set(name, work);
const picker = new Picker(shelf, {
  select: byId("picker", HTMLSelectElement),
  notice: element("notice"),
  read,
  blank: () => asWork({}),
  show,
});

for (const file of FILES) {
  /** The last text that came from a file, and so is no edit. */
  let opened = "";
  const take = (text: string): void => {
    const known = [text, opened, ...Object.values(SAMPLES).map((sample) => sample[file])];
    if (!mayReplace(`the ${file}`, editors[file].text, known)) return;
    opened = text;
    editors[file].open(text);
    edited();
  };
  const open = (chosen: File): Promise<void> => readFile(chosen).then(take, (error) => runner.warn(messageOf(error)));
  element(`${file}-head`).append(fileButton(`A file with the ${file}`, open));
}
element("solve").onclick = solve;
document.addEventListener("keydown", ({ key, ctrlKey, metaKey }) => {
  if (key === "Enter" && (ctrlKey || metaKey)) solve();
});
shelf.restore("river");
picker.open();
