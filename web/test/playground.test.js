// The page for models, as a visitor uses it.

import assert from "node:assert/strict";
import { test } from "node:test";
import { linkTo, pick, visit, withText, write } from "./site.js";

const ENDLESS = "state n: 0..9 = 0\nmove spin { while n < 5 { n = 0 } }\ngoal n == 8";

async function stillWorks(page) {
  await pick(page, "hanoi");
  await page.sees(".headline", "31 moves");
}

test("it opens on a solved example, which can be stepped through and played by keyboard", () =>
  visit("index.html", async (page) => {
    await page.sees(".headline", "16 moves");
    await page.sees(".picture .current", "start");
    await page.board("2 3 1", "4 5 6", "7 8 .");
    await page.keys("Right");
    await page.board("2 3 1", "4 5 .", "7 8 6");
    await page.sees(".picture .current", /^23145786$/);
    await page.focus(".stepper");
    await page.keys("End");
    await page.board("1 2 3", "4 5 6", "7 8 .");
    await page.keys("Left");
    await page.keys("Left");
    await page.keys("Space");
    await page.sees(".caption", "Move 16 of 16");
    await page.sees(".verdict", "This is a goal");
  }));

const LATTICE = `state at: [0..=1000000; 6] = [0; 6]
move step(i in 0..6, d in [-1, 1]) { at[i] += d }
goal at == [30; 6]
estimate sum(abs(30 - x) for x in at)`;

test("a promise that is not proved gives a best solution, and the least once it is trusted", () =>
  visit("index.html", async (page) => {
    await page.sees(".headline", "16 moves");
    await page.limit("Megabytes", 8);
    await write(page, LATTICE);
    await page.keys("Control+Enter");
    await page.sees(".headline", "180 moves; none has fewer than");
    await page.sees(".advice", "Trust promises");
    await page.click("[name=trust]");
    await page.keys("Control+Enter");
    await page.sees('.headline[data-status="found"]');
    assert.deepEqual(await page.texts(".headline"), ["180 moves"]);
  }));

test("mistakes are underlined as they are typed, and so is a fault", () =>
  visit("index.html", async (page) => {
    await write(page, 'const s = "😀😀" + stpe');
    await page.sees(".cm-lintRange-error", /^stpe$/);
    await page.sees("#mistakes", "unknown name `stpe`");
    await page.sees(".few-keyword", "const");
    await write(page, "state n: 0..9 = 0\nmove down { n = 1 / n }\ngoal n == 1");
    await page.lacks("#mistakes");
    assert.deepEqual(await page.texts(".cm-lintRange-error"), []);
    await page.keys("Control+Enter");
    await page.sees(".result .error", "zero");
    await page.sees(".cm-lintRange-error", /\/|n/);
  }));

test("parameters are fields, a map may be a file, and layers are a chart", () =>
  visit("index.html", async (page) => {
    await pick(page, "pancake");
    await page.click(".more summary");
    await page.fill("#parameter-n", "oops");
    await page.sees("#parameter-n + .error", "unknown name `oops`");
    await page.fill("#parameter-n", "5");
    await page.press("Explore");
    await page.sees(".headline", "120 states within 5 moves, and no more");
    assert.deepEqual(await page.texts(".chart td:nth-child(2)"), ["1", "4", "12", "35", "48", "20"]);

    await pick(page, "sokoban");
    const upload = (buffer) => page.upload("A file for map", "a.xsb", buffer);
    await upload(Buffer.from("#@$.#", "utf16le"));
    await page.sees(".field .error", "a.xsb, line 1");
    await upload(Buffer.from("\ufeff######\r\n#@$ .#\r\n######\r\n", "utf16le"));
    await page.sees("#stale");
    assert.equal(await page.value("#parameter-map"), "######\n#@$ .#\n######");
    await page.press("Solve");
    await page.sees(".headline", "Cost 2 in 2 moves");
    await page.fill("#parameter-map", "#####\n#$@.#\n#####");
    await page.press("Solve");
    await page.sees(".headline", "Unreachable");
  }));

