// Files that are opened or dropped, and links that carry a model.
import type { Compiler } from "./compiler";
import type { Folder } from "./protocol";
import { type Model, USUAL_UNTIL } from "./reading";

/** As a name in the compiler's folder, which no command takes for an option. */
export function safeName(name: string): string {
  return name
    .replace(/[/\\\p{Cc}]/gu, "_")
    .replace(/^[-.]+/, "")
    .slice(-100);
}

export interface Arrival {
  models: Model[];
  /** The data files and the included ones, which each of the models has too. */
  files: Folder["files"];
  errors: string[];
}

/** The names that a text includes. */
function includedBy(text: string): string[] {
  return [...text.matchAll(/^\s*include\s*"([^"]+)"/gm)].map((match) => match[1]);
}

/**
 * The compiler reads each model's bytes, so that they mean here what they do on the command line. One that another of
 * them includes, or that the open model does, is no model of its own but one of the files.
 */
export async function received(given: File[], compiler: Compiler, open: Folder): Promise<Arrival> {
  const all = await Promise.all(
    given.map(async (file) => [file.name, new Uint8Array(await file.arrayBuffer())] as const),
  );
  const isModel = (name: string): boolean => /\.mech(\.txt)?$/i.test(name);
  const texts = new Map<string, string>();
  const errors: string[] = [];
  for (const [name, bytes] of all.filter(([name]) => isModel(name))) {
    const answer = await compiler.ask(
      "decode",
      { file: name },
      { name: "none", text: "", files: new Map([[name, bytes]]) },
    );
    if (answer?.text === undefined) errors.push(answer?.error ?? `error: ${name} was not read\n  open it again`);
    else texts.set(name, answer.text);
  }
  const parts = [...open.files].filter(([name]) => isModel(name)).map(([, bytes]) => new TextDecoder().decode(bytes));
  const included = new Set([open.text, ...parts, ...texts.values()].flatMap(includedBy));
  const files = new Map(all.filter(([name]) => !isModel(name) || included.has(name)));
  const models = [...texts]
    .filter(([name]) => !included.has(name))
    .map(([name, text]) => ({ name: safeName(name).replace(/\.txt$/i, ""), text, until: USUAL_UNTIL, files }));
  return { models, files, errors };
}

/** A URDF among the files, or else an MJCF file that none of the others includes. */
export function robotsAmong(files: Folder["files"]): string[] {
  const names = [...files.keys()];
  const xml = names.filter((name) => /\.(xml|mjcf)$/i.test(name));
  const texts = xml.map((name) => new TextDecoder().decode(files.get(name)));
  const isMain = (name: string, i: number) =>
    /<mujoco[\s>]/i.test(texts[i]) && !texts.some((text, k) => k !== i && text.includes(name));
  return [...names.filter((name) => /\.urdf$/i.test(name)), ...xml.filter(isMain)];
}

/** A model of nothing but this robot. */
export function robotModel(name: string, files: Folder["files"]): Model {
  const text = `import robot(file = "${name}")\ngravity [0, 0, -9.81]\n`;
  return { name: safeName(name).replace(/\.(urdf|xml|mjcf)$/i, ".mech"), text, until: USUAL_UNTIL, files };
}

export function linkTo({ name, text, until }: Model): string {
  return `${location.href.split("#")[0]}#${new URLSearchParams({ name, until: String(until), model: text })}`;
}

/** What the address carries, which is only ever text for the editor. */
export function linkedModel(): Model | undefined {
  const fields = new URLSearchParams(location.hash.slice(1));
  const text = fields.get("model");
  if (text === null) return undefined;
  const name = safeName(fields.get("name") ?? "").replace(/\.mech$/, "") || "linked";
  const until = Number(fields.get("until") ?? USUAL_UNTIL);
  return { name: `${name}.mech`, text, until: Number.isFinite(until) ? until : USUAL_UNTIL, files: new Map() };
}
