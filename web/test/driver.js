// Starts the browser that BROWSER names, by default Chromium, and speaks WebDriver to it on loopback.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";

const QUIET = ["--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update"];

/** Each with the command of its driver, which must be on the path, and what is asked of that. */
const BROWSERS = {
  chromium: {
    command: ["chromedriver"],
    // It does not start as root with its sandbox.
    wishes: {
      "goog:chromeOptions": { args: ["--headless", ...QUIET, ...(process.getuid?.() === 0 ? ["--no-sandbox"] : [])] },
    },
  },
  firefox: { command: ["geckodriver"], wishes: { "moz:firefoxOptions": { args: ["-headless"] } } },
  // It has no headless mode.
  webkit: {
    command: ["xvfb-run", "-a", "-s", "-screen 0 1500x1100x24", "WebKitWebDriver", "--host=127.0.0.1"],
    wishes: {},
  },
};

export const browser = process.env.BROWSER || "chromium";

/** Milliseconds until something is taken never to happen. */
const PATIENCE = Number(process.env.PATIENCE ?? 60_000);

/** Tries until the result is truthy, and gives that. `describe` says what was waited for in vain. */
export async function until(attempt, describe = () => attempt.toString()) {
  // Asking takes the processor from the page, so a long wait asks seldom.
  for (const began = Date.now(); ; await sleep(Math.min(250, 25 + (Date.now() - began) / 4))) {
    const result = await attempt();
    if (result) return result;
    if (Date.now() - began > PATIENCE) assert.fail(`waited in vain for ${await describe()}`);
  }
}

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await new Promise((closed) => server.close(closed));
  return port;
}

/** Gives `call(method, path, body)` for the commands of a new session, and `close`. */
export async function openBrowser() {
  const { command, wishes } = BROWSERS[browser] ?? assert.fail(`BROWSER must be one of ${Object.keys(BROWSERS)}`);
  const port = await freePort();
  const driver = spawn(command[0], [...command.slice(1), `--port=${port}`], { stdio: "ignore", detached: true });
  await once(driver, "spawn");
  driver.unref();
  process.on("exit", () => process.kill(-driver.pid));
  const send = async (method, path, body) => {
    const reply = await fetch(`http://127.0.0.1:${port}${path}`, {
      method,
      headers: { "content-type": "application/json" },
      body: body && JSON.stringify(body),
      signal: AbortSignal.timeout(PATIENCE),
    });
    const { value } = await reply.json();
    if (!reply.ok) throw Object.assign(new Error(`${value.error}: ${value.message}`), { kind: value.error });
    return value;
  };
  await until(() => send("GET", "/status").catch(() => false));
  const { sessionId } = await send("POST", "/session", { capabilities: { alwaysMatch: wishes } });
  const call = (method, path, body) => send(method, `/session/${sessionId}${path}`, body);
  await call("POST", "/window/rect", { width: 1400, height: 1000 });
  return { call, close: () => call("DELETE", "") };
}
