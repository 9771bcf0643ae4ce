"""What a default run's check of its own error costs, beside one unchecked pass at the tolerance 1e-6."""

import sys

from common import ROOT, Table, run

SPANS = {"connecting_rod": 0.05, "flexible_arm": 2.0, "bouncing_ball": 3.0}  # the others run for 10 s
STATIC = {"lever_press"}
LISTED = 4
GREATEST_RATIO, UNNOTICED_MS = 3, 50


def main() -> int:
    table = Table("checking", ["example", "checked", "with `--tol 1e-6`", "ratio"])
    times = []
    for model in sorted((ROOT / "examples").glob("*.mech")):
        if model.stem in STATIC:
            continue
        words = ["simulate", str(model), f"--until={SPANS.get(model.stem, 10)}"]
        times.append((run(*words).seconds * 1e3, run(*words, "--tol=1e-6").seconds * 1e3, model.stem))
    for checked, plain, name in sorted(times, reverse=True)[:LISTED]:
        table.row(f"`{name}`", checked, plain, "ms", checked / plain)
    met = all(checked <= max(GREATEST_RATIO * plain, UNNOTICED_MS) for checked, plain, _ in times)
    table.judge(f"{GREATEST_RATIO}× or {UNNOTICED_MS} ms, for every example", met)
    return table.publish()


if __name__ == "__main__":
    sys.exit(main())
