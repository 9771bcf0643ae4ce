"""Contact and friction, beside MuJoCo with its defaults."""

import math
import sys
import tempfile
import xml.etree.ElementTree as ElementTree
from pathlib import Path
from typing import Any

import numpy as np
from common import ROOT, ROUNDS, Run, Table, run_once
from environments import Peer, conda_peer
from robots import common_ground

G, STEP = 9.81, 0.002
FLOOR = '<geom type="plane" size="0 0 1" friction="{}"/>'
FEET = ("FL_FOOT", "FR_FOOT", "HL_FOOT", "HR_FOOT")
KP, KD, FOOT_RADIUS, DROP, LANDED = 3, 0.05, 0.016, 0.3, 0.15

FREE_BODY = """coord x = 0, y = 0, z = 0.1
attitude e = rotz(0)
body B(mass = 1, at = [x, y, z], rotate = e, shape = {shape})
plane ground(normal = [0, 0, 1])
contact(on = B, against = ground, friction = {friction})
gravity {gravity}
"""


def race(mujoco: Peer, task: dict[str, Any], *arguments: str | Path) -> tuple[Run, dict[str, Any]]:
    rounds = [(run_once(*arguments), mujoco.ask(task)) for _ in range(ROUNDS)]
    return min((ours for ours, _ in rounds), key=lambda each: each.seconds), min(
        (theirs for _, theirs in rounds), key=lambda each: float(each["seconds"])
    )


def free_body(geom: str, friction: float, gravity: list[float]) -> str:
    body = f'<body pos="0 0 0.1"><freejoint/><geom {geom} mass="1" friction="{friction}"/></body>'
    option = f'<option gravity="{" ".join(map(str, gravity))}"/>'
    return f"<mujoco>{option}<worldbody>{FLOOR.format(friction)}{body}</worldbody></mujoco>"


def block(table: Table, mujoco: Peer, folder: Path) -> None:
    gravity = [G * math.sin(math.radians(20)), 0, -G * math.cos(math.radians(20))]
    model = folder / "block.mech"
    model.write_text(FREE_BODY.format(shape="box(0.2, 0.2, 0.2)", friction=0.5, gravity=gravity))
    task = {"xml": free_body('type="box" size="0.1 0.1 0.1"', 0.5, gravity), "until": 100}
    ours, theirs = race(mujoco, task, "simulate", model, "--until", "100", "--every", "100")
    creep = abs(ours.result["x"][-1])
    table.add("a block on a slope of 20° for 100 s: its creep", f"{creep:.1e} m", f"{theirs['qpos'][0]:.1e} m", "")
    table.judge("1e-9 m", creep < 1e-9)
    table.faster("its time", ours.seconds * 1e3, theirs["seconds"] * 1e3, "ms", 10)


def ball(table: Table, mujoco: Peer, folder: Path) -> None:
    model = folder / "ball.mech"
    model.write_text(FREE_BODY.format(shape="sphere(0.1)", friction=0.2, gravity=[0, 0, -G]) + "initial x' = 3\n")
    task = {"xml": free_body('size="0.1"', 0.2, [0, 0, -G]), "until": 2, "qvel": [3]}
    ours, theirs = race(mujoco, task, "simulate", model, "--until", "2", "--every", "2")
    errors = [abs(speed / (15 / 7) - 1) for speed in (ours.result["x'"][-1], theirs["qvel"][0])]
    table.add("a ball that slides and then rolls: the error of its speed", *(f"{each:.1e}" for each in errors), "")
    table.judge("1e-8", errors[0] <= 1e-8)


def as_mjcf(urdf: Path, link: str = "base_link", joint: ElementTree.Element | None = None) -> str:
    """The bodies of a URDF whose frames are not turned, with a ball at each foot."""
    robot = ElementTree.parse(urdf).getroot()

    def attribute(parent: Any, tag: str, key: str) -> str:
        return str(parent.find(tag).get(key))

    inertial = robot.find(f"link[@name='{link}']/inertial")
    parts = [attribute(inertial, "inertia", key) for key in ("ixx", "iyy", "izz", "ixy", "ixz", "iyz")]
    inner = f'<inertial pos="{attribute(inertial, "origin", "xyz")}" mass="{attribute(inertial, "mass", "value")}" '
    inner += f'fullinertia="{" ".join(parts)}"/>' + f'<geom size="{FOOT_RADIUS}" conaffinity="0"/>' * (link in FEET)
    if joint is None:
        inner += "<freejoint/>"
    elif joint.get("type") != "fixed":
        inner += f'<joint name="{joint.get("name")}" axis="{attribute(joint, "axis", "xyz")}"/>'
    for child in robot.findall(f"joint/parent[@link='{link}']/.."):
        inner += as_mjcf(urdf, attribute(child, "child", "link"), child)
    return f'<body pos="{f"0 0 {DROP}" if joint is None else attribute(joint, "origin", "xyz")}">{inner}</body>'


