// The page for tasks in PDDL, as a visitor uses it.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { fitsPhone, openSite, PHONE, press, sees } from "./site.js";

const site = await openSite();
after(() => site.close());

async function write(page, file, text) {
  await page.locator(`#${file} .cm-content`).click();
  await page.keyboard.press("ControlOrMeta+a");
  await page.keyboard.insertText(text);
}

const names = (count) => Array.from({ length: count }, (_, k) => `d${k}`);

test("each sample gets its plan, which can be stepped through and copied", () =>
  site.visit("index.html", async (page) => {
    await page.getByRole("link", { name: "Planning" }).click();
    await sees(page, ".headline", "7 moves");
    assert.match(await page.inputValue("#plan"), /^\(ferry goat near far\)\n(\(.*\)\n){6}$/);
    await page.locator(".stepper").press("ArrowRight");
    await sees(page, ".board", "+ (on goat far)");
    await page.selectOption("#picker", "couriers");
    await sees(page, ".headline", "Cost 22 in");
    await page.selectOption("#picker", "rings");
    await sees(page, ".headline", /^\d\d moves$/);
  }));

test("a mistake is underlined in its own file, and work and files survive a reload", () =>
  site.visit(
    "planning.html",
    async (page) => {
      await sees(page, ".headline", "7 moves");
      await write(page, "problem", "(define (problem p) (:domain river) (:init) (:goal (baot near)))");
      assert.ok(await page.locator("#plan-file").isHidden());
      await press(page, "Solve");
      await sees(page, ".error", "did you mean `boat`");
      await sees(page, "#problem .cm-lintRange-error", "baot");
      assert.equal(await page.locator("#domain .cm-lintRange-error").count(), 0);
      const text = "(define (problem p) (:domain river) (:objects <b> - bank) (:init) (:goal (boat <b>)))";
      const buffer = Buffer.from(`\ufeff${text}\r\n`, "utf16le");
      page.once("dialog", (dialog) => dialog.accept());
      await page
        .getByLabel("A file with the problem")
        .setInputFiles({ name: "p.pddl", mimeType: "text/plain", buffer });
      await sees(page, "#problem", "(boat <b>)");
      await page.reload();
      await sees(page, ".headline", "Unreachable");
      assert.ok(await fitsPhone(page));
    },
    PHONE,
  ));

test("Stop keeps the best plan, and the aim any ends with the first", () =>
  site.visit("planning.html", async (page) => {
    await sees(page, ".headline", "7 moves");
    await page.selectOption("#picker", "couriers");
    await sees(page, ".headline", "Cost 22 in");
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
    await press(page, "Solve");
    await sees(page, ".status", "best");
    await press(page, "Stop");
    await sees(page, ".headline", "none costs less than");
    assert.match(await page.inputValue("#plan"), /\(deliver /);
    await page.getByText("Limits", { exact: true }).click();
    await page.getByLabel("Aim").selectOption("any");
    await press(page, "Solve");
    await sees(page, ".headline[data-status=bounded]", "none costs less than");
  }));
