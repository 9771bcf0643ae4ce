"""examples/double_four_bar.mech in MuJoCo, with its default solver and its loops closed by `connect`."""

import math
import time

import mujoco
from serving import Message, receive, serve


def rod(tip: str, middle: str, inner: str = "") -> str:
    inertia = " ".join(str(1e-9 if part != "0" else 1 / 12) for part in tip.split())
    return f'<joint axis="0 0 1"/><inertial pos="{middle}" mass="1" diaginertia="{inertia}"/>{inner}'


def main() -> None:
    task = receive()
    size = task["windows"]
    bodies = "".join(
        f'<body name="crank{i}" pos="{i} 0 0">'
        + rod("0 1 0", "0 0.5 0", f'<body name="coupler{i}" pos="0 1 0">{rod("1 0 0", "0.5 0 0")}</body>' * (i < size))
        + "</body>"
        for i in range(size + 1)
    )
    pins = "".join(f'<connect body1="coupler{i}" body2="crank{i + 1}" anchor="1 0 0"/>' for i in range(size))
    option = (
        f'<option timestep="{task["until"] / task["steps"]}" gravity="0 -9.81 0"><flag contact="disable"/></option>'
    )
    model = mujoco.MjModel.from_xml_string(
        f"<mujoco>{option}<worldbody>{bodies}</worldbody><equality>{pins}</equality></mujoco>"
    )

    def run(_: Message) -> Message:
        data = mujoco.MjData(model)
        data.qvel[0::2], data.qvel[1::2] = -1, 1
        start = time.perf_counter()
        mujoco.mj_step(model, data, task["steps"])
        return {"seconds": time.perf_counter() - start, "angles": (data.qpos[0::2] + math.pi / 2).tolist()}

    serve({"versions": {"MuJoCo": mujoco.__version__}}, run)


main()
