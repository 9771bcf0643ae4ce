"""Runs from rest and at given times, curves of equilibria, means, and feedback."""

import pickle

import appell
import numpy as np
import pytest
from numpy.testing import assert_allclose

HUNG = "param k = 8\ncoord y\nparticle P(mass = 2, at = [0, y])\ngravity [0, -10]\npotential k*y^2/2\n"
ARCH = "param F = 0\ncoord x ~ -1\nforce(on = x, value = F - x^3 + x)\noutput twice = 2*x\n"
PUSHED = "param m = 1\ncoord x = 7\ninput u = 10*m\nparticle P(mass = m, at = [x, 0])\nforce(on = x, value = u - 10*m)"


def test_a_run_from_rest_at_given_times(tmp_path):
    model, times = appell.loads(HUNG, {"y'": 3}), np.array([0.25, 1, 4])
    (tmp_path / "log.csv").write_text("t,y\n0.25,0\n1,0\n4,0\n")
    for given in (times, tmp_path / "log.csv"):
        run = model.simulate(times=given, equilibrium=True)
        assert run.t.tolist() == times.tolist()
        assert_allclose(run["y"], -2.5 + 1.5 * np.sin(2 * times), atol=1e-6)
    assert "to t = 4 from the equilibrium" in run.page().html
    for wrong in ({}, {"times": []}, {"times": [2, 1]}, {"times": [1], "every": 1}, {"times": ["a"]}):
        with pytest.raises(appell.InputError):
            model.simulate(**wrong)


def test_a_curve_of_equilibria():
    arch = appell.loads(ARCH)
    curve = pickle.loads(pickle.dumps(arch.equilibrium("F", vary={"x": (-2, 2, 5)})))
    assert_allclose(curve["F"], [-6, 0, 0, 0, 6], atol=1e-12)
    assert curve.stability[2] == "unstable" and list(curve.to_pandas()) == curve.to_csv().split("\n")[0].split(",")
    assert len(curve.plot().lines) == 2 and "Equilibria along x from -2 to 2" in curve.page().html
    with pytest.raises(appell.ComputationError, match=r"ends at F = 0\.3849") as caught:
        arch.equilibrium(vary={"F": (-6, 6, 3)})
    assert_allclose(caught.value.rows["twice"], [-4, -2])


def test_means_from_rest():
    request = {"mean": "y", "rms": "y'", "after": np.pi, "equilibrium": True}
    swept = appell.loads(HUNG, {"y'": 3}).sweep(2 * np.pi, {"k": (8, 32, 2)}, **request)
    assert_allclose(swept["mean.y"], [-2.5, -0.625], rtol=1e-6)
    assert_allclose(swept["rms.y'"], 3 / np.sqrt(2), rtol=1e-6)
    assert "count from t = 3.14159" in swept.page().html


def test_feedback_keeps_its_point_and_the_inputs_own_law():
    closed = pickle.loads(pickle.dumps(appell.loads(PUSHED).feedback([8, 0])))
    assert_allclose(closed.linearize().A, [[0, 1], [-8, 0]])
    run = closed.set(x=8, m=2).simulate(1)
    assert_allclose(run["x"], 7 + np.cos(2 * run.t), atol=1e-6)
    assert_allclose(closed.feedback([[1, 2]]).linearize().A, [[0, 1], [-9, -2]])
    for wrong in ([1, 2, 3], [1, np.nan], [1j, 0], np.zeros((1, 1, 2))):
        with pytest.raises(appell.InputError, match="the gain"):
            closed.feedback(wrong)
