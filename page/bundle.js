// What the builds of the page and of the studio share: one HTML file, with its script, its styles and its fonts in it.
import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { build } from "esbuild";

export const here = new URL(".", import.meta.url);

// Every browser that runs the page reads WOFF2, so KaTeX's other fonts stay out.
const onlyWoff2 = {
  name: "only-woff2",
  setup: (bundler) =>
    bundler.onLoad({ filter: /katex\.min\.css$/ }, async ({ path }) => ({
      contents: (await readFile(path, "utf8")).replace(/,url\([^)]*\.(woff|ttf)\) format\("\w+"\)/g, ""),
      loader: "css",
    })),
};

/** The text of the one file that esbuild makes of this entry. */
export async function bundle(entry, { plugins = [], ...options } = {}) {
  const { outputFiles } = await build({
    absWorkingDir: decodeURIComponent(here.pathname),
    entryPoints: [entry],
    write: false,
    bundle: true,
    minify: true,
    format: "iife",
    loader: { ".woff2": "dataurl" },
    plugins: [onlyWoff2, ...plugins],
    ...options,
  });
  return outputFiles[0].text;
}

export function licenceOf(name) {
  return readFile(new URL(`node_modules/${name}/LICENSE`, here), "utf8");
}

/** The folder's shell.html, with its main.ts and style.css in their places. `after` follows the script. */
export async function filledShell(folder, { after = "", parts = {}, plugins }) {
  const script = (await bundle(`${folder}/main.ts`, { plugins })).replaceAll("<!--", "\\x3C!--");
  const all = {
    STYLE: `<style>${await bundle(`${folder}/style.css`)}</style>`,
    SCRIPT: `<script>${script}</script>${after}`,
    HASH: createHash("sha256").update(script).digest("base64"),
    ...parts,
  };
  const shell = await readFile(new URL(`${folder}/shell.html`, here), "utf8");
  return shell.replace(/(?:<!--)?@([A-Z]+)@(?:-->)?/g, (mark, name) => all[name] ?? mark);
}
