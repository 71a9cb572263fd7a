// `node explore.js MODEL --set NAME=VALUE ...` explores a built-in model in WebAssembly, for `bench/race.py`. It prints
// the layers, and the seconds from the model's text to the answer, in a new instance that has compiled nothing yet.

import { ask } from "./node.js";

const [name, ...flags] = process.argv.slice(2);
const began = performance.now();
const text = ask("gallery", {}).find((entry) => entry.name === name)?.text ?? "";
const settings = flags
  .filter((flag) => flag !== "--set")
  .map((flag) => /** @type {[string, string]} */ (flag.split("=")));
const { layers } = ask("explore", { model: { text, settings } });
console.log(JSON.stringify({ layers, seconds: (performance.now() - began) / 1000 }));
