"""The planar chain of examples/chain.mech in SymPy mechanics. Prints its timings as JSON; imports are not timed.

sympy_chain.py numeric LINKS     KanesMethod, lambdify with cse, and a NumPy solve
sympy_chain.py readable LINKS    KanesMethod and simplify
"""

import json
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import sympy as sp
from sympy.physics import mechanics as me


def chain(links: int, mass: Any, length: Any, gravity: Any) -> tuple[Any, Any, list[Any], list[Any]]:
    """Returns the method, its equations, the coordinates and the speeds. The world's x points down."""
    q = [me.dynamicsymbols(f"q{i}") for i in range(links)]
    u = [me.dynamicsymbols(f"u{i}") for i in range(links)]
    m, size = mass / links, length / links
    world = me.ReferenceFrame("N")
    frame, hinge = world, me.Point("O")
    hinge.set_vel(world, 0)
    bodies, loads = [], []
    for i in range(links):
        parent, frame = frame, frame.orientnew(f"B{i}", "Axis", (q[i], world.z))
        frame.set_ang_vel(parent, u[i] * world.z)
        centre = hinge.locatenew(f"C{i}", size / 2 * frame.x)
        centre.v2pt_theory(hinge, world, frame)
        tip = hinge.locatenew(f"P{i}", size * frame.x)
        tip.v2pt_theory(hinge, world, frame)
        hinge = tip
        bodies.append(me.RigidBody(f"L{i}", centre, frame, m, (me.inertia(frame, 0, 0, m * size**2 / 12), centre)))
        loads.append((centre, m * gravity * world.x))
    kane = me.KanesMethod(world, q, u, [a.diff() - b for a, b in zip(q, u, strict=True)])
    active, inertial = kane.kanes_equations(bodies, loads)
    return kane, -(active + inertial), q, u


def lambdified(links: int) -> Callable[[float, Any], Any]:
    kane, _, q, u = chain(links, sp.Integer(1), sp.Integer(1), 9.81)
    # The quickest form found: a flat list with cse, on the math module and on Python's own floats.
    system = sp.lambdify([q + u], [*kane.mass_matrix, *kane.forcing], modules="math", cse=True)

    def rhs(t: float, y: Any) -> Any:
        entries = np.array(system(y.tolist())).reshape(links + 1, links)
        return np.concatenate([y[links:], np.linalg.solve(entries[:-1], entries[-1])])

    return rhs


def numeric(links: int) -> dict[str, Any]:
    start = time.perf_counter()
    lambdified(links)(0, np.full(2 * links, 1 / links))
    return {"seconds": time.perf_counter() - start}


def readable(links: int) -> dict[str, Any]:
    start = time.perf_counter()
    _, equations, q, u = chain(links, *sp.symbols("M L g"))
    simplified = [sp.simplify(equation) for equation in equations]
    seconds = time.perf_counter() - start
    # Each function of time counts as one name, as it does in Appell's text.
    names = {each.diff(): sp.Symbol(f"a{i}") for i, each in enumerate(u)} | {x: sp.Symbol(x.name) for x in q + u}
    return {"seconds": seconds, "equations": [str(equation.xreplace(names)) for equation in simplified]}


if __name__ == "__main__":
    print(json.dumps({"numeric": numeric, "readable": readable}[sys.argv[1]](int(sys.argv[2]))))
