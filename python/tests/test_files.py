"""No call loses a file."""

import resource
import shutil
import subprocess
import sys

import appell
import pytest
from models import COMMAND, OSCILLATOR, write_pushed


@pytest.mark.parametrize(
    ("target", "file"),
    [
        ("numpy", "pend.py"),
        ("sympy", "pend.py"),
        ("c", "pend.c"),
        ("c", "pend.h"),
        ("matlab", "pend.m"),
        ("fmu", "pend.fmu"),
    ],
)
def test_an_export_replaces_only_what_appell_wrote(tmp_path, target, file):
    model = appell.loads(OSCILLATOR, name="pend.mech")
    (tmp_path / file).write_text("mine")
    with pytest.raises(appell.InputError, match="Appell did not write it"):
        model.export(target, tmp_path)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [(file, "mine")]
    (tmp_path / file).unlink()
    model.export(target, tmp_path)
    for name, content in model.set(k=18).export(target, tmp_path).items():
        assert (tmp_path / name).read_bytes() == (content if target == "fmu" else content.encode())


def test_an_export_writes_all_its_files_or_none(tmp_path, oscillator):
    room = len(oscillator.export("c")["model.h"]) + 100
    script = "import appell, sys; appell.loads(sys.argv[1]).export('c', '.')"
    done = subprocess.run(
        [sys.executable, "-c", script, OSCILLATOR],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
    )
    assert "cannot write 'model.c'" in done.stderr
    assert not list(tmp_path.iterdir())


def test_a_page_replaces_no_model_and_no_input(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(write_pushed(tmp_path), "other.mech")
    model = appell.load("models/pushed.mech")
    monkeypatch.chdir("data")
    page = model.set(m=2).derive().page()
    for file in (tmp_path / "other.mech", tmp_path / "data/push.csv"):
        before = file.read_bytes()
        with pytest.raises(appell.InputError):
            page.save(file)
        assert file.read_bytes() == before


def test_data_can_be_given_in_place_of_a_file(tmp_path):
    model = appell.load(write_pushed(tmp_path), files={"../data/push.csv": b"time,force\n0,1\n3,1\n"})
    assert model.simulate(2)["x"][-1] == pytest.approx(2)


@pytest.mark.filterwarnings("ignore::appell.ModelWarning")
def test_a_mesh_that_a_robot_draws_is_spared_and_its_folder_untold(tmp_path):
    folder = tmp_path / "secret"
    folder.mkdir()
    mesh = "solid a\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 0\n"
    mesh += "endloop\nendfacet\nendsolid\n"
    (folder / "part.stl").write_text(mesh)
    visuals = "".join(
        f'<visual><geometry><mesh filename="{path}"/></geometry></visual>' for path in ("part.stl", folder / "lost.stl")
    )
    (folder / "r.urdf").write_text(
        f'<robot name="r"><!-- made from {folder}/r.xacro --><link name="a">{visuals}<inertial><mass value="1"/>'
        '<inertia ixx="1" iyy="1" izz="1" ixy="0" ixz="0" iyz="0"/></inertial></link></robot>'
    )
    words = ["simulate", folder / "r.urdf", "--base=free", "--until=1", "--format=csv", "-o", folder / "part.stl"]
    assert "read as input" in subprocess.run([*COMMAND, *words], capture_output=True, text=True).stderr
    page = appell.load(folder / "r.urdf", base="free").simulate(0.1).page()
    with pytest.raises(appell.InputError, match="read as input"):
        page.save(folder / "part.stl")
    assert (folder / "part.stl").read_text() == mesh
    assert "lost.stl" in page.html and "/secret" not in page.html and tmp_path.name not in page.html
