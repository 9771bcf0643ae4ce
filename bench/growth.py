"""Time and memory of each command at a usual size and at ten times that."""

import math
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from common import ROOT, Table, cost, figure

Words = list[str | Path]
CART = ROOT / "examples" / "cart_pendulum.mech"


def jobs(folder: Path) -> list[tuple[str, int, Callable[[int], Words]]]:
    """What each is, its usual size, and its arguments for a size."""
    chain, loop = folder / "chain.mech", folder / "loop.mech"
    chain.write_text((ROOT / "examples" / "chain.mech").read_text().replace("q[i] = bend", "q[i] ~ bend"))
    loop.write_text(chain.read_text() + "constraint tip[n].origin.x = 0.3\n")

    def links(*words: str | Path) -> Callable[[int], Words]:
        return lambda n: [*words, f"--set=n={n}"]

    def table(rows: int) -> Words:
        (folder / "f.csv").write_text("x,y\n" + "".join(f"{i},{math.sin(i):.6f}\n" for i in range(rows)))
        (folder / "f.mech").write_text('table f(file = "f.csv", x = "x", y = "y")\noutput a = f(2.5)\n')
        return ["eval", folder / "f.mech"]

    return [
        *((f"`{name}`, links", 10, links(name, chain)) for name in ("derive", "equilibrium", "linearize")),
        ("`show`, links", 10, links("show", chain, "energy")),
        ("`check`, links", 10, links("check", chain)),
        ("`export --to c`, links", 10, links("export", chain, "--to=c", "-o", folder / "chain.c")),
        ("`eval`, links of a closed loop", 10, links("eval", loop)),
        ("`eval`, rows of a table", 100_000, table),
        ("`simulate`, rows", 100_000, lambda n: ["simulate", CART, f"--until={n / 100}", "--every=0.01"]),
        ("`sweep`, runs", 10_000, lambda n: ["sweep", CART, "--until=10", f"--vary=l=0.5:1:{n}"]),
    ]


def main() -> int:
    table = Table("growth", ["job", "usual size", "time", "at ten times", "memory", "at ten times"])
    with tempfile.TemporaryDirectory() as folder:
        for what, size, words in jobs(Path(folder)):
            costs = [min(cost(*words(n)) for _ in range(3)) for n in (size, 10 * size)]
            (short, small), (long, large) = costs
            table.add(
                what,
                f"{size:,}",
                f"{figure(1e3 * short)} ms",
                f"{figure(long / short)}×",
                f"{figure(small)} MB",
                f"{figure(large / small)}×",
            )
    return table.publish()


if __name__ == "__main__":
    sys.exit(main())
