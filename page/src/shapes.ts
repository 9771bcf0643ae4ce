// The rigid parts of a drawing, each in its frame's axes.
import {
  BoxGeometry,
  BufferAttribute,
  BufferGeometry,
  Color,
  CylinderGeometry,
  Group,
  Line,
  LineBasicMaterial,
  type Material,
  Matrix4,
  Mesh,
  MeshStandardMaterial,
  type Object3D,
  SRGBColorSpace,
  SphereGeometry,
  TorusGeometry,
  Vector3,
} from "three";
import { bytes } from "./data";
import type { Scene, Shape } from "./scene";

export const STEEL = "#8a93a0";
export const DARK = "#4d5560";
export const PALE = "#f4f1e8";
const SPOKES = 8;

const BAR = new CylinderGeometry(1, 1, 1, 16).translate(0, 0.5, 0);
const BALL = new SphereGeometry(1, 32, 20);
const CIRCLE = new BufferGeometry().setFromPoints(
  Array.from({ length: 49 }, (_, i) => new Vector3(Math.cos((i * Math.PI) / 24), Math.sin((i * Math.PI) / 24), 0)),
);

// Materials and these geometries outlive a drawing, so that the next one compiles no shader and unpacks no mesh.
const materials = new Map<string, Material>();
let surfaces = new Map<string, BufferGeometry>();

function kept(key: string, make: () => Material): Material {
  const material = materials.get(key) ?? make();
  materials.set(key, material);
  return material;
}

export function paint(color: string, opacity = 1): Material {
  const transparent = opacity < 1;
  return kept(
    `paint ${color} ${opacity}`,
    () => new MeshStandardMaterial({ color, roughness: 0.55, opacity, transparent, depthWrite: !transparent }),
  );
}

export function ink(color: string, opacity = 1): Material {
  const transparent = opacity < 1;
  return kept(
    `ink ${color} ${opacity}`,
    () => new LineBasicMaterial({ color, opacity, transparent, depthWrite: false }),
  );
}

/** The scene's meshes. Those that it no longer has are freed. */
export function surfacesOf(scene: Scene): BufferGeometry[] {
  const unpack = (corners: string): BufferGeometry => {
    const geometry = new BufferGeometry();
    geometry.setAttribute("position", new BufferAttribute(new Float32Array(bytes(corners)), 3));
    geometry.computeVertexNormals();
    geometry.computeBoundingBox();
    return geometry;
  };
  const list = scene.meshes.map((corners) => surfaces.get(corners) ?? unpack(corners));
  for (const geometry of surfaces.values()) if (!list.includes(geometry)) geometry.dispose();
  surfaces = new Map(scene.meshes.map((corners, i) => [corners, list[i]]));
  return list;
}

/** Frees the geometry that belongs to this object alone. */
export function dispose(root: Object3D): void {
  const shared = new Set([BAR, BALL, CIRCLE, ...surfaces.values()]);
  root.traverse((object) => {
    if (!(object instanceof Mesh || object instanceof Line)) return;
    const geometry = object.geometry as BufferGeometry;
    if (!shared.has(geometry)) geometry.dispose();
  });
}

export function ball(at: Vector3, radius: number, material: Material): Mesh {
  const mesh = new Mesh(BALL, material);
  mesh.position.copy(at);
  mesh.scale.setScalar(radius);
  return mesh;
}

/** For an object of unit length along y. */
export function stretch(bar: Object3D, from: Vector3, to: Vector3): void {
  const along = to.clone().sub(from);
  bar.position.copy(from);
  bar.scale.y = Math.max(along.length(), 1e-9 * bar.scale.x);
  if (along.length() > 0) bar.quaternion.setFromUnitVectors(new Vector3(0, 1, 0), along.normalize());
}

export function bar(from: Vector3, to: Vector3, radius: number, material: Material): Mesh {
  const mesh = new Mesh(BAR, material);
  mesh.scale.setScalar(radius);
  stretch(mesh, from, to);
  return mesh;
}

/** About z. */
export function hoop(radius: number, thickness: number, material: Material): Mesh {
  return new Mesh(new TorusGeometry(radius, thickness, 10, 64), material);
}

