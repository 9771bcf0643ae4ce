"""mujoco_peer.py FILE COPY prints, as JSON, states of an MJCF file and their accelerations in MuJoCo.

The first state is the file's own start. COPY gets the file as MuJoCo saves it. MuJoCo's equalities are soft, so their
rigid limit is found here from its mass matrix, forces and Jacobians.
"""

import json
import sys

import mujoco
import numpy as np

RANDOM_STATES = 4


def equalities(model, qpos):
    data = mujoco.MjData(model)
    data.qpos = qpos
    mujoco.mj_forward(model, data)
    return data.efc_pos.copy(), data.efc_J.reshape(data.nefc, model.nv).copy()


def moved(model, qpos, step):
    result = qpos.copy()
    mujoco.mj_integratePos(model, result, step, 1)
    return result


def solve(matrix, right):
    return np.linalg.lstsq(matrix, right, rcond=1e-11)[0]


def scatter(model, data, size, random):
    data.qpos = moved(model, model.qpos0, size * random.uniform(-1, 1, model.nv))
    data.qvel = random.uniform(-2, 2, model.nv)
    data.ctrl = random.uniform(-1, 1, model.nu)
    for _ in range(20):
        gap, jacobian = equalities(model, data.qpos)
        data.qpos = moved(model, data.qpos, -solve(jacobian, gap))
    data.qvel -= solve(jacobian, jacobian @ data.qvel)


def accelerations(model, data):
    mujoco.mj_forward(model, data)
    if data.nefc == 0:
        return data.qacc
    h = 1e-5
    before, jacobian, after = (equalities(model, moved(model, data.qpos, s * data.qvel))[1] for s in (-h, 0, h))
    responses = np.zeros_like(jacobian)
    mujoco.mj_solveM(model, data, responses, jacobian)
    miss = jacobian @ data.qacc_smooth + (after - before) @ data.qvel / (2 * h)
    return data.qacc_smooth - responses.T @ solve(jacobian @ responses.T, miss)


def described(model, data):
    """In Appell's names."""
    values, rates = {}, []
    for joint in map(model.joint, range(model.njnt)):
        name, q = joint.name, data.joint(joint.id).qpos
        shifts = {1: [name], 4: [], 7: [f"{name}_{axis}" for axis in "xyz"]}[len(q)]
        values |= dict(zip(shifts, q.tolist(), strict=False))
        rates += [f"{shift}'" for shift in shifts]
        if len(q) > 1:
            angle = 2 * np.arctan2(np.linalg.norm(q[-3:]), q[-4])
            values[name] = f"rot({q[-3:].tolist()}, {angle})" if angle else "rotz(0)"
            rates += [f"{name}.w{axis}" for axis in "123"]
    values |= dict(zip(rates, data.qvel.tolist(), strict=True))
    for motor in map(model.actuator, range(model.nu)):
        if not model.opt.disableactuator >> model.actuator_group[motor.id] & 1:
            values[motor.name] = data.ctrl[motor.id]
    answer = dict(zip([f"{rate}'" for rate in rates], accelerations(model, data).tolist(), strict=True))
    places = {model.body(body).name: data.xpos[body].tolist() for body in range(1, model.nbody)}
    return {"values": values, "accelerations": answer, "places": places}


def main(path, copy):
    model = mujoco.MjModel.from_xml_path(path)
    mujoco.mj_saveLastXML(copy, model)
    model.opt.disableflags |= mujoco.mjtDisableBit.mjDSBL_CONTACT
    model.opt.jacobian = mujoco.mjtJacobian.mjJAC_DENSE
    data, random = mujoco.MjData(model), np.random.default_rng(1)
    states = [described(model, data)]
    for size in np.geomspace(0.01, 0.5 if data.nefc else 2.5, RANDOM_STATES):
        scatter(model, data, size, random)
        states.append(described(model, data))
    print(json.dumps(states))


if __name__ == "__main__":
    main(*sys.argv[1:])
