// The page for the contest problems, as a visitor uses it.

import assert from "node:assert/strict";
import { test } from "node:test";
import { ON_A_PHONE, visit } from "./site.js";

async function answer(page, input) {
  await page.fill("#input .cm-content", input);
  await page.press("Answer");
  await page.sees("#judge-messages .status", "Took");
  return page.value("#output");
}

test("Rainy Day: a judge's input gets its output, and one case its moves and picture", () =>
  visit("index.html", async (page) => {
    await page.leave(() => page.click("nav a", "Contests"));
    await page.sees(".headline", "4 moves");
    assert.equal(await answer(page, "2222\n1111\n\n123\n321\n"), "1\n2\n");
    await page.fill("#from", "abababab");
    await page.fill("#to", "babababa ");
    await page.keys("Enter");
    await page.sees("#case-result .error", "alphabet");
    await page.fill("#alphabet", "a-c");
    await page.press("Solve");
    await page.sees(".headline", "3 moves");
    await page.sees(".picture", "babababa");
    await page.focus(".stepper");
    await page.keys("End");
    await page.sees(".board", "babababa");
    await page.reload();
    await page.sees(".headline", "3 moves");
  }));

test("Number Transformation: the same in both formats, and answers before a mistake are kept", () =>
  visit(
    "contest.html",
    async (page) => {
      await page.sees(".headline", "moves");
      await page.choose("#problem", "number-transformation");
      assert.equal(await answer(page, "3\n6 12\n6 13\nsix 7"), "Case 1: 2\nCase 2: -1\n");
      await page.sees("#judge-messages .error", "line 4");
      await page.choose("#format", "uva-11730");
      const buffer = Buffer.from("\ufeff10\t91\r\n0 0\r\n\x1a", "utf16le");
      await page.expect(true);
      await page.upload("A file of input", "in.txt", buffer);
      await page.until(() => document.getElementById("output").value === "Case 1: 10\n");
      for (const [to, part, text] of [
        ["12", ".moves", /^\+3 \+3$/],
        ["13", ".headline", "Unreachable"],
        ["1e3", "#case-result .error", "whole number"],
        ["1000000000000", ".headline", "memory limit"],
      ]) {
        await page.fill("#to", to);
        await page.press("Solve");
        await page.sees(part, text);
      }
      assert.deepEqual(await page.clipped(), []);
    },
    ON_A_PHONE,
  ));

test("stopping a judge keeps the answers so far", () =>
  visit("contest.html", async (page) => {
    await page.sees(".headline", "moves");
    await page.choose("#problem", "number-transformation");
    await page.fill("#input .cm-content", "3\n6 12\n6 13\n6 600000000\n");
    await page.press("Answer");
    await page.sees("#judge-messages .status", /Answering for 0\.[4-9]|Answering for [1-9]/);
    await page.press("Stop");
    await page.until(() => document.getElementById("output").value === "Case 1: 2\nCase 2: -1\n");
  }));

test("the input has numbered lines and a way back to the sample, and all places count from 1", () =>
  visit("contest.html", async (page) => {
    await page.sees("#judge-messages .status", "Took");
    const sample = await page.value("#output");
    assert.equal(await answer(page, "12\n21\n1x\n11"), "2\n");
    await page.sees("#judge-messages .error", /line 3.*'x' at place 2/);
    await page.sees("#input .cm-lineNumbers .cm-gutterElement", /^4$/);
    await page.sees("#input .cm-lintRange-error", /^1x$/);
    await page.press("Sample", true);
    await page.until((sample) => document.getElementById("output").value === sample, sample);

    await page.fill("#from", "1x");
    await page.fill("#to", "11");
    await page.press("Solve");
    await page.sees("#case-result .error", "'x' at place 2");
    await page.fill("#from", "121");
    await page.fill("#to", "321");
    await page.press("Solve");
    await page.sees(".moves", /^place 1 to 3$/);

    await page.choose("#problem", "number-transformation");
    await page.choose("#format", "uva-11730");
    await page.sees("#input .cm-line", /^0 0$/);
    await page.until(() => document.getElementById("output").value.startsWith("Case 1: 2"));
    await answer(page, "6 12\n".repeat(50));
    await page.sees("label[for=output]", "50 lines");
  }));

test("on a phone a figure, a format's name and the changed digit of a long text are all on show", () =>
  visit(
    "contest.html",
    async (page) => {
      const text = "123456".repeat(19).slice(0, 110);
      await page.fill("#from", text);
      await page.fill("#to", `${text.slice(0, 109)}6`);
      await page.press("Solve");
      await page.sees(".picture .goal", "5616");
      await page.click(".moves span");
      const [mark, board] = [await page.box(".board mark", "6"), await page.box(".board")];
      assert.ok(mark.right < board.right && mark.bottom < board.bottom && board.right <= 360);
      assert.deepEqual(await page.clipped(), []);

      await page.choose("#problem", "number-transformation");
      await page.fill("#to", "12");
      await page.press("Solve");
      const [goal, picture] = [await page.box(".picture .goal", "12"), await page.box(".picture")];
      assert.ok(goal.right < picture.right && goal.bottom < picture.bottom);
      // Its letters are of 13 pixels, and must stay large enough to read.
      const scale = () => document.querySelector(".picture > svg").getScreenCTM().a;
      assert.ok((await page.run(scale)) > 0.6);
      assert.deepEqual(await page.clipped(), []);
      const isNarrowed = (select) => {
        const free = Object.assign(select.cloneNode(true), { style: "position: absolute; max-width: none" });
        const width = document.body.appendChild(free).offsetWidth;
        free.remove();
        return select.offsetWidth < width;
      };
      for (const id of ["#format", "#problem"])
        assert.equal(await page.run(isNarrowed, await page.sees(id)), false, id);
    },
    ON_A_PHONE,
  ));

test("a bad limit is shown, also from a panel that has been closed", () =>
  visit("contest.html", async (page) => {
    await page.sees(".headline", "4 moves");
    await page.limit("Seconds", 0, "#case");
    await page.sees("#case .limits .error", "Seconds must be a whole number from 1 to 86,400");
    await page.click("#case .toggle");
    await page.press("Solve");
    await page.sees("#case-result .error", "a value under Limits is wrong");
    await page.limit("Seconds", 5, "#case");
    await page.press("Solve");
    await page.sees(".headline", "4 moves");
    await page.lacks(".error");
  }));