def solo(table: Table, mujoco: Peer, folder: Path) -> None:
    urdf, model, until = folder / "solo12.urdf", folder / "solo.mech", 20
    names = common_ground(urdf.name, urdf)
    pose = {name: {"HAA": 0.0, "HFE": 0.8, "KFE": -1.6}[name[-3:]] * (1 if name[0] == "F" else -1) for name in names}
    lines = [f'import solo(file = "{urdf.name}", base = free)', f"gravity [0, 0, {-G}]", f"initial base_z = {DROP}"]
    lines += ["plane ground(normal = [0, 0, 1])", f"param kp = {KP}"]
    for foot in FEET:
        lines += [f"body {foot}_ball(parent = solo.{foot}, mass = 0, shape = sphere({FOOT_RADIUS}))"]
        lines += [f"contact(on = {foot}_ball, against = ground, friction = 1)"]
    for name, angle in pose.items():
        lines += [f"initial {name} = {angle}", f"force(on = {name}, value = kp*({angle} - {name}) - {KD}*{name}')"]
    model.write_text("\n".join(lines))
    motors = "".join(f'<position joint="{name}" kp="{KP}" kv="{KD}"/>' for name in names)
    bodies = f"<worldbody>{FLOOR.format(1)}{as_mjcf(urdf)}</worldbody>"
    xml = f'<mujoco><compiler balanceinertia="true"/>{bodies}<actuator>{motors}</actuator></mujoco>'
    task = {"xml": xml, "until": until, "qpos": [0, 0, DROP, 1, 0, 0, 0, *pose.values()], "ctrl": list(pose.values())}
    options = ["--until", str(until), "--step", str(STEP)]
    # MuJoCo's feet creep apart in time, so the two are compared soon after they land.
    height = run_once("simulate", model, "--until", str(LANDED), "--step", str(STEP)).result["base_z"][-1]
    their_height = mujoco.ask({**task, "until": LANDED})["qpos"][2]
    if abs(height - their_height) > 0.01:
        raise RuntimeError(f"the robots crouch at {height} m and {their_height} m")
    ours, theirs = race(mujoco, task, "simulate", model, *options, "--every", str(until))
    ready = min(run_once("simulate", model, "--until", str(STEP), "--step", str(STEP)).seconds for _ in range(ROUNDS))
    stepping, their_time = (ours.seconds - ready) * 1e3, theirs["seconds"] * 1e3
    table.faster(f"Solo-12 lands and stands, for {until} s: the steps", stepping, their_time, "ms", 2)
    table.row(
        "the same, with Appell's compiling", ours.seconds * 1e3, their_time, "ms", their_time / ours.seconds / 1e3
    )
    runs = 16
    swept, theirs = race(mujoco, task, "sweep", model, *options, "--vary", f"kp=3:4:{runs}", "--threads", "1")
    table.faster(
        "the same, each run of a sweep on one core", swept.seconds / runs * 1e3, theirs["seconds"] * 1e3, "ms", 6
    )


def spheres(table: Table, mujoco: Peer) -> None:
    model, until = ROOT / "bench" / "spheres.mech", 5
    start = run_once("eval", model).result
    balls = "".join(
        f'<body pos="{" ".join(str(start[f"{axis}[{i}]"]) for axis in "xyz")}"><freejoint/>'
        '<geom size="0.05" mass="0.1" friction="0.5"/></body>'
        for i in range(1, 101)
    )
    walls = "".join(
        f'<geom type="plane" size="0 0 1" friction="0.5" pos="{-0.3 * x} {-0.3 * y} 0" zaxis="{x} {y} 0"/>'
        for x, y in ((1, 0), (-1, 0), (0, 1), (0, -1))
    )
    task = {"xml": f"<mujoco><worldbody>{FLOOR.format(0.5)}{walls}{balls}</worldbody></mujoco>", "until": until}
    ours, theirs = race(
        mujoco, task, "simulate", model, "--until", str(until), "--every", str(until), "--step", str(STEP)
    )
    heights = np.mean([ours.result[f"z[{i}]"][-1] for i in range(1, 101)]), np.mean(theirs["qpos"][2::7])
    if abs(heights[0] / heights[1] - 1) > 0.1:
        raise RuntimeError(f"the piles have the mean heights {heights}")
    table.faster(f"100 balls settle in a box, for {until} s", ours.seconds * 1e3, theirs["seconds"] * 1e3, "ms", 1)


def main() -> int:
    table = Table("contact", ("measure", "Appell", "MuJoCo", "ratio"))
    with tempfile.TemporaryDirectory() as folder, conda_peer("mujoco", "contact_mujoco.py", {}) as mujoco:
        table.versions.update(mujoco.first["versions"])
        for measure in (block, ball, solo):
            measure(table, mujoco, Path(folder))
        spheres(table, mujoco)
    return table.publish()


if __name__ == "__main__":
    sys.exit(main())
