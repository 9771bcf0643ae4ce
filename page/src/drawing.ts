// A scene as three.js objects, which a film moves.
import {
  BoxGeometry,
  BufferGeometry,
  CatmullRomCurve3,
  Group,
  Line,
  LineBasicMaterial,
  type Material,
  Mesh,
  TubeGeometry,
  Vector3,
} from "three";
import { rangeOf } from "./data";
import type { Scene } from "./scene";
import type { Film } from "./film";
import type { Layout } from "./layout";
import { ball, bar, ellipsoid, paint, shaped, stretch, surface } from "./shapes";
import { Skin } from "./skin";

const BODIES = ["#4c8dd6", "#e08a45", "#4fae8b", "#c56a9c", "#8d7fd1", "#c2a43c"];
const TURNS = 9;

/** Of unit radius and length, along y. */
function coil(): BufferGeometry {
  const points = Array.from(
    { length: 16 * TURNS + 1 },
    (_, i) => new Vector3(Math.cos((i * Math.PI) / 8), 0.12 + (0.76 * i) / (16 * TURNS), Math.sin((i * Math.PI) / 8)),
  );
  return new BufferGeometry().setFromPoints([
    new Vector3(),
    new Vector3(0, 0.1, 0),
    ...points,
    new Vector3(0, 0.9, 0),
    new Vector3(0, 1, 0),
  ]);
}

export class Drawing {
  readonly root = new Group();
  readonly trails = new Group();
  readonly frames: Group[];
  private readonly movers: ((place: number) => void)[] = [];
  private readonly steel = paint("#8a93a0");
  private readonly thin: number;
  private readonly meshes: BufferGeometry[];

  constructor(
    private readonly scene: Scene,
    private readonly film: Film,
    private readonly layout: Layout,
  ) {
    this.thin = 0.009 * layout.size;
    this.meshes = scene.meshes.map(surface);
    this.frames = scene.frames.map(() => new Group());
    this.root.add(this.trails, ...this.frames);
    let count = 0;
    const next = (): Material => paint(BODIES[count++ % BODIES.length]);
    const heaviest = rangeOf(scene.frames.map((frame) => frame.mass))[1];
    const dressed = scene.frames.map((_, frame) => this.addBody(frame, heaviest, next));
    scene.curves.forEach((_, curve) => this.addCurve(curve, next()));
    this.addSolids();
    this.addConnections(dressed);
    this.addTrails();
  }

  /** Returns whether the frame has a shape of its own. */
  private addBody(frame: number, heaviest: number, next: () => Material): boolean {
    const { mass, com, inertia } = this.scene.frames[frame];
    const own = this.scene.shapes.filter((shape) => shape.frame === frame);
    if (mass === 0 && own.length === 0) return false;
    const material = next();
    const objects = own
      .map((shape) => shaped(shape, this.meshes, this.thin, material, this.steel))
      .filter((object) => object !== undefined);
    const group = this.frames[frame];
    const centre = new Vector3(...com);
    const solidShape = own.some((shape) => shape.kind === "rod" || shape.kind === "mesh") || own.length > 1;
    if (centre.length() > 0 && (objects.length === 0 || !solidShape))
      group.add(bar(new Vector3(), centre, 0.7 * this.thin, objects.length > 0 ? this.steel : material));
    if (objects.length > 0) {
      group.add(...objects);
      return true;
    }
    if (mass === 0) return false;
    const spread = inertia[0] + inertia[1] + inertia[2] > 0;
    group.add(ball(centre, this.thin * (spread ? 2.2 : Math.max(2, 5 * Math.cbrt(mass / heaviest))), material));
    if (spread) {
      const ghost = material.clone();
      Object.assign(ghost, { transparent: true, opacity: 0.3, depthWrite: false });
      group.add(ellipsoid(centre, mass, inertia, this.thin, ghost));
    }
    return false;
  }

  private addCurve(curve: number, material: Material): void {
    const { frame, points } = this.scene.curves[curve];
    const tube = new Mesh(new BufferGeometry(), material);
    this.frames[frame].add(tube);
    this.movers.push((place) => {
      const path = new CatmullRomCurve3(
        Array.from({ length: points }, (_, i) => this.film.curvePoint(place, curve, i)),
      );
      tube.geometry.dispose();
      tube.geometry = new TubeGeometry(path, 2 * points, 1.2 * this.thin, 10);
    });
  }

  private addSolids(): void {
    const peak = rangeOf(this.scene.solids.map((solid) => solid.peak))[1];
    this.scene.solids.forEach((solid, i) => {
      const skin = new Skin(solid, peak);
      this.frames[solid.frame].add(skin.mesh);
      this.movers.push((place) => skin.update((field) => this.film.amplitude(place, i, field)));
    });
  }

  private addConnections(dressed: boolean[]): void {
    const follow = (object: Mesh | Line, [from, to]: [number, number]): void => {
      this.root.add(object);
      this.movers.push((place) => stretch(object, this.film.origin(place, from), this.film.origin(place, to)));
    };
    const zero = new Vector3();
    for (const ends of this.layout.links) {
      follow(bar(zero, zero, (dressed[ends[0]] ? 0.4 : 0.6) * this.thin, this.steel), ends);
      if (this.scene.frames.length < 40)
        for (const frame of ends) this.frames[frame].add(ball(zero, 1.5 * this.thin, this.steel));
    }
    for (const ends of this.scene.springs) {
      const spring = new Line(coil(), new LineBasicMaterial({ color: "#7d8794" }));
      spring.scale.setScalar(2.5 * this.thin);
      follow(spring, ends);
    }
    for (const frame of this.layout.anchors) {
      const block = new Mesh(new BoxGeometry(3.5 * this.thin, 3.5 * this.thin, 3.5 * this.thin), paint("#5d6672"));
      block.position.copy(this.film.origin(0, frame));
      this.root.add(block);
    }
  }

  private addTrails(): void {
    for (const { frame, local } of this.layout.trails) {
      const path = new BufferGeometry().setFromPoints(
        Array.from(this.film.times, (_, k) => this.film.point(k, frame, local)),
      );
      const whole = new Line(
        path.clone(),
        new LineBasicMaterial({ color: "#8a93a0", transparent: true, opacity: 0.3 }),
      );
      this.trails.add(whole, new Line(path, new LineBasicMaterial({ color: "#d9534f" })));
      const length = Math.ceil(this.film.times.length / 6);
      this.movers.push((place) =>
        path.setDrawRange(Math.max(Math.floor(place) + 1 - length, 0), Math.min(Math.floor(place) + 1, length)),
      );
    }
  }

  show(time: number): void {
    const place = this.film.place(time);
    this.frames.forEach((group, frame) => {
      group.position.copy(this.film.origin(place, frame));
      group.quaternion.copy(this.film.turn(place, frame));
    });
    for (const move of this.movers) move(place);
  }
}
