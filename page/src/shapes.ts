// The rigid parts of a drawing, each in its frame's axes.
import {
  BoxGeometry,
  BufferAttribute,
  BufferGeometry,
  Color,
  CylinderGeometry,
  Group,
  type Material,
  Matrix4,
  Mesh,
  MeshStandardMaterial,
  type Object3D,
  SRGBColorSpace,
  SphereGeometry,
  Vector3,
} from "three";
import { bytes } from "./data";
import type { Shape } from "./scene";

const BAR = new CylinderGeometry(1, 1, 1, 16).translate(0, 0.5, 0);
const BALL = new SphereGeometry(1, 32, 20);

export function paint(colour: string | Color, opacity = 1): MeshStandardMaterial {
  return new MeshStandardMaterial({
    color: colour,
    roughness: 0.55,
    opacity,
    transparent: opacity < 1,
    depthWrite: opacity === 1,
  });
}

export function ball(at: Vector3, radius: number, material: Material): Mesh {
  const mesh = new Mesh(BALL, material);
  mesh.position.copy(at);
  mesh.scale.setScalar(radius);
  return mesh;
}

export function stretch(bar: Object3D, from: Vector3, to: Vector3): void {
  const along = to.clone().sub(from);
  bar.position.copy(from);
  bar.scale.y = Math.max(along.length(), 1e-9 * bar.scale.x);
  if (along.length() > 0) bar.quaternion.setFromUnitVectors(new Vector3(0, 1, 0), along.normalize());
}

export function bar(
  from: Vector3,
  to: Vector3,
  radius: number,
  material: Material,
  geometry: BufferGeometry = BAR,
): Mesh {
  const mesh = new Mesh(geometry, material);
  mesh.scale.setScalar(radius);
  stretch(mesh, from, to);
  return mesh;
}

/** A body with no shape, as the ellipsoid of its second moments: a disk's is that disk. `I` is xx, yy, zz, xy, yz, zx. */
export function ellipsoid(at: Vector3, mass: number, I: number[], thinnest: number, material: Material): Object3D {
  const half = (I[0] + I[1] + I[2]) / 2;
  const E = (i: number): number => (4 * (i < 3 ? half - I[i] : -I[i])) / mass;
  const root = (x: number): number => Math.sqrt(Math.max(x, 0) + thinnest ** 2);
  // Cholesky's factor takes the unit sphere there.
  const a = root(E(0));
  const [d, f] = [E(3) / a, E(5) / a];
  const b = root(E(1) - d * d);
  const e = (E(4) - d * f) / b;
  const group = new Group().add(new Mesh(BALL, material));
  group.matrixAutoUpdate = false;
  group.matrix.set(a, 0, 0, at.x, d, b, 0, at.y, f, e, root(E(2) - e * e - f * f), at.z, 0, 0, 0, 1);
  return group;
}

export function surface(corners: string): BufferGeometry {
  const geometry = new BufferGeometry().setAttribute(
    "position",
    new BufferAttribute(new Float32Array(bytes(corners)), 3),
  );
  geometry.computeVertexNormals();
  return geometry;
}

function unplaced(
  shape: Shape,
  meshes: BufferGeometry[],
  thin: number,
  material: Material,
  mark: Material,
): Object3D | undefined {
  const [x, y, z] = shape.sizes;
  if (shape.kind === "rod") return bar(new Vector3(), new Vector3(x, y, z), 1.3 * thin, material);
  if (shape.kind === "box")
    return new Mesh(new BoxGeometry(...shape.sizes.map((edge) => Math.max(edge, thin))), material);
  if (shape.kind === "mesh") {
    if (shape.mesh === undefined) return undefined; // the body is then drawn as one with no shape
    const mesh = new Mesh(meshes[shape.mesh], material);
    mesh.scale.set(x, y, z);
    return mesh;
  }
  // A round shape gets a mark, so that its turning shows.
  if (shape.kind === "sphere")
    return new Group().add(ball(new Vector3(), x, material), ball(new Vector3(0.9 * x, 0, 0), 0.15 * x, mark));
  const height = Math.max(shape.kind === "disk" ? 0 : y, thin);
  const spoke = new Mesh(new BoxGeometry(0.9 * x, 0.08 * x, height + 0.2 * thin).translate(0.45 * x, 0, 0), mark);
  return new Group().add(new Mesh(new CylinderGeometry(x, x, height, 48).rotateX(Math.PI / 2), material), spoke);
}

/** Nothing for a mesh that was not found, or cannot be read. */
export function shaped(
  shape: Shape,
  meshes: BufferGeometry[],
  thin: number,
  usual: Material,
  mark: Material,
): Object3D | undefined {
  const own = shape.colour;
  const material = own
    ? paint(new Color().setRGB(own[0], own[1], own[2], SRGBColorSpace), Math.max(own[3], 0.3))
    : usual;
  const object = unplaced(shape, meshes, thin, material, mark);
  if (!object) return undefined;
  const [a, b, c] = shape.R;
  const group = new Group().add(object);
  group.position.set(...shape.origin);
  group.quaternion.setFromRotationMatrix(new Matrix4().set(...a, 0, ...b, 0, ...c, 0, 0, 0, 0, 1));
  return group;
}
