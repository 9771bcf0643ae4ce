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
  /** The data files, which each of the models has too. */
  files: Folder["files"];
  errors: string[];
}

/** The compiler reads each model's bytes, so that they mean here what they do on the command line. */
export async function received(given: File[], compiler: Compiler): Promise<Arrival> {
  const all = await Promise.all(
    given.map(async (file) => [file.name, new Uint8Array(await file.arrayBuffer())] as const),
  );
  const isModel = (name: string): boolean => /\.mech(\.txt)?$/i.test(name);
  const arrival: Arrival = { models: [], files: new Map(all.filter(([name]) => !isModel(name))), errors: [] };
  for (const [name, bytes] of all.filter(([name]) => isModel(name))) {
    const answer = await compiler.ask(
      "decode",
      { file: name },
      { name: "none", text: "", files: new Map([[name, bytes]]) },
    );
    const model = { name: safeName(name).replace(/\.txt$/i, ""), until: USUAL_UNTIL, files: arrival.files };
    if (answer?.text === undefined)
      arrival.errors.push(answer?.error ?? `error: ${name} was not read\n  open it again`);
    else arrival.models.push({ ...model, text: answer.text });
  }
  return arrival;
}

/** A model of nothing but this robot. */
export function robotModel(name: string, files: Folder["files"]): Model {
  const text = `import robot(file = "${name}")\ngravity [0, 0, -9.81]\n`;
  return { name: safeName(name).replace(/\.urdf$/i, ".mech"), text, until: USUAL_UNTIL, files };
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
