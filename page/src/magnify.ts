// Magnifies the deformation of flexible bodies, and moves with it whatever they carry.
import { Quaternion, Vector3 } from "three";
import type { Film } from "./film";
import type { Scene } from "./scene";
import { Skin } from "./skin";

export const MAGNIFICATIONS = [1, 2, 5, 10, 20, 50, 100, 200, 500, 1000];
/** Beams that bend by less than the first share of their length open magnified, to at most the second. */
const [PLAIN_BENDING, SHOWN_BENDING] = [0.08, 0.35];

function bending(scene: Scene, film: Film, snapshot: number, curve: number, index: number): Vector3 {
  const { length, points } = scene.curves[curve];
  return film.curvePoint(snapshot, curve, index).sub(new Vector3((length * index) / (points - 1), 0, 0));
}

/** The greatest magnification at which the beams still look like beams. */
export function usualMagnification(scene: Scene, film: Film): number {
  let most = 0;
  scene.curves.forEach(({ length, points }, curve) => {
    for (const k of length > 0 ? film.samples() : [])
      for (const index of [points >> 2, points >> 1, points - 1])
        most = Math.max(most, bending(scene, film, k, curve, index).length() / length);
  });
  if (most === 0 || most > PLAIN_BENDING) return 1;
  return MAGNIFICATIONS.filter((factor) => factor * most <= SHOWN_BENDING).pop() ?? 1;
}

/** For a frame that is a member of a flexible body, such as its tip: its displacement at each snapshot. */
function displacementOf(scene: Scene, film: Film, frame: number): ((snapshot: number) => Vector3) | undefined {
  const { name, parent } = scene.frames[frame];
  if (!name.startsWith(`${scene.frames[parent].name}.`)) return undefined;
  const at = film.local(0, parent, film.origin(0, frame));
  const curve = scene.curves.findIndex((beam) => beam.frame === parent && beam.length > 0);
  if (curve >= 0) {
    const { length, points } = scene.curves[curve];
    const index = Math.round(Math.min(Math.max(at.x / length, 0), 1) * (points - 1));
    return (snapshot) => bending(scene, film, snapshot, curve, index);
  }
  const solid = scene.solids.findIndex((body) => body.frame === parent);
  if (solid < 0) return undefined;
  const skin = Skin.of(scene.solids[solid], solid);
  const node = skin.best((rest) => -rest.distanceTo(at));
  return (snapshot) => skin.shift(film, snapshot, node);
}

function timesTurn({ x, y, z, w }: Quaternion, factor: number): Quaternion {
  const axis = new Vector3(x, y, z).multiplyScalar(w < 0 ? -1 : 1);
  const angle = 2 * Math.atan2(axis.length(), Math.abs(w));
  return new Quaternion().setFromAxisAngle(axis.normalize(), factor * angle);
}

export function magnify(scene: Scene, film: Film, factor: number): void {
  if (factor === 1) return;
  film.magnification = factor;
  const displacements = scene.frames.map((_, frame) => displacementOf(scene, film, frame));
  film.times.forEach((_, k) => {
    const inParents = scene.frames.map(({ parent }, frame) => ({
      at: film.local(k, parent, film.origin(k, frame)),
      turn: film.turn(k, parent).invert().multiply(film.turn(k, frame)),
    }));
    scene.frames.forEach(({ parent }, frame) => {
      const [{ at, turn }, displacement] = [inParents[frame], displacements[frame]];
      if (displacement) at.addScaledVector(displacement(k), factor - 1);
      const shown = displacement ? timesTurn(turn, factor) : turn;
      film.setPose(k, frame, film.point(k, parent, at), film.turn(k, parent).multiply(shown));
    });
  });
  scene.curves.forEach(({ length }, curve) => length > 0 && film.magnifyBeam(curve, factor));
}
