"""A sweep of triple pendulums against heyoka and across cores, and the growth of a long chain."""

import sys
from collections.abc import Callable
from typing import Any

import numpy as np
from common import ROOT, ROUNDS, Run, Table, megabytes, run_once
from environments import conda_peer

RUNS, ERROR = 10_000, 1e-9
TOLERANCES = [10 ** (-k / 2) for k in range(12, 29)]


def sweep(tolerance: float, threads: int) -> Run:
    options = ["--until", "10", "--vary", f"a=0.1:0.8:{RUNS}", "--tol", str(tolerance), "--threads", str(threads)]
    return run_once("sweep", ROOT / "bench" / "triple_pendulum.mech", *options)


def ends_of(result: dict[str, Any]) -> list[list[float]]:
    rates = [name for name in result if name.endswith("'")]
    return [result[name] for name in [rate[:-1] for rate in rates] + rates]


def pendulums(table: Table) -> None:
    with conda_peer("heyoka", "pendulum_heyoka.py", {"g": 9.81, "until": 10.0}) as heyoka:
        table.versions["heyoka"] = heyoka.first["version"]
        angles = np.linspace(0.1, 0.8, RUNS).tolist()

        def theirs(tolerance: float, vectors: int = 1) -> dict[str, Any]:
            return heyoka.ask({"angles": angles, "tolerance": tolerance, "vectors": vectors})

        exact = np.array(theirs(1e-18)["ends"])

        def loosest(ends: Callable[[float], Any]) -> float:
            """The first tolerance at which every run's angles and rates end within the error."""
            return next(each for each in TOLERANCES if np.abs(np.array(ends(each)) - exact).max() <= ERROR)

        our_tolerance = loosest(lambda each: ends_of(sweep(each, 2).result))
        their_tolerance = loosest(lambda each: theirs(each)["ends"])
        vectors = min((1, 2, 4), key=lambda count: theirs(their_tolerance, count)["seconds"])
        rounds = [
            (
                sweep(our_tolerance, 1).seconds,
                theirs(their_tolerance, vectors)["seconds"],
                sweep(our_tolerance, 2).seconds,
            )
            for _ in range(ROUNDS)
        ]
    one, peer, two = np.min(rounds, axis=0) * 1e3
    table.faster(
        f"10,000 pendulums at tolerance {our_tolerance:.0e}, against heyoka at {their_tolerance:.0e}",
        one,
        peer,
        "ms",
        1.5,
    )
    table.faster("the same on two cores, against one", two, one, "ms", 1.8)


def chains(table: Table) -> None:
    chain = ROOT / "bench" / "spatial_chain.mech"
    rounds = [[run_once("stats", chain, "--set", f"n={n}") for n in (100, 1000)] for _ in range(ROUNDS)]
    measures: list[tuple[str, str, Callable[[Run], float]]] = [
        ("getting ready", "ms", lambda each: 1e3 * sum(each.result["stages"].values())),
        ("one evaluation", "µs", lambda each: each.result["ns_per_call"] / 1e3),
    ]
    figures = [
        (what, unit, [min(measure(each[k]) for each in rounds) for k in (0, 1)]) for what, unit, measure in measures
    ]
    figures.append(("memory", "MB", [megabytes("stats", chain, "--set", f"n={n}") for n in (100, 1000)]))
    for what, unit, (short, long) in figures:
        table.row(f"1,000 links against 100: {what}", long, short, unit, long / short)
        table.judge("at most 12×", long <= 12 * short)


def main() -> int:
    table = Table("ensembles")
    pendulums(table)
    chains(table)
    return table.publish()


if __name__ == "__main__":
    sys.exit(main())
