// A motion's snapshots, and what lies between them.
import { Quaternion, Vector3 } from "three";
import { bytes, indexAt } from "./data";
import type { Motion, Place, Scene } from "./scene";

const POSE = 7;
const MOST_SAMPLES = 40;

export class Film {
  /** By how much the solids are to be deformed more than their amplitudes say. */
  magnification = 1;
  readonly times: Float64Array;
  private readonly numbers: Float32Array;
  private readonly stride: number;
  /** Where each curve's points, each solid's amplitudes, and then the vectors start in a snapshot. */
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
      3 * scene.vectors,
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
    if (Number.isInteger(place)) return at(place);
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

  /** One of the scene's moving points or forces. */
  moving(place: number, index: number): Vector3 {
    return this.vector(place, this.starts[this.starts.length - 2] + 3 * index);
  }

  where(place: number, { frame, at, moving }: Place): Vector3 {
    return moving < 0 ? this.point(place, frame, new Vector3(...at)) : this.moving(place, moving);
  }

  /** The inverse of `point`. */
  local(place: number, frame: number, point: Vector3): Vector3 {
    return point.clone().sub(this.origin(place, frame)).applyQuaternion(this.turn(place, frame).invert());
  }

  /** A few dozen snapshots from all over. */
  samples(): number[] {
    const count = Math.min(this.times.length, MOST_SAMPLES);
    return Array.from({ length: count }, (_, i) => Math.round((i * (this.times.length - 1)) / Math.max(count - 1, 1)));
  }

  setPose(snapshot: number, frame: number, origin: Vector3, turn: Quaternion): void {
    origin.toArray(this.numbers, snapshot * this.stride + POSE * frame);
    turn.toArray(this.numbers, snapshot * this.stride + POSE * frame + 3);
  }

  /** Multiplies each point's distance from where it is when the beam is straight. */
  magnifyBeam(curve: number, factor: number): void {
    const { length, points } = this.scene.curves[curve];
    for (let start = this.starts[curve]; start < this.numbers.length; start += this.stride)
      for (let i = 0; i < 3 * points; ++i) {
        const rest = i % 3 === 0 ? (length * i) / (3 * points - 3) : 0;
        this.numbers[start + i] = rest + factor * (this.numbers[start + i] - rest);
      }
  }
}
