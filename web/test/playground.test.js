// The page for models, as a visitor uses it.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { fitsPhone, linkTo, openSite, PHONE, pick, press, sees, withText, write } from "./site.js";

const site = await openSite();
after(() => site.close());

const board = (page) => page.locator(".board .line").allTextContents();

const ENDLESS = "state n: 0..9 = 0\nmove spin { while n < 5 { n = 0 } }\ngoal n == 8";

async function limit(page, label, value) {
  await page.locator(".limits").evaluate((details) => details.toggleAttribute("open", true));
  await page.getByLabel(label).fill(String(value));
}

async function stillWorks(page) {
  await pick(page, "hanoi");
  await sees(page, ".headline", "31 moves");
}

test("it opens on a solved example, which can be stepped through and played by keyboard", () =>
  site.visit("index.html", async (page) => {
    await sees(page, ".headline", "16 moves");
    await sees(page, ".picture .current", "start");
    await sees(page, ".few-keyword", "param");
    assert.deepEqual(await board(page), ["2 3 1", "4 5 6", "7 8 ."]);
    await page.keyboard.press("ArrowRight");
    assert.deepEqual(await board(page), ["2 3 1", "4 5 .", "7 8 6"]);
    await sees(page, ".picture .current", "4 5 .");
    await page.locator(".stepper").press("End");
    assert.deepEqual(await board(page), ["1 2 3", "4 5 6", "7 8 ."]);
    await page.keyboard.press("ArrowLeft");
    await page.keyboard.press("ArrowLeft");
    await page.keyboard.press("Space");
    await sees(page, ".caption", "Move 16 of 16");
    await sees(page, ".verdict", "This is a goal");
  }));

const LATTICE = `state at: [0..=1000000; 6] = [0; 6]
move step(i in 0..6, d in [-1, 1]) { at[i] += d }
goal at == [30; 6]
estimate sum(abs(30 - x) for x in at)`;

test("a promise that is not proved gives a best solution, and the least once it is trusted", () =>
  site.visit("index.html", async (page) => {
    await sees(page, ".headline", "16 moves");
    await limit(page, "Megabytes", 8);
    await write(page, LATTICE);
    await page.keyboard.press("Control+Enter");
    await sees(page, ".headline", "180 moves; none has fewer than");
    await sees(page, ".advice", "Trust promises");
    await page.getByLabel("Trust promises").check();
    await page.keyboard.press("Control+Enter");
    await page.locator('.headline[data-status="found"]').waitFor();
    assert.equal(await page.locator(".headline").textContent(), "180 moves");
  }));

test("every built-in model is solved and drawn, and fits a phone in the dark", () =>
  site.visit(
    "index.html",
    async (page) => {
      await sees(page, ".status", "Took");
      const names = await page.locator("#picker option").allTextContents();
      assert.ok(names.length > 37);
      for (const name of names) {
        await pick(page, name);
        await sees(page, ".headline[data-status=found]", "move");
        await page.locator(".picture .current").waitFor();
        assert.ok(await fitsPhone(page), name);
      }
      assert.equal(await page.evaluate(() => getComputedStyle(document.body).backgroundColor), "rgb(20, 23, 28)");
    },
    { ...PHONE, colorScheme: "dark", hasTouch: true },
  ));

test("mistakes are underlined as they are typed, and so is a fault", () =>
  site.visit("index.html", async (page) => {
    await write(page, 'const s = "😀😀" + stpe');
    await sees(page, ".cm-lintRange-error", /^stpe$/);
    await sees(page, "#mistakes", "unknown name `stpe`");
    await write(page, "state n: 0..9 = 0\nmove down { n = 1 / n }\ngoal n == 1");
    await page.locator("#mistakes").waitFor({ state: "hidden" });
    assert.equal(await page.locator(".cm-lintRange-error").count(), 0);
    await page.keyboard.press("ControlOrMeta+Enter");
    await sees(page, ".result .error", "zero");
    await sees(page, ".cm-lintRange-error", /\/|n/);
  }));

test("parameters are fields, a map may be a file, and layers are a chart", () =>
  site.visit("index.html", async (page) => {
    await pick(page, "pancake");
    await page.fill("#parameter-n", "oops");
    await sees(page, "#mistakes", "the value of n");
    await page.fill("#parameter-n", "5");
    await press(page, "Explore");
    await sees(page, ".headline", "120 states within 5 moves, and no more");
    assert.deepEqual(await page.locator(".chart td:nth-child(2)").allTextContents(), [
      "1",
      "4",
      "12",
      "35",
      "48",
      "20",
    ]);

    await pick(page, "sokoban");
    const upload = (buffer) => page.getByLabel("A file for map").setInputFiles({ name: "a.xsb", mimeType: "", buffer });
    await upload(Buffer.from("#@$.#", "utf16le"));
    await sees(page, ".field .error", "a.xsb, line 1");
    await upload(Buffer.from("\ufeff######\r\n#@$ .#\r\n######\r\n", "utf16le"));
    await page.locator("#stale").waitFor();
    assert.equal(await page.inputValue("#parameter-map"), "######\n#@$ .#\n######");
    await press(page, "Solve");
    await sees(page, ".headline", "Cost 2 in 2 moves");
    await page.fill("#parameter-map", "#####\n#$@.#\n#####");
    await press(page, "Solve");
    await sees(page, ".headline", "Unreachable");
  }));

