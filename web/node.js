// The playground's solver in Node, for the tests and for `bench/race.py`.

import { readFileSync } from "node:fs";
import { initSync, Session } from "./pkg/play.js";

initSync({ module: readFileSync(new URL("pkg/play_bg.wasm", import.meta.url)) });
const session = new Session(() => {});

/**
 * A refusal is thrown, as the `cause` of an error.
 * @template {keyof import("./src/protocol.js").Requests} Name
 * @param {Name} name
 * @param {import("./src/protocol.js").Requests[Name][0] & Partial<import("./src/protocol.js").Limits>} fields
 * @returns {import("./src/protocol.js").Requests[Name][1]}
 */
export function ask(name, fields) {
  const { value, error } = JSON.parse(
    session.ask(JSON.stringify({ ask: name, seconds: 600, megabytes: 2048, ...fields })),
  );
  if (error) throw new Error(error.message, { cause: error });
  return value;
}
