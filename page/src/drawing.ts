// A scene as three.js objects, which a film moves.
import { BufferGeometry, CatmullRomCurve3, Group, Line, Mesh, type Object3D, TubeGeometry, Vector3 } from "three";
import { rangeOf } from "./data";
import type { Film } from "./film";
import { arrow, stand, strut } from "./fittings";
import { gridOf, guided } from "./guides";
import { seatOf, signOf } from "./joints";
import { bareBodies } from "./landmarks";
import type { Layout } from "./layout";
import type { Place, Scene, Shape } from "./scene";
import { DARK, STEEL, ball, bar, ellipsoidOf, globe, ink, paint, placed, shaped, stretch, surfacesOf } from "./shapes";
import { Skin } from "./skin";

const BODIES = ["#4c8dd6", "#e08a45", "#4fae8b", "#c56a9c", "#8d7fd1", "#c2a43c"];
const TRAIL = "#d9534f";
/** The radius of a thin bar, as a share of the size. */
const THIN_SHARE = 0.009;
/** With more pivots than this, only the fixed ones are marked. */
const MOST_PINS = 40;

/** What can be shown or hidden. */
export type Layer = "trails" | "inertia" | "forces";

export class Drawing {
  readonly root = new Group();
  readonly frames: Group[];
  readonly layers: Record<Layer, Object3D[]> = { trails: [], inertia: [], forces: [] };
  /** The side of the grid's squares, and the stress at the top of the colour scale. */
  readonly cell: number;
  readonly peak: number;
  private readonly movers: ((place: number) => void)[] = [];
  private readonly thin: number;
  private colours = 0;
  private readonly bodyColours = new Map<number, string>();

  constructor(
    private readonly scene: Scene,
    private readonly film: Film,
    private readonly layout: Layout,
  ) {
    const grid = gridOf(scene, layout);
    this.cell = grid.cell;
    this.peak = rangeOf([0, ...scene.solids.map((solid) => solid.peak)])[1];
    this.thin = THIN_SHARE * layout.size;
    this.frames = scene.frames.map(() => new Group());
    this.root.add(grid.lines, ...this.frames);
    this.addBodies();
    scene.curves.forEach((_, curve) => this.addCurve(curve));
    this.addSolids();
    for (const guide of scene.guides) this.frames[guide.frame].add(guided(guide, film, layout, this.thin));
    this.addConnections();
    this.addPivots();
    this.addJoints();
    this.addArrows();
    this.addTrails();
  }

  private nextColour(): string {
    return BODIES[this.colours++ % BODIES.length];
  }

  private addBodies(): void {
    const { frames, shapes } = this.scene;
    const [meshes, bare] = [surfacesOf(this.scene), new Set(bareBodies(this.scene))];
    const heaviest = rangeOf(frames.map(({ mass }) => mass))[1];
    const owned = frames.map((): Shape[] => []);
    for (const shape of shapes) owned[shape.frame].push(shape);
    frames.forEach((body, frame) => {
      const [own, group, centre] = [owned[frame], this.frames[frame], new Vector3(...body.com)];
      if (body.mass === 0 && own.length === 0) return;
      const colour = frame === 0 ? STEEL : this.nextColour();
      this.bodyColours.set(frame, colour);
      const objects = own.flatMap((shape) => shaped(shape, meshes, this.thin, colour) ?? []);
      // A body that is one lump away from its origin needs an arm to it.
      const reaches = objects.length > 1 || (objects.length > 0 && ["rod", "mesh"].includes(own[0].kind));
      if (body.hasOrigin && centre.length() > 0 && !reaches)
        group.add(bar(new Vector3(), centre, 0.7 * this.thin, paint(colour)));
      if (objects.length > 0) group.add(...objects);
      if (objects.length > 0 || body.mass === 0) return;
      const radius = bare.has(frame) ? 2.2 : Math.max(2, 4.5 * Math.cbrt(body.mass / heaviest));
      group.add(ball(centre, this.thin * radius, paint(colour)));
      if (!bare.has(frame)) return;
      const ellipsoid = placed(globe(colour, 0.12), ellipsoidOf(body, this.thin));
      group.add(ellipsoid);
      this.layers.inertia.push(ellipsoid);
    });
  }

