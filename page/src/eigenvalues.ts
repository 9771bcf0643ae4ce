// Eigenvalues as text, and as points of the complex plane.
import { type KeyEntry, type Range, padded } from "./chart";
import { type Complex, rangeOf } from "./data";
import { figure } from "./dom";
import type { Plane } from "./plane_chart";
import { colour, seriesColour } from "./theme";

export const PLOT_HEIGHT = 300;

export function eigenvalueText([re, im]: Complex): string {
  return im === 0 ? figure(re, 7) : `${re === 0 ? "" : figure(re, 7) + " "}± ${figure(Math.abs(im), 7)}i`;
}

export function growthColour([re]: Complex): string {
  return seriesColour(re > 0 ? 1 : 0);
}

export const GROWTH_KEY: KeyEntry[] = [
  { label: "real part above 0: grows", colour: () => seriesColour(1) },
  { label: "real part 0 or below", colour: () => seriesColour(0) },
];

export function rangeWithZero(values: number[]): Range {
  return padded(...rangeOf([0, ...values]));
}

export function complexPlane(
  values: Complex[],
  radius: number,
  tint: (point: number) => string,
): Omit<Plane, "describe"> {
  const [xs, ys] = [0, 1].map((part) => values.map((z) => z[part]));
  const ranges: Plane["ranges"] = [rangeWithZero(xs), rangeWithZero(ys)];
  return {
    axes: [{ label: "real part" }, { label: "imaginary part" }],
    ranges,
    xs,
    ys,
    paint(pen) {
      pen.line([0, 0], ranges[1], colour("soft"));
      values.forEach((z, i) => pen.dot(...z, radius, tint(i)));
    },
  };
}
