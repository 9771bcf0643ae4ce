// What a model does not say about how it looks, guessed from how it moves.
import { Box3, Vector3 } from "three";
import { bytes, rangeOf } from "./data";
import type { Scene } from "./scene";
import type { Film } from "./film";

export interface Landmark {
  frame: number;
  local: Vector3;
}

export interface Layout {
  /** Of the mechanism at one time, and around all of its motion. */
  size: number;
  bounds: Box3;
  up: Vector3;
  /** The axis along which nothing moves or lies apart, if there is one. */
  normal?: Vector3;
  links: [number, number][];
  /** The frames whose origins stay put and carry something that moves. */
  anchors: number[];
  trails: Landmark[];
}

/** The centres of mass, and the far ends of what has a shape. */
function landmarks(scene: Scene, film: Film): Landmark[] {
  const marks = scene.frames.flatMap((frame, i) =>
    i > 0
      ? [
          { frame: i, local: new Vector3() },
          { frame: i, local: new Vector3(...frame.com) },
        ]
      : [],
  );
  for (const { frame, kind, origin, sizes } of scene.shapes)
    marks.push(
      { frame, local: new Vector3(...origin) },
      { frame, local: new Vector3(...origin).addScaledVector(new Vector3(...sizes), kind === "rod" ? 1 : 0) },
    );
  scene.curves.forEach(({ frame, points }, i) =>
    marks.push(...[0, points >> 1, points - 1].map((k) => ({ frame, local: film.curvePoint(0, i, k) }))),
  );
  for (const { frame, nodes } of scene.solids) {
    const box = new Box3().setFromArray(new Float32Array(bytes(nodes)));
    marks.push({ frame, local: box.min }, { frame, local: box.max });
  }
  return marks;
}

/** How far a body reaches from its landmarks: by its shape, or by its radius of gyration. */
function reach(scene: Scene): number {
  const boxes = scene.meshes.map((corners) => new Box3().setFromArray(new Float32Array(bytes(corners))));
  const shaped = scene.shapes.map(({ kind, sizes, mesh }) => {
    if (mesh !== undefined) {
      const farthest = boxes[mesh].min.clone().negate().max(boxes[mesh].max);
      return farthest.multiply(new Vector3(...sizes)).length();
    }
    if (kind === "rod" || kind === "mesh") return 0;
    return kind === "box" ? Math.hypot(...sizes) / 2 : Math.max(sizes[0], sizes[1] / 2);
  });
  const bare = scene.frames.map(({ mass, inertia }, i) =>
    mass > 0 && !scene.shapes.some((shape) => shape.frame === i)
      ? Math.sqrt((inertia[0] + inertia[1] + inertia[2]) / mass)
      : 0,
  );
  return rangeOf([0, ...shaped, ...bare])[1];
}

/** Each frame hangs from its parent; one placed in the world, from the latest frame that it keeps its distance to. */
function linksOf(scene: Scene, film: Film, moves: (frame: number) => boolean): [number, number][] {
  const samples = film.samples();
  const flexible = new Set([...scene.curves, ...scene.solids].map((body) => body.frame));
  const span = (a: number, b: number): [number, number] =>
    rangeOf(samples.map((k) => film.origin(k, a).distanceTo(film.origin(k, b))));
  // A ladder's middle keeps its distance from the corner, yet no bar joins them: neither holds the other in its own axes.
  const holds = (a: number, b: number): boolean => {
    const seen = (k: number): Vector3 =>
      film.origin(k, b).sub(film.origin(k, a)).applyQuaternion(film.turn(k, a).invert());
    return samples.every((k) => seen(k).distanceTo(seen(0)) < 1e-3 * seen(0).length());
  };
  const shaped = (frame: number): boolean => scene.shapes.some((shape) => shape.frame === frame);
  const links: [number, number][] = [];
  scene.frames.forEach(({ parent, mass }, frame) => {
    const hangs = moves(frame) || (mass > 0 && parent > 0 && !shaped(frame));
    if (frame === 0 || !hangs || (flexible.has(parent) && parent > 0)) return;
    if (scene.springs.some((ends) => ends.includes(frame) && ends.includes(parent))) return;
    if (parent > 0) return links.push([parent, frame]);
    for (let other = frame - 1; other >= 0; other = other > frame - 8 || other === 0 ? other - 1 : 0) {
      const [least, most] = span(other, frame);
      const kept = most > 0 && most - least < 1e-4 * most && (other === 0 || samples.length > 1);
      if (kept && (!shaped(frame) || holds(other, frame) || holds(frame, other))) return links.push([other, frame]);
    }
  });
  return links.filter(([a, b]) => span(a, b)[1] > 0);
}

