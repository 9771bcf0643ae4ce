// Where the camera stands to see a whole motion, or a mechanism that it follows.
import { Box3, Matrix4, type PerspectiveCamera, Vector3 } from "three";
import { rangeOf } from "./data";
import type { Layout } from "./layout";

/** The free space on each side, as a share of the size; and more where the view follows. */
const MARGIN = 0.11;
const FOLLOWING_MARGINS = { planar: 0.2, spatial: 0.4 };
const [PLANAR_LENS, SPATIAL_LENS] = [10, 30];

/** Face on to a planar model, through a long lens; and else from a little above. Returns what the camera looks at. */
export function frame(camera: PerspectiveCamera, layout: Layout, followed?: Vector3): Vector3 {
  const { normal, up, size, poses, middle } = layout;
  const side = new Vector3(...(up.x === 0 ? [1, 0, 0] : [0, 1, 0]));
  const back = normal ?? side.clone().cross(up).addScaledVector(side, 0.55).addScaledVector(up, 0.5).normalize();
  const right = up.clone().cross(back).normalize();
  const axes = new Matrix4().makeBasis(right, back.clone().cross(right), back);
  const inverse = axes.clone().transpose();
  const seen = poses.flatMap(({ place, points }) => {
    const shift = followed ? followed.clone().sub(middle(place)) : new Vector3();
    return points.map((point) => point.clone().add(shift).applyMatrix4(inverse));
  });
  const centre = new Box3().setFromPoints(seen).getCenter(new Vector3());
  camera.fov = normal ? PLANAR_LENS : SPATIAL_LENS;
  const slope = Math.tan((camera.fov * Math.PI) / 360);
  const margin = (followed ? FOLLOWING_MARGINS[normal ? "planar" : "spatial"] : MARGIN) * size;
  const needed = ({ x, y, z }: Vector3): number =>
    z + Math.max((Math.abs(x) + margin) / camera.aspect, Math.abs(y) + margin) / slope;
  const distance = rangeOf(seen.map((point) => needed(point.sub(centre))))[1];
  [camera.near, camera.far] = [distance / 100, 100 * distance];
  camera.updateProjectionMatrix();
  camera.position.copy(centre.applyMatrix4(axes)).addScaledVector(back, distance);
  return centre;
}
