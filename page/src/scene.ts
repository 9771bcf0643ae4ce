// What the program says there is to draw. Long arrays of numbers come as Base64.

export type Point = [number, number, number];

export interface Shape {
  frame: number;
  kind: "rod" | "box" | "sphere" | "cylinder" | "disk" | "mesh";
  origin: Point;
  R: [Point, Point, Point];
  sizes: Point;
  colour?: [number, number, number, number];
  /** Which of the scene's meshes, if it can be drawn. */
  mesh?: number;
}

/** The skin of a solid. Its fields are 16-bit shares of their scales, by node, then component, then field. */
export interface Solid {
  frame: number;
  nodes: string;
  triangles: number[];
  /** Where each field's amplitude is among a snapshot's. */
  fields: number[];
  amplitudes: number;
  displacements: string;
  displacementScales: number[];
  stresses: string;
  stressScales: number[];
  peak: number;
}

export interface Scene {
  frames: { name: string; parent: number; mass: number; com: Point; inertia: number[] }[];
  shapes: Shape[];
  /** Each holds x, y and z for the three corners of each of its triangles. */
  meshes: string[];
  curves: { frame: number; points: number }[];
  solids: Solid[];
  springs: [number, number][];
  gravity: Point;
}

/** Each snapshot holds each frame's origin and quaternion, each curve's points, and each solid's amplitudes. */
export interface Motion {
  times: string;
  snapshots: string;
}
