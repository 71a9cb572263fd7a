// Serves `dist` from a folder on loopback, as any file server would, and opens it in a browser.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { basename, extname } from "node:path";
import { text as textOf } from "node:stream/consumers";
import { after } from "node:test";
import { deflateSync } from "node:zlib";
import { openBrowser } from "./driver.js";
import { Page } from "./page.js";

const TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml" };

/** A phone of 360 by 740 pixels, in the dark. */
const PHONE = `<!doctype html><body style="margin: 0">
<iframe style="width: 360px; height: 740px; border: 0; color-scheme: dark" src="site/PATH"></iframe>`;

/** A site of its own, so that nothing is stored for it. `change(name, bytes)` may hold, edit or lose a file. */
async function serve() {
  const site = { troubles: [], pages: new Set(), change: (_name, bytes) => bytes };
  const find = async (request) => {
    const { url } = request;
    if (url === "/trouble") return [".txt", `${site.troubles.push(await textOf(request))}`];
    if (url === "/probe.js") return [".js", await readFile(new URL("probe.js", import.meta.url))];
    if (url.startsWith("/phone?")) return [".html", PHONE.replace("PATH", url.slice("/phone?".length))];
    const file = new URL(`../dist/${basename(url)}`, import.meta.url);
    const bytes = url.startsWith("/site/") ? await readFile(file).catch(() => undefined) : undefined;
    if (!bytes && url !== "/favicon.ico") site.troubles.push(`a request for ${url}`);
    const isPage = bytes && url.endsWith(".html");
    const probed = isPage ? `${bytes}`.replace("<title>", '<script src="/probe.js"></script><title>') : bytes;
    return [extname(url), await site.change(basename(url), probed)];
  };
  const server = createServer(async (request, response) => {
    const [extension, body] = await find(request);
    const headers = { "content-type": TYPES[extension] ?? "application/octet-stream", "cache-control": "no-store" };
    response.writeHead(body ? 200 : 404, headers).end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const origin = `http://127.0.0.1:${server.address().port}`;
  return Object.assign(site, { origin, base: `${origin}/site/`, close: () => server.close().closeAllConnections() });
}

const browser = await openBrowser();
after(() => browser.close());

/** Runs `work` as a new visitor. Any error in the page, or request for anything else than the site, fails it. */
export async function visit(path, work, { change, ...options } = {}) {
  const site = await serve();
  site.change = change ?? site.change;
  try {
    await work(await Page.open(browser.call, site, path, options));
    assert.deepEqual(site.troubles, []);
  } finally {
    for (const page of site.pages) await page.close();
    site.close();
  }
}

export const ON_A_PHONE = { isPhone: true };

export const linkTo = (draft) => `index.html#1/${deflateSync(JSON.stringify(draft)).toString("base64url")}`;
export const withText = (text) => linkTo({ text, settings: [] });

/** Chooses a model, and waits for its answer. */
export async function pick(page, name) {
  await page.sees(".status[aria-busy=false]");
  await page.choose("#picker", name);
  await page.sees(".status[aria-busy=false]");
}

/** Opens the editor, and replaces the model. */
export async function write(page, text) {
  await page.sees(".status[aria-busy=false]");
  if (await page.run(() => !document.getElementById("source").open)) await page.click("#source > summary");
  await page.fill(".cm-content", text);
}
