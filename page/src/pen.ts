// Draws a plot's marks, on the screen or into a file.

/** From a plot's own values to pixels. */
export type Placer = (x: number, y: number) => [number, number];

/** Places are in the plot's own values, and radii in pixels. */
export interface Pen {
  /** It has a gap wherever a value is not finite. */
  line(xs: ArrayLike<number>, ys: ArrayLike<number>, colour: string, dashed?: boolean): void;
  dot(x: number, y: number, radius: number, colour: string): void;
  ring(x: number, y: number, radius: number, colour: string): void;
  cell(xs: [number, number], ys: [number, number], colour: string): void;
}

export const LINE_WIDTH = 1.6;
export const DASHES = [4, 4];

export function trace(
  xs: ArrayLike<number>,
  ys: ArrayLike<number>,
  at: Placer,
  step: (x: number, y: number, joined: boolean) => void,
): void {
  let joined = false;
  for (let i = 0; i < xs.length; ++i) {
    const finite = Number.isFinite(xs[i] + ys[i]);
    if (finite) step(...at(xs[i], ys[i]), joined);
    joined = finite;
  }
}

/** Left, top, width and height in whole pixels, so that neighbours meet with no seam. */
export function boxOf(xs: [number, number], ys: [number, number], at: Placer): [number, number, number, number] {
  const [left, top, right, bottom] = [...at(xs[0], ys[1]), ...at(xs[1], ys[0])].map(Math.round);
  return [left, top, Math.max(right - left, 1), Math.max(bottom - top, 1)];
}

export function canvasPen(context: CanvasRenderingContext2D, at: Placer): Pen {
  const stroke = (colour: string, dashed = false): void => {
    context.strokeStyle = colour;
    context.lineWidth = LINE_WIDTH * devicePixelRatio;
    context.lineJoin = "round";
    context.setLineDash(dashed ? DASHES.map((length) => length * devicePixelRatio) : []);
    context.stroke();
  };
  const circle = (x: number, y: number, radius: number): void => {
    context.beginPath();
    context.arc(...at(x, y), radius * devicePixelRatio, 0, 2 * Math.PI);
  };
  return {
    line(xs, ys, colour, dashed) {
      context.beginPath();
      trace(xs, ys, at, (x, y, joined) => (joined ? context.lineTo(x, y) : context.moveTo(x, y)));
      stroke(colour, dashed);
    },
    dot(x, y, radius, colour) {
      circle(x, y, radius);
      context.fillStyle = colour;
      context.fill();
    },
    ring(x, y, radius, colour) {
      circle(x, y, radius);
      stroke(colour);
    },
    cell(xs, ys, colour) {
      context.fillStyle = colour;
      context.fillRect(...boxOf(xs, ys, at));
    },
  };
}
