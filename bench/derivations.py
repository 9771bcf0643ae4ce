"""Times `derive` by every method on the small examples, and by Kane's on the bicycle."""

import sys

from common import ROOT, Table, figure, run

METHODS = ["pseudo-linear", "lagrange", "multipliers", "dalembert", "kane", "maggi", "appell"]
LARGE = {"bicycle", "chain", "double_four_bar", "governor", "connecting_rod", "flexible_arm", "satellite_panel"}


def main() -> int:
    table = Table("derivations", ["`appell derive`", "time"])
    models = sorted(path for path in (ROOT / "examples").glob("*.mech") if path.stem not in LARGE)
    slowest = max(run("derive", model, "--method", way, repeats=3).seconds for model in models for way in METHODS)
    table.add(f"the slowest of {len(models)} small examples, by any method", f"{figure(1e3 * slowest)} ms")
    table.judge("at most 0.2 s", slowest <= 0.2)

    bicycle = run("derive", ROOT / "examples" / "bicycle.mech", "--method", "kane", repeats=3)
    count = len(bicycle.result["definitions"])
    table.add(f"`bicycle.mech` by `kane`, with {count} definitions", f"{figure(1e3 * bicycle.seconds)} ms")
    table.judge("at most 2 s", bicycle.seconds <= 2)
    return table.publish()


if __name__ == "__main__":
    sys.exit(main())
