// Bundles the page into one file, with a mark where a model's data goes: node build.js OUTPUT.
import { writeFile } from "node:fs/promises";
import { filledShell, licenceOf } from "./bundle.js";

const licences = await Promise.all(
  ["three", "uplot", "katex", "shiki"].map(async (name) => `${name}\n${await licenceOf(name)}`),
);
const after = `\n<!-- This page carries these libraries.\n\n${licences.join("\n").replaceAll("--", "- -")}-->`;
await writeFile(process.argv[2], await filledShell("src", { after }));
