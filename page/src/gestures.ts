// What a mouse or a finger does on a plot. Places are in pixels from the corner of its axes.
import { element } from "./dom";

export type Place = [number, number];

export interface Gestures {
  /** A mouse is over this place, or has left. */
  hover(place?: Place): void;
  /** A click or a tap. It returns the way to undo it, should it prove to be half of a double one. */
  tap(place: Place): () => void;
  doubleTap(): void;
  drag(from: Place, to: Place): void;
}

/** A shorter move, in pixels, is no drag. */
export const LEAST_DRAG = 8;
/** Two taps within this time and this many pixels are a double one. */
const [DOUBLE_MS, DOUBLE_REACH] = [500, 16];

/** A drag marks a box if `boxes`, and else a stretch of the whole height. */
export function watch(area: HTMLElement, boxes: boolean, gestures: Gestures): void {
  const band = element("div", { class: "band", hidden: "" });
  area.append(band);
  let start: Place | undefined;
  let tapped: { place: Place; time: number; undo: () => void } | undefined;
  const placeOf = ({ clientX, clientY }: PointerEvent): Place => {
    const { left, top, width, height } = area.getBoundingClientRect();
    return [Math.min(Math.max(clientX - left, 0), width), Math.min(Math.max(clientY - top, 0), height)];
  };
  const apart = (a: Place, b: Place): number => Math.hypot(a[0] - b[0], a[1] - b[1]);
  const end = (): void => {
    start = undefined;
    band.hidden = true;
  };

  area.addEventListener("pointerdown", (event) => {
    if (event.button !== 0 || !event.isPrimary) return;
    start = placeOf(event);
    area.setPointerCapture(event.pointerId);
  });
  area.addEventListener("pointermove", (event) => {
    const place = placeOf(event);
    if (event.pointerType !== "touch") gestures.hover(place);
    if (!start) return;
    const [width, height] = [Math.abs(place[0] - start[0]), Math.abs(place[1] - start[1])];
    const [wide, tall] = [width >= LEAST_DRAG, boxes && height >= LEAST_DRAG];
    band.hidden = !wide && !tall;
    Object.assign(band.style, {
      left: wide ? `${Math.min(place[0], start[0])}px` : "0",
      width: wide ? `${width}px` : "100%",
      top: tall ? `${Math.min(place[1], start[1])}px` : "0",
      height: tall ? `${height}px` : "100%",
    });
  });
  area.addEventListener("pointerup", (event) => {
    const [from, place, first] = [start, placeOf(event), tapped];
    end();
    if (!from) return;
    tapped = undefined;
    if (apart(from, place) >= LEAST_DRAG) gestures.drag(from, place);
    else if (first && event.timeStamp - first.time < DOUBLE_MS && apart(first.place, place) < DOUBLE_REACH) {
      first.undo();
      gestures.doubleTap();
    } else tapped = { place, time: event.timeStamp, undo: gestures.tap(place) };
  });
  area.addEventListener("pointercancel", end);
  area.addEventListener("pointerleave", () => gestures.hover());
}
