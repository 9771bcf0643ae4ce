"""What all reactions of a long chain cost, beside its accelerations."""

import sys
import tempfile
from pathlib import Path

from common import ROOT, Table, figure, run

LINKS = 300
TARGET = 3
REACTIONS = "for i in 1..n\n  output F[i] = link[i].reaction, N[i] = link[i].reaction_torque\nend\n"


def main() -> int:
    table = Table("reactions", ("chain of 300 links", "accelerations", "with all reactions", "ratio"))
    chain = (ROOT / "examples" / "chain.mech").read_text()
    models = {
        "planar": chain,
        "planar, with a force on its end": chain + "force(on = tip[n], value = [1, 0])\n",
        "spatial": (ROOT / "bench" / "spatial_chain.mech").read_text(),
    }
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "chain.mech"
        for name, text in models.items():
            seconds = []
            for more in ("", REACTIONS):
                file.write_text(text + more)
                seconds.append(run("eval", file, "--set", f"n={LINKS}").seconds)
            ratio = seconds[1] / seconds[0]
            table.add(name, *(f"{figure(1000 * each)} ms" for each in seconds), f"{figure(ratio)}×")
            table.judge(f"{TARGET}×", ratio <= TARGET)
    return table.publish()


if __name__ == "__main__":
    sys.exit(main())
