"""Exceptions and warnings."""

import pickle

import appell
import pytest
from models import OSCILLATOR, write_pushed


def test_an_error_carries_its_place(tmp_path):
    (tmp_path / "typo.mech").write_text("coord θ\nkinetic θ'^2 + θθ\n", encoding="utf-8")
    with pytest.raises(appell.InputError) as caught:
        appell.load(tmp_path / "typo.mech")
    for error in (caught.value, pickle.loads(pickle.dumps(caught.value))):
        assert (error.file, error.line, error.column) == (str(tmp_path / "typo.mech"), 2, 16)
        assert error.cause == "unknown name 'θθ'" and error.cure
        assert str(error).startswith(f"{tmp_path}/typo.mech:2:16: error: unknown name 'θθ'\n  2 | kinetic")


def test_a_run_that_fails_later_is_a_computation_error():
    model = appell.loads("coord x = 0\nkinetic x'^2/2\nforce(on = x, value = sqrt(1 - t))")
    with pytest.raises(appell.ComputationError, match="t = 1") as caught:
        model.simulate(2)
    assert caught.value.line == 3
    assert model.eval()["x''"] == 1
    for error in (caught.value, pickle.loads(pickle.dumps(caught.value))):
        t = error.rows.t
        assert 0.99 < t[-1] <= 1
        assert error.rows["x'"] == pytest.approx(2 / 3 * (1 - (1 - t) ** 1.5), abs=1e-4)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda m: appell.load("nowhere.mech"), "cannot read 'nowhere.mech'"),
        (lambda m: appell.loads(OSCILLATOR, base="loose"), "base is 'loose'"),
        (lambda m: m.set(mm=1), "did you mean 'm'"),
        (lambda m: m.set(m=float("nan")), "m is set to nan"),
        (lambda m: m.set(m=[1, 2, 3, 4]), "give one number"),
        (lambda m: m.derive("newton"), "newton"),
        (lambda m: m.eval(backend="gpu"), "no backend 'gpu'"),
        (lambda m: m.simulate(float("nan")), "until"),
        (lambda m: m.sweep(1, {"m": [1, 2, 3]}), "no range"),
        (lambda m: m.sweep(1, {"m": (1, float("inf"), 3)}), "finite"),
        (lambda m: m.sweep(1, runs={"m": [1, 2], "k": [1]}), "one length"),
        (lambda m: m.sweep(1, runs={"m": []}), "no run"),
        (lambda m: m.export("fortran"), "fortran"),
    ],
)
def test_a_wrong_call_says_what_is_wrong(oscillator, call, words):
    with pytest.raises(appell.InputError, match=words):
        call(oscillator)


def test_a_note_is_a_warning_at_the_callers_line():
    model = appell.loads(OSCILLATOR + "event(when = x, action = stop)")
    with pytest.warns(appell.ModelWarning, match="model:8:1: .*know no events") as caught:
        model.compile()
    assert [each.filename for each in caught] == [__file__]


def test_a_model_whose_files_are_gone_names_its_files_as_the_user_does(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_pushed(tmp_path)
    model = appell.load("models/pushed.mech")
    (tmp_path / "data/push.csv").unlink()
    with pytest.raises(appell.InputError) as caught:
        model.set(m=-1).eval()
    assert caught.value.place == "models/pushed.mech:4:1"
