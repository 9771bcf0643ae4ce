"""The options that give the book's answers, against closed forms in SymPy."""

import appell
import pytest
import sympy as sp
from models import EXAMPLES

M, m, length, g, phi, c, r = sp.symbols("M m l g phi c r", real=True)


def example(name):
    return appell.load(EXAMPLES / f"{name}.mech")


def test_values_put_in_and_small_angles(cart):
    assert cart.show("phi''", on_motion=True, at={"phi": "pi/2"}).to_sympy() == -g / length
    ax, aphi = (sp.Symbol(name, real=True) for name in ("x''", "phi''"))
    assert cart.derive(small="phi", cancel=True).to_sympy()[1] == ax + length * aphi + g * phi


def test_the_start_and_a_requirement(cart):
    level = cart.set(phi="pi/2")
    assert level.eval(symbolic=True).to_sympy("phi''") == -g / length
    assert level.eval("l", require={"phi''": -2})["l"] == pytest.approx(9.81 / 2)
    assert level.eval("l", require="phi''=-2", symbolic=True).to_sympy("l") == g / 2
    assert example("lever_press").equilibrium("FC", symbolic=True, steps=True).to_sympy().keys() >= {"FC"}
    with pytest.raises(appell.InputError, match="symbolic=True"):
        cart.eval(at="phi=0")


def test_modes_and_stability(cart):
    with pytest.warns(appell.ModelWarning, match="may drift"):
        modes = cart.set(phi=0).linearize(symbolic=True, modes=True)
    assert sp.simplify(modes.to_sympy("frequencies_squared")[1] - (M + m) * g / (M * length)) == 0
    study = example("formulas/damped_pendulum").lyapunov()
    assert study.verdict == "asymptotically stable"
    assert study.to_sympy() == -c * sp.Symbol("phi'", real=True) ** 2


def test_further_methods_and_functions_in_sympy():
    orbit = example("formulas/central_force")
    assert set(orbit.check().transforms) == set(appell.transforms()) - {"birkhoff"}
    p_r, p_phi = sp.symbols("p_r p_phi", real=True)
    force = orbit.derive("hamilton").to_sympy("canonical")[sp.Symbol("p_r'", real=True)]
    assert sp.simplify(force - p_phi**2 / (m * r**3) + sp.Function("V")(r).diff(r)) == 0
    assert orbit.derive("hamilton").to_sympy("momenta")[p_r] == m * sp.Symbol("r'", real=True)
    assert "Hamilton" in orbit.derive("hamilton").page().html

    x, y = sp.symbols("x y", real=True)
    shown = appell.loads("function U(a, b)\ncoord x, y").show("diff(U(x, x*y), x)").to_sympy()
    a, b = sp.symbols("a b")
    assert shown.replace(sp.Function("U"), sp.Lambda((a, b), a**2 * b)).doit() == 3 * x**2 * y
