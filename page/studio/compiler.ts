// Asks the compiler, which runs in a worker, so that the page never waits for it.
import { worker as workerCode } from "appell:content";
import type { Answer, Folder, FromWorker, Requests, ToWorker } from "./protocol";

/** A request that a newer one replaces may take this long to end by itself, which keeps the worker's code warm. */
const GRACE_MS = 300;

export const STOPPED = "The run was stopped.";

async function compile(): Promise<WebAssembly.Module> {
  const packed = atob(document.getElementById("compiler")?.textContent ?? "");
  const bytes = new Uint8Array(packed.length);
  for (let i = 0; i < packed.length; ++i) bytes[i] = packed.charCodeAt(i);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return WebAssembly.compile(await new Response(stream).arrayBuffer());
}

const module = compile();
const workerAddress = URL.createObjectURL(new Blob([workerCode], { type: "text/javascript" }));

interface Job {
  kind: keyof Requests;
  request: object;
  folder: Folder;
  settle(answer?: object): void;
}

export class Compiler {
  /** Told whether a request is under way, and what share of a run is done. */
  onProgress: (busy: boolean, share?: number) => void = () => {};
  private worker?: Worker;
  private files?: Folder["files"];
  private running?: Job;
  private waiting?: Job;
  private grace?: number;

  /** The answer; or nothing, if a newer request came before this one could end. */
  ask<Kind extends keyof Requests>(
    kind: Kind,
    request: Requests[Kind],
    folder: Folder,
  ): Promise<Answer<Kind> | undefined> {
    return new Promise((settle) => {
      this.waiting?.settle();
      this.waiting = { kind, request, folder, settle };
      if (this.running) this.grace ??= setTimeout(() => this.finish(undefined, true), GRACE_MS);
      else void this.next();
    });
  }

  isIdle(): boolean {
    return !this.running;
  }

  stop(): void {
    if (this.running) this.finish({ error: STOPPED }, true);
  }

  private finish(answer: object | undefined, dismisses: boolean): void {
    clearTimeout(this.grace);
    if (dismisses) {
      this.worker?.terminate();
      this.worker = this.files = undefined;
    }
    this.running?.settle(answer);
    this.running = this.grace = undefined;
    void this.next();
  }

  private async next(): Promise<void> {
    const job = (this.running = this.waiting);
    this.waiting = undefined;
    this.onProgress(job !== undefined);
    if (!job) return;
    const compiled = await module.catch((fault: unknown) => String(fault));
    if (job !== this.running) return;
    if (typeof compiled === "string")
      return this.finish(
        { error: `error: this browser cannot run the compiler (${compiled})\n  use a newer one` },
        false,
      );
    const worker = (this.worker ??= this.start(compiled));
    const { kind, request, folder } = job;
    const files = folder.files === this.files ? undefined : folder.files;
    this.files = folder.files;
    worker.postMessage({ kind, request, name: folder.name, text: folder.text, files } satisfies ToWorker);
  }

  private start(module: WebAssembly.Module): Worker {
    const worker = new Worker(workerAddress);
    worker.addEventListener("message", ({ data }: MessageEvent<FromWorker>) => {
      if (worker !== this.worker) return;
      if ("progress" in data) this.onProgress(true, data.progress);
      else this.finish(data.answer, data.isBroken);
    });
    worker.postMessage({ module } satisfies ToWorker);
    return worker;
  }
}
