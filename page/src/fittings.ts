// Springs, dampers, stands and arrows. All but the stand are of unit length along y, to be stretched.
import {
  CatmullRomCurve3,
  ConeGeometry,
  CylinderGeometry,
  Group,
  Mesh,
  type Object3D,
  TubeGeometry,
  Vector3,
} from "three";
import { DARK, STEEL, bar, paint } from "./shapes";

export const FORCE = "#b8439a";
const [TURNS, TURN_POINTS] = [7, 10];

function level(y: number, x = 0): Vector3 {
  return new Vector3(x, y, 0);
}

function coil(): Mesh {
  const count = TURNS * TURN_POINTS;
  const points = Array.from({ length: count + 1 }, (_, i) => {
    const angle = (2 * Math.PI * i) / TURN_POINTS;
    return new Vector3(Math.sin(angle), 0.17 + (0.66 * i) / count, Math.cos(angle));
  });
  // The wire is made round on a coil of usual proportions.
  const usual = 14;
  const path = [level(0), level(0.1), level(0.15), ...points, level(0.85), level(0.9), level(1)];
  const wire = new CatmullRomCurve3(path.map((point) => point.setY(usual * point.y)));
  return new Mesh(new TubeGeometry(wire, 3 * count, 0.13, 6).scale(1, 1 / usual, 1), paint(DARK));
}

/** A coil, a dashpot, or a coil around a dashpot. Its radius is 1. */
export function strut(elastic: boolean, damped: boolean): Object3D {
  const group = new Group();
  if (elastic) group.add(coil());
  if (damped) group.add(bar(level(0), level(1), 0.15, paint(STEEL)), bar(level(0.2), level(0.6), 0.55, paint(STEEL)));
  return group;
}

/** Its shaft's radius is 1. */
export function arrow(): Object3D {
  const head = new Mesh(new ConeGeometry(3, 0.2, 16).translate(0, 0.9, 0), paint(FORCE));
  return new Group().add(bar(level(0), level(0.8), 1, paint(FORCE)), head);
}

/** A fixed support, with its tip at the origin and its foot toward `down`. */
export function stand(down: Vector3, height: number): Object3D {
  const cone = new Mesh(new CylinderGeometry(0, 0.6, 1, 20).translate(0, -0.5, 0), paint(STEEL));
  const group = new Group().add(cone, bar(level(-1.15), level(-1), 0.95, paint(DARK)));
  group.scale.setScalar(height);
  group.quaternion.setFromUnitVectors(level(-1), down);
  return group;
}
