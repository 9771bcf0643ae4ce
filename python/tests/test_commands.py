"""Each command as a method, against closed forms."""

import json
import runpy
import subprocess
from math import cos, radians, sqrt

import appell
import numpy as np
import pytest
from models import COMMAND, EXAMPLES, OSCILLATOR, cart_rates
from numpy.testing import assert_allclose


def test_every_command_is_a_method_with_a_docstring():
    listing = subprocess.run([*COMMAND, "--help"], capture_output=True, text=True, check=True).stdout
    commands = [line.split()[0] for line in listing.lower().partition("subcommands:")[2].splitlines() if line.strip()]
    assert "simulate" in commands
    for command in commands:
        assert getattr(appell if command == "library" else appell.Model, command).__doc__


def test_settings_give_another_model(oscillator):
    assert oscillator.set(k=18, x="2*sin(30 deg)").eval()["x''"] == pytest.approx(-9)
    assert oscillator.set({"x'": np.float32(3)}).set(m=np.int64(4)).eval()["energy"] == pytest.approx(18 + 4)
    assert appell.loads(OSCILLATOR, ["k=1e-7", "x=-3"]).eval()["x''"] == pytest.approx(1.5e-7, rel=1e-14)
    assert oscillator.eval()["x''"] == -4


def test_a_robot_may_have_a_free_base():
    fixed, free = (appell.load(EXAMPLES / "arm.urdf", base=base).show("system.kinetic") for base in ("fixed", "free"))
    assert "base.w1" in str(free) and "base.w1" not in str(fixed)


def test_derive_takes_each_method(oscillator):
    for method in appell.methods():
        derived = oscillator.derive(method, solve=True)
        assert (derived.method, derived.equations) == (method, ["m*x'' + k*x - F"])
        assert derived.accelerations[0][0] == "x''"
    assert "steps" in oscillator.derive(steps=True) and "steps" not in oscillator.derive()
    assert appell.load(EXAMPLES / "sliding_ladder.mech").derive(independent="y").speeds == ["y'"]


def test_show_and_check(oscillator, cart):
    assert oscillator.show("system.energy'", on_motion=True).value == "F*x'"
    checked = cart.check()
    assert checked.agree and checked.freedoms == 2 and checked.cyclic[0]["coordinate"] == "x"


@pytest.mark.parametrize("options", [{}, {"method": "kane"}, {"backend": "interpreter"}])
def test_eval_in_motion(cart, options):
    values = cart.set({"phi": 0.7, "phi'": 2}).eval(**options)
    assert_allclose([values["x''"], values["phi''"]], cart_rates([0, 0.7, 0, 2])[2:], rtol=1e-13)


def test_stats_names_the_backend(cart):
    assert cart.stats().backend == ("jit" if appell.has_jit() else "interpreter")
    assert cart.stats(backend="interpreter").backend == "interpreter"


def test_simulate_gives_arrays(oscillator):
    run = oscillator.simulate(2, every=0.25, tol=1e-11)
    assert_allclose(run.t, np.arange(9) / 4)
    assert_allclose(run["x"], np.cos(2 * run.t), atol=1e-9)
    assert_allclose(run["place"], [np.cos(2 * run.t), np.zeros(9), np.zeros(9)], atol=1e-9)
    with pytest.raises(KeyError, match="did you mean energy"):
        run["enrgy"]


def test_an_event_ends_a_run():
    run = appell.loads(OSCILLATOR + "event middle(when = x, action = stop)").simulate(5, tol=1e-11)
    assert run.summary["stopped_by"] == ["middle"] and run.t[-1] == pytest.approx(np.pi / 4, abs=1e-9)


def test_equilibrium_for_a_load():
    held = appell.load(EXAMPLES / "lever_press.mech").equilibrium("FC")
    assert held["FC"] == pytest.approx(200 * 1.2 * cos(radians(25)) ** 2 / 0.3)


def test_linearize_about_the_upright_pole():
    linear = appell.load(EXAMPLES / "balancing_pole.mech").linearize(equilibrium=True)
    assert (linear.states, linear.inputs) == (["x", "theta", "x'", "theta'"], ["F"])
    assert_allclose(linear.A[2:, 1], [0.2 * 9.81, 1.2 * 9.81 / 0.5])
    assert_allclose(linear.B[:, 0], [0, 0, 1, 2])
    assert_allclose(linear.C, [[1, -0.5, 0, 0]])
    assert max(linear.eigenvalues.real) == pytest.approx(sqrt(1.2 * 9.81 / 0.5))


