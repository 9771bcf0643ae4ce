"""Results in pandas, matplotlib, SymPy, python-control and LaTeX."""

import sys

import appell
import numpy as np
import pytest
import sympy as sp
from matplotlib import pyplot
from models import EXAMPLES, OSCILLATOR
from numpy.testing import assert_allclose


def symbols(names):
    return [sp.Symbol(name, real=True) for name in names.split()]


@pytest.fixture(autouse=True)
def no_figure_stays():
    yield
    pyplot.close("all")


def test_pandas(oscillator):
    frame = oscillator.simulate(1, tol=1e-10).to_pandas()
    assert list(frame) == ["t", "x", "x'", "F", "energy", "place.x", "place.y", "place.z"]
    assert_allclose(frame["x'"], -2 * np.sin(2 * frame.t), atol=1e-8)
    assert oscillator.eval().to_pandas()[["x''", "place.x"]].tolist() == [-4, 1]
    assert_allclose(oscillator.set(x=0).linearize().to_pandas().frequency, [2])
    roots = oscillator.set(x=0).root_locus("k", (2, 8, 2)).to_pandas()
    assert_allclose(abs(roots.imag), np.sqrt(roots["set.k"] / 2))

    swept = oscillator.sweep(1, {"k": (2, 8, 4)}, tol=1e-10).to_pandas()
    assert_allclose(swept.x, np.cos(np.sqrt(swept["set.k"] / 2)), atol=1e-8)
    assert list(swept.status) == ["ok"] * 4
    assert oscillator.sweep(1, runs=swept[["set.k"]], tol=1e-10).to_pandas().equals(swept)


def test_matplotlib(oscillator):
    run = oscillator.simulate(1, tol=1e-10)
    ax = run.plot("x'", x="x")
    x, rate = ax.lines[0].get_data()
    assert_allclose(4 * x**2 + rate**2, 4, atol=1e-7)
    assert (ax.get_xlabel(), ax.lines[0].get_label()) == ("x", "x'")
    assert run.plot("place", ax=ax) is ax and ax.lines[-1].get_label() == "place.z"
    k, fastest = oscillator.sweep(4, {"k": (4, 8, 3)}, max="x'").plot().lines[0].get_data()
    assert_allclose(fastest, np.sqrt(k / 2), atol=1e-5)
    assert_allclose(sorted(oscillator.set(x=0).linearize().plot().lines[-1].get_ydata()), [-2, 2])
    k, frequency = oscillator.set(x=0).root_locus("k", (2, 8, 3)).plot().lines[-1].get_data()
    assert_allclose(frequency, np.sqrt(k / 2))


def test_python_control(oscillator):
    system = oscillator.set(x=0).linearize().to_control()
    assert system.input_labels == ["F"] and system.output_labels[1] == "place_x"
    assert system(3j)[1, 0] == pytest.approx(1 / (8 - 2 * 3**2))


def test_python_control_with_no_input_or_output(cart):
    poles = cart.set(phi=0).linearize().to_control().poles()
    assert max(poles.imag) == pytest.approx(np.sqrt(9.81 / 0.8 * 4 / 3))


@pytest.mark.parametrize("text", ["coord x = 0\nkinetic x'^2/2\npotential 2*x^2", "state x = 0\node x' = -2*x"])
def test_python_control_with_one_output_and_no_input(text):
    linear = appell.loads(text + "\noutput y = 3*x").linearize()
    system = linear.to_control()
    assert (system.nstates, system.ninputs, system.noutputs) == (len(linear.states), 0, 1)
    assert system.C[0, 0] == 3 and system.B.shape == (system.nstates, 0) and system.D.shape == (1, 0)
    assert_allclose(abs(system.poles()), 2)


def test_python_control_has_a_label_for_each_output():
    system = appell.loads(OSCILLATOR + "output place_x = 2*x", {"x": 0}).linearize().to_control()
    assert len(system.output_labels) == 5
    assert [system.C[system.output_index[label], 0] for label in ("place_x_", "place_x")] == [1, 2]


