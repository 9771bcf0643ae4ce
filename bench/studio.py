"""The studio in headless Chromium: opening it, an edit, a slider, and its generated code beside machine code."""

import json
import subprocess
import sys

from common import ROOT, Table, figure, run

READY_MS, EDIT_MS, RESULTS_A_SECOND, GREATEST_RATIO = 3000, 100, 30, 4


def measure(*flags: str) -> dict[str, float]:
    figures: dict[str, float] = json.loads(
        subprocess.check_output(["node", str(ROOT / "page/studio/timing.js"), *flags])
    )
    return figures


def main() -> int:
    subprocess.run(["make", "studio"], cwd=ROOT, check=True, stdout=subprocess.DEVNULL)
    got, flat = measure(), measure("--disable-3d-apis")
    native = run("stats", ROOT / "examples" / "chain.mech").result["ns_per_call"]
    table = Table("studio", ["measure", "in the studio"])
    table.add("the file", f"{figure((ROOT / 'dist' / 'studio.html').stat().st_size / 1e6)} MB")
    table.add("from opening to the first motion and equations", f"{figure(got['ready'])} ms")
    table.judge(f"{READY_MS} ms", got["ready"] <= READY_MS)
    table.add("from an edit of the cart pendulum to its motion and equations", f"{figure(got['edit'])} ms")
    table.judge(f"{EDIT_MS} ms", got["edit"] <= EDIT_MS)
    table.add("results a second, under a slider", figure(got["slider"]))
    table.judge(f"{RESULTS_A_SECOND}", got["slider"] >= RESULTS_A_SECOND)
    table.add("without the view of the motion: an edit", f"{figure(flat['edit'])} ms")
    table.add("without that view: results a second", figure(flat["slider"]))
    ratio = got["chain"] / native
    table.add("one evaluation of a chain of 10 links", f"{figure(got['chain'])} ns, or {figure(ratio)}× machine code's")
    table.judge(f"{GREATEST_RATIO}×", ratio <= GREATEST_RATIO)
    return table.publish()


if __name__ == "__main__":
    sys.exit(main())
