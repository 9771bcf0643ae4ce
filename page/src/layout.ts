// How large a motion is, in which plane it lies, and which of its points leave trails.
import { Box3, Vector3 } from "three";
import { rangeOf } from "./data";
import type { Film } from "./film";
import { type Landmark, landmarksOf } from "./landmarks";
import type { Scene } from "./scene";

/** A large model is measured at fewer times, so as to keep to about this many points. */
const MOST_POINTS = 3000;
/** A point is at rest below this share of the whole, and stays in a plane below that share of the longest way. */
const [STILL_SHARE, LEVEL_SHARE] = [1e-5, 0.02];
/** The view follows a mechanism whose motion takes up more than so many times its own size. */
const TRAVEL = 2.5;
/** The length of the longest arrow, as a share of the size. */
const ARROW_SHARE = 0.22;
const [MOST_TRAILS, TRAILS_APART] = [2, 0.3];

export interface Layout {
  /** Of what is in view at one time. */
  size: number;
  /** Around all of the motion. */
  bounds: Box3;
  /** Where the landmarks are at some times. */
  poses: { place: number; points: Vector3[] }[];
  /** A point that goes along with the mechanism. */
  middle: (place: number) => Vector3;
  travels: boolean;
  up: Vector3;
  /** The axis along which nothing moves or lies apart, if there is one. */
  normal?: Vector3;
  /** The greatest force, and where an arrow ends. */
  strongest: number;
  tip: (arrow: Scene["arrows"][number], place: number) => Vector3;
  trails: Landmark[];
}

function sizeOf(box: Box3): Vector3 {
  return box.getSize(new Vector3());
}

function flatAxis(scene: Scene, film: Film, marks: Landmark[], sweeps: Box3[], places: number[]): number | undefined {
  const core = new Box3();
  const ways = new Vector3();
  marks.forEach(({ kind }, i) => {
    if (kind !== "outline") ways.max(sizeOf(sweeps[i]));
    if (kind !== "outline" && kind !== "skin") core.union(sweeps[i]);
  });
  const still = STILL_SHARE * sizeOf(core).length();
  const spread = sizeOf(core).toArray();
  return [2, 1, 0].find((axis) => {
    const direction = new Vector3().setComponent(axis, 1);
    const keeps = (frame: number): boolean => {
      const own = direction.clone().applyQuaternion(film.turn(0, frame).invert());
      return places.every((k) => own.clone().applyQuaternion(film.turn(k, frame)).dot(direction) > 1 - STILL_SHARE);
    };
    return (
      spread[axis] <= still &&
      ways.getComponent(axis) <= LEVEL_SHARE * ways.length() &&
      (scene.gravity[axis] === 0 || (spread.filter((x) => x > still).length > 1 && scene.contacts.length === 0)) &&
      scene.frames.every((_, frame) => keeps(frame))
    );
  });
}

function upOf({ gravity }: Scene, flat?: number): Vector3 {
  const axis = [0, 1, 2].reduce((a, b) => (Math.abs(gravity[b]) > Math.abs(gravity[a]) ? b : a));
  if (flat === 2) return new Vector3(0, axis === 1 && gravity[1] > 0 ? -1 : 1, 0);
  if (gravity[axis] === 0 || axis === flat) return new Vector3(0, 0, 1);
  return new Vector3().setComponent(axis, -Math.sign(gravity[axis]));
}

/** The contact points; or else the points of matter that travel furthest, one to a frame. */
function trailsOf(marks: Landmark[], sweeps: Box3[], size: number): Landmark[] {
  const rolls = marks.some(({ kind }) => kind === "contact");
  const travelled = marks
    .map((mark, i) => ({ mark, far: sizeOf(sweeps[i]).length() }))
    .filter(({ mark: { kind } }) => (rolls ? kind === "contact" : kind === "matter" || kind === "skin"))
    .filter(({ far }) => far > STILL_SHARE * size)
    .sort((a, b) => b.far - a.far);
  const trails: Landmark[] = [];
  for (const { mark } of travelled) {
    const apart = (other: Landmark): boolean =>
      other.frame !== mark.frame && other.at(0).distanceTo(mark.at(0)) > TRAILS_APART * size;
    if (trails.length < MOST_TRAILS && trails.every(apart)) trails.push(mark);
  }
  return trails;
}

export function layoutOf(scene: Scene, film: Film, withInertia: boolean): Layout {
  const marks = landmarksOf(scene, film, withInertia);
  if (marks.length === 0) marks.push({ frame: 0, kind: "support", at: () => new Vector3() });
  const samples = film.samples();
  const stride = Math.min(Math.ceil((samples.length * marks.length) / MOST_POINTS), Math.ceil(samples.length / 4));
  const places = samples.filter((_, i) => i % stride === 0 || i === samples.length - 1);
  const poses = places.map((place) => ({ place, points: marks.map((mark) => mark.at(place)) }));
  const sweeps = marks.map((_, i) => new Box3().setFromPoints(poses.map(({ points }) => points[i])));
  const bounds = sweeps.reduce((all, box) => all.union(box), new Box3());
  const whole = sizeOf(bounds).length();
  const own = rangeOf(poses.map(({ points }) => sizeOf(new Box3().setFromPoints(points)).length()))[1];
  const walled = scene.guides.filter(({ kind }) => kind === "plane").length > 1;
  const travels = own > STILL_SHARE * whole && whole > TRAVEL * own && !walled;
  const size = (travels ? own : Math.max(own, 0.7 * whole)) || 1;
  const flat = flatAxis(scene, film, marks, sweeps, places);
  const up = upOf(scene, flat);
  const normal = flat === undefined ? undefined : new Vector3().setComponent(flat, 1);
  if (normal && up.clone().cross(normal).x < 0) normal.negate(); // so that x points to the right
  let strongest = 0;
  for (const { force } of scene.arrows)
    for (const k of film.times.keys()) strongest = Math.max(strongest, film.moving(k, force).length());
  const tip = ({ at, force }: Scene["arrows"][number], place: number): Vector3 =>
    film.where(place, at).addScaledVector(film.moving(place, force), (ARROW_SHARE * size) / (strongest || 1));
  for (const { place, points } of poses) points.push(...scene.arrows.map((arrow) => tip(arrow, place)));
  const grounded = scene.guides.some(({ frame }) => frame === 0);
  const middle = (place: number): Vector3 => {
    const centres = scene.frames.flatMap(({ mass, com, hasOrigin }, frame) =>
      frame > 0 && (hasOrigin || mass > 0) ? film.point(place, frame, new Vector3(...com)) : [],
    );
    const centre = new Box3().setFromPoints(centres).getCenter(new Vector3());
    // Over level ground the view keeps its height, so that bouncing shows.
    return grounded && Math.abs(sizeOf(bounds).dot(up)) < TRAVEL * own ? centre.projectOnPlane(up) : centre;
  };
  return { size, bounds, poses, middle, travels, up, normal, strongest, tip, trails: trailsOf(marks, sweeps, size) };
}
