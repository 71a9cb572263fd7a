// The page for models, as a player meets it: on a phone, with no wish to see a model.

import assert from "node:assert/strict";
import { test } from "node:test";
import { browser } from "./driver.js";
import { ON_A_PHONE, pick, visit, withText, write } from "./site.js";

const line = async (page) => (await page.texts(".outcome > .spelling .moves"))[0];
const ownLine = (page, text) => page.sees(".hand .moves", new RegExp(`^${text}$`));

async function playByHand(page, name) {
  await pick(page, name);
  await page.press("By hand");
  await page.sees(".headline", "By hand");
  await page.sees(".status", "Took");
}

test("every built-in model is solved, spelt and drawn, and fits a phone in the dark", () =>
  visit(
    "index.html",
    async (page) => {
      await page.sees(".status", "Took");
      const [names, drawn] = [await page.texts("#picker optgroup[label='Built in'] option"), []];
      assert.ok(names.length > 38);
      for (const name of names) {
        await pick(page, name);
        await page.sees(".headline[data-status=found]", "move");
        await page.sees(".choices button");
        for (const part of [".moves", ".choices", ".picture .move"]) await page.lacks(part, /\w\(/);
        await page.lacks(".board", " = ");
        assert.deepEqual(await page.clipped(), [], name);
        assert.ok((await page.box("#fields :is(input, textarea)")).top < 400, name);
        const boards = await page.run(() => [".board svg", ".picture .drawn"].map((part) => shown(part).length > 0));
        assert.equal(boards[0], boards[1], name);
        if (boards[0]) drawn.push(name);
      }
      assert.ok(drawn.length > 32, `${drawn}`);
      // WebKit does not hand a frame's colour scheme on to its page.
      const paper = await page.run(() => getComputedStyle(document.body).backgroundColor);
      if (browser !== "webkit") assert.equal(paper, "rgb(20, 23, 28)");
    },
    ON_A_PHONE,
  ));

test("moves are spelt as cubers write them everywhere, and the answer is one line to copy", () =>
  visit("index.html", async (page) => {
    await pick(page, "cube");
    assert.equal(await line(page), "L' D2 F U' R'");
    await page.press("Copy");
    assert.equal(await page.until(() => window.copied), "L' D2 F U' R'");
    await page.click(".moves span", "D2");
    for (const part of [".caption code", ".moves [aria-current]", ".choices button", ".picture .move.solution"]) {
      await page.sees(part, /^D2$/);
    }
    await page.fill("#parameter-pieces", "DF DR DB DL");
    await page.keys("Enter");
    await page.sees(".headline", "3 moves");

    await pick(page, "sokoban");
    await page.run(() => void Object.defineProperty(navigator, "clipboard", { value: undefined }));
    await page.press("Copy");
    assert.equal(await page.until(() => `${getSelection()}`), "luRUdRRuluLL");
  }));

test("a long answer says how much of it is not listed, and is copied whole", () =>
  visit(withText("state n: 0..=10002 = 0\nmove up { n += 1; spell(n, ' ') }\ngoal n == 10002"), async (page) => {
    const upTo = (last) => Array.from({ length: last }, (_, k) => k + 1).join(" ");
    await page.sees(".spelling", "and then 2 more moves, which Copy takes too");
    await page.press("Copy");
    assert.equal(await page.until(() => window.copied), upTo(10_002));
    assert.equal((await line(page)).trim(), upTo(150));
    await page.press("Show 9,850 more moves");
    assert.equal((await line(page)).trim(), upTo(10_000));
  }));

test("a board has the colours that its model gives, in the steps and in the picture", () =>
  visit("index.html", async (page) => {
    await pick(page, "rush-hour");
    for (const part of [".board", ".picture .start"]) {
      const red = (part) => shown(`${part} [fill="#d92d2d"]`).map((it) => it.parentNode.textContent);
      // The two cells of the red car, and the exit.
      assert.deepEqual(await page.run(red, part), ["A", "", ""]);
    }
    await pick(page, "water-sort");
    await page.sees(".board svg", /123456$/);
  }));

test("the input comes first, with its description and its mistakes, and the model stays folded", () =>
  visit(
    "index.html",
    async (page) => {
      await pick(page, "water-sort");
      await page.lacks(".cm-content");
      await page.sees("#summary", "Water pours only onto its own colour");
      await page.sees("#about-tubes", "Each tube from the bottom up");
      assert.ok((await page.box("#parameter-tubes")).bottom < (await page.box("#solve")).top);
      await page.fill("#parameter-tubes", "AB BA");
      await page.sees("#parameter-tubes + .error", /^every tube is full; write - for each empty one$/);
      await page.keys(" ", "-", "Enter");
      await page.sees(".headline", "3 moves");
      await page.lacks(".error");
      assert.equal(await page.value("#parameter-tubes"), "AB BA -");

      // In a box for several lines, Enter begins one.
      await pick(page, "maze");
      await page.fill("#parameter-map", "S.");
      await page.keys("Enter", ".", "E", "Control+Enter");
      await page.sees(".headline", "2 moves");
    },
    ON_A_PHONE,
  ));

test("a field says that it overrides a default, and does not outlive its model", () =>
  visit("index.html", async (page) => {
    const counting = (top) => `param top = ${top}\nstate n: 0..=99 = 0\nmove up { n += 1 }\ngoal n == top`;
    await write(page, counting(3));
    await page.sees("#parameter-top");
    await page.lacks(".changed");
    await page.fill("#parameter-top", "17");
    await page.sees(".changed");
    await page.keys("Enter");
    await page.sees(".headline", "17 moves");

    await write(page, counting(5));
    await page.press("Solve");
    await page.sees(".headline", "5 moves");
    await page.lacks(".changed");
    await page.press("Bring back mine");
    await page.press("Solve");
    await page.sees(".headline", "17 moves");

    await write(page, "state n: 0..1 = 0\ngoal true");
    await page.lacks("#parameter-top");
    await write(page, counting(5));
    await page.sees("#parameter-top");
    await page.reload();
    await page.sees(".headline", "5 moves");
    await page.fill("#parameter-top", "6");
    await page.press("Default");
    assert.equal(await page.value("#parameter-top"), "5");
  }));

test("three quick clicks on one spot go right three times, and no button moves", () =>
  visit("index.html", async (page) => {
    await pick(page, "sokoban");
    await page.fill("#parameter-map", "#######\n#@ $ .#\n#######");
    await page.press("By hand");
    await page.sees(".headline", "By hand");
    await page.clickSpot(".choices button", /^→r$/, 3);
    await ownLine(page, "rRR");
    await page.sees(".verdict", "This is a goal");

    await playByHand(page, "hanoi");
    const places = () => shown(".choices button").map((it) => `${it.textContent} ${it.offsetLeft} ${it.offsetTop}`);
    for (const move of ["A>C", "A>B", "C>B", "A>C"]) {
      await page.sees(".choices [aria-disabled=false]", move);
      const before = await page.run(places);
      await page.click(".choices button", move);
      await page.sees(".caption", move);
      await page.sees(".hand .row:not([inert])");
      assert.deepEqual((await page.run(places)).slice(0, before.length), before);
    }
    await page.sees(".choices [aria-disabled=true]", "A>B");
  }));

test("arrow keys make the moves that have directions", () =>
  visit("index.html", async (page) => {
    await playByHand(page, "sliding");
    await page.keys("Down", "Right", "Right", "Right");
    await ownLine(page, "6 5 4");
    await page.clickSpot(".board svg > g", /^7$/);
    await page.board("2 3 1", "7 4 5", ". 8 6");

    // Several cars can go up, so the key is for the one that was tapped.
    await playByHand(page, "rush-hour");
    await page.clickSpot(".board svg > g", /^E$/);
    await page.keys("Down");
    await ownLine(page, "E\\+1");

    await write(page, "state n: 0..9 = 4\nmove left { n -= 1 }\nmove right { n += 1 }\ngoal n == 0");
    await page.press("Solve");
    await page.sees(".headline", "4 moves");
    await page.click(".choices button", "→");
    await page.keys("Right");
    await ownLine(page, "right right");
  }));

test("the board and the buttons stay where they are when the picture comes", () =>
  visit("index.html", async (page) => {
    await page.sees(".picture svg");
    await page.run(() => {
      const [stepper, widths] = [document.querySelector(".stepper"), []];
      const measure = () => stepper.offsetWidth > 0 && widths.push(stepper.offsetWidth);
      new MutationObserver(measure).observe(stepper.parentElement, { subtree: true, attributes: true });
      Object.assign(window, { widths });
    });
    await pick(page, "maze");
    await page.sees(".picture svg");
    const widths = await page.run(() => window.widths);
    // The window's scroll bar may come and go.
    assert.ok(widths.length > 1 && Math.max(...widths) - Math.min(...widths) < 20, `${widths}`);
  }));

test("the Limits panel covers nothing, and says what is wrong with a value", () =>
  visit(
    "index.html",
    async (page) => {
      await page.sees(".headline", "16 moves");
      await page.limit("Megabytes", 5000);
      await page.sees(".limits .error", "Megabytes must be a whole number from 1 to 4,000");
      assert.ok((await page.box(".limits")).bottom <= (await page.box(".result")).top);
      assert.deepEqual(await page.clipped(), []);
      await page.press("Limits");
      await page.press("Solve");
      await page.sees(".result .error", "a value under Limits is wrong");
      await page.sees(".limits .error");
    },
    ON_A_PHONE,
  ));

test("a download that fails can be tried again, on every page", async () => {
  const cases = [
    ["index.html", "play_bg.wasm"],
    ["index.html", "worker.js"],
    ["planning.html", "play_bg.wasm"],
    ["contest.html", "play_bg.wasm"],
  ];
  for (const [path, lost] of cases) {
    const retry = async (page) => {
      await page.sees(".result .error", "could not be loaded");
      await page.lacks("#summary", "Loading");
      page.server.change = (_name, bytes) => bytes;
      await page.click(".result button", "Try again");
      await page.sees(".headline", "moves");
      await page.lacks(".result .error");
    };
    await visit(path, retry, { change: (name, bytes) => (name === lost ? undefined : bytes) });
  }
});

test("a block that is typed key by key has one closing brace", () =>
  visit("index.html", async (page) => {
    await write(page, "state n: 0..3 = 0\ngoal n == 2\n");
    await page.keys(..."move up {", "Enter", ..."n += min(1, 2)", "Enter", "}", "Control+Enter");
    await page.sees(".headline", /^2 moves/);
    assert.deepEqual((await page.texts(".cm-line")).slice(2), ["move up {", "  n += min(1, 2)", "}"]);
  }));

test("the manual is served as pages, with its letters right and no dead link", () =>
  visit("index.html", async (page) => {
    await page.click("#source > summary");
    await page.leave(() => page.click("#source a", "Reference"));
    await page.sees("article td code", "'é'");
    await page.lacks("article p", "](");
    const crawl = async () => {
      const [pages, dead] = [new Map(), []];
      const load = async (path) => {
        const reply = await fetch(path);
        return reply.ok ? new DOMParser().parseFromString(await reply.text(), "text/html") : null;
      };
      pages.set("index.html", await load("index.html"));
      // The loop goes on through the pages that it adds.
      for (const [from, source] of pages) {
        for (const link of source?.querySelectorAll("a[href]:not([href^=https]), img") ?? []) {
          const address = link.getAttribute("href") ?? link.getAttribute("src");
          const [path, anchor] = address.replace(/^#/, `${from}#`).split("#");
          if (!pages.has(path)) pages.set(path, await load(path));
          if (!pages.get(path) || (anchor && !pages.get(path).getElementById(anchor))) dead.push(`${from}: ${address}`);
        }
      }
      return { dead, count: pages.size };
    };
    const { dead, count } = await page.run(crawl);
    assert.deepEqual(dead, []);
    assert.ok(count > 20);
  }));
