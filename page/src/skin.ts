// The surface of a solid, deformed and coloured by von Mises's stress.
import { BufferAttribute, BufferGeometry, Color, Mesh, MeshLambertMaterial, SRGBColorSpace, Vector3 } from "three";
import { bytes } from "./data";
import type { Film } from "./film";
import type { Solid } from "./scene";
import { ramp } from "./theme";

const COLOURED = new MeshLambertMaterial({ vertexColors: true, flatShading: true });
const skins = new WeakMap<Solid, Skin>();

function weighted(values: Int16Array, row: number, weights: number[]): number {
  let total = 0;
  for (let k = 0; k < weights.length; ++k) total += values[row * weights.length + k] * weights[k];
  return total;
}

export class Skin {
  private readonly nodes: Float32Array;
  private readonly displacements: Int16Array;
  private readonly stresses: Int16Array;

  /** `index` is the solid's among those of its scene. Each solid is unpacked once. */
  static of(solid: Solid, index: number): Skin {
    const skin = skins.get(solid) ?? new Skin(solid, index);
    skins.set(solid, skin);
    return skin;
  }

  private constructor(
    private readonly solid: Solid,
    private readonly index: number,
  ) {
    this.nodes = new Float32Array(bytes(solid.nodes));
    this.displacements = new Int16Array(bytes(solid.displacements));
    this.stresses = new Int16Array(bytes(solid.stresses));
  }

  rest(node: number): Vector3 {
    return new Vector3().fromArray(this.nodes, 3 * node);
  }

  /** The node whose place at rest has the greatest score. */
  best(score: (rest: Vector3) => number): number {
    let [found, most] = [0, -Infinity];
    for (let node = 0; 3 * node < this.nodes.length; ++node) {
      const value = score(this.rest(node));
      if (value > most) [found, most] = [node, value];
    }
    return found;
  }

  /** The nodes that lie furthest each way along each axis. */
  extremes(): number[] {
    return [0, 1, 2].flatMap((axis) => [-1, 1].map((sign) => this.best((rest) => sign * rest.getComponent(axis))));
  }

  /** The true displacement. */
  shift(film: Film, place: number, node: number): Vector3 {
    const moves = this.weights(film, place, this.solid.displacementScales);
    return new Vector3().fromArray([0, 1, 2].map((i) => weighted(this.displacements, 3 * node + i, moves)));
  }

  private weights(film: Film, place: number, scales: number[]): number[] {
    return this.solid.fields.map((field, k) => film.amplitude(place, this.index, field) * scales[k]);
  }

  mesh(): Mesh {
    const geometry = new BufferGeometry().setIndex(this.solid.triangles);
    for (const name of ["position", "color"]) geometry.setAttribute(name, new BufferAttribute(this.nodes.slice(), 3));
    return new Mesh(geometry, COLOURED);
  }

  /** `peak` is the stress at the top of the colour scale. */
  deform({ geometry }: Mesh, film: Film, place: number, peak: number): void {
    const moves = this.weights(film, place, this.solid.displacementScales);
    const loads = this.weights(film, place, this.solid.stressScales);
    const { position, color } = geometry.attributes;
    const tint = new Color();
    for (let node = 0; node < position.count; ++node) {
      for (let i = 3 * node; i < 3 * node + 3; ++i)
        position.array[i] = this.nodes[i] + film.magnification * weighted(this.displacements, i, moves);
      const [xx, yy, zz, ...shear] = [0, 1, 2, 3, 4, 5].map((i) => weighted(this.stresses, 6 * node + i, loads));
      const stress = Math.sqrt(Math.hypot(xx - yy, yy - zz, zz - xx) ** 2 / 2 + 3 * Math.hypot(...shear) ** 2);
      const [r, g, b] = ramp(stress / peak);
      tint.setRGB(r / 255, g / 255, b / 255, SRGBColorSpace).toArray(color.array, 3 * node);
    }
    position.needsUpdate = color.needsUpdate = true;
    geometry.computeBoundingSphere();
  }
}
