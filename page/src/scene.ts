// What the program says there is to draw. Long arrays of numbers come as Base64.

export type Point = [number, number, number];

export interface Shape {
  frame: number;
  kind: "rod" | "box" | "sphere" | "cylinder" | "disk" | "mesh" | "ring" | "wheel";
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

/** What its rider slides along, rolls on or strikes. `axis` is along a line, and across a circle or a plane. */
export interface Guide {
  frame: number;
  rider: number;
  kind: "line" | "circle" | "plane" | "sphere" | "lines";
  origin: Point;
  axis: Point;
  radius: number;
  lines: Point[][];
}

/** A point of a frame; or, if `moving` is 0 or more, that one of a snapshot's vectors. */
export interface Place {
  frame: number;
  at: Point;
  moving: number;
}

/** It is at the origin of `frame`, and has its `axis` in that frame's axes. `other` is the frame on its other side. */
export interface Joint {
  name: string;
  kind: "hinge" | "slider" | "cylindrical" | "screw" | "universal" | "ball" | "weld" | "link" | "bushing";
  frame: number;
  axis: Point;
  other: number;
}

export interface Scene {
  /** One that is given in the coordinates of a drawing has no origin of its own. */
  frames: { name: string; parent: number; mass: number; com: Point; inertia: number[]; hasOrigin: boolean }[];
  shapes: Shape[];
  /** Each holds x, y and z for the three corners of each of its triangles. */
  meshes: string[];
  /** A beam has a length, along x when it is straight; that of a continuum is 0. */
  curves: { frame: number; points: number; length: number }[];
  solids: Solid[];
  guides: Guide[];
  links: { from: Place; to: Place }[];
  springs: { from: Place; to: Place; elastic: boolean; damped: boolean }[];
  pivots: { frame: number; fixed: boolean }[];
  joints: Joint[];
  contacts: Place[];
  /** `force` is among a snapshot's vectors. */
  arrows: { name: string; at: Place; force: number }[];
  vectors: number;
  gravity: Point;
}

/** Each snapshot holds each frame's origin and quaternion, each curve's points, each solid's amplitudes, and the vectors. */
export interface Motion {
  times: string;
  snapshots: string;
}
