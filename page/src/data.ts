// What the program puts into the page. Long arrays of numbers come as Base64.
import type { Motion, Scene } from "./scene";

export type Complex = [number, number];

export interface Table {
  names: string[];
  columns: string[];
  /** Before thinning. */
  rows: number;
  status?: string[];
}

export interface Working {
  latex: string;
  sections: { title: string; lines: string[] }[];
}

export interface Linear {
  states: string[];
  inputs: string[];
  outputs: string[];
  A: number[][];
  B: number[][];
  C: number[][];
  D: number[][];
  eigenvalues: Complex[];
  modes: { eigenvalue: Complex; frequency: number; damping: number }[];
  growing: number;
  steady: boolean;
}

export interface Locus {
  parameter: string;
  values: number[];
  eigenvalues: Complex[][];
  changes: { value: number; becomes: string; frequency: number }[];
}

export interface Page {
  title: string;
  summary: string;
  version: string;
  notes: string[];
  source: string;
  parameters: [string, number | null][];
  derivations: { title: string; result: Working; steps?: Working }[];
  scene?: Scene;
  /** A run's one motion, or one for each of the first modes. */
  motions?: Motion[];
  run?: Table;
  linear?: Linear;
  locus?: Locus;
  sweep?: Table;
}

export function bytes(base64: string): ArrayBuffer {
  const text = atob(base64);
  const result = new Uint8Array(text.length);
  for (let i = 0; i < text.length; ++i) result[i] = text.charCodeAt(i);
  return result.buffer;
}

export function columnsOf(table: Table): Float64Array[] {
  return table.columns.map((column) => new Float64Array(bytes(column)));
}

/** The last index whose value is at most x, or 0. */
export function indexAt(rising: ArrayLike<number>, x: number): number {
  let [low, high] = [0, rising.length - 1];
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if (rising[middle] <= x) low = middle;
    else high = middle - 1;
  }
  return low;
}

export function rangeOf(values: Iterable<number>): [number, number] {
  let [low, high] = [Infinity, -Infinity];
  for (const x of values) {
    if (x < low) low = x;
    if (x > high) high = x;
  }
  return [low, high];
}
