// No edit is lost without a question, whatever other tabs do.

import assert from "node:assert/strict";
import { test } from "node:test";
import { pick, visit, withText, write } from "./site.js";

const counting = (to) => `state n: 0..=99 = 0\nmove up { n += 1 }\ngoal n == ${to}`;
const yours = (page) => page.texts("optgroup[label=Yours] option");

async function tabBeside(page, path) {
  const tab = await page.beside(path);
  await tab.sees(".headline", "move");
  return tab;
}

async function reloadsOnto(page, name, moves) {
  await page.reload();
  await page.sees(".headline", new RegExp(`^${moves} moves`));
  assert.equal(await page.value("#picker"), name);
}

/** Another tab hears of a change a moment later. */
const hears = (page, text) => page.until((text) => JSON.stringify(localStorage).includes(text), text);

test("two links in two tabs stay two models", () =>
  visit(withText(counting(2)), async (first) => {
    await first.sees(".headline", "2 moves");
    const second = await tabBeside(first, withText(counting(3)));
    await write(first, counting(12));
    await write(second, counting(13));
    await reloadsOnto(first, "link 1", 12);
    await reloadsOnto(second, "link 2", 13);
  }));

test("a link is kept unedited, once, and Reset brings back what it held", () =>
  visit(withText(counting(2)), async (page) => {
    await page.sees(".headline", "2 moves");
    await reloadsOnto(page, "link 1", 2);
    await pick(page, "hanoi");
    await reloadsOnto(page, "hanoi", 31);
    assert.deepEqual(await yours(page), ["my own model", "link 1"]);
    await pick(page, "link 1");
    await write(page, counting(7));
    await reloadsOnto(page, "link 1", 7);
    await page.press("Reset", true);
    await reloadsOnto(page, "link 1", 2);
  }));

test("of two tabs on one model, each keeps what it has typed", () =>
  visit("index.html", async (first) => {
    await first.sees(".headline", "16 moves");
    const second = await tabBeside(first, "index.html");
    await write(first, counting(4));
    await hears(second, "n == 4");
    await write(second, counting(5));
    await second.sees("#notice", "Another tab has changed “sliding”");
    await reloadsOnto(second, "sliding (2)", 5);
    await reloadsOnto(first, "sliding", 4);

    // A tab that goes on from the first one's text takes its name, but not its work.
    const third = await tabBeside(first, "index.html");
    await pick(third, "sliding");
    await write(third, counting(6));
    await hears(first, "n == 6");
    await reloadsOnto(first, "sliding (3)", 4);
    await reloadsOnto(third, "sliding", 6);
  }));

test("Reset leaves the changes that it has not shown", () =>
  visit("index.html", async (first) => {
    await write(first, counting(4));
    const second = await tabBeside(first, "index.html");
    await write(second, counting(5));
    await second.close();
    await hears(first, "n == 5");
    await first.press("Reset", true);
    await first.sees("#notice", "changes of another tab");
    await reloadsOnto(first, "sliding", 5);
  }));

test("models of one's own have names, and go only after a question", () =>
  visit("index.html", async (page) => {
    await page.sees(".headline", "16 moves");
    await page.press("New", "hanoi", "<b>steps</b>");
    await write(page, counting(9));
    await page.press("Save as", "more steps");
    await write(page, counting(10));
    await page.press("Delete", false);
    await reloadsOnto(page, "more steps", 10);
    await page.press("Delete", true);
    assert.deepEqual(await yours(page), ["my own model", "<b>steps</b>"]);
    await pick(page, "<b>steps</b>");
    await reloadsOnto(page, "<b>steps</b>", 9);

    await pick(page, "maze");
    await page.fill("#parameter-map", "S..E");
    await page.press("Default", false);
    await reloadsOnto(page, "maze", 3);
  }));

test("what is typed while the solver loads is kept, and so is the link", () =>
  visit("manual.html", async (page) => {
    let release;
    const held = new Promise((resolve) => {
      release = resolve;
    });
    page.server.change = (name, bytes) => (name.endsWith(".wasm") ? held.then(() => bytes) : bytes);
    await page.goto(withText(counting(2)));
    await page.click("#source > summary");
    await page.fill(".cm-content", counting(8));
    await page.sees("#summary", "Loading");
    release();
    await page.sees("#notice", "link 1");
    await reloadsOnto(page, "untitled", 8);
    await pick(page, "link 1");
    await page.sees(".headline", "2 moves");
  }));

test("work that the browser will not store is not left without a question", () =>
  visit("index.html", async (page) => {
    await page.run(() => {
      Storage.prototype.setItem = () => {
        throw new DOMException("full", "QuotaExceededError");
      };
    });
    await write(page, counting(4));
    await page.sees("#notice", "will be lost with this tab");
    await pick(page, "hanoi");
    await pick(page, "sliding");
    await page.sees(".headline", /^4 moves/);
    const isLeftFreely = () => dispatchEvent(new Event("beforeunload", { cancelable: true }));
    assert.equal(await page.run(isLeftFreely), false);
    await page.press("Reset", true);
    assert.equal(await page.run(isLeftFreely), true);
  }));

test("two tabs on the contest page keep their own work, and that of version 1 opens", () =>
  visit("index.html", async (first) => {
    await first.run(() => {
      const work = { input: "6 12\n0 0", from: "10", to: "91", alphabet: "", format: "uva-11730" };
      localStorage.setItem("fewest/1/contest/number-transformation", JSON.stringify(work));
      localStorage.setItem("fewest/1/problem", '"number-transformation"');
    });
    await first.goto("contest.html");
    await first.sees(".headline", "10 moves");
    const second = await tabBeside(first, "contest.html");
    await first.fill("#input .cm-content", "6 13\n0 0");
    await hears(second, "6 13");
    await second.fill("#to", "12");
    for (const [page, name, input, to] of [
      [first, "number-transformation", "6 13\n0 0", "91"],
      [second, "number-transformation (2)", "6 12\n0 0", "12"],
    ]) {
      await page.reload();
      await page.sees(".headline", "move");
      const values = [
        await page.value("#problem"),
        (await page.texts("#input .cm-line")).join("\n"),
        await page.value("#to"),
      ];
      assert.deepEqual(values, [name, input, to]);
    }
  }));
