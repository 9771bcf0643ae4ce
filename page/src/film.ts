// A motion's snapshots, and what lies between them.
import { Box3, Quaternion, Vector3 } from "three";
import { bytes, indexAt } from "./data";
import type { Motion, Scene } from "./scene";

const POSE = 7;

export class Film {
  readonly times: Float64Array;
  private readonly numbers: Float32Array;
  private readonly stride: number;
  /** Where each curve's points, and then each solid's amplitudes, start in a snapshot. */
  private readonly starts: number[];

  constructor(
    private readonly scene: Scene,
    motion: Motion,
  ) {
    this.times = new Float64Array(bytes(motion.times));
    this.numbers = new Float32Array(bytes(motion.snapshots));
    this.starts = [POSE * scene.frames.length];
    for (const size of [
      ...scene.curves.map((curve) => 3 * curve.points),
      ...scene.solids.map((solid) => solid.amplitudes),
    ])
      this.starts.push(this.starts[this.starts.length - 1] + size);
    this.stride = this.starts[this.starts.length - 1];
  }

  /** The number of the snapshot at a time, with a fraction for what lies between two. */
  place(time: number): number {
    const k = indexAt(this.times, time);
    const span = this.times[k + 1] - this.times[k];
    return span > 0 ? k + Math.min(Math.max((time - this.times[k]) / span, 0), 1) : k;
  }

  private value(place: number, offset: number): number {
    const k = Math.floor(place);
    const here = this.numbers[k * this.stride + offset];
    return place === k ? here : here + (place - k) * (this.numbers[(k + 1) * this.stride + offset] - here);
  }

  private vector(place: number, offset: number): Vector3 {
    return new Vector3(this.value(place, offset), this.value(place, offset + 1), this.value(place, offset + 2));
  }

  origin(place: number, frame: number): Vector3 {
    return this.vector(place, POSE * frame);
  }

  turn(place: number, frame: number): Quaternion {
    const at = (k: number): Quaternion => new Quaternion().fromArray(this.numbers, k * this.stride + POSE * frame + 3);
    return at(Math.floor(place))
      .slerp(at(Math.ceil(place)), place % 1)
      .normalize();
  }

  /** Where a point given in a frame's axes is. */
  point(place: number, frame: number, local: Vector3): Vector3 {
    return local.clone().applyQuaternion(this.turn(place, frame)).add(this.origin(place, frame));
  }

  curvePoint(place: number, curve: number, index: number): Vector3 {
    return this.vector(place, this.starts[curve] + 3 * index);
  }

  amplitude(place: number, solid: number, field: number): number {
    return this.value(place, this.starts[this.scene.curves.length + solid] + field);
  }

  /** A few dozen snapshots from all over. */
  samples(): number[] {
    const count = Math.min(this.times.length, 60);
    return Array.from({ length: count }, (_, i) => Math.round((i * (this.times.length - 1)) / Math.max(count - 1, 1)));
  }

  /** Around all the places that a point of a frame comes to. */
  sweep(frame: number, local: Vector3): Box3 {
    return new Box3().setFromPoints(this.samples().map((k) => this.point(k, frame, local)));
  }
}
