// Runs the solver off the page's thread.

import { initSync, Session } from "../pkg/play.js";
import type { FromWorker, Request, ToWorker } from "./protocol.js";

const post = (message: FromWorker): void => self.postMessage(message);

function start(module: WebAssembly.Module): (request: Request) => void {
  const { memory } = initSync({ module });
  const session = new Session((progress: string) => post({ progress: JSON.parse(progress) }));
  return (request) => {
    const reply =
      request.ask === "decode" ? session.decode(request.name, request.bytes) : session.ask(JSON.stringify(request));
    post({ reply: JSON.parse(reply), memory: memory.buffer.byteLength });
  };
}

let answer: ((request: Request) => void) | undefined;

self.onmessage = ({ data }: MessageEvent<ToWorker>): void => {
  try {
    if ("ask" in data) answer?.(data);
    else answer = start(data);
  } catch (trap) {
    post({ crash: String(trap) });
  }
};