test("moves can be made by hand, and the distance asked", () => {
  const text = "state n: 1..=12 = 1\nmove add { n += 1 }\nmove double { n *= 2 }\ngoal n == 8";
  return site.visit(withText(text), async (page) => {
    const make = async (move, n) => {
      await page.locator(".choices:not([inert])").getByRole("button", { name: move }).click();
      await sees(page, ".board", `n = ${n}`);
    };
    await sees(page, ".headline", "3 moves");
    await make("double", 2);
    await make("add", 3);
    await press(page, "How far is the goal?");
    await sees(page, ".verdict", "2 moves from here: in all 1 more than the best");
    await press(page, "Show the way");
    await sees(page, ".caption", "Move 3 of 4");
    await press(page, "Back to the solution");
    await sees(page, ".moves", /^adddoubledouble$/);

    await press(page, "By hand");
    await sees(page, ".headline", "By hand");
    for (const n of [2, 3]) await make("add", n);
    for (const n of [6, 12]) await make("double", n);
    await sees(page, ".choices", "No move can be made here");
    await press(page, "How far is the goal?");
    await sees(page, ".verdict", "dead end");
  });
});

test("work survives a reload and another model, and a link carries it", async () => {
  let link;
  await site.visit("index.html", async (page) => {
    await pick(page, "my own model");
    await write(page, "param top = 3\nstate n: 0..=99 = 0\nmove é { n += 1 }\ngoal n == top");
    await page.fill("#parameter-top", "17");
    await page.reload();
    await sees(page, ".headline", "17 moves");
    await stillWorks(page);
    await pick(page, "my own model");
    await sees(page, ".headline", "17 moves");
    await press(page, "Share");
    await sees(page, "#notice", "This link holds");
    link = (await page.inputValue("#link")).slice(site.base.length);
    // Someone else's link takes nothing away.
    await page.goto(site.base + withText("state n: 0..1 = 0\ngoal true"));
    await sees(page, ".headline", "0 moves");
    await pick(page, "my own model");
    await sees(page, ".headline", "17 moves");
    page.once("dialog", (dialog) => dialog.accept());
    await press(page, "Reset");
    await sees(page, ".headline", "8 moves");
  });
  await site.visit(link, async (page) => {
    await sees(page, ".headline", "17 moves");
    await page.fill("#parameter-top", "18");
    await page.reload();
    await sees(page, ".headline", "18 moves");
  });
});

test("links and stored work of version 1 open for ever", async () => {
  await site.visit(
    "index.html#1/eJwVyMEKgCAMANBfGbsWoocOCfsS9eBhSJAzckQg_nv0jm-g8qvo8cp3rqDkonTNyiDeGrOTjVLbw1CHLORmlNLyCUKkuGJn1UNKRx8C_rFhSvMDpIMbVg",
    (page) => sees(page, ".headline", "5 moves"),
  );
  await site.visit("contest.html", async (page) => {
    await page.evaluate(() => {
      const text = "param top = 3\\nstate n: 0..=9 = 0\\nmove up { n += 1 }\\ngoal n == top";
      localStorage.setItem("fewest/1/draft/link 2", `{"text":"${text}","settings":[["top","7"]]}`);
      localStorage.setItem("fewest/1/chosen", '"link 2"');
    });
    await page.goto(`${site.base}index.html`);
    await sees(page, ".headline", "7 moves");
  });
});

test("a link's text stays text", () => {
  const tag = "</text></svg><img src=x onerror=document.title=1><script>document.title=1</script>";
  const text = `param words = "a"\nstate n: 0..=1 = 0\nmove m(x in [words]) { n = 1 }\ngoal n == 1\nshow words`;
  return site.visit(linkTo({ text: `${text} # ${tag}`, settings: [["words", tag]] }), async (page) => {
    for (const part of [".board", ".moves", ".choices", ".cm-content"]) await sees(page, part, tag);
    await sees(page, ".picture", "</text></svg><img");
    await write(page, `assert(false, "${tag}")`);
    await sees(page, "#mistakes", tag);
    assert.equal(await page.locator("main script, main img[src]").count(), 0);
    assert.match(await page.title(), /^fewest/);
  });
});

test("both pages lead to the licences of what they bundle", async () => {
  for (const path of ["index.html", "contest.html"]) {
    await site.visit(path, async (page) => {
      const address = await page.getByRole("link", { name: "Licences" }).evaluate((link) => link.href);
      const notices = await (await fetch(address)).text();
      for (const part of ["@codemirror/view", "Marijn Haverbeke", "encoding_rs", "WHATWG"])
        assert.ok(notices.includes(part), part);
    });
  }
});

