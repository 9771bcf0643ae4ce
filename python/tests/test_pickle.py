"""Models and results pickle, with the data files as they were read."""

import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import appell
import pytest
from models import COMMAND, EXAMPLES, write_brick, write_pushed
from numpy.testing import assert_array_equal


def copied(thing):
    return pickle.loads(pickle.dumps(thing))


def test_a_model_keeps_its_settings(oscillator):
    model = oscillator.set(k=18)
    model.functions.rhs(0, [1, 0])
    assert copied(model).functions.rhs(0, [1, 0])[1] == -9


def test_results_pickle(oscillator):
    run, linear = oscillator.simulate(1), oscillator.set(x=0).linearize()
    assert_array_equal(copied(run)["x"], run["x"])
    assert_array_equal(copied(linear).A, [[0, 1], [-4, 0]])
    assert copied(oscillator.derive()).equations == ["m*x'' + k*x - F"]


@pytest.mark.parametrize("relative", [False, True])
def test_a_table_travels_to_another_process(tmp_path, monkeypatch, relative):
    path = write_pushed(tmp_path / "here")
    monkeypatch.chdir(path.parent)
    parcel = pickle.dumps(appell.load(path.name if relative else path, {"m": 2}))
    monkeypatch.chdir(tmp_path)
    shutil.rmtree(tmp_path / "here")
    (tmp_path / "temporary").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "temporary"))
    script = "import pickle, sys; print(pickle.load(sys.stdin.buffer).simulate(2)['x'][-1])"
    done = subprocess.run([sys.executable, "-c", script], input=parcel, capture_output=True, check=True)
    assert float(done.stdout) == pytest.approx(2**3 / 2)
    assert not list((tmp_path / "temporary").iterdir())


def test_a_model_does_not_follow_a_file_that_changes(tmp_path):
    model = appell.load(write_pushed(tmp_path))
    (tmp_path / "data/push.csv").write_text("time,force\n0,1\n3,1\n")
    assert model.sweep(2, {"m": (1, 2, 2)})["x"] == pytest.approx([8, 4])
    assert model.set(m=4).simulate(2)["x"][-1] == pytest.approx(2)


def test_files_that_a_mesh_includes_travel(tmp_path):
    model = appell.load(write_brick(tmp_path))
    assert [Path(path).name for path in model.data_files] == ["brick.inp", "nodes.inp", "points.txt"]
    refused = subprocess.run([*COMMAND, "eval", model.name, "-o", model.data_files[2]], capture_output=True)
    assert refused.returncode == 2 and Path(model.data_files[2]).read_text().startswith("1, 0, 0, 0")
    shutil.rmtree(tmp_path / "mesh")
    assert copied(model).eval()["momentum"] == pytest.approx(6)


@pytest.mark.parametrize("relative", [False, True])
def test_no_pickle_names_a_folder(tmp_path, monkeypatch, relative):
    monkeypatch.chdir(tmp_path)
    folder = Path("secret") if relative else tmp_path / "secret"
    model, brick = appell.load(write_pushed(folder)), appell.load(write_brick(folder))
    (folder / "runs.csv").write_text("m\n1\n-1\n")
    with pytest.warns(appell.ModelWarning, match="1 of 2 runs failed"):
        swept = model.sweep(1, runs=folder / "runs.csv")
    for thing in (model, brick, model.set(m=2).simulate(1), swept, swept.page()):
        parcel = pickle.dumps(thing)
        assert b"secret" not in parcel and tmp_path.name.encode() not in parcel


def test_a_table_that_the_model_names_by_its_whole_path_travels(tmp_path):
    text = write_pushed(tmp_path).read_text().replace("..", str(tmp_path))
    models = [appell.loads(text, name=tmp_path / name) for name in ("beside.mech", "models/below.mech")]
    shutil.rmtree(tmp_path / "data")
    for model in models:
        assert copied(copied(model)).simulate(2)["x"][-1] == pytest.approx(8)


def test_a_file_of_runs_is_read_anew_and_never_taken_for_a_table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = write_pushed(tmp_path).read_text().replace("../data/", "")
    model = appell.loads(text, files={"push.csv": "time,force\n0,0\n3,18\n"})
    for mass in (2, 4):
        Path("push.csv").write_text(f"m\n{mass}\n")
        assert model.sweep(2, runs="push.csv")["x"] == pytest.approx([8 / mass])


def test_the_pickles_of_the_first_release_open():
    stored = pickle.loads((Path(__file__).parent / "release-0.1.0.pickle").read_bytes())
    assert stored["absolute"].simulate(2)["x"][-1] == pytest.approx(4)
    assert stored["relative"].simulate(2)["x"][-1] == pytest.approx(8)
    assert copied(stored["values"]).model.set(m=8).simulate(2)["x"][-1] == pytest.approx(1)
    assert b"someone" not in pickle.dumps(stored)


def test_a_robot_travels(tmp_path):
    for name in ("arm_draws_circle.mech", "arm.urdf"):
        shutil.copy(EXAMPLES / name, tmp_path)
    model = appell.load(tmp_path / "arm_draws_circle.mech")
    before = model.eval().to_json()
    (tmp_path / "arm.urdf").unlink()
    assert copied(model).eval().to_json() == before


def test_an_included_file_and_a_setting_in_radians_travel_too(tmp_path):
    (tmp_path / "parts.mech").write_text("component coil(q, k)\n  potential k*q^2/2\nend\n")
    text = 'include "parts.mech"\ncoord a = 10 deg\nkinetic a\'^2/2\ncoil s(q = a, k = 4)\n'
    (tmp_path / "main.mech").write_text(text)
    parcel = pickle.dumps(appell.load(tmp_path / "main.mech", {"a": 7}))
    (tmp_path / "parts.mech").unlink()
    assert pickle.loads(parcel).eval()["a''"] == -28