export function layoutOf(scene: Scene, film: Film): Layout {
  const marks = landmarks(scene, film);
  const sweeps = marks.map(({ frame, local }) => film.sweep(frame, local));
  const bounds = sweeps.reduce((all, box) => all.union(box), new Box3());
  const extent = (box: Box3): number => box.getSize(new Vector3()).length();
  const still = 1e-5 * extent(bounds);
  const moves = (frame: number): boolean => extent(film.sweep(frame, new Vector3())) > still;
  const links = linksOf(scene, film, moves);
  const hangs = (frame: number): boolean => [...links, ...scene.springs].some((ends) => ends.includes(frame));
  const turns = (frame: number): boolean =>
    film.samples().some((k) => film.turn(k, frame).angleTo(film.turn(0, frame)) > 1e-3);
  const anchors = scene.frames.map((_, i) => i).filter((i) => !moves(i) && (hangs(i) || turns(i)));
  const start = new Box3().setFromPoints([
    ...marks.map(({ frame, local }) => film.point(0, frame, local)),
    ...anchors.map((i) => film.origin(0, i)),
  ]);
  bounds.union(start);

  const flat = [2, 1, 0].find((axis) => {
    const direction = new Vector3().setComponent(axis, 1);
    const level = bounds.max.getComponent(axis) - bounds.min.getComponent(axis) <= still;
    const keeps = (frame: number): boolean =>
      film.samples().every(
        (k) =>
          direction
            .clone()
            .applyQuaternion(film.turn(k, frame).multiply(film.turn(0, frame).invert()))
            .dot(direction) >
          1 - 1e-5,
      );
    return (
      level &&
      scene.frames.every((_, frame) => keeps(frame)) &&
      (scene.gravity[axis] === 0 ||
        bounds
          .getSize(new Vector3())
          .toArray()
          .filter((x) => x > still).length > 1)
    );
  });
  const normal = flat === undefined ? undefined : new Vector3().setComponent(flat, flat === 1 ? -1 : 1);
  const weight = new Vector3(...scene.gravity);
  const axis = [0, 1, 2].reduce((a, b) => (Math.abs(scene.gravity[b]) > Math.abs(scene.gravity[a]) ? b : a));
  const up =
    weight.length() > 0 && axis !== flat && flat !== 2
      ? new Vector3().setComponent(axis, -Math.sign(scene.gravity[axis]))
      : new Vector3().setComponent(flat === 2 ? 1 : 2, flat === 2 && axis === 1 && scene.gravity[1] > 0 ? -1 : 1);

  const margin = reach(scene);
  const size =
    Math.max(
      extent(start) + 2 * margin,
      (0.3 * Math.min(extent(bounds), extent(start) + margin > 0 ? 3 * (extent(start) + 2 * margin) : Infinity)) / 0.5,
    ) || 1;
  // Trails follow the few landmarks that travel furthest, one to a frame.
  const travelled = marks
    .map((mark, i) => ({ mark, far: extent(sweeps[i]) }))
    .filter(({ far }) => far > still)
    .sort((a, b) => b.far - a.far);
  const trails: Landmark[] = [];
  for (const { mark } of travelled) {
    const apart = trails.every(
      (other) =>
        other.frame !== mark.frame &&
        film.point(0, other.frame, other.local).distanceTo(film.point(0, mark.frame, mark.local)) > 0.3 * size,
    );
    if (apart && trails.length < 2) trails.push(mark);
  }
  return {
    size,
    bounds: (bounds.isEmpty() ? bounds.expandByPoint(new Vector3()) : bounds).expandByScalar(
      Math.max(margin, 0.06 * size),
    ),
    up,
    normal,
    links,
    anchors,
    trails,
  };
}