def test_an_output_named_status_is_kept():
    swept = appell.loads(OSCILLATOR + "output status = 7*x").sweep(0, {"k": (1, 2, 2)})
    assert list(swept["status"]) == ["ok", "ok"] and list(swept["model.status"]) == [7, 7]
    assert swept.to_pandas().columns.is_unique


def test_equations_in_sympy(cart):
    M, m, length, g, phi, w, a, alpha = symbols("M m l g phi phi' x'' phi''")
    along = (M + m) * a + m * length * (alpha * sp.cos(phi) - w**2 * sp.sin(phi))
    about = m * length * (a * sp.cos(phi) + length * alpha + g * sp.sin(phi))
    derived = cart.derive(solve=True)
    assert sp.expand(derived.to_sympy() - sp.Matrix([along, about])).is_zero_matrix
    at = dict(zip([M, m, length, g, phi, w], [3, 1, 0.8, 9.81, 0.7, 2], strict=True))
    assert abs(along.subs(derived.to_sympy("accelerations")).subs(at)) < 1e-13


def test_other_formulas_in_sympy(oscillator):
    m, k, FA, length, d, theta = symbols("m k FA l d theta")
    assert oscillator.set(x=0).linearize(symbolic=True).to_sympy("A") == sp.Matrix([[0, 1], [-k / m, 0]])
    held = appell.load(EXAMPLES / "lever_press.mech").equilibrium("FC", symbolic=True).to_sympy()
    assert sp.simplify(held["FC"] - FA * length * sp.cos(theta) ** 2 / d) == 0


def test_names_stay_names_in_sympy():
    model = appell.loads("param E, I, lambda, θ, a[1][2], gamma\ncoord x")
    E, big_i, lam, theta, a, gamma, x = symbols("E I lambda θ a[1][2] gamma x")
    shown = model.show("E^I - lambda*θ/(2*a[1][2]) + abs(gamma)*pi - x^(-3/2)").to_sympy()
    assert sp.simplify(shown - (E**big_i - lam * theta / (2 * a) + abs(gamma) * sp.pi - x ** sp.Rational(-3, 2))) == 0
    choice = model.show("if(x >= 1, x^2, -x)").to_sympy()
    assert [choice.subs(x, value) for value in (0.5, 1, 3)] == [-0.5, 1, 9]
    area = model.show("integral(s, 0, x, exp(-s^2))").to_sympy()
    assert float(area.subs(x, 1)) == pytest.approx(0.746824132812427)  # sqrt(pi) erf(1)/2


def test_a_notebook_typesets_equations(oscillator):
    shown = oscillator.derive(steps=True)._repr_latex_()
    assert shown.startswith("$$\\begin{aligned}") and shown.endswith("\\end{aligned}$$")
    assert "$" not in shown[2:-2] and "align*" not in shown and "noindent" not in shown
    assert r"m\ddot{x}+kx-F" in shown.replace(" ", "").replace(r"\,", "")
    assert r"\text{Lagrange's equations for }" in shown


def test_a_missing_package_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(ImportError, match="pip install pandas"):
        appell.loads(OSCILLATOR).eval().to_pandas()


def test_a_model_tells_its_units() -> None:
    model = appell.loads("param l = 250 mm\ncoord x = l\nparticle P(mass = 1, at = [x, 0])\noutput gap = x - l in mm")
    assert (model.units["l"], model.units["gap"]) == ("m", "mm")


def test_floor_is_sympys_unless_the_model_has_its_own() -> None:
    pushed = "coord x = 0\nkinetic x'^2/2\nforce(on = x, value = floor(t))"
    for own, count in [("", 1), ("table floor(x = [0, 1], y = [0, 2])\n", 0)]:
        shown = appell.loads(own + pushed).show("floor(t)").to_sympy()
        assert len(shown.atoms(sp.floor)) == count
