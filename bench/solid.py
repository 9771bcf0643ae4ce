"""The reduction of solids of 100,000 unknowns, against CalculiX finding as many modes of the same mesh."""

import itertools
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from common import ROOT, Table, figure, megabytes, run_once

MODES, SIZE = 20, (0.4, 0.1, 0.1)
DENSITY, YOUNG, POISSON = 7850, 210e9, 0.3
Place = tuple[int, ...]  # on a grid of half cells

BRICK = [(0, 0, 0), (2, 0, 0), (2, 2, 0), (0, 2, 0), (0, 0, 2), (2, 0, 2), (2, 2, 2), (0, 2, 2)]
CORNERS = {  # of the elements that fill a brick, and then the edges of each
    "C3D10": (["0126", "0236", "0376", "0746", "0456", "0516"], "01 12 20 03 13 23"),
    "C3D20": (["01234567"], "01 12 23 30 45 56 67 74 04 15 26 37"),
}


def elements(kind: str, cells: Place) -> list[list[Place]]:
    pieces, edges = CORNERS[kind]
    patterns = []
    for piece in pieces:
        corners = np.array([BRICK[int(corner)] for corner in piece])
        patterns.append(np.vstack([corners, *((corners[int(a[0])] + corners[int(a[1])]) // 2 for a in edges.split())]))
    origins = itertools.product(*(range(0, 2 * count, 2) for count in cells))
    return [[tuple(place) for place in (pattern + origin).tolist()] for origin in origins for pattern in patterns]


def write_mesh(file: Path, kind: str, cells: Place) -> int:
    """Returns the count of unknowns."""
    listed = elements(kind, cells)
    tags = {place: tag for tag, place in enumerate(sorted({place for each in listed for place in each}), 1)}
    steps = np.array(SIZE) / cells / 2
    lines = ["*NODE", *(f"{tag}, " + ", ".join(f"{x:.12g}" for x in steps * place) for place, tag in tags.items())]
    lines.append(f"*ELEMENT, TYPE={kind}, ELSET=BAR")
    for tag, places in enumerate(listed, 1):
        numbers = [str(tag), *(str(tags[place]) for place in places)]
        lines.append(",\n".join(", ".join(part) for part in (numbers[:16], numbers[16:]) if part))
    root = [str(tag) for place, tag in tags.items() if place[0] == 0]
    file.write_text("\n".join([*lines, "*NSET, NSET=ROOT", *root, ""]))
    return 3 * (len(tags) - len(root))


def calculix(folder: Path, table: Table) -> tuple[float, list[float]]:
    """The seconds that it takes, and its frequencies in rad/s."""
    deck = ["*INCLUDE, INPUT=bar.inp", "*MATERIAL, NAME=STEEL", "*ELASTIC", f"{YOUNG}, {POISSON}", "*DENSITY"]
    deck += [f"{DENSITY}", "*SOLID SECTION, ELSET=BAR, MATERIAL=STEEL", "*BOUNDARY", "ROOT, 1, 3"]
    (folder / "job.inp").write_text("\n".join([*deck, "*STEP", "*FREQUENCY", f"{MODES}", "*END STEP", ""]))
    start = time.perf_counter()
    log = subprocess.run(["ccx", "job"], cwd=folder, capture_output=True, text=True, check=True).stdout
    seconds = time.perf_counter() - start
    table.versions["CalculiX"] = re.findall(r"Version ([\d.]+)", log)[0]
    rows = re.findall(r"^ +\d+ +\S+ +(\S+) +\S+ +\S+ *$", (folder / "job.dat").read_text(), re.MULTILINE)
    return seconds, [float(each) for each in rows[:MODES]]


def compare(table: Table, folder: Path, name: str, kind: str, cells: Place) -> None:
    unknowns = write_mesh(folder / "bar.inp", kind, cells)
    model = folder / "bar.mech"
    material = f"density = {DENSITY}, young = {YOUNG}, poisson = {POISSON}"
    model.write_text(f'solid B(mesh = "bar.inp", root = "ROOT", {material}, modes = {MODES})\n')
    os.environ["XDG_CACHE_HOME"] = str(folder / "weighed")
    memory = megabytes("linearize", model)
    os.environ["XDG_CACHE_HOME"] = str(folder / "timed")
    first, again = run_once("linearize", model), run_once("linearize", model)
    seconds, frequencies = calculix(folder, table)
    ours = sorted(mode["frequency"] for mode in first.result["modes"])
    np.testing.assert_allclose(ours[:MODES], frequencies, rtol=1e-4)
    table.faster(f"{MODES} modes of {name}, {unknowns:,} unknowns", first.seconds, seconds, "s", 1)
    table.faster("the same from the cache", again.seconds, seconds, "s", 1)
    table.add("its memory", f"{figure(memory)} MB", "", "")
    table.judge("at most 4,096 MB", memory <= 4096)


def main() -> int:
    subprocess.run([ROOT / "scripts" / "setup", "calculix-ccx", "time"], check=True)
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", OMP_THREAD_LIMIT="1")
    table = Table("solid")
    for name, kind, cells in (("10-node tetrahedra", "C3D10", (38, 10, 10)), ("20-node bricks", "C3D20", (52, 12, 12))):
        with tempfile.TemporaryDirectory() as folder:
            compare(table, Path(folder), name, kind, cells)
    return table.publish()


if __name__ == "__main__":
    sys.exit(main())
