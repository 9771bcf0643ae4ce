// Marks anywhere in a plane. The mouse, a tap or the arrow keys pick a point, whose values are then shown.
import type uPlot from "uplot";
import { type AxisStyle, Chart, type KeyEntry, type Range, Zoom, canZoom } from "./chart";
import { element, figure } from "./dom";
import type { Place } from "./gestures";
import { type Pen, canvasPen } from "./pen";
import { RAMP_CSS } from "./theme";

export interface Plane {
  axes: [AxisStyle, AxisStyle];
  ranges: [Range, Range];
  paint(pen: Pen): void;
  /** The points that can be picked. */
  xs: ArrayLike<number>;
  ys: ArrayLike<number>;
  describe(point: number): string;
  /** Whether the points follow one another, so that the arrow keys go along them. */
  path?: boolean;
  key?: KeyEntry[];
}

const ARROWS: Record<string, Place> = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
/** For an arrow key, a pixel to the side counts as this many ahead; and a point must be this far ahead. */
const [SIDEWAYS_COST, LEAST_AHEAD] = [3, 0.01];
/** What a key leaves of the view's width and height. */
const ZOOM_KEYS: Record<string, number> = { "+": 0.5, "=": 0.5, "-": 2 };

export class PlaneChart extends Chart {
  private plane?: Plane;
  private readonly ring = element("div", { class: "mark ring" });
  private readonly dot = element("div", { class: "mark dot" });
  private readonly readout = element("p", { class: "readout" });
  private present?: number;
  private picked?: number;
  private hovered?: number;

  constructor(height: number) {
    super(height, new Zoom());
    this.place.append(this.readout);
  }

  /** On the same axes as before, the zoom stays. */
  show(plane: Plane): void {
    const same = JSON.stringify(plane.axes) === JSON.stringify(this.plane?.axes);
    if (!same || plane.xs.length !== this.plane?.xs.length) this.picked = this.hovered = undefined;
    this.plane = plane;
    this.key = plane.key ?? [];
    const data: uPlot.AlignedData = [plane.ranges[0], plane.ranges[1]];
    if (this.plot && same) return this.plot.setData(data);
    this.zoom.x = this.zoom.y = undefined;
    const scales = { x: { time: false, range: () => this.view(0) }, y: { range: () => this.view(1) } };
    const series = [{}, { paths: () => null, points: { show: false } }];
    const { over } = this.build(plane.axes, { scales, series }, data, true);
    over.append(this.dot, this.ring);
    over.tabIndex = 0;
    over.role = "application";
    over.ariaLabel = `${plane.axes[1].label} against ${plane.axes[0].label}. Arrow keys pick a point, and plus and minus zoom.`;
    over.addEventListener("keydown", (event) => this.press(event));
  }

  /** Marks the point of the present time. */
  follow(point: number): void {
    this.present = point;
    this.mark();
  }

  protected paint(pen: Pen): void {
    this.plane?.paint(pen);
  }

  protected drawn(plot: uPlot): void {
    const { ctx, bbox } = plot;
    ctx.save();
    ctx.beginPath();
    ctx.rect(bbox.left, bbox.top, bbox.width, bbox.height);
    ctx.clip();
    this.paint(canvasPen(ctx, (x, y) => [plot.valToPos(x, "x", true), plot.valToPos(y, "y", true)]));
    ctx.restore();
    this.legend.replaceChildren(...this.key.map(keyEntry));
    this.mark();
  }

  protected hover(place?: Place): void {
    this.hovered = place && this.nearest(place, Math.hypot);
    this.mark();
  }

  protected tap(place: Place): () => void {
    const before = this.picked;
    this.pick(this.nearest(place, Math.hypot));
    return () => this.pick(before);
  }

  private view(axis: 0 | 1): Range {
    return (axis === 0 ? this.zoom.x : this.zoom.y) ?? this.plane?.ranges[axis] ?? [0, 1];
  }

  private placeOf(point?: number): Place {
    return this.plane && point !== undefined ? this.at(this.plane.xs[point], this.plane.ys[point]) : [NaN, NaN];
  }

  private pick(point?: number): void {
    [this.picked, this.hovered] = [point, undefined];
    this.mark();
  }

  private mark(): void {
    const chosen = this.hovered ?? this.picked;
    const told = chosen ?? this.present;
    this.put(this.dot, this.placeOf(this.present));
    this.put(this.ring, this.placeOf(chosen));
    this.readout.ariaLive = this.picked === undefined ? "off" : "polite";
    const text = told === undefined ? "" : (this.plane?.describe(told) ?? "");
    if (text !== this.readout.textContent) this.readout.textContent = text;
  }

  /** The point whose offset from a place costs least. */
  private nearest(from: Place, cost: (right: number, down: number) => number): number | undefined {
    let [best, least]: [number | undefined, number] = [undefined, Infinity];
    for (let point = 0; point < (this.plane?.xs.length ?? 0); ++point) {
      const [left, top] = this.placeOf(point);
      const own = cost(left - from[0], top - from[1]);
      if (own < least) [best, least] = [point, own];
    }
    return best;
  }

  private press(event: KeyboardEvent): void {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key in ARROWS) this.step(ARROWS[event.key]);
    else if (event.key in ZOOM_KEYS) this.magnify(ZOOM_KEYS[event.key]);
    else if (event.key === "Escape") {
      this.pick();
      this.zoom.set();
    } else return;
    event.preventDefault();
  }

  private step([right, down]: Place): void {
    const from = this.hovered ?? this.picked ?? this.present;
    const ahead = (x: number, y: number): number =>
      x * right + y * down > LEAST_AHEAD ? x * right + y * down + SIDEWAYS_COST * Math.abs(x * down + y * right) : NaN;
    if (from === undefined) this.pick(this.nearest(this.at(this.view(0)[0], this.view(1)[0]), Math.hypot));
    else if (this.plane?.path) this.pick(Math.min(Math.max(from + right - down, 0), this.plane.xs.length - 1));
    else this.pick(this.nearest(this.placeOf(from), ahead) ?? from);
  }

  /** About the picked point, if there is one. */
  private magnify(share: number): void {
    const [x, y] = ([0, 1] as const).map((axis): Range | undefined => {
      const [[low, high], whole] = [this.view(axis), this.plane?.ranges[axis] ?? [0, 1]];
      const centre = (axis === 0 ? this.plane?.xs : this.plane?.ys)?.[this.picked ?? -1] ?? (low + high) / 2;
      const half = (share * (high - low)) / 2;
      if (2 * half >= whole[1] - whole[0]) return undefined;
      return canZoom(centre - half, centre + half) ? [centre - half, centre + half] : [low, high];
    });
    this.zoom.set(x, y);
  }
}

function keyEntry(entry: KeyEntry): HTMLElement {
  if ("colour" in entry)
    return element("span", {}, element("b", { style: `background: ${entry.colour()}` }), entry.label);
  const bar = element("i", { style: `background: ${RAMP_CSS}` });
  return element("span", {}, `${entry.label}: ${figure(entry.ramp[0])}`, bar, figure(entry.ramp[1]));
}
