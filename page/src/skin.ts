// The surface of a solid, deformed and coloured by von Mises's stress.
import { BufferAttribute, BufferGeometry, Color, Mesh, MeshLambertMaterial, SRGBColorSpace } from "three";
import { bytes } from "./data";
import type { Solid } from "./scene";
import { ramp } from "./theme";

export class Skin {
  readonly mesh: Mesh;
  private readonly nodes: Float32Array;
  private readonly displacements: Int16Array;
  private readonly stresses: Int16Array;

  /** `peak` is the stress at the top of the colour scale. */
  constructor(
    private readonly solid: Solid,
    private readonly peak: number,
  ) {
    this.nodes = new Float32Array(bytes(solid.nodes));
    this.displacements = new Int16Array(bytes(solid.displacements));
    this.stresses = new Int16Array(bytes(solid.stresses));
    const geometry = new BufferGeometry().setIndex(solid.triangles);
    for (const name of ["position", "color"]) geometry.setAttribute(name, new BufferAttribute(this.nodes.slice(), 3));
    this.mesh = new Mesh(geometry, new MeshLambertMaterial({ vertexColors: true, flatShading: true }));
  }

  update(amplitude: (field: number) => number): void {
    const { fields, displacementScales, stressScales } = this.solid;
    const moves = fields.map((field, k) => amplitude(field) * displacementScales[k]);
    const loads = fields.map((field, k) => amplitude(field) * stressScales[k]);
    const sum = (values: Int16Array, row: number, weights: number[]): number => {
      let total = 0;
      for (let k = 0; k < weights.length; ++k) total += values[row * weights.length + k] * weights[k];
      return total;
    };
    const { position, color } = this.mesh.geometry.attributes;
    const tint = new Color();
    for (let node = 0; node < position.count; ++node) {
      for (let i = 3 * node; i < 3 * node + 3; ++i)
        position.array[i] = this.nodes[i] + sum(this.displacements, i, moves);
      const [xx, yy, zz, ...shear] = [0, 1, 2, 3, 4, 5].map((i) => sum(this.stresses, 6 * node + i, loads));
      const stress = Math.sqrt(Math.hypot(xx - yy, yy - zz, zz - xx) ** 2 / 2 + 3 * Math.hypot(...shear) ** 2);
      const [r, g, b] = ramp(stress / this.peak);
      tint.setRGB(r / 255, g / 255, b / 255, SRGBColorSpace).toArray(color.array, 3 * node);
    }
    position.needsUpdate = color.needsUpdate = true;
    this.mesh.geometry.computeBoundingSphere();
  }
}