test("moves can be made by hand, and the distance asked", () => {
  const text = "state n: 1..=12 = 1\nmove add { n += 1 }\nmove double { n *= 2 }\ngoal n == 8";
  return visit(withText(text), async (page) => {
    const make = async (move, n) => {
      await page.click(".choices button", move);
      await page.sees(".board", `n = ${n}`);
    };
    await page.sees(".headline", "3 moves");
    await make("double", 2);
    await make("add", 3);
    await page.press("How far is the goal?");
    await page.sees(".verdict", "2 moves from here: in all 1 more than the best");
    await page.press("Show the way");
    await page.sees(".caption", "Move 3 of 4");
    await page.press("Back to the solution");
    await page.sees(".moves", /^add double double$/);

    await page.press("By hand");
    await page.sees(".headline", "By hand");
    for (const n of [2, 3]) await make("add", n);
    for (const n of [6, 12]) await make("double", n);
    await page.sees(".choices", "No move can be made here");
    await page.press("How far is the goal?");
    await page.sees(".verdict", "dead end");
  });
});

test("work survives a reload and another model, and a link carries it", async () => {
  let link;
  await visit("index.html", async (page) => {
    await pick(page, "my own model");
    await write(page, "param top = 3\nstate n: 0..=99 = 0\nmove é { n += 1 }\ngoal n == top");
    await page.fill("#parameter-top", "17");
    await page.reload();
    await page.sees(".headline", "17 moves");
    await stillWorks(page);
    await pick(page, "my own model");
    await page.sees(".headline", "17 moves");
    await page.press("Share");
    await page.sees("#notice", "This link holds");
    link = (await page.value("#link")).slice(page.server.base.length);
    // Someone else's link takes nothing away.
    await page.goto(withText("state n: 0..1 = 0\ngoal true"));
    await page.sees(".headline", "0 moves");
    await pick(page, "my own model");
    await page.sees(".headline", "17 moves");
    await page.press("Reset", true);
    await page.sees(".headline", "8 moves");
  });
  await visit(link, async (page) => {
    await page.sees(".headline", "17 moves");
    await page.fill("#parameter-top", "18");
    await page.reload();
    await page.sees(".headline", "18 moves");
  });
});

test("links and stored work of version 1 open for ever", async () => {
  await visit(
    "index.html#1/eJwVyMEKgCAMANBfGbsWoocOCfsS9eBhSJAzckQg_nv0jm-g8qvo8cp3rqDkonTNyiDeGrOTjVLbw1CHLORmlNLyCUKkuGJn1UNKRx8C_rFhSvMDpIMbVg",
    (page) => page.sees(".headline", "5 moves"),
  );
  await visit("contest.html", async (page) => {
    await page.run(() => {
      const text = "param top = 3\\nstate n: 0..=9 = 0\\nmove up { n += 1 }\\ngoal n == top";
      localStorage.setItem("fewest/1/draft/link 2", `{"text":"${text}","settings":[["top","7"]]}`);
      localStorage.setItem("fewest/1/chosen", '"link 2"');
    });
    await page.goto("index.html");
    await page.sees(".headline", "7 moves");
  });
});

test("a link's text stays text", () => {
  const tag = "</text></svg><img src=x onerror=document.title=1><script>document.title=1</script>";
  const text = `param words = "a"\nstate n: 0..=1 = 0\nmove m(x in [words]) { n = 1 }\ngoal n == 1\nshow words`;
  return visit(linkTo({ text: `# ${tag}\n${text}`, settings: [["words", tag]] }), async (page) => {
    await page.click("#source > summary");
    for (const part of [".board", ".moves", ".choices", ".cm-content", "#summary"]) await page.sees(part, tag);
    await page.sees(".picture", "</text></svg><img");
    await write(page, `assert(false, "${tag}")`);
    await page.sees("#mistakes", tag);
    const drawn = `state n: 0..1 = 0\ngoal true\nshow "${tag}"\ndraw(words("${tag}"), "red tile labelled")`;
    await write(page, drawn);
    await page.press("Solve");
    for (const part of [".board svg", ".picture .drawn"]) await page.sees(part, "</text></svg><img");
    assert.deepEqual(await page.texts("main script, main img[src]"), []);
    assert.match(await page.run(() => document.title), /^fewest/);
  });
});

