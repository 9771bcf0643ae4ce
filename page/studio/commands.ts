// Command lines: what the studio shows of them, and what it takes from their results.
import type { Page } from "../src/data";
import { download, element } from "../src/dom";
import type { Answer } from "./protocol";

/** As a shell takes it. */
export function commandLine(words: string[]): HTMLElement {
  const quoted = (word: string): string =>
    /^[\p{L}\p{N}_.,:=/+-]+$/u.test(word)
      ? word
      : /["$`\\!]/.test(word)
        ? `'${word.replaceAll("'", "'\\''")}'`
        : `"${word}"`;
  return element("pre", { class: "command", "aria-label": "Command line" }, ["appell", ...words].map(quoted).join(" "));
}

export function withSettings(words: string[], settings: string[]): string[] {
  const [command, model, ...rest] = words;
  return [command, model, ...settings.flatMap((setting) => ["--set", setting]), ...rest];
}

/** What a page that the program wrote has in it. */
export function dataOf(html: Uint8Array): Page {
  const text = new TextDecoder().decode(html);
  const opening = '<script type="application/json" id="data">';
  const start = text.indexOf(opening) + opening.length;
  return JSON.parse(text.slice(start, text.indexOf("<", start)));
}

export function saveFiles({ files = {} }: Answer<"command">): void {
  for (const [name, bytes] of Object.entries(files))
    download(name, new Blob([bytes], { type: "application/octet-stream" }));
}
