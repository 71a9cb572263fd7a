// The random tests of `fewest-rules`, built for WebAssembly by `web/check`. FEWEST_SEEDS=0..100000 tries other models.

import { readFileSync } from "node:fs";
import { test } from "node:test";

const folder = new URL("../../target/wasm/random/", import.meta.url);
const module = new WebAssembly.Module(readFileSync(new URL("random_bg.wasm", folder)));

/** A failure spoils an instance, so each test has its own. */
async function instance(name) {
  const loaded = await import(new URL(`random.js?${name}`, folder));
  loaded.initSync({ module });
  return loaded;
}

for (const [place, name] of (await instance("names")).names().entries()) {
  test(name.split("::").at(-1).replaceAll("_", " "), async () => (await instance(place)).run(place));
}
