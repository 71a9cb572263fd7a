// The page for tasks in PDDL, as a visitor uses it.

import assert from "node:assert/strict";
import { test } from "node:test";
import { ON_A_PHONE, visit } from "./site.js";

const write = (page, file, text) => page.fill(`#${file} .cm-content`, text);

const names = (count) => Array.from({ length: count }, (_, k) => `d${k}`);

test("each sample gets its plan, which can be stepped through and copied", () =>
  visit("index.html", async (page) => {
    await page.leave(() => page.click("nav a", "Planning"));
    await page.sees(".headline", "7 moves");
    assert.match(await page.value("#plan"), /^\(ferry goat near far\)\n(\(.*\)\n){6}$/);
    await page.focus(".stepper");
    await page.keys("Right");
    await page.sees(".board", "+ (on goat far)");
    await page.choose("#picker", "couriers");
    await page.sees(".headline", "Cost 22 in");
    await page.choose("#picker", "rings");
    await page.sees(".headline", /^\d\d moves$/);
  }));

test("a mistake is underlined in its own file, and work and files survive a reload", () =>
  visit(
    "planning.html",
    async (page) => {
      await page.sees(".headline", "7 moves");
      await write(page, "problem", "(define (problem p) (:domain river) (:init) (:goal (baot near)))");
      await page.lacks("#plan-file");
      await page.press("Solve");
      await page.sees(".error", "did you mean `boat`");
      await page.sees("#problem .cm-lintRange-error", "baot");
      assert.deepEqual(await page.texts("#domain .cm-lintRange-error"), []);
      const text = "(define (problem p) (:domain river) (:objects <b> - bank) (:init) (:goal (boat <b>)))";
      const buffer = Buffer.from(`\ufeff${text}\r\n`, "utf16le");
      await page.expect(true);
      await page.upload("A file with the problem", "p.pddl", buffer);
      await page.sees("#problem", "(boat <b>)");
      await page.reload();
      await page.sees(".headline", "Unreachable");
      assert.deepEqual(await page.clipped(), []);
    },
    ON_A_PHONE,
  ));

test("Stop keeps the best plan, and the aim any ends with the first", () =>
  visit("planning.html", async (page) => {
    await page.sees(".headline", "7 moves");
    await page.choose("#picker", "couriers");
    await page.sees(".headline", "Cost 22 in");
    const [depots, parcels] = [names(12), names(14).map((name) => `p${name}`)];
    const road = (a, b) =>
      `(road ${depots[a]} ${depots[b]}) (= (minutes ${depots[a]} ${depots[b]}) ${3 + ((a * b) % 7)})`;
    const roads = depots.flatMap((_, k) => [road(k, (k + 1) % 12), road((k + 1) % 12, k), road(k, (k + 5) % 12)]);
    const at = (times, plus) =>
      parcels.map((parcel, k) => `(at ${parcel} ${depots[(times * k + plus) % 12]})`).join("");
    const objects = `a b c - courier ${parcels.join(" ")} - parcel ${depots.join(" ")} - depot`;
    const init = `(at a d0) (at b d4) (at c d9) (free a) (free b) (free c) ${roads.join("")} ${at(1, 0)}`;
    const rest = `(:goal (and ${at(5, 3)})) (:metric minimize (total-cost))`;
    await write(
      page,
      "problem",
      `(define (problem p) (:domain couriers) (:objects ${objects}) (:init ${init}) ${rest})`,
    );
    await page.press("Solve");
    await page.sees(".status", "best");
    await page.press("Stop");
    await page.sees(".headline", "none costs less than");
    assert.match(await page.value("#plan"), /\(deliver /);
    await page.press("Limits");
    await page.choose("[name=aim]", "any");
    await page.press("Solve");
    await page.sees(".headline[data-status=bounded]", "none costs less than");
  }));
