// What the studio asks of the compiler, and what comes back. src/studio/bridge.cpp is the other side.
import type { Page, Working } from "../src/data";

/** A parameter, an input or an initial value. */
export interface Knob {
  name: string;
  /** In SI. */
  value: number;
  /** 0 if nothing states it, and −1 if an included file or a component does. */
  line: number;
  /** The unit that it is written in, which may be empty, and the size of that in SI. */
  unit: string;
  factor: number;
}

export interface Requests {
  /** As the command line does it. */
  command: { words: string[] };
  /** While `moving` names the same knob and nothing else changes, the model is not compiled again. */
  run: { set: string[]; until: number; moving?: { name: string; value: number } };
  derive: { method: string; steps: boolean };
  /** The text of one of the folder's files, in whatever encoding it was saved. */
  decode: { file: string };
}

export interface Answers {
  /** With the files that it wrote. */
  command: { status: number; out: string; err: string; files: Record<string, Uint8Array<ArrayBuffer>> };
  /** There are no knobs if the text cannot be read, and there is no page if the run cannot start. */
  run: { knobs?: Knob[]; methods?: string[]; notes: string[]; page?: Page };
  derive: { working: Working };
  decode: { text: string };
}

/** What took the place of an answer, or stands beside a part of one. */
export type Answer<Kind extends keyof Answers> = Partial<Answers[Kind]> & { error?: string };

/** A model, and the tables, meshes, robots and included files beside it. */
export interface Folder {
  name: string;
  text: string;
  files: ReadonlyMap<string, Uint8Array<ArrayBuffer>>;
}

export type ToWorker =
  | { module: WebAssembly.Module }
  /** `files` come only when they have changed. */
  | { kind: keyof Requests; request: object; name: string; text: string; files?: Folder["files"] };

export type FromWorker = { progress: number } | { answer: object; isBroken: boolean };
