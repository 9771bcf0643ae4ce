// The view in space: the camera, the light, and the ways to move about.
import {
  type Object3D,
  DirectionalLight,
  HemisphereLight,
  PerspectiveCamera,
  Scene as World,
  Vector3,
  WebGLRenderer,
} from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import type { Clock } from "./clock";
import { button, element, figure, select, toggle } from "./dom";
import { Drawing, type Layer } from "./drawing";
import { Film } from "./film";
import { FORCE } from "./fittings";
import { frame } from "./framing";
import { type Layout, layoutOf } from "./layout";
import { MAGNIFICATIONS, magnify, usualMagnification } from "./magnify";
import type { Motion, Scene } from "./scene";
import { dispose } from "./shapes";
import { RAMP_CSS } from "./theme";

/** What one press of a key does: a turn in radians, and a factor of the distance. */
const [KEY_TURN, KEY_ZOOM] = [0.15, 0.85];
/** A change of width by more pixels than this frames the view anew. */
const RESIZE_SLACK = 40;

function boxOf(control: HTMLElement): HTMLInputElement {
  return control.getElementsByTagName("input")[0];
}

export class Viewer {
  readonly view = element("div", { class: "view" });
  private readonly layers: Record<Layer, HTMLElement> = {
    trails: toggle("Trails", true, () => this.render()),
    forces: toggle("Forces", true, () => this.render()),
    inertia: toggle("Inertia", true, () => this.render()),
  };
  private readonly follow = toggle("Follow", false, () => this.frame());
  private readonly magnifier = select(
    "Deformation",
    MAGNIFICATIONS.map((factor) => `× ${factor}`),
    0,
    () => this.show(this.scene, this.motion),
  );
  readonly tools = [
    ...Object.values(this.layers),
    this.follow,
    this.magnifier,
    button("Reset view", () => this.frame()),
  ];
  private readonly world = new World();
  private readonly sky = new HemisphereLight(0xffffff, 0x888888, 1.6);
  private readonly camera = new PerspectiveCamera();
  private readonly legend = element("div", { class: "legend" });
  private renderer?: WebGLRenderer;
  private orbit?: OrbitControls;
  private scene!: Scene;
  private motion!: Motion;
  private film!: Film;
  private layout!: Layout;
  private drawing?: Drawing;
  private centre = new Vector3();
  private readonly retired: Object3D[] = [];
  private isPaintDue = false;

  constructor(
    scene: Scene,
    motion: Motion,
    private readonly clock: Clock,
  ) {
    const lamp = new DirectionalLight(0xffffff, 1.7);
    lamp.position.set(-0.5, 0.8, 1);
    this.world.add(this.sky, this.camera.add(lamp, lamp.target));
    this.open();
    this.show(scene, motion);
    clock.listen(() => this.render());
  }

  /** Where the frames are drawn now, by name. */
  origins(): Record<string, number[]> {
    const drawn = this.drawing?.frames ?? [];
    return Object.fromEntries(
      drawn.map((group, i) => [this.scene.frames[i].name, group.getWorldPosition(new Vector3()).toArray()]),
    );
  }

  /**
   * Replaces what is drawn. With the same frames as before, the camera and the toggles stay as the user left them,
   * unless `refit` asks for the view that suits this motion.
   */
  show(scene: Scene, motion: Motion, options: { refit?: boolean } = {}): void {
    const names = ({ frames }: Scene): string => frames.map(({ name }) => name).join();
    const fresh = !this.drawing || names(scene) !== names(this.scene);
    const flexible = scene.solids.length > 0 || scene.curves.some(({ length }) => length > 0);
    const factors = this.magnifier.getElementsByTagName("select")[0];
    [this.scene, this.motion, this.film] = [scene, motion, new Film(scene, motion)];
    if (fresh || options.refit) factors.selectedIndex = MAGNIFICATIONS.indexOf(usualMagnification(scene, this.film));
    if (fresh) boxOf(this.layers.inertia).checked = !flexible;
    if (flexible) magnify(scene, this.film, MAGNIFICATIONS[factors.selectedIndex]);
    this.layout = layoutOf(scene, this.film, !flexible);

    if (this.drawing) this.retired.push(this.drawing.root.removeFromParent());
    this.drawing = new Drawing(scene, this.film, this.layout);
    this.world.add(this.drawing.root);
    this.magnifier.style.display = flexible ? "" : "none";
    for (const [layer, control] of Object.entries(this.layers))
      control.style.display = this.drawing.layers[layer as Layer].length > 0 ? "" : "none";
    this.explain(this.drawing);
    if (fresh || options.refit) {
      boxOf(this.follow).checked = this.layout.travels;
      this.frame();
    } else {
      this.render();
    }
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
    canvas.addEventListener("keydown", (event) => this.key(event));
    this.view.append(canvas, this.legend);
    let framedWidth = 0;
    new ResizeObserver(() => {
      const { clientWidth: width, clientHeight: height } = this.view;
      if (width === 0 || height === 0) return;
      this.renderer?.setSize(width, height, false);
      this.camera.aspect = width / height;
      this.camera.updateProjectionMatrix();
      if (Math.abs(framedWidth - width) <= RESIZE_SLACK) return this.paint();
      framedWidth = width;
      this.frame();
    }).observe(this.view);
  }

