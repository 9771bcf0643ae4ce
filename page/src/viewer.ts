// The view in space: the camera, the light, the floor, and the ways to move about.
import {
  Box3,
  DirectionalLight,
  GridHelper,
  Group,
  HemisphereLight,
  PerspectiveCamera,
  Scene as World,
  Vector3,
  WebGLRenderer,
} from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import type { Clock } from "./clock";
import { rangeOf } from "./data";
import type { Motion, Scene } from "./scene";
import { button, element, figure, toggle } from "./dom";
import { Drawing } from "./drawing";
import { Film } from "./film";
import { type Layout, layoutOf } from "./layout";
import { RAMP_CSS } from "./theme";

export class Viewer {
  readonly view = element("div", { class: "view" });
  readonly tools: HTMLElement[];
  private readonly world = new World();
  private readonly stage = new Group();
  private readonly camera = new PerspectiveCamera();
  private readonly legend = element("div", { class: "legend" });
  private layout: Layout;
  private renderer?: WebGLRenderer;
  private orbit?: OrbitControls;
  private drawing!: Drawing;
  private film!: Film;
  private centre = new Vector3();
  private follows: boolean;
  private withTrails = true;

  constructor(
    private scene: Scene,
    motion: Motion,
    private readonly clock: Clock,
  ) {
    this.layout = layoutOf(scene, new Film(scene, motion));
    this.follows = this.layout.bounds.getSize(new Vector3()).length() > 6 * this.layout.size;
    this.tools = [
      toggle("Trails", true, (on) => {
        this.withTrails = on;
        this.render();
      }),
      toggle("Follow", this.follows, (on) => {
        this.follows = on;
        this.frame();
      }),
      button("Reset view", () => this.frame()),
    ];
    const lamp = new DirectionalLight(0xffffff, 1.7);
    lamp.position.set(-0.5, 0.8, 1);
    const sky = new HemisphereLight(0xffffff, 0x888888, 1.6);
    sky.position.copy(this.layout.up);
    this.world.add(sky, this.camera.add(lamp, lamp.target), this.stage);
    this.camera.up.copy(this.layout.up);
    this.addFloor();
    this.open();
    this.load(motion);
    clock.listen(() => this.render());
  }

  /** Where the frames are drawn now, by name. */
  origins(): Record<string, number[]> {
    return Object.fromEntries(
      this.scene.frames.map(({ name }, i) => [name, this.drawing.frames[i].getWorldPosition(new Vector3()).toArray()]),
    );
  }

  /** Replaces what is drawn. The camera stays, unless `refit` asks for a view that suits this motion. */
  show(scene: Scene, motion: Motion, options: { refit?: boolean } = {}): void {
    this.scene = scene;
    this.layout = layoutOf(scene, new Film(scene, motion));
    this.load(motion);
    if (options.refit) this.frame();
  }

  load(motion: Motion): void {
    this.film = new Film(this.scene, motion);
    this.drawing = new Drawing(this.scene, this.film, this.layout);
    this.stage.clear().add(this.drawing.root);
    this.render();
  }

  private open(): void {
    const canvas = element("canvas", {
      tabindex: "0",
      role: "img",
      "aria-label": "The mechanism. Arrow keys turn the view, plus and minus zoom, and space plays.",
    });
    const context = canvas.getContext("webgl2", { antialias: true, alpha: true });
    if (!context)
      return this.view.append(
        element("p", { class: "hint" }, "This browser has no WebGL, so it cannot draw the motion."),
      );
    this.renderer = new WebGLRenderer({ canvas, context, alpha: true });
    this.renderer.setPixelRatio(Math.min(devicePixelRatio, 2));
    this.orbit = new OrbitControls(this.camera, canvas);
    this.orbit.addEventListener("change", () => this.paint());
    canvas.style.touchAction = "pan-y";
    canvas.addEventListener("keydown", (event) => this.key(event));
    this.view.append(canvas, this.legend);
    let width = 0;
    new ResizeObserver(() => {
      this.renderer?.setSize(this.view.clientWidth, this.view.clientHeight, false);
      this.camera.aspect = this.view.clientWidth / Math.max(this.view.clientHeight, 1);
      this.camera.updateProjectionMatrix();
      if (Math.abs(width - this.view.clientWidth) > 40) this.frame();
      width = this.view.clientWidth;
      this.paint();
    }).observe(this.view);
  }