def test_root_locus_finds_where_the_bead_leaves_the_bottom():
    model = appell.load(EXAMPLES / "bead_on_spinning_hoop.mech", {"theta": 0, "theta'": 0})
    locus = model.root_locus("Omega", (1, 8, 8))
    assert_allclose(locus["values"], range(1, 9))
    assert [change["value"] for change in locus.changes] == [pytest.approx(sqrt(9.81 / 0.5))]


def test_sweep_over_a_grid_and_listed_runs(oscillator, tmp_path):
    swept = oscillator.sweep(4, {"k": (2, 8, 3)}, runs={"x": [1, 3]}, max="x'", tol=1e-11)
    omega, x0 = np.sqrt(np.tile([2, 5, 8], 2) / 2), np.repeat([1, 3], 3)
    assert_allclose(swept["x"], x0 * np.cos(4 * omega), atol=1e-8)
    assert_allclose(swept["max.x'"][omega > 1.2], (x0 * omega)[omega > 1.2], atol=1e-8)
    (tmp_path / "runs.csv").write_text("x\n1\n3\n")
    from_file = oscillator.sweep(4, {"k": (2, 8, 3)}, runs=tmp_path / "runs.csv", max="x'", tol=1e-11)
    assert from_file.to_csv() == swept.to_csv()


def test_a_failed_run_is_a_marked_row(oscillator):
    with pytest.warns(appell.ModelWarning, match="1 of 2 runs failed"):
        swept = oscillator.sweep(1, runs={"m": [-1, 2]})
    assert "the mass of 'P' is -1" in swept.status[0] and np.isnan(swept["x"][0])
    assert swept.status[1] == "ok" and swept["x"][1] == pytest.approx(cos(2), abs=1e-5)


def test_export_writes_code_that_runs(cart, tmp_path):
    files = cart.export("numpy", tmp_path / "new")
    assert list(files) == ["cart_pendulum.py"]
    code, y = runpy.run_path(tmp_path / "new/cart_pendulum.py"), np.array([0, 0.7, 0, 2])
    assert_allclose(code["rhs"](0, y), cart_rates(y), rtol=1e-13)
    assert list(cart.export("c", name="cart")) == ["cart.c", "cart.h"]


def test_results_print_as_the_command_does(cart):
    def printed(*words):
        return subprocess.run([*COMMAND, words[0], cart.name, *words[1:]], capture_output=True, text=True).stdout

    assert f"{cart.derive()}\n" == printed("derive")
    assert json.loads(cart.check().to_json()) == json.loads(printed("check", "--format=json"))
    assert cart.simulate(1).to_csv() == printed("simulate", "--until=1")


def test_a_model_starts_at_its_equilibrium():
    model = appell.loads(
        "param m = 2, k = 100\ninput F = t\ncoord y ~ 0\ninitial y' = 1\nparticle P(mass = m, at = [0, y])\n"
        "gravity [0, -9.81]\npotential k*y^2/2\nforce(on = y, value = F)\noutput support = P.reaction"
    )
    with pytest.warns(appell.ModelWarning, match="equilibrium at t = 0"):
        rested = model.set(model.equilibrium())
    assert [rested.eval()[name] for name in ("y", "y'", "y''")] == pytest.approx([-0.1962, 0, 0], abs=1e-12)
    assert rested.simulate(1)["F"][-1] == 1  # an input that was not solved for keeps its formula
    held = model.set(y=-0.5)
    with pytest.warns(appell.ModelWarning, match="equilibrium at t = 0"):
        assert held.set(held.equilibrium("k")).eval()["y''"] == pytest.approx(0, abs=1e-12)


def test_a_model_starts_in_the_state_of_an_evaluation():
    text = "attitude e\nbody B(rotate = e, mass = 1, inertia = [1, 2, 3])\noutput axis = B.x"
    turned = appell.loads(text, {"e": "rotz(0.3)*roty(0.4)", "e.w1": 2}).eval()
    again = appell.loads(text).set(turned).eval()
    assert again["axis"] == pytest.approx([np.cos(0.3) * np.cos(0.4), np.sin(0.3) * np.cos(0.4), -np.sin(0.4)])
    assert again["e.w1"] == 2


def test_the_slowest_modes_alone():
    rod = appell.loads("beam B(length = 1, density = 1, EIz = 1, elements = 160)").linearize(slowest=2)
    assert_allclose([mode["frequency"] for mode in rod["modes"]], [3.5160153, 22.034492], rtol=1e-4)
    assert "A" not in rod and len(rod.eigenvalues) == 4
    with pytest.raises(appell.InputError, match="slowest"):
        rod.to_control()