/** A see-through unit sphere, with three great circles. */
export function globe(colour: string, opacity: number): Group {
  const circle = (): Line => new Line(CIRCLE, ink(colour, 0.6));
  return new Group().add(
    new Mesh(BALL, paint(colour, opacity)),
    circle(),
    circle().rotateX(Math.PI / 2),
    circle().rotateY(Math.PI / 2),
  );
}

/** Takes the unit sphere to the ellipsoid of a body's second moments: a disk's is that disk. */
export function ellipsoidOf({ mass, com, inertia: I }: Scene["frames"][number], thinnest: number): Matrix4 {
  const half = (I[0] + I[1] + I[2]) / 2;
  const E = (i: number): number => (4 * (i < 3 ? half - I[i] : -I[i])) / mass;
  const root = (x: number): number => Math.sqrt(Math.max(x, 0) + thinnest ** 2) || Number.MIN_VALUE;
  // Cholesky's factor does that.
  const a = root(E(0));
  const [d, f] = [E(3) / a, E(5) / a];
  const b = root(E(1) - d * d);
  const e = (E(4) - d * f) / b;
  return new Matrix4().set(a, 0, 0, com[0], d, b, 0, com[1], f, e, root(E(2) - e * e - f * f), com[2], 0, 0, 0, 1);
}

/** From a shape's own axes to its frame's. */
export function placeOf({ R: [a, b, c], origin }: Shape): Matrix4 {
  return new Matrix4().set(...a, origin[0], ...b, origin[1], ...c, origin[2], 0, 0, 0, 1);
}

export function placed(object: Object3D, matrix: Matrix4): Group {
  const group = new Group().add(object);
  group.matrixAutoUpdate = false;
  group.matrix.copy(matrix);
  return group;
}

/** Each round shape has a mark on its x axis, so that its turning shows. */
function round({ kind, sizes: [radius, length] }: Shape, thin: number, material: Material): Object3D[] {
  const rim = (share: number, angle = 0): Vector3 =>
    new Vector3(Math.cos(angle), Math.sin(angle), 0).multiplyScalar(share * radius);
  if (kind === "sphere")
    return [
      ball(rim(0), radius, material),
      hoop(0.97 * radius, 0.06 * radius, paint(PALE)).rotateX(Math.PI / 2),
      ball(rim(0.88), 0.2 * radius, paint(DARK)),
    ];
  if (kind === "disk" || kind === "cylinder") {
    const height = Math.max(length, thin);
    const stripe = new BoxGeometry(1.005 * radius, 0.14 * radius, height + 0.2 * thin).translate(0.5 * radius, 0, 0);
    return [
      new Mesh(new CylinderGeometry(radius, radius, height, 48).rotateX(Math.PI / 2), material),
      new Mesh(stripe, paint(PALE)),
    ];
  }
  const tube = Math.min(1.2 * thin, 0.15 * radius);
  if (kind === "ring") return [hoop(radius, tube, material), ball(rim(1), 1.7 * tube, paint(DARK))];
  const spokes = Array.from({ length: SPOKES }, (_, i) =>
    bar(rim(0), rim(0.97, (2 * Math.PI * i) / SPOKES), (i === 0 ? 0.7 : 0.2) * tube, i === 0 ? material : paint(STEEL)),
  );
  return [hoop(radius - tube, tube, material), ...spokes];
}

function unplaced(shape: Shape, meshes: BufferGeometry[], thin: number, material: Material): Object3D | undefined {
  if (shape.kind === "rod") return bar(new Vector3(), new Vector3(...shape.sizes), 1.3 * thin, material);
  if (shape.kind === "box")
    return new Mesh(new BoxGeometry(...shape.sizes.map((edge) => Math.max(edge, 1.6 * thin))), material);
  if (shape.kind !== "mesh") return new Group().add(...round(shape, thin, material));
  if (shape.mesh === undefined) return undefined;
  const mesh = new Mesh(meshes[shape.mesh], material);
  mesh.scale.set(...shape.sizes);
  return mesh;
}

/** Nothing for a mesh that was not found, or cannot be read. */
export function shaped(shape: Shape, meshes: BufferGeometry[], thin: number, usual: string): Object3D | undefined {
  const own = shape.colour;
  const material = own
    ? paint(new Color().setRGB(own[0], own[1], own[2], SRGBColorSpace).getStyle(), Math.max(own[3], 0.3))
    : paint(usual);
  const object = unplaced(shape, meshes, thin, material);
  return object && placed(object, placeOf(shape));
}
