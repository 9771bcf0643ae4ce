// What things slide along, roll on or strike; and the grid.
import {
  Box3,
  BoxGeometry,
  BufferAttribute,
  BufferGeometry,
  Group,
  Line,
  LineSegments,
  Matrix4,
  Mesh,
  type Object3D,
  Vector3,
} from "three";
import type { Film } from "./film";
import type { Layout } from "./layout";
import type { Guide, Scene } from "./scene";
import { DARK, STEEL, bar, globe, hoop, ink, paint, placed } from "./shapes";

/** A rail or a plane goes on past the motion by this share of the size. */
const OVERHANG = 0.15;
const CELLS_IN_VIEW = { fixed: 6, following: 3 };
const MOST_CELLS = 100;
/** Some renderers lose a line that passes behind the camera, so each comes in pieces. */
const GRID_PIECES = 16;
/** A rider this near to a plane, as a share of the size, slides in it. */
const SLIDING_SHARE = 1e-3;

/** Its z is the guide's axis, and its y as near as can be to `toward`. */
function axesOf({ origin, axis }: Guide, toward: Vector3): Matrix4 {
  const z = new Vector3(...axis);
  const x = [toward, new Vector3(0, 1, 0), new Vector3(1, 0, 0)]
    .map((y) => y.clone().cross(z))
    .find((each) => each.length() > 0.1);
  const side = x?.normalize() ?? new Vector3(1, 0, 0);
  return new Matrix4().makeBasis(side, z.clone().cross(side), z).setPosition(...origin);
}

function polyline(points: Vector3[], radius: number): Object3D[] {
  return points.slice(1).map((point, i) => bar(points[i], point, radius, paint(STEEL)));
}

export function guided(guide: Guide, film: Film, layout: Layout, thin: number): Object3D {
  const { kind, frame, rider, radius } = guide;
  if (kind === "lines") {
    const lines = guide.lines.map((line) => line.map((point) => new Vector3(...point)));
    const net = (points: Vector3[]): Object3D[] => [new Line(new BufferGeometry().setFromPoints(points), ink(STEEL))];
    return new Group().add(
      ...lines.flatMap((points) => (lines.length > 2 ? net(points) : polyline(points, 0.7 * thin))),
    );
  }
  const axes = axesOf(guide, layout.normal ?? layout.up);
  if (kind === "circle") return placed(hoop(radius, 0.7 * thin, paint(STEEL)), axes);
  if (kind === "sphere")
    return placed(globe(STEEL, 0.3), new Matrix4().makeScale(radius, radius, radius).setPosition(...guide.origin));

  const inverse = axes.clone().invert();
  const ridden = (place: number): Vector3 => film.local(place, frame, film.origin(place, rider));
  const slides = ({ place }: { place: number }): boolean =>
    Math.abs(ridden(place).applyMatrix4(inverse).z) < SLIDING_SHARE * layout.size;
  if (kind === "plane" && layout.normal && frame === 0 && layout.poses.every(slides)) {
    const axis = new Vector3(...guide.axis).cross(layout.normal).normalize();
    if (axis.length() > 0) return guided({ ...guide, kind: "line", axis: axis.toArray() }, film, layout, thin);
  }
  const visited = layout.poses.flatMap(({ place, points }) =>
    kind === "plane" && frame === 0 ? points : [ridden(place)],
  );
  const reach = new Box3().setFromPoints(visited.map((point) => point.clone().applyMatrix4(inverse)));
  reach.expandByScalar((layout.travels && frame === 0 ? 2 : OVERHANG) * layout.size);
  if (kind === "line")
    return placed(bar(new Vector3(0, 0, reach.min.z), new Vector3(0, 0, reach.max.z), 0.6 * thin, paint(STEEL)), axes);
  // Seen edge on, a plane is a slab behind its face. The plane of a planar motion is the picture itself.
  const facing =
    layout.normal && Math.abs(new Vector3(...guide.axis).applyQuaternion(film.turn(0, frame)).dot(layout.normal));
  if (facing !== undefined && facing > 0.5) return new Group();
  const [size, centre] = [reach.getSize(new Vector3()), reach.getCenter(new Vector3())];
  const depth = (layout.normal ? 3 : 0.1) * thin;
  const slab = new BoxGeometry(size.x, layout.normal ? 6 * thin : size.y, depth).translate(
    centre.x,
    centre.y,
    -depth / 2,
  );
  return placed(new Mesh(slab, layout.normal ? paint(STEEL) : paint(DARK, 0.14)), axes);
}

/** A grid behind a planar model; and for any other on its ground, or else beneath it. */
export function gridOf(scene: Scene, { bounds, normal, up, size, travels }: Layout): { lines: Object3D; cell: number } {
  const span = bounds.getSize(new Vector3()).length() || size;
  const rough = Math.max(size / (travels ? CELLS_IN_VIEW.following : CELLS_IN_VIEW.fixed), span / MOST_CELLS);
  const decade = 10 ** Math.floor(Math.log10(rough));
  const cell = decade * (rough > 5 * decade ? 5 : rough > 2 * decade ? 2 : 1);
  const half = Math.ceil(((normal ? 1.6 : 0.45) * span + (travels ? 2 * size : 0)) / cell);
  const steps = Array.from({ length: 2 * half + 1 }, (_, i) => i - half);
  const pieces = normal ? 1 : GRID_PIECES;
  const cuts = Array.from({ length: 2 * pieces }, (_, k) => half * ((2 * ((k + 1) >> 1)) / pieces - 1));
  const ends = new Float32Array(6 * steps.length * cuts.length);
  steps.forEach((step, i) =>
    cuts.forEach((cut, k) => {
      const at = 3 * (i * cuts.length + k);
      ends[at] = ends[ends.length / 2 + at + 2] = step;
      ends[at + 2] = ends[ends.length / 2 + at] = cut;
    }),
  );
  const geometry = new BufferGeometry().setAttribute("position", new BufferAttribute(ends, 3));
  const lines = new LineSegments(geometry, ink(STEEL, normal ? 0.16 : 0.3));
  const axis = normal ?? up;
  const ground = scene.guides.find(
    (g) => g.kind === "plane" && g.frame === 0 && new Vector3(...g.axis).dot(up) > 0.999,
  );
  const lowest = Math.min(bounds.min.dot(axis), bounds.max.dot(axis));
  lines.scale.setScalar(cell);
  lines.quaternion.setFromUnitVectors(new Vector3(0, 1, 0), axis);
  lines.position
    .copy(bounds.getCenter(new Vector3()).divideScalar(cell).round().multiplyScalar(cell))
    .projectOnPlane(axis)
    .addScaledVector(axis, ground && !normal ? new Vector3(...ground.origin).dot(up) : lowest - 0.05 * size);
  return { lines, cell };
}
