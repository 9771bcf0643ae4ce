"""A run that a long table drives: of smooth rows, and of noise, where every row is a restart."""

import math
import random
import sys
import tempfile
from pathlib import Path

from common import Table, figure, run

ROWS, UNTIL = 100_000, 100


def main() -> int:
    table = Table("tables", ["rows", "curve", "time"])
    noise = random.Random(0)
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder) / "driven.mech"
        for rows, curve in (("a sine", "spline"), ("noise", "spline"), ("noise", "linear")):
            times = (UNTIL * i / (ROWS - 1) for i in range(ROWS))
            lines = (f"{t},{math.sin(t) if rows == 'a sine' else noise.random()}\n" for t in times)
            (Path(folder) / "f.csv").write_text("t,F\n" + "".join(lines))
            model.write_text(
                f'table f(file = "f.csv", x = "t", y = "F", interpolate = {curve})\n'
                "coord x\nkinetic x'^2/2\npotential 2*x^2\nforce(on = x, value = f(t))\n"
            )
            table.add(rows, f"`{curve}`", f"{figure(run('simulate', model, f'--until={UNTIL}', repeats=2).seconds)} s")
    return table.publish()


if __name__ == "__main__":
    sys.exit(main())
