"""The compiled callables."""

import appell
import numpy as np
import pytest
from exported import CRANK, swinging
from models import EXAMPLES, OSCILLATOR, cart_forces, cart_mass_matrix, cart_rates
from numpy.testing import assert_allclose, assert_array_equal
from scipy.integrate import solve_ivp

STATES = np.random.default_rng(1).uniform(-2, 2, (4, 203))  # no whole number of vectors or blocks
# A tree, holonomic and redundant constraints, rolling, an attitude, a servo, a nonlinear constraint, a table, a beam
KINDS = ["cart_pendulum", "sliding_ladder", "double_four_bar", "rolling_disk", "heavy_top", "arm_draws_circle"]
KINDS += ["appell_hamel", "quarter_car", "satellite_panel"]


@pytest.mark.parametrize("options", [{}, {"method": "lagrange"}, {"backend": "interpreter"}])
def test_a_batch_matches_the_equations_and_single_states(cart, options):
    f = cart.compile(**options)
    assert f.state_names == ["x", "phi", "x'", "phi'"]
    assert_allclose(f.y0, [0, np.pi / 3, 0, 0])
    assert_allclose(f.rhs(0, STATES), np.transpose([cart_rates(y) for y in STATES.T]), atol=1e-13)
    assert_allclose(f.mass_matrix(0, STATES), cart_mass_matrix(STATES), atol=1e-14)
    a = STATES[:2] ** 2
    needed = np.einsum("ijk,jk->ik", cart_mass_matrix(STATES), a) - cart_forces(STATES)
    assert_allclose(f.inverse_dynamics(0, STATES, a), needed, atol=1e-13)
    for function in (f.rhs, f.jacobian, f.mass_matrix):
        assert_array_equal(function(0, STATES), np.stack([function(0, y) for y in STATES.T], axis=-1))


def test_any_array_of_real_numbers_will_do(cart):
    rhs, y = cart.functions.rhs, np.array([1.0, 2, 3, 4])
    for given in ([1, 2, 3, 4], y.astype(np.float32), y.astype(">f8"), np.array([4.0, 3, 2, 1])[::-1]):
        assert_allclose(rhs(np.float32(0), given), cart_rates(y))
    assert_array_equal(rhs(0, np.asfortranarray(STATES)), rhs(0, STATES))
    assert rhs(0, STATES[:, :0]).shape == (4, 0)


def test_times_and_inputs_may_differ_along_a_batch():
    f = appell.loads(OSCILLATOR, {"F": "sin(t) - 3*x"}).functions
    t, y, u = STATES[0], STATES[1:3], STATES[3:]
    assert f.input_names == ["F"]
    assert_allclose(f.rhs(t, y)[1], (np.sin(t) - 11 * y[0]) / 2, atol=1e-14)
    assert_allclose(f.rhs(t, y, u)[1], (u[0] - 8 * y[0]) / 2, atol=1e-14)
    assert_allclose(f.inverse_dynamics(t, y, [1], [5])[0], 2 + 8 * y[0] - 5, atol=1e-14)
    assert_allclose(f.jacobian(0, [1, 1]), [[0, 1], [-5.5, 0]])
    assert_allclose(f.jacobian(0, [1, 1], [0]), [[0, 1], [-4, 0]])
    assert_allclose(f.outputs(t, y)[f.output_names.index("energy")], y[1] ** 2 + 4 * y[0] ** 2)


def test_each_state_takes_its_own_branch():
    f = appell.loads("coord x = 1\nkinetic if(x < 0, 3, 1)*x'^2/2\nforce(on = x, value = -abs(x))").functions
    y = STATES[:2]
    mass = np.where(y[0] < 0, 3, 1)
    assert_allclose(f.rhs(0, y)[1], -abs(y[0]) / mass)
    assert_allclose(f.mass_matrix(0, y)[0, 0], mass)
    assert_allclose(f.jacobian(0, y)[1, 0], -np.sign(y[0]) / mass)


@pytest.mark.parametrize("options", [{}, {"vectorized": True}, {"method": "Radau"}, {"method": "LSODA"}])
def test_solve_ivp(oscillator, options):
    f = oscillator.functions
    slopes = {"jac": f.jacobian} if "method" in options else {}
    run = solve_ivp(f.rhs, (0, 2), f.y0, args=([4.0],), rtol=1e-9, atol=1e-11, **options, **slopes)
    assert_allclose(run.y[0], 0.5 + 0.5 * np.cos(2 * run.t), atol=1e-7)


@pytest.mark.parametrize("name", KINDS)
def test_the_rates_follow_the_motion_and_the_jacobian_follows_them(name):
    model = appell.load(EXAMPLES / f"{name}.mech")
    f, run = model.functions, model.simulate(0.05, tol=1e-11)
    y = np.array([run[state][-1] for state in f.state_names])
    found = solve_ivp(f.rhs, (0, 0.05), f.y0, "DOP853", rtol=1e-10, atol=1e-12).y[:, -1]
    assert_allclose(found, y, rtol=1e-7, atol=1e-8)
    steps = 1e-6 * np.eye(len(y))
    differences = (f.rhs(0.05, y[:, None] + steps) - f.rhs(0.05, y[:, None] - steps)) / 2e-6
    assert_allclose(f.jacobian(0.05, y), differences, atol=1e-6 * abs(differences).max())