test("both pages lead to the licences of what they bundle", async () => {
  for (const path of ["index.html", "contest.html"]) {
    await visit(path, async (page) => {
      const address = await page.run(() => shown("a", "Licences")[0].href);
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
    await visit(path, async (page) => {
      await page.sees("#notice", "This link cannot be read");
      await page.sees(".headline", "16 moves");
    });
  }
});

test("a search shows its progress, keeps its layers when it is stopped, and stops when memory runs out", () =>
  visit("index.html", async (page) => {
    await pick(page, "cube");
    await page.press("Explore");
    await page.sees(".status", /Exploring for .*depth \d, [\d,]+ states/);
    await page.press("Stop");
    await page.sees(".status", /Stopped after .*depth \d/);
    await page.sees(".headline", /^Stopped, with [\d,]+ states within \d moves$/);
    assert.deepEqual((await page.texts(".chart td:nth-child(2)")).slice(0, 4), ["1", "18", "243", "3,240"]);
    await page.limit("Megabytes", 20);
    await page.press("Explore");
    await page.sees(".headline", "Stopped at the memory limit");
    await page.sees(".chart", "43,239");
    await page.limit("Megabytes", 100);
    await stillWorks(page);
  }));

test("an endless loop gets a message", () =>
  visit(withText(ENDLESS), async (page) => {
    await page.sees(".status", "No progress");
    await page.keys("Escape");
    await page.sees(".status", "may never end");
    await page.limit("Seconds", 1);
    await page.press("Solve");
    await page.sees(".advice", "may never end");
    await page.limit("Seconds", 30);
    await stillWorks(page);
  }));

// The solver reads the clock from deep inside. This one runs a module whose only instruction is `unreachable`.
const TRAP = `self.addEventListener("message", ({ data }) => {
  const bytes = [0, 97, 115, 109, 1, 0, 0, 0, 1, 4, 1, 96, 0, 0, 3, 2, 1, 0, 8, 1, 0, 10, 5, 1, 3, 0, 0, 11];
  if (data.ask === "explore") performance.now = () => new WebAssembly.Instance(new WebAssembly.Module(new Uint8Array(bytes)));
});`;

test("so does a trap", () =>
  visit(
    "index.html",
    async (page) => {
      await page.sees(".status", "Took");
      await page.press("Explore");
      await page.sees(".result .error", /crashed.*RuntimeError/);
      await stillWorks(page);
    },
    { change: (name, bytes) => (name === "worker.js" ? TRAP + bytes : bytes) },
  ));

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
  await visit("index.html", async (page) => {
    for (const shape of shapes) {
      const model = (depth) => withText(`state n: 0..=3000 = 0\nmove up { ${shape(depth)} }\ngoal n == 3000`);
      await page.goto(model(45));
      await page.sees(".headline", "3000 moves");
      for (const depth of [90, 96, 5000]) {
        await page.goto(model(depth));
        await page.reload();
        await page.sees(".headline, .error", depth > 100 ? "too deeply" : /3000 moves|too deeply/);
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
  visit(withText(HARD), async (page) => {
    await page.sees(".status", /best \d+, none below \d+/);
    await page.press("Stop");
    await page.sees(".headline", /^\d+ moves; none has fewer than \d+$/);
    const cost = async () => Number.parseInt((await page.texts(".headline"))[0], 10);
    const first = await cost();
    await page.focus(".stepper");
    await page.keys("End");
    await page.sees(".verdict", `This is a goal, at a cost of ${first}`);
    await page.limit("Seconds", 3);
    await page.press("Look for a shorter way");
    await page.sees('.headline[data-status="bounded"]');
    assert.ok((await cost()) < first);
    await page.sees(".picture .current", "start");

    await page.limit("Seconds", 600);
    await page.choose("[name=aim]", "any");
    await page.press("Solve");
    await page.sees('.headline[data-status="bounded"]');
  }));