test("a damaged link says so", async () => {
  const broken = [
    withText("goal true").slice(0, -9),
    linkTo({ text: 5 }),
    "index.html#%",
    withText(" ".repeat(2 << 20)),
  ];
  for (const path of broken) {
    await site.visit(path, async (page) => {
      await sees(page, "#notice", "This link cannot be read");
      await sees(page, ".headline", "16 moves");
    });
  }
});

test("a search shows its progress, can be stopped, and stops when memory runs out", () =>
  site.visit("index.html", async (page) => {
    await pick(page, "cube");
    await press(page, "Explore");
    await sees(page, ".status", /Exploring for .*depth \d, [\d,]+ states/);
    await press(page, "Stop");
    await sees(page, ".status", /Stopped after .*depth \d/);
    await limit(page, "Megabytes", 20);
    await press(page, "Explore");
    await sees(page, ".headline", "Stopped at the memory limit");
    await sees(page, ".chart", "43,239");
    await limit(page, "Megabytes", -1);
    await press(page, "Explore");
    await sees(page, ".result .error", "from 1 to 4,000");
    await limit(page, "Megabytes", 100);
    await stillWorks(page);
  }));

test("an endless loop gets a message", () =>
  site.visit(withText(ENDLESS), async (page) => {
    await sees(page, ".status", "No progress");
    await page.keyboard.press("Escape");
    await sees(page, ".status", "may never end");
    await limit(page, "Seconds", 1);
    await press(page, "Solve");
    await sees(page, ".advice", "may never end");
    await limit(page, "Seconds", 30);
    await stillWorks(page);
  }));

test("so does a trap", () =>
  site.visit(withText(ENDLESS.replace("n < 5", "false")), async (page) => {
    await sees(page, ".status", "Took");
    // The solver reads the clock from deep inside. This one runs a module whose only instruction is `unreachable`.
    for (const worker of page.workers()) {
      await worker.evaluate(() => {
        const bytes = [0, 97, 115, 109, 1, 0, 0, 0, 1, 4, 1, 96, 0, 0, 3, 2, 1, 0, 8, 1, 0, 10, 5, 1, 3, 0, 0, 11];
        performance.now = () => new WebAssembly.Instance(new WebAssembly.Module(new Uint8Array(bytes)));
      });
    }
    await press(page, "Solve");
    await sees(page, ".result .error", /crashed.*RuntimeError/s);
    await stillWorks(page);
  }));

test("the deepest models that load fit a worker's stack, and deeper ones are refused", async () => {
  const nested = (depth, open, inner, close) => open.repeat(depth) + inner + close.repeat(depth);
  const shapes = [
    (depth) => `n = ${nested(depth, "(0 + ", "n + 1", ")")}`,
    (depth) => `n = ${nested(depth, "max(n, ", "n + 1", ")")}`,
    (depth) => `n = n + 1${" + n * 0".repeat(depth)}`,
    (depth) => nested(depth, "if n >= 0 { ", "n += 1", " }"),
    (depth) => nested(depth, "for _ in n..=n { ", "n += 1", " }"),
    (depth) => `n = ${nested(depth >> 2, "sum(", "n + 1", " for _ in n..=n)")}`,
  ];
  await site.visit("index.html", async (page) => {
    for (const shape of shapes) {
      const model = (depth) => withText(`state n: 0..=3000 = 0\nmove up { ${shape(depth)} }\ngoal n == 3000`);
      await page.goto(site.base + model(45));
      await sees(page, ".headline", "3000 moves");
      for (const depth of [90, 96, 5000]) {
        await page.goto(site.base + model(depth));
        await page.reload();
        await sees(page, ".headline, .result .error", depth > 100 ? "too deeply" : /3000 moves|too deeply/);
      }
    }
  });
});

const HARD = `const solved = [i for i in 1..=60]
state pile: arrangement(solved) = [i * 23 % 61 for i in solved]
move flip(k in 2..=60) { reverse(pile[0..k]) }
move trade { swap(pile[0], pile[pile[1] - 1]) }
goal pile == solved`;

test("Stop keeps the best solution, which can be played and shortened", () =>
  site.visit(withText(HARD), async (page) => {
    await sees(page, ".status", /best \d+, none below \d+/);
    await press(page, "Stop");
    await sees(page, ".headline", /^\d+ moves; none has fewer than \d+$/);
    const cost = async () => Number.parseInt(await page.locator(".headline").textContent(), 10);
    const first = await cost();
    await page.locator(".stepper").press("End");
    await sees(page, ".verdict", `This is a goal, at a cost of ${first}`);
    await limit(page, "Seconds", 3);
    await press(page, "Look for a shorter way");
    await page.locator('.headline[data-status="bounded"]').waitFor();
    assert.ok((await cost()) < first);
    await sees(page, ".picture .current", "start");

    await limit(page, "Seconds", 600);
    await page.getByLabel("Aim").selectOption("any");
    await press(page, "Solve");
    await page.locator('.headline[data-status="bounded"]').waitFor();
  }));
