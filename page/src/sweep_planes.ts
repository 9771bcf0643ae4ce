// How some runs of a sweep are drawn: as a curve, a heat map, or coloured dots.
import { type AxisStyle, type Range, padded } from "./chart";
import { rangeOf } from "./data";
import type { Plane } from "./plane_chart";
import { colour, rampColour, seriesColour } from "./theme";

/** A name, and its value in each of the runs. */
export interface Values {
  label: string;
  values: number[];
}

type Picture = Omit<Plane, "describe">;

/** An axis of a heat map names at most so many of its values. */
const MOST_TICKS = 10;
/** Values are evenly spaced if none is further off than this share of a step. */
const EVEN = 1e-6;
/** Runs make a heat map if they fill at least this share of its cells. */
const LEAST_FILLED = 0.5;
/** A curve of more runs has no dots. */
const MOST_DOTS = 200;
const [CURVE_RADIUS, SCATTER_RADIUS] = [2.5, 5];

export function levelsOf(values: Iterable<number>): number[] {
  return [...new Set(values)].sort((a, b) => a - b);
}

/** The points are joined in their order. */
export function curve(x: Values, y: Values): Picture {
  const [xs, ys] = [x.values, y.values];
  return {
    axes: [{ label: x.label }, { label: y.label }],
    ranges: [padded(...rangeOf(xs)), padded(...rangeOf(ys))],
    xs,
    ys,
    path: true,
    paint(pen) {
      const ink = seriesColour(0);
      pen.line(xs, ys, ink);
      if (xs.length <= MOST_DOTS)
        xs.forEach((at, i) => Number.isFinite(ys[i]) && pen.dot(at, ys[i], CURVE_RADIUS, ink));
    },
  };
}

/** An axis of equal cells: a scale if the values are many and even, and else a named cell for each. */
function cellAxis({ label, values }: Values): { style: AxisStyle; places: number[]; half: number; range: Range } {
  const levels = levelsOf(values);
  const [first, last] = rangeOf(levels);
  const step = (last - first) / (levels.length - 1);
  if (levels.length > MOST_TICKS && levels.every((x, i) => Math.abs(x - first - i * step) <= EVEN * step))
    return { style: { label }, places: values, half: step / 2, range: [first - step / 2, last + step / 2] };
  const ticks = [...levels.entries()].filter(([i]) => i % Math.ceil(levels.length / MOST_TICKS) === 0);
  const rank = new Map(levels.map((x, i) => [x, i]));
  const places = values.map((x) => rank.get(x) ?? NaN);
  return { style: { label, ticks }, places, half: 0.5, range: [-0.5, levels.length - 0.5] };
}

/** z as a colour: in cells if each run has its own place in a grid, and else in dots. */
export function colourMap(x: Values, y: Values, z: Values): Picture {
  const [low, high] = rangeOf(z.values.filter(Number.isFinite));
  const tint = (i: number): string => rampColour((z.values[i] - low) / (high - low));
  const runs = [...z.values.keys()];
  const key: Plane["key"] = [{ label: z.label, ramp: [low, high] }];
  const places = new Set(runs.map((i) => `${x.values[i]} ${y.values[i]}`)).size;
  if (places < runs.length || places < LEAST_FILLED * new Set(x.values).size * new Set(y.values).size)
    return {
      axes: [{ label: x.label }, { label: y.label }],
      ranges: [padded(...rangeOf(x.values)), padded(...rangeOf(y.values))],
      xs: x.values,
      ys: y.values,
      key,
      paint(pen) {
        const failed = colour("line");
        for (const i of runs)
          pen.dot(x.values[i], y.values[i], SCATTER_RADIUS, Number.isFinite(z.values[i]) ? tint(i) : failed);
      },
    };
  const [across, up] = [cellAxis(x), cellAxis(y)];
  const span = ({ places, half }: typeof across, i: number): Range => [places[i] - half, places[i] + half];
  return {
    axes: [across.style, up.style],
    ranges: [across.range, up.range],
    xs: across.places,
    ys: up.places,
    key,
    paint(pen) {
      for (const i of runs) if (Number.isFinite(z.values[i])) pen.cell(span(across, i), span(up, i), tint(i));
    },
  };
}
