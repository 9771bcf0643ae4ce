// The points by which a mechanism is measured.
import { type BufferGeometry, type Matrix4, Vector3 } from "three";
import type { Film } from "./film";
import type { Scene, Shape } from "./scene";
import { ellipsoidOf, placeOf, surfacesOf } from "./shapes";
import { Skin } from "./skin";

export interface Landmark {
  frame: number;
  /** An "outline" is no point of matter, but only lies around some. */
  kind: "contact" | "matter" | "skin" | "support" | "outline";
  at: (place: number) => Vector3;
}

const SIGNS = [-1, 1];
const CORNERS = SIGNS.flatMap((x) => SIGNS.flatMap((y) => SIGNS.map((z) => new Vector3(x, y, z))));
const POLES = SIGNS.flatMap((x) => [new Vector3(x, 0, 0), new Vector3(0, x, 0), new Vector3(0, 0, x)]);
const ROUND = [...POLES, ...CORNERS.map((corner) => corner.clone().normalize())];
const RIM = Array.from({ length: 8 }, (_, i) => new Vector3(Math.cos((i * Math.PI) / 4), Math.sin((i * Math.PI) / 4)));

function outlineOf({ kind, sizes, mesh }: Shape, meshes: BufferGeometry[]): Vector3[] {
  const size = new Vector3(...sizes);
  if (kind === "rod") return [new Vector3(), size];
  if (kind === "box") return CORNERS.map((corner) => corner.clone().multiply(size).divideScalar(2));
  if (kind === "sphere") return ROUND.map((point) => point.clone().multiplyScalar(size.x));
  if (kind !== "mesh")
    return (size.y > 0 ? SIGNS : [0]).flatMap((end) =>
      RIM.map((point) =>
        point
          .clone()
          .multiplyScalar(size.x)
          .setZ((end * size.y) / 2),
      ),
    );
  const box = mesh === undefined ? null : meshes[mesh].boundingBox;
  if (!box) return [];
  const [centre, half] = [box.getCenter(new Vector3()), box.getSize(new Vector3()).divideScalar(2)];
  return CORNERS.map((corner) => corner.clone().multiply(half).add(centre).multiply(size));
}

/** The frames that have inertia, and no shape to show it. */
export function bareBodies(scene: Scene): number[] {
  const dressed = new Set(scene.shapes.filter((s) => s.kind !== "mesh" || s.mesh !== undefined).map((s) => s.frame));
  return scene.frames.flatMap(({ mass, inertia }, frame) =>
    mass > 0 && inertia[0] + inertia[1] + inertia[2] > 0 && !dressed.has(frame) ? [frame] : [],
  );
}

export function landmarksOf(scene: Scene, film: Film, withInertia: boolean): Landmark[] {
  const marks: Landmark[] = [];
  const add = (kind: Landmark["kind"], frame: number, points: Vector3[], matrix?: Matrix4): void => {
    for (const point of points) {
      const local = matrix ? point.clone().applyMatrix4(matrix) : point;
      marks.push({ frame, kind, at: (place) => film.point(place, frame, local) });
    }
  };
  const massless = scene.frames.every(({ mass }) => mass === 0) && scene.curves.length + scene.solids.length === 0;
  scene.frames.forEach(({ mass, com, hasOrigin }, frame) => {
    if (mass > 0 || (massless && frame > 0 && hasOrigin)) add("matter", frame, [new Vector3(...com)]);
    if (mass > 0 && hasOrigin && com.some(Boolean)) add("support", frame, [new Vector3()]);
  });
  for (const { frame, other } of scene.joints) for (const side of [frame, other]) add("support", side, [new Vector3()]);
  for (const { frame } of scene.pivots) add("support", frame, [new Vector3()]);
  for (const { from, to } of [...scene.links, ...scene.springs])
    for (const end of [from, to]) marks.push({ frame: end.frame, kind: "support", at: (k) => film.where(k, end) });
  for (const contact of scene.contacts)
    marks.push({ frame: contact.frame, kind: "contact", at: (place) => film.where(place, contact) });
  const meshes = surfacesOf(scene);
  const counts = scene.frames.map(() => 0);
  for (const { frame } of scene.shapes) ++counts[frame];
  for (const shape of scene.shapes) {
    const alone = shape.kind === "rod" && counts[shape.frame] === 1;
    add(alone ? "matter" : "outline", shape.frame, outlineOf(shape, meshes), placeOf(shape));
  }
  for (const frame of withInertia ? bareBodies(scene) : [])
    add("outline", frame, ROUND, ellipsoidOf(scene.frames[frame], 0));
  for (const { frame, origin, axis, radius, kind } of scene.guides) {
    if (kind !== "circle" && kind !== "sphere") continue;
    const around = ROUND.map((p) => (kind === "sphere" ? p.clone() : p.clone().projectOnPlane(new Vector3(...axis))));
    add(
      "outline",
      frame,
      around.map((point) => point.multiplyScalar(radius).add(new Vector3(...origin))),
    );
  }
  scene.curves.forEach(({ frame, points }, curve) => {
    for (const i of [0, points >> 2, points >> 1, points - 1])
      marks.push({ frame, kind: "matter", at: (k) => film.point(k, frame, film.curvePoint(k, curve, i)) });
  });
  scene.solids.forEach((solid, index) => {
    const skin = Skin.of(solid, index);
    for (const node of skin.extremes()) {
      const local = (k: number): Vector3 =>
        skin.rest(node).addScaledVector(skin.shift(film, k, node), film.magnification);
      marks.push({ frame: solid.frame, kind: "skin", at: (k) => film.point(k, solid.frame, local(k)) });
    }
  });
  return marks;
}
