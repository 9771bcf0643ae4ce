#!/usr/bin/env -S node --stack-size=7000
// The studio's compiler as the command `appell`, under Node.js, for the tests. `make studio` must have run.
import { readdirSync, writeSync } from "node:fs";
import create from "../../build-studio/compiler.mjs";

const BUFFER_BYTES = 1 << 16;
/** Emscripten has folders of its own by these names. */
const VIRTUAL = ["dev", "proc"];

function stream(descriptor) {
  const bytes = [];
  const flush = () => {
    for (let rest = Buffer.from(bytes.splice(0)); rest.length > 0;) rest = rest.subarray(writeSync(descriptor, rest));
  };
  process.on("exit", flush);
  return (byte) => bytes.push(byte & 0xff) >= BUFFER_BYTES && flush();
}

function mount({ FS, ENV }) {
  FS.init(() => null, stream(1), stream(2));
  Object.assign(ENV, process.env);
  for (const entry of readdirSync("/", { withFileTypes: true })) {
    if (!entry.isDirectory() || VIRTUAL.includes(entry.name)) continue;
    FS.mkdirTree(`/${entry.name}`);
    FS.mount(FS.filesystems.NODEFS, { root: `/${entry.name}` }, `/${entry.name}`);
  }
  FS.chdir(process.cwd());
}

const compiler = await create({ preRun: [mount], onProgress() {} });
const request = compiler.stringToNewUTF8(JSON.stringify({ kind: "command", words: process.argv.slice(2) }));
process.exit(JSON.parse(compiler.UTF8ToString(compiler._appell_answer(request))).status);
