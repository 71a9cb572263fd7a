// The solver in WebAssembly, against known answers.

import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { ask } from "../node.js";

const gallery = Object.fromEntries(ask("gallery", {}).map(({ name, text }) => [name, text]));
const source = (text, settings = {}, backend = "auto") => ({
  text,
  settings: Object.entries(settings).map(([name, value]) => [name, String(value)]),
  backend,
});

/** What the command would print with --json. */
function json(name, fields) {
  ask(name, { count: false, ...fields });
  return JSON.parse(ask("json", {}));
}

function assertSolves(model, { cost, story }) {
  const moves = story.frames.slice(1).map(({ label }) => label);
  const end = ask("position", { model, trail: { start: story.start, moves } });
  assert.deepEqual([end.cost, end.is_goal], [cost, true]);
}

test("every built-in model has one answer, compiled and interpreted", () => {
  for (const [name, text] of Object.entries(gallery)) {
    const [compiled, interpreted] = ["native", "interpreter"].map((backend) => {
      const { cost, steps, backend: ran } = json("solve", { model: source(text, {}, backend) });
      assert.equal(ran, backend, name);
      return { cost, steps };
    });
    assert.deepEqual(compiled, interpreted, name);
    assertSolves(source(text), ask("solve", { model: source(text), count: false }));
  }
});

const shared = new URL("../../../shared/", import.meta.url);
const read = (name) => readFileSync(new URL(name, shared), "utf8");

for (const backend of ["native", "interpreter"]) {
  test(`the outside cases have their answers: ${backend}`, { skip: !existsSync(new URL("cases.json", shared)) }, () => {
    const cases = JSON.parse(read("cases.json")).filter(({ heavy }) => !heavy);
    let ran = 0;
    for (const { name, command, model: file, text, set, depth, expect } of cases) {
      const model = source(text ?? read(`models/${file}`), set, backend);
      const found = json(command, { model, depth, count: "paths" in expect });
      assert.equal(found.status, expect.unreachable ? "unreachable" : expect.layers ? "explored" : "found", name);
      for (const field of ["cost", "layers", "paths"]) {
        if (field in expect) assert.deepEqual(found[field], expect[field], name);
      }
      if ("cost" in expect) {
        const report = ask("solve", { model, count: false });
        assert.equal(Number(report.cost), expect.cost, name);
        if (report.story.omitted === 0) assertSolves(model, report);
      }
      ran += Number(found.backend === backend);
    }
    // A few end before any move is tried.
    assert.ok(ran > 0.9 * cases.length, `${ran} of ${cases.length}`);
    for (const { name, text, line } of JSON.parse(read("bad-models.json"))) {
      assert.throws(() => json("solve", { model: source(text, {}, backend) }), new RegExp(`model:${line}:`), name);
    }
  });
}

test("a long search is compiled unasked, and has the published layers", () => {
  const { backend, layers } = json("explore", { model: source(gallery.pancake, { n: 9 }) });
  // OEIS A092113.
  assert.deepEqual([backend, layers], ["native", [1, 8, 56, 391, 2278, 10666, 38015, 93585, 132697, 79379, 5804]]);
});

test("from any state on the way, the goal is as far as a search from there says", () => {
  // Hanoi has costs of 1, Sokoban here its own, and the 15-puzzle needs derived bounds.
  const tiles = "[13, 6, 8, 12, 15, 14, 0, 10, 11, 7, 4, 5, 9, 1, 3, 2]";
  const models = [source(gallery.hanoi), source(gallery.sokoban, { walking: 3 }), source(gallery["hill-climb"])];
  for (const model of [...models, source(gallery.sliding, { width: 4, height: 4, tiles })]) {
    const { cost, story } = ask("solve", { model, count: false });
    for (const made of [0, 3, story.frames.length - 1]) {
      const trail = { start: story.start, moves: story.frames.slice(1, made + 1).map(({ label }) => label) };
      const [position, rest] = [ask("position", { model, trail }), ask("solve", { model, trail, count: false })];
      assert.equal(Number(position.cost) + Number(rest.cost), Number(cost));
      assert.deepEqual(rest.story.frames[0].rows, story.frames[made].rows);
    }
  }
});

test("numbers keep all 64 bits", () => {
  const big = "9007199254740993";
  const model = source(`state n: 0..=${big} = 0\nmove to(k in [${big}]) { n = k; cost k }\ngoal n == ${big}`);
  const report = ask("solve", { model, count: false });
  const { label, rows } = report.story.frames[1];
  assert.deepEqual([report.cost, label, rows], [big, `to(${big})`, [`n = ${big}`]]);
  assertSolves(model, report);
  assert.equal(ask("factors", { from: "18446744073709551610", to: "18446744073709551615" }).cost, "1");
});

test("a layer kept as a bitmap has its ranks past 32 bits", () => {
  // A binary tree whose leaves are too many for a list, and one move on from the last leaf.
  const model = source(`
    const root = 1 << 32
    state n: 0..root + (1 << 25) = root + 1
    move down(side in 0..2) { require root < n < root + (1 << 24); n = 2 * n - root + side }
    move leave { require n == root + (1 << 25) - 1; n = 0 }`);
  const { store, layers } = json("explore", { model, megabytes: 4000 });
  assert.deepEqual([store, layers], ["dense", [...Array.from({ length: 25 }, (_, depth) => 2 ** depth), 1]]);
});

test("limits end an endless loop and a search that is too large, on both back ends", () => {
  for (const backend of ["native", "interpreter"]) {
    const endless = source("state n: 0..9 = 0\nmove spin { while n < 5 { n = 0 } }\ngoal n == 8", {}, backend);
    assert.equal(ask("solve", { model: endless, count: false, seconds: 0.1 }).reason, "timeout");
    assert.equal(ask("explore", { model: source(gallery.cube, {}, backend), megabytes: 2 }).reason, "memory");
  }
  assert.equal(ask("factors", { from: "6", to: String(2 ** 32 + 12), megabytes: 100_000 }).reason, "memory");
});

test("a judge keeps the answers before a mistake", () => {
  const judged = ask("judge", { problem: "number-transformation", input: "\ufeff3\r6 12\r\n\n6 13\nsix" });
  assert.deepEqual([judged.output, judged.error.slice(0, 6)], ["Case 1: 2\nCase 2: -1\n", "line 5"]);
});