  private key(event: KeyboardEvent): void {
    if (!this.orbit) return;
    const { up } = this.camera;
    const arm = this.camera.position.clone().sub(this.orbit.target);
    const across = up.clone().cross(arm).normalize();
    const actions: Record<string, () => unknown> = {
      ArrowLeft: () => arm.applyAxisAngle(up, KEY_TURN),
      ArrowRight: () => arm.applyAxisAngle(up, -KEY_TURN),
      ArrowUp: () => arm.applyAxisAngle(across, KEY_TURN),
      ArrowDown: () => arm.applyAxisAngle(across, -KEY_TURN),
      "+": () => arm.multiplyScalar(KEY_ZOOM),
      "-": () => arm.divideScalar(KEY_ZOOM),
      " ": () => this.clock.play(!this.clock.playing),
    };
    if (event.ctrlKey || event.metaKey || event.altKey || !(event.key in actions)) return;
    event.preventDefault();
    actions[event.key]();
    this.camera.position.copy(this.orbit.target).add(arm);
    this.orbit.update();
  }

  private explain({ peak, cell }: Drawing): void {
    const { strongest, normal } = this.layout;
    const plane = [..."xyz"].filter((_, axis) => normal?.getComponent(axis) === 0).join("–");
    const note = (text: string, attributes = {}): HTMLElement => element("span", attributes, text);
    const forces = this.scene.arrows.map(({ name }) => name).join(", ");
    this.legend.replaceChildren();
    if (peak > 0)
      this.legend.append(
        note("von Mises: 0"),
        element("i", { style: `background: ${RAMP_CSS}` }),
        note(figure(peak, 3)),
      );
    if (strongest > 0)
      this.legend.append(note(`→ ${forces}: up to ${figure(strongest, 3)}`, { style: `color: ${FORCE}` }));
    if (this.film.magnification > 1) this.legend.append(note(`deformation × ${this.film.magnification}`));
    this.legend.append(note(`${plane} grid ${figure(cell)}`, { class: "scale" }));
  }

  private middle(): Vector3 {
    return this.layout.middle(this.film.place(this.clock.time));
  }

  private frame(): void {
    this.centre = this.middle();
    this.sky.position.copy(this.layout.up);
    // The controls read which way is up only when they are made.
    if (this.renderer && (!this.orbit || !this.camera.up.equals(this.layout.up))) {
      this.camera.up.copy(this.layout.up);
      this.orbit?.dispose();
      this.orbit = new OrbitControls(this.camera, this.renderer.domElement);
      this.orbit.addEventListener("change", () => this.paint());
      this.renderer.domElement.style.touchAction = "pan-y";
    }
    const target = frame(this.camera, this.layout, boxOf(this.follow).checked ? this.centre : undefined);
    this.orbit?.target.copy(target);
    this.orbit?.update();
    this.render();
  }

  private render(): void {
    this.drawing?.show(this.clock.time);
    for (const [layer, control] of Object.entries(this.layers))
      for (const object of this.drawing?.layers[layer as Layer] ?? []) object.visible = boxOf(control).checked;
    if (boxOf(this.follow).checked) {
      const shift = this.middle().sub(this.centre);
      for (const point of [this.centre, this.camera.position, this.orbit?.target]) point?.add(shift);
    }
    this.paint();
  }

  /** Once for all that changes in one turn. What is retired goes afterwards, so that the new drawing inherits its shaders. */
  private paint(): void {
    if (this.isPaintDue) return;
    this.isPaintDue = true;
    queueMicrotask(() => {
      this.isPaintDue = false;
      this.paintNow();
      for (const root of this.retired.splice(0)) dispose(root);
    });
  }

  private paintNow(): void {
    this.renderer?.render(this.world, this.camera);
  }
}
