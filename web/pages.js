// Writes the site's HTML into `dist`: the pages in `pages`, and the project's Markdown as the manual, in one template.

import { copyFileSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { posix } from "node:path";
import { Marked } from "marked";

/** @param {string} path From the root of the repository. */
const inProject = (path) => new URL(`../${path}`, import.meta.url);

/** @param {string} path */
const read = (path) => readFileSync(inProject(path), "utf8");

/** Each with its file, its script, its name in the navigation, and its title. */
const PAGES = [
  { file: "index.html", script: "playground", name: "Puzzles", title: "the shortest solution of your puzzle" },
  { file: "planning.html", script: "planning", name: "Planning", title: "cheapest plans for tasks in PDDL" },
  { file: "contest.html", script: "contest", name: "Contests", title: "Rainy Day and Number Transformation" },
];

const docs = readdirSync(inProject("docs")).filter((name) => name.endsWith(".md"));

/** The page of each file of the manual. */
const MANUAL = new Map([
  ["README.md", "manual.html"],
  ["CHANGELOG.md", "manual-changelog.html"],
  ["ARCHITECTURE.md", "manual-architecture.html"],
  ...docs.map((name) => /** @type {const} */ ([`docs/${name}`, `manual-${name.replace(/md$/, "html")}`])),
]);

/**
 * @param {string} file
 * @param {{ title: string, main: string, script?: string }} parts
 */
function write(file, { title, main, script }) {
  const links = [...PAGES, { file: "manual.html", name: "Manual" }].map(
    (page) => `<a href="${page.file}"${page.file === file ? ' aria-current="page"' : ""}>${page.name}</a>`,
  );
  const noScript = '<noscript><p class="notice">The solver runs in your browser, and needs JavaScript.</p></noscript>';
  /** @type {Record<string, string>} */
  const parts = {
    title,
    main: script ? `${noScript}\n${main}` : main,
    script: script ? `<script type="module" src="${script}.js"></script>` : "",
    navigation: links.join(" "),
  };
  const html = read("web/pages/template.html").replace(/\{(\w+)\}/g, (_, name) => parts[name] ?? "");
  writeFileSync(inProject(`web/dist/${file}`), html);
}

/**
 * Headings get the anchors that they have on a forge. A link to a file that the site lacks is left as its text.
 * @param {string} source
 */
function render(source) {
  /** @param {string} href */
  const target = (href) => posix.join(posix.dirname(source), href);
  return new Marked({
    async: false,
    renderer: {
      heading({ tokens, depth, text }) {
        const anchor = text.toLowerCase().replace(/[^\p{L}\p{N} _-]/gu, "");
        return `<h${depth} id="${anchor.replaceAll(" ", "-")}">${this.parser.parseInline(tokens)}</h${depth}>\n`;
      },
      link({ href, tokens }) {
        const [path = "", anchor] = href.split("#");
        if (path === "" || path.startsWith("https://")) return false;
        const [page, text] = [MANUAL.get(target(path)), this.parser.parseInline(tokens)];
        return page ? `<a href="${page}${anchor ? `#${anchor}` : ""}">${text}</a>` : text;
      },
      image(image) {
        const name = posix.basename(image.href);
        copyFileSync(inProject(target(image.href)), inProject(`web/dist/${name}`));
        image.href = name;
        return false;
      },
    },
  }).parse(read(source));
}

for (const { file, script, title } of PAGES) write(file, { title, script, main: read(`web/pages/${file}`) });
for (const [source, file] of MANUAL) {
  const title = /^# (.*)/.exec(read(source))?.[1]?.replaceAll("`", "") ?? "";
  write(file, { title: title === "fewest" ? "the manual" : title, main: `<article>${render(source)}</article>` });
}
