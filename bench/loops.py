"""Closed loops, long chains and rods, beside Pinocchio, Exudyn and MuJoCo."""

import math
import sys
import tempfile
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from common import ROOT, ROUNDS, Run, Table, figure, megabytes, run, run_once
from environments import Peer, conda_peer
from robots import BASE, common_ground

CHAIN, SOFT = ROOT / "bench" / "pinned_chain.mech", ROOT / "bench" / "soft_pendulum.mech"
WINDOWS = ROOT / "examples" / "double_four_bar.mech"
FEET = ("FL_FOOT", "FR_FOOT", "HL_FOOT", "HR_FOOT")
TOLERANCES = (1e-2, 1e-3, 1e-4, 1e-5, 1e-6, 1e-7)


def simulate(model: Path, until: float, tolerance: float, size: int, rows: int = 1) -> Run:
    options = ["--until", str(until), "--every", str(until / rows), "--tol", str(tolerance), "--set", f"n={size}"]
    return run_once("simulate", model, *options)


def distance(points: Any, exact: Any) -> float:
    return float(np.linalg.norm(np.array(points) - exact, axis=-1).max())


def race(
    ours: Iterable[Callable[[], Run]], error: Callable[[Run], float], bound: float, peer: Callable[[], float]
) -> tuple[float, float, float]:
    """Milliseconds of the first of our runs that errs no more than the bound, the peer's, and our error."""
    chosen = next(each for each in ours if error(each()) <= bound)
    whole, other = np.min([(chosen().seconds, peer()) for _ in range(ROUNDS)], axis=0) * 1e3
    return whole, other, error(chosen())


def runs(model: Path, until: float, sizes: Iterable[int], rows: int = 1) -> Iterable[Callable[[], Run]]:
    for size in sizes:
        for tolerance in TOLERANCES:
            yield partial(simulate, model, until, tolerance, size, rows)


def add_race(table: Table, what: str, result: tuple[float, float, float], bound: float, target: float) -> None:
    ours, other, error = result
    table.faster(f"{what}: errors of {error:.1e} m and {bound:.1e} m", ours, other, "ms", target)


def pinned_feet(table: Table, folder: Path) -> None:
    urdf, model = folder / "solo12.urdf", folder / "pinned.mech"
    names = common_ground(urdf.name, urdf)
    angles = {name: {"HAA": 0.1, "HFE": 0.8, "KFE": -1.6}[name[-3:]] for name in names}
    text = f'import solo(file = "{urdf.name}", base = free)\ngravity [0, 0, -9.81]\n'
    settings = [f"--set={key}={value}" for key, value in angles.items()]
    model.write_text(text + "".join(f"output {foot} = solo.{foot}.origin\n" for foot in FEET))
    feet = run("eval", model, *settings).result
    model.write_text(text + "".join(f"constraint solo.{foot}.origin = {feet[foot]}\n" for foot in FEET))
    settings += [f"--set={key}={value}" for key, value in BASE.items()]
    ours = run("eval", model, *settings).result
    joints = {name: [ours[name], ours[name + "'"]] for name in names}
    task = {"urdf": str(urdf), "base": list(BASE.values()), "joints": joints, "feet": FEET}
    with conda_peer("pinocchio", "feet_pinocchio.py", task) as peer:
        table.versions.update(peer.first["versions"])
        for who, accelerations in peer.first["accelerations"].items():
            if not np.allclose([ours[name + "''"] for name in names], accelerations, rtol=1e-6, atol=1e-6):
                raise RuntimeError(f"{who} and Appell disagree on the pinned feet")
        rounds = [
            {"Appell": run_once("stats", model, *settings).result["ns_per_call"]} | peer.ask({}) for _ in range(ROUNDS)
        ]
    best = {who: min(each[who] for each in rounds) for who in rounds[0]}
    table.faster(
        "Solo-12 with its feet pinned, one evaluation, against Pinocchio", best["Appell"], best["Pinocchio"], "ns", 7
    )
    table.faster("the same against CasADi's C", best["Appell"], best["CasADi"], "ns", 2.5)


