"""Puts a wheel's shared libraries into it, with the licence texts of all the code that it then holds.

scripts/wheel runs it, in the conda environment that built the wheel: bundle.py WHEEL BUILD_FOLDER OUTPUT_FOLDER
"""

import importlib.metadata
import json
import platform
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

PREFIX = Path(sys.prefix)
COMPILED_IN = ["cli11", "eigen", "nlohmann_json"]
# Every licence that a bundled library may have. An unknown one stops the build, so that someone reads it.
ALLOWED = {"MIT", "Zlib", "BSD-2-Clause", "BSD-3-Clause", "MPL-2.0", "LGPL-3.0-only", "LGPL-3.0-or-later"}
HEADING = """Appell's wheel holds the code below. Each licence text is in the folder of that name.
The shared libraries in appell.libs are conda-forge's builds, changed only in their names and search paths, and you may
replace them with your own. Each one's recipe, at https://github.com/conda-forge, gives its source.

"""
RUNTIME = "GCC's C++ runtime: linked under the GCC Runtime Library Exception 3.1, which sets no terms for this wheel"


def run(*arguments: str | Path) -> None:
    subprocess.run([sys.executable, "-m", *arguments], check=True)


def conda_packages(libraries: list[Path]) -> list[dict[str, Any]]:
    """The records of the packages that are compiled in, and of those that own these libraries."""
    records = [json.loads(file.read_text()) for file in sorted(PREFIX.glob("conda-meta/*.json"))]
    names = set(COMPILED_IN)
    for library in libraries:
        original = "lib/" + re.sub(r"-[0-9a-f]{8}(?=\.so)", "", library.name)
        owners = {record["name"] for record in records if original in record["files"]}
        if not owners:
            sys.exit(f"{library.name} is not from conda-forge, so its licence is unknown: add it to environment.yml.")
        names |= owners
    return [record for record in records if record["name"] in names]


def copy_conda_licence(record: dict[str, Any], folder: Path) -> str:
    choices = ALLOWED.intersection(record["license"].split(" OR "))
    if not choices:
        sys.exit(f"{record['name']} is under {record['license']}, which the wheel may not carry.")
    shutil.copytree(Path(record["link"]["source"], "info/licenses"), folder / record["name"])
    return f"{record['name']} {record['version']}: {min(choices)}"


def copy_other_licences(build: Path, folder: Path) -> list[str]:
    """Those of the code that is compiled in and is not conda-forge's."""
    nanobind = {file.name: Path(str(file.locate())) for file in importlib.metadata.files("nanobind") or []}
    tinyobjloader = (PREFIX / "include/tiny_obj_loader.h").read_text()
    texts = {
        "nanobind: BSD-3-Clause": nanobind["LICENSE"].read_text(),
        "tinyobjloader: MIT": tinyobjloader.partition("*/")[0].removeprefix("/*"),
        "robin_map: MIT": nanobind["robin_map.h"].read_text().partition("#ifndef")[0],
        "spectra: MPL-2.0, with its source at https://spectralib.org": (folder / "eigen/COPYING.MPL2").read_text(),
    }
    if (build / "borrowed/asmjit").exists():
        texts["asmjit: Zlib"] = Path("/usr/share/doc/libasmjit-dev/copyright").read_text()
    else:
        print("There is no asmjit on this machine, so the wheel runs models on the interpreter.")
    for line, text in texts.items():
        destination = folder / line.partition(":")[0]
        destination.mkdir()
        (destination / "LICENSE").write_text(text)
    return list(texts)


def bundle(wheel: Path, build: Path, output: Path) -> None:
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        run("auditwheel", "repair", "--plat", f"manylinux_2_28_{platform.machine()}", "--wheel-dir", work, wheel)
        run("wheel", "unpack", "--dest", work, *work.glob("*.whl"))
        (metadata,) = work.glob("*/*.dist-info")
        folder = metadata / "licenses"
        libraries = sorted(metadata.parent.glob("appell.libs/*"))
        lines = [copy_conda_licence(record, folder) for record in conda_packages(libraries)]
        lines += copy_other_licences(build, folder)
        (folder / "THIRD_PARTY.txt").write_text(HEADING + "\n".join([*sorted(lines), RUNTIME, ""]))
        output.mkdir(exist_ok=True)
        for old in output.glob("appell-*.whl"):
            old.unlink()
        run("wheel", "pack", "--dest-dir", output, metadata.parent)


if __name__ == "__main__":
    bundle(*map(Path, sys.argv[1:]))
