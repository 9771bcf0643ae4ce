// The compiler's own thread. It keeps the model's files in a folder in memory, and answers one request at a time.
import create, { type Instance } from "appell:compiler";
import type { FromWorker, ToWorker } from "./protocol";

const FOLDER = "/model";
/** What a command prints past this many bytes is dropped. */
const MOST_PRINTED = 4_000_000;

class Stream {
  private bytes: number[] = [];
  readonly put = (byte: number): void => void (this.bytes.length < MOST_PRINTED && this.bytes.push(byte));

  take(): string {
    const cut = this.bytes.length >= MOST_PRINTED ? "\n… The rest is left out." : "";
    const text = new TextDecoder().decode(new Uint8Array(this.bytes));
    this.bytes = [];
    return text + cut;
  }
}

const [out, err] = [new Stream(), new Stream()];
const reply = (message: FromWorker): void => postMessage(message);
let loading: Promise<Instance>;
let given = new Set<string>();
/** Counts the changes of the files, so that the compiler knows when to read them again. */
let revision = 0;

function load(module: WebAssembly.Module): Promise<Instance> {
  return create({
    instantiateWasm: (imports, take) => take(new WebAssembly.Instance(module, imports)),
    preRun: [
      ({ FS }) => {
        FS.init(() => null, out.put, err.put);
        FS.mkdirTree(FOLDER);
        FS.chdir(FOLDER);
      },
    ],
    onProgress: (progress) => reply({ progress }),
    printErr: () => {},
  });
}

/** Takes out of the folder all that is none of its data files, and returns it. */
function takeOthers({ FS }: Instance): Record<string, Uint8Array> {
  const names = FS.readdir(".").filter((name) => name !== "." && name !== ".." && !given.has(name));
  const files = Object.fromEntries(names.map((name) => [name, FS.readFile(name)]));
  for (const name of names) FS.unlink(name);
  return files;
}

function answer(
  compiler: Instance,
  { kind, request, name, text, files }: Exclude<ToWorker, { module: unknown }>,
): object {
  if (files) {
    given = new Set();
    takeOthers(compiler);
    for (const [file, bytes] of files) compiler.FS.writeFile(file, bytes);
    given = new Set(files.keys());
    ++revision;
  }
  compiler.FS.writeFile(name, text);
  const question = compiler.stringToNewUTF8(JSON.stringify({ kind, name, text, revision, ...request }));
  const address = compiler._appell_answer(question);
  const result: object = JSON.parse(compiler.UTF8ToString(address));
  compiler._free(question);
  compiler._free(address);
  compiler.FS.unlink(name);
  return { ...result, out: out.take(), err: err.take(), files: takeOthers(compiler) };
}

addEventListener("message", async ({ data }: MessageEvent<ToWorker>) => {
  if ("module" in data) {
    loading = load(data.module);
    return;
  }
  try {
    reply({ answer: answer(await loading, data), isBroken: false });
  } catch (fault) {
    const error = `error: the model is past the limit of this browser's memory or stack (${String(fault)})\n  make it smaller`;
    reply({ answer: { error }, isBroken: true });
  }
});
