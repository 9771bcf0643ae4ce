// Where the text states a knob's value, so that a new one can be written there.
import type { Knob } from "./protocol";

export interface Statement {
  from: number;
  to: number;
  inDegrees: boolean;
}

const CLOSING = ")]";

/** Nothing if the text does not spell the name out, as within a loop. */
export function statementOf(text: string, { name, line }: Knob): Statement | undefined {
  if (line === 0) return undefined;
  const start = text.split("\n", line - 1).reduce((sum, each) => sum + each.length + 1, 0);
  const code = text.slice(start).split(/[#\n]/, 1)[0];
  const escaped = name.replace(/[.[\]]/g, "\\$&");
  const found = new RegExp(`(?<=[\\s,])${escaped}\\s*[=~]\\s*`).exec(code);
  if (!found) return undefined;
  const from = found.index + found[0].length;
  let [to, depth] = [from, 0];
  for (; to < code.length && (depth > 0 || code[to] !== ","); ++to)
    depth += "([".includes(code[to]) ? 1 : CLOSING.includes(code[to]) ? -1 : 0;
  const value = code.slice(from, to).trimEnd();
  // A value that goes on in the next line is left to the reader.
  if (depth !== 0 || !/[\p{L}\p{N}_)\]°.]$/u.test(value)) return undefined;
  return { from: start + from, to: start + from + value.length, inDegrees: /^-?[\d.]+\s*(deg|°)$/.test(value) };
}

/** The text with this value for the knob; or nothing, if there is no place for it. */
export function written(text: string, knob: Knob, value: string): string | undefined {
  if (knob.line === 0) return `${text.trimEnd()}\ninitial ${knob.name} = ${value}\n`;
  const place = statementOf(text, knob);
  return place && text.slice(0, place.from) + value + text.slice(place.to);
}
