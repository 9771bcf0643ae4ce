"""Times the planar chain in Appell and in SymPy mechanics, in one run."""

import json
import subprocess
import sys
import timeit
from collections.abc import Callable
from typing import Any

import appell
import numpy as np
import sympy as sp
from common import ROOT, ROUNDS, Table, figure, length, megabytes, run
from sympy_chain import lambdified

CHAIN = ROOT / "examples" / "chain.mech"
LINKS, BATCH, MOST_MEGABYTES = 10, 4096, 200


def sympy(task: str, links: int) -> dict[str, Any]:
    """In a fresh process, so that SymPy's caches are cold as Appell's are."""
    command = [sys.executable, str(ROOT / "bench" / "sympy_chain.py"), task, str(links)]
    result: dict[str, Any] = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)
    return result


def getting_ready(table: Table) -> None:
    theirs = 1e3 * sympy("numeric", LINKS)["seconds"]
    table.faster(
        "10 links, text to first acceleration", 1e3 * run("eval", CHAIN, repeats=20).seconds, theirs, "ms", 100
    )
    table.faster("100 links, against SymPy's 10", 1e3 * run("eval", CHAIN, "--set=n=100").seconds, theirs, "ms", 1)
    memory = megabytes("eval", CHAIN, "--set=n=100")
    table.add("100 links, memory", f"{figure(memory)} MB", "", "")
    table.judge(f"under {MOST_MEGABYTES} MB", memory < MOST_MEGABYTES)


def evaluating(table: Table) -> None:
    ours, theirs = appell.load(CHAIN).functions.rhs, lambdified(LINKS)
    states = np.random.default_rng(0).uniform(-1, 1, (2 * LINKS, BATCH))
    y = states[:, 0].copy()
    expected = np.transpose([theirs(0, state) for state in states.T])
    np.testing.assert_allclose(ours(0, states), expected, rtol=1e-8, atol=1e-8)
    np.testing.assert_allclose(ours(0, y), expected[:, 0], rtol=1e-8, atol=1e-8)

    def microseconds(rhs: Callable[[float, Any], Any], given: Any, calls: int) -> float:
        return timeit.timeit("rhs(0.0, y)", number=calls, globals={"rhs": rhs, "y": given}) / calls * 1e6

    def inside(backend: str) -> float:
        return float(run("stats", CHAIN, "--backend", backend, repeats=1).result["ns_per_call"]) / 1e3

    rounds = [
        (
            inside("jit"),
            inside("interpreter"),
            microseconds(ours, y, 20_000),
            microseconds(ours, states, 20) / BATCH,
            microseconds(theirs, y, 400),
        )
        for _ in range(ROUNDS)
    ]
    jit, interpreted, one, batched, other = np.min(rounds, axis=0)
    table.faster("10 links, one evaluation in machine code", jit, other, "µs", 100)
    table.row("the same on the interpreter", interpreted, other, "µs", other / interpreted)
    table.judge("at least 3× the machine code's time", interpreted >= 3 * jit)
    table.faster("the same as `rhs(t, y)` from Python", one, other, "µs", 30)
    table.row(f"the same for each state of a batch of {BATCH:,}", batched, other, "µs", other / batched)


def simplifying(table: Table) -> None:
    derived, simplified = run("derive", CHAIN, "--set=n=5"), sympy("readable", 5)
    table.faster("5 links, readable equations", 1e3 * derived.seconds, 1e3 * simplified["seconds"], "ms", 50)
    mine = sum(map(length, derived.result["equations"] + [value for _, value in derived.result["definitions"]]))
    other = sum(map(length, simplified["equations"]))
    table.add("their length in names, numbers and functions", figure(mine), figure(other), "")
    table.judge("no longer", mine <= other)


def main() -> int:
    table = Table("sympy", ["measure", "Appell", "SymPy", "ratio"])
    table.versions = {"Python": sys.version.split()[0], "NumPy": np.__version__, "SymPy": sp.__version__}
    for measure in (getting_ready, evaluating, simplifying):
        measure(table)
    return table.publish()


if __name__ == "__main__":
    sys.exit(main())