  private key(event: KeyboardEvent): void {
    if (!this.orbit) return;
    const arm = this.camera.position.clone().sub(this.orbit.target);
    const across = this.layout.up.clone().cross(arm).normalize();
    const actions: Record<string, () => unknown> = {
      ArrowLeft: () => arm.applyAxisAngle(this.layout.up, 0.15),
      ArrowRight: () => arm.applyAxisAngle(this.layout.up, -0.15),
      ArrowUp: () => arm.applyAxisAngle(across, 0.15),
      ArrowDown: () => arm.applyAxisAngle(across, -0.15),
      "+": () => arm.multiplyScalar(0.85),
      "-": () => arm.divideScalar(0.85),
      " ": () => this.clock.play(!this.clock.playing),
    };
    if (event.ctrlKey || event.metaKey || event.altKey || !(event.key in actions)) return;
    event.preventDefault();
    actions[event.key]();
    this.camera.position.copy(this.orbit.target).add(arm);
    this.orbit.update();
  }

  /** A grid behind a planar model, and beneath any other. */
  private addFloor(): void {
    const { bounds, normal, up, size } = this.layout;
    const span = bounds.getSize(new Vector3()).length();
    const rough = Math.max(Math.min(span, 3 * size) / 8, span / 150);
    const decade = 10 ** Math.floor(Math.log10(rough));
    const cell = decade * (rough > 5 * decade ? 5 : rough > 2 * decade ? 2 : 1);
    const cells = 2 * Math.ceil(((normal ? 1.6 : 0.55) * span) / cell);
    const floor = new GridHelper(cells * cell, cells, 0x8a93a0, 0x8a93a0);
    Object.assign(floor.material, { transparent: true, opacity: normal ? 0.16 : 0.28, depthWrite: false });
    const axis = normal ?? up;
    const lowest = Math.min(bounds.min.dot(axis), bounds.max.dot(axis));
    const level = normal
      ? bounds.getCenter(new Vector3()).dot(axis) - 0.03 * size
      : lowest < 0 && lowest > -0.35 * size && this.scene.gravity.some(Boolean)
        ? 0
        : lowest;
    floor.quaternion.setFromUnitVectors(new Vector3(0, 1, 0), axis);
    floor.position
      .copy(bounds.getCenter(new Vector3()).divideScalar(cell).round().multiplyScalar(cell))
      .projectOnPlane(axis)
      .addScaledVector(axis, level);
    this.world.add(floor);
    const peak = rangeOf(this.scene.solids.map((solid) => solid.peak))[1];
    if (peak > 0)
      this.legend.append(
        element("span", {}, "von Mises: 0"),
        element("i", { style: `background: ${RAMP_CSS}` }),
        element("span", {}, figure(peak, 3)),
      );
    this.legend.append(element("span", { class: "scale" }, `grid ${figure(cell)}`));
  }

  private middle(): Vector3 {
    const place = this.film.place(this.clock.time);
    const centres = this.scene.frames.map(({ com }, frame) => this.film.point(place, frame, new Vector3(...com)));
    return new Box3().setFromPoints(centres.slice(1)).getCenter(new Vector3());
  }

  /** Face on to a planar model, through a long lens; and else from a little above. */
  private frame(): void {
    const { normal, up, size } = this.layout;
    this.centre = this.middle();
    const box = this.follows
      ? new Box3().setFromCenterAndSize(this.centre, new Vector3().setScalar(1.5 * size))
      : this.layout.bounds;
    const side = new Vector3(...(up.x === 0 ? [1, 0, 0] : [0, 1, 0]));
    const back = normal ?? side.clone().cross(up).addScaledVector(side, 0.55).addScaledVector(up, 0.5).normalize();
    const right = up.clone().cross(back).normalize();
    const half = box.getSize(new Vector3()).multiplyScalar(0.5);
    const along = (axis: Vector3): number =>
      Math.abs(half.x * axis.x) + Math.abs(half.y * axis.y) + Math.abs(half.z * axis.z);
    this.camera.fov = normal ? 10 : 30;
    const height = Math.max(along(back.clone().cross(right)), along(right) / this.camera.aspect);
    const distance = ((normal ? 1.12 : 1) * height) / Math.tan((this.camera.fov * Math.PI) / 360) + 0.5 * along(back);
    [this.camera.near, this.camera.far] = [distance / 100, 100 * distance];
    this.camera.updateProjectionMatrix();
    this.camera.position.copy(box.getCenter(new Vector3())).addScaledVector(back, distance);
    this.orbit?.target.copy(box.getCenter(new Vector3()));
    this.orbit?.update();
    this.paint();
  }

  private render(): void {
    this.drawing.show(this.clock.time);
    this.drawing.trails.visible = this.withTrails;
    if (this.follows) {
      const shift = this.middle().sub(this.centre);
      for (const point of [this.centre, this.camera.position, this.orbit?.target]) point?.add(shift);
    }
    this.paint();
  }

  private paint(): void {
    this.renderer?.render(this.world, this.camera);
  }
}