@pytest.mark.parametrize(
    ("length", "speed", "until"), [(1, 0, 20), (1e-3, 0, 20), (1e3, 0, 600), (1, 100, 20), (1e-3, 3, 0.1)]
)
def test_a_loose_integrator_keeps_the_rod(length, speed, until):
    f = appell.loads(swinging(length, speed)).functions
    run = solve_ivp(f.rhs, (0, until), f.y0)
    assert run.success
    assert_allclose(np.hypot(run.y[0], run.y[1]), length, rtol=0.01)


def test_on_the_constraints_nothing_pulls():
    f = appell.loads(swinging(1)).functions
    pull = 3**2 + 0.8 * 9.81  # the rod's, by Newton's law along it
    assert_allclose(f.rhs(0, [0.6, -0.8, 2.4, 1.8]), [2.4, 1.8, -0.6 * pull, 0.8 * pull - 9.81], rtol=1e-14)


SHAKEN = "coord x ~ 0\nkinetic x'^2/2\nconstraint x = sin(7*t)\n"


@pytest.mark.parametrize(
    ("source", "until"),
    [
        (CRANK, 100),
        (SHAKEN, 100),
        (swinging(1) + "constraint 3*x^2 = 3*(l^2 - y^2)\n", 20),
        ("sliding_ladder", 30),
        ("rolling_disk", 30),
        ("heavy_top", 2),
    ],
)
@pytest.mark.filterwarnings("ignore:.*redundant")
def test_other_constraints_hold_too_and_the_jacobian_is_exact_off_them(source, until):
    f = (appell.loads(source) if "\n" in source else appell.load(EXAMPLES / f"{source}.mech")).functions
    run = solve_ivp(f.rhs, (0, until), f.y0)
    assert run.success
    assert_allclose(run.y, f.project(run.t, run.y), rtol=0.01, atol=0.03)
    y, steps = run.y[:, 9] + 0.02 * np.cos(np.arange(len(f.y0))), 1e-6 * np.eye(len(f.y0))
    differences = (f.rhs(1, y[:, None] + steps) - f.rhs(1, y[:, None] - steps)) / 2e-6
    assert_allclose(f.jacobian(1, y), differences, atol=1e-6 * abs(differences).max())


@pytest.mark.parametrize("options", [{}, {"vectorized": True}, {"method": "DOP853"}])
def test_a_trial_step_may_leave_the_domain(options):
    f = appell.loads("state z = 1\node z' = -50*z*sqrt(z)").functions
    assert_allclose(solve_ivp(f.rhs, (0, 1), f.y0, **options).y[0, -1], 1 / 26**2, rtol=0.01)
    assert_allclose(f.rhs(0.5, np.tile([[-1.0, 4]], 20)), np.tile([[np.nan, -400]], 20))


def test_inverse_dynamics_gives_what_the_constraints_carry():
    f = appell.loads(
        "coord x = 0, y = -1\nparticle P(mass = 2, at = [x, y])\ngravity [0, -10]\nconstraint x^2 + y^2 = 1"
    ).functions
    y = f.project(0, [0, -1.1, 3, 0.2])
    assert_allclose(y, [0, -1, 3, 0], atol=1e-11)
    assert_allclose(f.inverse_dynamics(0, y, f.rhs(0, y)[2:]), [0, 2 * (10 + 3**2)], atol=1e-9)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ((0, [1, 2, 3]), r"y has the shape \(3\)\n.*\[x, x'\]"),
        ((0, np.ones((5, 2))), r"y has the shape \(5, 2\)"),
        ((0, 1.0), "y has the shape"),
        (([0, 1], [1, 2]), "t has the wrong shape"),
        ((0, np.ones((2, 3)), np.ones((1, 2))), r"u has the shape \(1, 2\)"),
        ((0, [1j, 0]), "complex"),
        ((0, ["one", 0]), "no array of numbers"),
        ((0, np.where(np.arange(40) == 21, np.nan, np.ones((2, 40)))), "y holds nan at t = 0, in state 21"),
    ],
)
def test_wrong_arguments_are_refused(oscillator, arguments, words):
    with pytest.raises(appell.InputError, match=words):
        oscillator.functions.rhs(*arguments)


def test_a_state_with_no_value_names_the_expression():
    f = appell.loads("coord x = 1\nkinetic x'^2/2\nforce(on = x, value = sqrt(x))").functions
    with pytest.raises(appell.ComputationError) as caught:
        f.rhs(0, [-1, 0])
    assert caught.value.line == 3
    assert_allclose(f.rhs(0, [4, 0]), [0, 2])
