"""Runs a model of MuJoCo's from a state, with its default solver."""

import time

import mujoco
from serving import Message, receive, serve


def run(task: Message) -> Message:
    model = mujoco.MjModel.from_xml_string(task["xml"])
    data = mujoco.MjData(model)
    for name in ("qpos", "qvel", "ctrl"):
        getattr(data, name)[: len(task.get(name, []))] = task.get(name, [])
    start = time.perf_counter()
    mujoco.mj_step(model, data, round(task["until"] / model.opt.timestep))
    return {"seconds": time.perf_counter() - start, "qpos": data.qpos.tolist(), "qvel": data.qvel.tolist()}


receive()
serve({"versions": {"MuJoCo": mujoco.__version__}}, run)
