"""A robot with pinned feet by Pinocchio's constraintDynamics, and by the C that CasADi generates from it."""

import ctypes
from typing import Any

import casadi
import numpy as np
import pinocchio
import pinocchio.casadi
from serving import Message, compiled, nanoseconds, receive, serve

CALLS = 1000
LOOP = """
void repeat(const double* q, const double* v, const double* tau, double* a, int count) {
  static double work[WORK];
  const double* arguments[16] = {q, v, tau};
  double* results[16] = {a};
  for (int i = 0; i < count; ++i) pinned(arguments, results, 0, work, 0);
}
"""


def pins_of(model: pinocchio.Model, feet: list[str]) -> list[Any]:
    frames = [model.frames[model.getFrameId(foot)] for foot in feet]
    kind, axes = pinocchio.ContactType.CONTACT_3D, pinocchio.ReferenceFrame.LOCAL
    return [pinocchio.RigidConstraintModel(kind, model, frame.parentJoint, frame.placement, axes) for frame in frames]


def generated(model: pinocchio.Model, pins: list[Any]) -> ctypes.CDLL:
    symbolic, models = pinocchio.casadi.Model(model), [pinocchio.casadi.RigidConstraintModel(pin) for pin in pins]
    data, datas = symbolic.createData(), [each.createData() for each in models]
    state = [casadi.SX.sym(name, size) for name, size in (("q", model.nq), ("v", model.nv), ("tau", model.nv))]
    pinocchio.casadi.initConstraintDynamics(symbolic, data, models)
    accelerations = pinocchio.casadi.constraintDynamics(symbolic, data, *state, models, datas)
    function = casadi.Function("pinned", state, [accelerations], {"cse": True})
    generator = casadi.CodeGenerator("code")
    generator.add(function)
    return compiled(generator.dump() + LOOP.replace("WORK", str(function.sz_w() + 1)))


def main() -> None:
    task = receive()
    model = pinocchio.buildModelFromUrdf(task["urdf"], pinocchio.JointModelFreeFlyer())
    pins = pinocchio.StdVec_RigidConstraintModel(pins_of(model, task["feet"]))
    data, datas = model.createData(), pinocchio.StdVec_RigidConstraintData([pin.createData() for pin in pins])
    library = generated(model, list(pins))
    q, v, tau, a = pinocchio.neutral(model), np.zeros(model.nv), np.zeros(model.nv), np.zeros(model.nv)
    v[:6] = task["base"]
    joints = [model.joints[model.getJointId(name)] for name in task["joints"]]
    for joint, state in zip(joints, task["joints"].values(), strict=True):
        q[joint.idx_q], v[joint.idx_v] = state
    pointers = [array.ctypes.data_as(ctypes.c_void_p) for array in (q, v, tau, a)]
    library.repeat(*pointers, 1)
    pinocchio.initConstraintDynamics(model, data, pins)
    answers = {"Pinocchio": pinocchio.constraintDynamics(model, data, q, v, tau, pins, datas), "CasADi": a}

    def calls() -> None:
        for _ in range(CALLS):
            pinocchio.constraintDynamics(model, data, q, v, tau, pins, datas)

    def times(_: Message) -> Message:
        return {
            "Pinocchio": nanoseconds(calls, CALLS),
            "CasADi": nanoseconds(lambda: library.repeat(*pointers, CALLS), CALLS),
        }

    accelerations = {who: [values[joint.idx_v] for joint in joints] for who, values in answers.items()}
    serve(
        {
            "versions": {"Pinocchio": pinocchio.__version__, "CasADi": casadi.__version__},
            "accelerations": accelerations,
        },
        times,
    )


main()
