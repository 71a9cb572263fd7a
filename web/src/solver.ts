// A worker with the solver in it. Whatever goes wrong in there, the next request gets a new one.

import type { FromWorker, Limits, Mistake, Progress, Refusal, Reply, Requests } from "./protocol.js";

/** A request that is no longer wanted may take so many milliseconds to finish, which saves starting a worker. */
const GRACE = 250;

/** The solver heeds its time limit itself. This many seconds later it is taken to be stuck. */
const OVERDUE = 5;

/** WebAssembly never gives memory back, so a worker that has grown past this is not kept. */
const KEPT_BYTES = 128 << 20;

/** For the visitor to read. */
export class Failure extends Error {
  readonly mistakes: Mistake[];
  readonly reason: string | null;

  constructor(message: string, { mistakes = [], reason = null }: Partial<Refusal> = {}) {
    super(message);
    this.mistakes = mistakes;
    this.reason = reason;
  }
}

/** A part of the solver has not come from the server, and may at another try. */
export class Unloaded extends Failure {
  constructor(cause: unknown) {
    super(`The solver could not be loaded. It needs a connection, and a browser of 2023 or later.\n${cause}`);
  }
}

/** The request was stopped, or a later one has taken its place. */
export class Dropped extends Error {}

let compiled: Promise<WebAssembly.Module> | undefined;

async function compile(): Promise<WebAssembly.Module> {
  try {
    const response = await fetch(new URL("play_bg.wasm", import.meta.url));
    if (!response.ok) throw new Error(`the server has answered ${response.status}`);
    // Not streamed, since that depends on the type that the file server names.
    return await WebAssembly.compile(await response.arrayBuffer());
  } catch (cause) {
    compiled = undefined;
    throw new Unloaded(cause);
  }
}

function crashed(cause: string): Failure {
  const message = `The solver crashed, perhaps for lack of memory, and has been started anew. Your work is safe.`;
  return new Failure(`${message}\n${cause}`);
}

export class Solver {
  #worker: Worker | undefined;
  #memory = 0;
  #turn = 0;
  #running: Promise<unknown> | undefined;
  #abandon: (error: Error) => void = () => {};

  /** Only the latest request gets its reply; any other ends in `Dropped`. */
  async ask<Name extends keyof Requests>(
    ask: Name,
    fields: Requests[Name][0],
    limits: Limits,
    watch?: (progress: Progress) => void,
  ): Promise<Requests[Name][1]> {
    const turn = ++this.#turn;
    const needTurn = (): void => {
      if (turn !== this.#turn) throw new Dropped();
    };
    compiled ??= compile();
    const module = await compiled;
    if (this.#running) {
      const timer = setTimeout(() => this.close(), GRACE);
      await this.#running;
      clearTimeout(timer);
    }
    needTurn();
    const replied = this.#send(module, { ask, ...fields, ...limits }, (progress) => {
      if (turn === this.#turn) watch?.(progress);
    });
    const overdue = (): void => this.#end(new Failure("stopped at the time limit", { reason: "timeout" }));
    const timer = setTimeout(overdue, 1000 * (limits.seconds + OVERDUE));
    const settle = (): void => {
      clearTimeout(timer);
      this.#running = undefined;
    };
    this.#running = replied.then(settle, settle);
    const reply = await replied.finally(needTurn);
    if ("error" in reply) throw new Failure(reply.error.message, reply.error);
    return reply.value as Requests[Name][1];
  }

  /** Drops any request at once. */
  stop(): void {
    this.#turn++;
    if (this.#running) this.close();
  }

  /** Gives memory back if much was taken. The last report goes with it. */
  release(): void {
    if (this.#memory > KEPT_BYTES && !this.#running) this.close();
  }

  close(): void {
    this.#end(new Dropped());
  }

  #send(module: WebAssembly.Module, request: object, watch: (progress: Progress) => void): Promise<Reply> {
    return new Promise((resolve, reject) => {
      if (!this.#worker) {
        this.#worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
        this.#worker.postMessage(module);
      }
      this.#abandon = reject;
      this.#worker.onerror = (event) => {
        event.preventDefault();
        // The worker catches whatever goes wrong once it runs.
        this.#end(new Unloaded(event.message ?? "its worker did not start"));
      };
      this.#worker.onmessage = ({ data }: MessageEvent<FromWorker>) => {
        if ("progress" in data) return watch(data.progress);
        if ("crash" in data) return this.#end(crashed(data.crash));
        this.#memory = data.memory;
        resolve(data.reply);
      };
      this.#worker.postMessage(request);
    });
  }

  #end(error: Error): void {
    this.#worker?.terminate();
    this.#worker = undefined;
    this.#memory = 0;
    this.#abandon(error);
  }
}

/** The largest file that is read, as for the command. */
const LARGEST_FILE = 256 << 20;

/** The text of a file, however it was saved, less its final line breaks. */
export async function readFile(file: File): Promise<string> {
  if (file.size > LARGEST_FILE) throw new Failure(`${file.name} is larger than the limit of 256 MiB`);
  const [bytes, reader] = [new Uint8Array(await file.arrayBuffer()), new Solver()];
  try {
    const text = await reader.ask("decode", { name: file.name, bytes }, { seconds: 60, megabytes: 1024 });
    let end = text.length;
    while (text[end - 1] === "\n") end--;
    return text.slice(0, end);
  } finally {
    reader.close();
  }
}
