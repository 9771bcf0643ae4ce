// Where the text states a knob's value, so that a new one can be written there.
import type { Knob } from "./protocol";

/** A stretch of the text. */
type Stretch = [from: number, to: number];

const [OPENING, CLOSING, AXES] = ["([", ")]", "xyz"];

/** A number in the knob's unit, as `--set` and the text take it. A unit such as 1/s cannot follow a number. */
export function valueText({ unit }: Knob, value: number): string {
  return /^\p{L}|^°/u.test(unit) ? `${value} ${unit}` : String(value);
}

/** Where the expression that starts here ends: at a comma, or at a bracket that it has not opened. */
function endOf(code: string, from: number): number | undefined {
  let [to, depth] = [from, 0];
  for (; to < code.length && (depth > 0 || !`,${CLOSING}`.includes(code[to])); ++to)
    depth += OPENING.includes(code[to]) ? 1 : CLOSING.includes(code[to]) ? -1 : 0;
  const value = code.slice(from, to).trimEnd();
  // A value that goes on in the next line is left to the reader.
  return depth === 0 && /[\p{L}\p{N}_)\]°.]$/u.test(value) ? from + value.length : undefined;
}

/** Nothing if the line does not spell the name out, as within a loop. */
function stretchOf(text: string, name: string, line: number): Stretch | undefined {
  const start = text.split("\n", line - 1).reduce((sum, each) => sum + each.length + 1, 0);
  const code = text.slice(start).split(/[#\n]/, 1)[0];
  const escaped = name.replace(/[.[\]]/g, "\\$&");
  const found = new RegExp(`(?<=[\\s,])${escaped}\\s*[=~]\\s*`).exec(code);
  if (!found) return undefined;
  const from = found.index + found[0].length;
  const to = endOf(code, from);
  return to === undefined ? undefined : [start + from, start + to];
}

/** A vector that is written as a list, with or without a unit after it, but with this value for one of its parts. */
function withPart(vector: string, knob: Knob, value: number): string | undefined {
  if (!vector.startsWith("[")) return undefined;
  const parts: string[] = [];
  let rest = vector;
  while (!rest.startsWith("]")) {
    const to = endOf(rest, 1);
    if (to === undefined) return undefined;
    parts.push(rest.slice(1, to).trim());
    rest = rest.slice(to).trimStart();
  }
  const unit = rest.slice(1).trim();
  if (unit !== "" && unit !== knob.unit) return undefined;
  parts[AXES.indexOf(knob.name.slice(-1))] = unit ? String(value) : valueText(knob, value);
  return `[${parts.join(", ")}${rest}`;
}

/** The text with this value for the knob, in its unit; or nothing, if there is no place for it. */
export function written(text: string, knob: Knob, value: number): string | undefined {
  const { name, line } = knob;
  if (line < 0) return undefined;
  if (line === 0) return `${text.trimEnd()}\ninitial ${name} = ${valueText(knob, value)}\n`;
  const own = stretchOf(text, name, line);
  const place = own ?? (/\.[xyz]$/.test(name) ? stretchOf(text, name.slice(0, -2), line) : undefined);
  const stated = own ? valueText(knob, value) : place && withPart(text.slice(...place), knob, value);
  return place && stated && text.slice(0, place[0]) + stated + text.slice(place[1]);
}