  private addCurve(curve: number): void {
    const { frame, points } = this.scene.curves[curve];
    const tube = new Mesh(new BufferGeometry(), paint(this.nextColour()));
    this.frames[frame].add(tube);
    this.movers.push((place) => {
      const path = Array.from({ length: points }, (_, i) => this.film.curvePoint(place, curve, i));
      tube.geometry.dispose();
      tube.geometry = new TubeGeometry(new CatmullRomCurve3(path), 2 * points, 1.2 * this.thin, 10);
    });
  }

  private addSolids(): void {
    this.scene.solids.forEach((solid, index) => {
      const skin = Skin.of(solid, index);
      const mesh = skin.mesh();
      this.frames[solid.frame].add(mesh);
      this.movers.push((place) => skin.deform(mesh, this.film, place, this.peak));
    });
  }

  private addBetween(object: Object3D, radius: number, from: Place, to: (place: number) => Vector3): void {
    object.scale.setScalar(radius * this.thin);
    this.root.add(object);
    this.movers.push((place) => stretch(object, this.film.where(place, from), to(place)));
  }

  private addConnections(): void {
    const zero = new Vector3();
    for (const { from, to } of this.scene.links) {
      // A bar within one body is a part of it.
      const own = from.frame === to.frame ? this.bodyColours.get(from.frame) : undefined;
      const object = bar(zero, zero, 1, paint(own ?? STEEL));
      this.addBetween(object, own ? 1 : 0.55, from, (place) => this.film.where(place, to));
    }
    for (const { from, to, elastic, damped } of this.scene.springs) {
      this.addBetween(strut(elastic, damped), 2.6, from, (place) => this.film.where(place, to));
      for (const end of [from, to]) this.addDot(end, 1.1, DARK);
    }
    for (const contact of this.scene.contacts) this.addDot(contact, 1.5, TRAIL);
  }

  private addDot(at: Place, radius: number, colour: string): void {
    const dot = ball(new Vector3(), radius * this.thin, paint(colour));
    this.root.add(dot);
    this.movers.push((place) => dot.position.copy(this.film.where(place, at)));
  }

  private addPivots(): void {
    const { pivots } = this.scene;
    const { up, poses } = this.layout;
    const start = poses[0].points
      .reduce((sum, point) => sum.add(point), new Vector3())
      .divideScalar(poses[0].points.length);
    for (const { frame, fixed } of pivots) {
      if (fixed || pivots.length <= MOST_PINS)
        this.frames[frame].add(ball(new Vector3(), 1.6 * this.thin, paint(DARK)));
      if (!fixed) continue;
      // What hangs below a pivot has its support above.
      const origin = this.film.origin(0, frame);
      const hangs = origin.clone().sub(start).dot(up) > this.thin;
      const support = stand(up.clone().multiplyScalar(hangs ? 1 : -1), 4.5 * this.thin);
      support.position.copy(origin);
      this.root.add(support);
    }
  }

  private addJoints(): void {
    for (const joint of this.scene.joints) {
      const [sign, seat] = [signOf(joint, this.thin), seatOf(joint, this.film, this.thin)];
      sign.name = joint.name;
      this.frames[joint.frame].add(sign);
      if (seat) this.frames[joint.other].add(seat);
      if (joint.kind !== "link") continue;
      const from: Place = { frame: joint.other, at: [0, 0, 0], moving: -1 };
      const rod = bar(new Vector3(), new Vector3(), 1, paint(STEEL));
      this.addBetween(rod, 0.7, from, (place) => this.film.origin(place, joint.frame));
    }
  }

  private addArrows(): void {
    for (const force of this.scene.arrows) {
      const object = arrow();
      this.layers.forces.push(object);
      this.addBetween(object, 0.7, force.at, (place) => this.layout.tip(force, place));
    }
  }

  private addTrails(): void {
    for (const { at } of this.layout.trails) {
      const path = new BufferGeometry().setFromPoints(Array.from(this.film.times, (_, k) => at(k)));
      const lines = [new Line(path.clone(), ink(STEEL, 0.35)), new Line(path, ink(TRAIL, 0.95))];
      this.root.add(...lines);
      this.layers.trails.push(...lines);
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
