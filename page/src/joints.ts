// The signs of joints. Each is made about the y axis, in units of a thin bar's radius.
import { BoxGeometry, CylinderGeometry, Group, Mesh, type Object3D, Vector3 } from "three";
import { rangeOf } from "./data";
import type { Film } from "./film";
import type { Joint } from "./scene";
import { DARK, PALE, STEEL, ball, bar, hoop, paint } from "./shapes";

/** How far a rail goes on past the travel. */
const RAIL_MARGIN = 7;

function pin(radius: number, length: number, colour: string, sides = 24): Mesh {
  return new Mesh(new CylinderGeometry(radius, radius, length, sides), paint(colour));
}

function knob(radius: number, colour: string, opacity = 1): Mesh {
  return ball(new Vector3(), radius, paint(colour, opacity));
}

function collar(radius: number, thickness: number, colour: string): Mesh {
  return hoop(radius, thickness, paint(colour)).rotateX(Math.PI / 2);
}

const SIGNS: Record<Joint["kind"], () => Object3D[]> = {
  hinge: () => [pin(2.4, 5, DARK), pin(1.2, 8, PALE)],
  slider: () => [new Mesh(new BoxGeometry(4, 8, 4), paint(DARK))],
  cylindrical: () => [pin(2.2, 8, DARK)],
  screw: () => [pin(2.8, 4, DARK, 6)],
  universal: () => [pin(0.9, 9, PALE), knob(1.7, DARK), collar(3.6, 0.7, DARK)],
  ball: () => [knob(2, DARK), knob(3.1, STEEL, 0.45)],
  weld: () => [new Mesh(new BoxGeometry(3.6, 3.6, 3.6), paint(DARK))],
  link: () => [knob(1.7, DARK)],
  bushing: () => [pin(1.2, 5, PALE), collar(2.2, 1.2, DARK)],
};

/** What is drawn on the side of the joint's `frame`. */
export function signOf({ kind, axis }: Joint, thin: number): Object3D {
  const sign = new Group().add(...SIGNS[kind]());
  const along = axis.some(Boolean) ? new Vector3(...axis).normalize() : new Vector3(0, 0, 1);
  sign.scale.setScalar(thin);
  sign.quaternion.setFromUnitVectors(new Vector3(0, 1, 0), along);
  return sign;
}

/** What is drawn on its `other` side, if anything: a rail as long as the travel, or the other end. */
export function seatOf({ kind, frame, axis, other }: Joint, film: Film, thin: number): Object3D | undefined {
  if (kind === "link" || kind === "bushing") return ball(new Vector3(), 1.7 * thin, paint(DARK));
  if (kind !== "slider" && kind !== "cylindrical" && kind !== "screw") return undefined;
  const along = new Vector3(...axis).normalize();
  const travels = Array.from(film.times, (_, k) => film.local(k, other, film.origin(k, frame)).dot(along));
  const [low, high] = rangeOf([0, ...travels]);
  const end = (travel: number): Vector3 => along.clone().multiplyScalar(travel);
  return bar(end(low - RAIL_MARGIN * thin), end(high + RAIL_MARGIN * thin), 0.8 * thin, paint(STEEL));
}
