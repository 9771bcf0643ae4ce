"""The files of mjcf/ move as they do in MuJoCo, and so do the copies that MuJoCo saves of them."""

import json
import shutil
import statistics
import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[2]
sys.path.insert(0, str(ROOT / "bench"))
from environments import environment  # noqa: E402

# Of an acceleration, or of a usual one where that is more. MuJoCo finds principal axes by an iteration, and holds
# meshes in single precision: that leaves up to 5e-8.
TOLERANCE = 3e-7


def answer(*command):
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def evaluated(path, values):
    settings = [word for name, value in values.items() for word in ("--set", f"{name}={value}")]
    return answer(ROOT / "build/appell", "eval", path, "--format", "json", *settings)


def compare(path, copy):
    states = answer(environment("mujoco") / "bin/python", HERE / "mujoco_peer.py", path, copy)
    states[0]["values"] = {}  # Appell must find the file's own start
    importer = path.with_suffix(".mech")
    outputs = "".join(f"output at_{body} = r.{body}.origin\n" for body in states[0]["places"])
    importer.write_text(f'import r(file = "{path.name}")\n{outputs}')
    for state in states:
        got, wanted = evaluated(path, state["values"]), state["accelerations"]
        usual = statistics.fmean(min(abs(value), 100) for value in wanted.values())
        assert {name: got[name] for name in wanted} == pytest.approx(wanted, rel=TOLERANCE, abs=TOLERANCE * usual)
        got = evaluated(importer, state["values"])
        for body, place in state["places"].items():
            assert got[f"at_{body}"] == pytest.approx(place, abs=1e-9), body


@pytest.mark.parametrize("name", sorted(path.name for path in (HERE / "mjcf").glob("*.xml")))
def test_a_file_and_its_saved_copy(name, tmp_path):
    folder = shutil.copytree(HERE / "mjcf", tmp_path / "mjcf")
    compare(folder / name, folder / "saved.xml")
    compare(folder / "saved.xml", folder / "again.xml")
