"""Exported code holds for other parameters and in other units, or refuses them."""

import math

import numpy as np
import pytest
from exported import Case, assert_close
from test_export import compiled

PLANES = """param a = {}, k = 1
coord x = 0.3, y ~ 0, z ~ 0
particle P(mass = 1, at = [x, y, z])
potential k*(x^2 + 2*y^2 + 3*z^2 + y + z)
constraint y + z = x
constraint y + a*z = x
"""
LAG = """param a = {}, k = 1
coord x = 0.3, y = 0.3
initial x' = 0, y' ~ 0
particle P(mass = 1, at = [x, y])
potential k*(x^2 + 2*y^2)
constraint a*y' + y - x = 0
"""
SERVO = """param a = {}, k = 1
input F
coord x = 0.3, y = 0
kinetic (x'^2 + y'^2)/2
potential 5*k*(x - y)^2
force(on = x, value = F)
force(on = y, value = a*F)
servo(hold = y - 0.1*sin(t), by = F, erugin = 0)
"""
DISK = """param U = {}, r = 0.3*U
coord x = 0, y = 0, psi = 0, lean = 0.2, spin = 0
initial spin' = 8, psi' = 0.5, lean' = 0
frame F(at = [x, y, 0], rotate = rotz(psi)*rotx(lean))
body D(parent = F, at = [0, 0, r], rotate = roty(spin), mass = 1, inertia = [r^2/4, r^2/2, r^2/4])
gravity [0, 0, -9.81*U]
constraint D.velocity(F.origin) = 0
"""


@pytest.fixture(params=["c", "numpy"])
def export(request, tmp_path):
    return lambda text: compiled(Case(text), tmp_path) if request.param == "c" else Case(text).module(tmp_path)


@pytest.mark.parametrize(
    ("text", "a", "other", "accelerations"),
    [
        (PLANES, 2, None, [-1.4, -1.4, 0]),
        (PLANES, 1, 2, None),
        (LAG, 0, 0.5, [-0.9, -0.9]),
        (LAG, 0.5, 0, [-0.6, 0]),
        (SERVO, 0, 0.5, [3, 3]),
        (SERVO, 0.5, None, [-9, 0]),
    ],
)
def test_a_value_that_changes_the_structure_is_refused(export, text, a, other, accelerations):
    code = export(text.format(a))
    p = np.array([a, 1.0])
    y = code.initial(p)
    if accelerations:
        assert_close(code.rhs(0, y, p, None)[len(y) // 2 :], accelerations, 1e-12)
    assert np.isfinite(code.rhs(0, y, np.array([a, 2.0]), None)).all()
    if other is not None:
        with pytest.raises(ArithmeticError):
            code.rhs(0, y, np.array([other, 1.0]), None)


@pytest.mark.parametrize("unit", [1e-11, 1, 1e11])
def test_a_disk_rolls_alike_in_any_unit(export, unit):
    code = export(DISK.format(unit))
    y = code.initial(None)
    # By hand: (5/4) r lean'' = g sin(lean) + r psi' cos(lean) ((3/2) spin' + (5/4) psi' sin(lean)).
    lean = (9.81 / 0.3 * math.sin(0.2) + 0.5 * math.cos(0.2) * (12 + 0.625 * math.sin(0.2))) / 1.25
    assert_close(code.rhs(0, y, None, None)[8], lean, 1e-9)
    y[6] = 0.1 * unit
    assert abs(code.project(0, y, None, None)[6]) < 1e-9 * unit


def test_quadrature_meets_a_narrow_peak(export):
    code = export("coord x = 0.3\nkinetic x'^2\noutput a = integral(s, 0, 1, 1 + 1e4*exp(-(1e4*(s - x))^2))\n")
    for x in (0.3, 0.777):
        assert_close(code.outputs(0, np.array([x, 0]), None, None), [1 + math.sqrt(math.pi)], 1e-9)
