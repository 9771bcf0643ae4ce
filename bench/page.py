"""The size of a page of a million rows, and the time that headless Chromium takes to draw it."""

import subprocess
import sys
import tempfile
from pathlib import Path

from common import APPELL, ROOT, Table, figure

MOST_SECONDS = 2


def main() -> int:
    table = Table("page", ["a million rows of", "size", "time to open"])
    with tempfile.TemporaryDirectory() as folder:
        for name in ("cart_pendulum", "chain"):
            model, page = ROOT / "examples" / f"{name}.mech", Path(folder) / f"{name}.html"
            subprocess.run([APPELL, "simulate", model, "--until=100", "--every=1e-4", "-o", page], check=True)
            seconds = float(subprocess.check_output(["node", ROOT / "page" / "timing.js", page]))
            table.add(f"`{model.name}`", f"{figure(page.stat().st_size / 1e6)} MB", f"{figure(seconds)} s")
            table.judge(f"at most {MOST_SECONDS} s", seconds <= MOST_SECONDS)
    return table.publish()


if __name__ == "__main__":
    sys.exit(main())