def chain(table: Table, exudyn: Peer) -> None:
    def places(ours: Run) -> Any:
        return [[ours.result[f"{axis}[{i}]"][-1] for axis in "xy"] for i in range(1, 1001)]

    request = {"model": "chain", "steps": 250}
    exact = np.array(exudyn.ask(request | {"steps": 4000})["points"])
    bound = distance(exudyn.ask(request)["points"], exact)
    result = race(
        runs(CHAIN, 0.5, [1000]),
        lambda ours: distance(places(ours), exact),
        bound,
        lambda: exudyn.ask(request)["seconds"],
    )
    add_race(table, "1,000 masses on rods for 0.5 s, against Exudyn", result, bound, 5)


def soft_pendulum(table: Table, exudyn: Peer) -> None:
    def tip(ours: Run) -> Any:
        return np.transpose([ours.result["tip.x"], ours.result["tip.y"]])

    request = {"model": "pendulum", "elements": 32, "steps": 1000}
    exact = np.array(exudyn.ask(request | {"elements": 128, "steps": 8000})["points"])
    bound = distance(exudyn.ask(request)["points"], exact)
    ours = runs(SOFT, 1, (32, 48, 64, 96, 128, 192, 256), 10)
    result = race(ours, lambda each: distance(tip(each), exact), bound, lambda: exudyn.ask(request)["seconds"])
    add_race(table, "a soft pendulum for 1 s, against Exudyn", result, bound, 2)


def windows(table: Table) -> None:
    size, until = 100, 0.5
    # It swings as one pendulum, whose angle this follows by the classical Runge–Kutta method.
    pull, h, state = 9.81 * ((size + 1) / 2 + size) / ((size + 1) / 3 + size), until / 1000, np.array([math.pi / 2, -1])
    for _ in range(1000):
        slopes = [np.zeros(2)]
        for share in (0, 0.5, 0.5, 1):
            angle, rate = state + share * h * slopes[-1]
            slopes.append(np.array([rate, -pull * math.cos(angle)]))
        state = state + h * np.dot([0, 1, 2, 2, 1], slopes) / 6
    with conda_peer("mujoco", "windows_mujoco.py", {"windows": size, "until": until, "steps": 1000}) as mujoco:
        table.versions.update(mujoco.first["versions"])
        bound = float(np.abs(np.array(mujoco.ask({})["angles"]) - state[0]).max())

        def error(ours: Run) -> float:
            return float(max(abs(ours.result[f"a[{i}]"][-1] - state[0]) for i in range(size + 1)))

        result = race(runs(WINDOWS, until, [size]), error, bound, lambda: mujoco.ask({})["seconds"])
    add_race(table, "100 parallelograms for 0.5 s, against MuJoCo", result, bound, 3)


def growth(table: Table) -> None:
    for what, model, size in (("masses on rods", CHAIN, 500), ("elements", SOFT, 100)):
        small, large = (
            run("stats", model, "--set", f"n={n}", repeats=3).result["ns_per_call"] for n in (size, 10 * size)
        )
        table.row(
            f"one evaluation of {10 * size:,} {what}, against {size}", large / 1e3, small / 1e3, "µs", large / small
        )
        table.judge("13×", large / small <= 13)
    memory = megabytes("simulate", CHAIN, "--set", "n=5000", "--until", "0.01", "--every", "0.01", "--tol", "1e-4")
    table.add("memory of a run of 10,000 coordinates", f"{figure(memory)} MB", "", "")
    table.judge("1 GB", memory <= 1024)


def main() -> int:
    table = Table("loops")
    with tempfile.TemporaryDirectory() as folder:
        pinned_feet(table, Path(folder))
    with Peer(Path(sys.executable), "loops_exudyn.py", {}) as exudyn:
        table.versions["Exudyn"] = exudyn.first["version"]
        chain(table, exudyn)
        soft_pendulum(table, exudyn)
    windows(table)
    growth(table)
    return table.publish()


if __name__ == "__main__":
    sys.exit(main())
