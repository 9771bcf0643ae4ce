"""What the benchmarks share: running Appell, and reporting figures against targets."""

import json
import os
import platform
import re
import subprocess
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
APPELL = ROOT / "build" / "appell"
ROUNDS = 5  # the contestants take turns, and each keeps its least time


@dataclass
class Run:
    seconds: float

    result: dict[str, Any]


def run_once(*arguments: str | Path) -> Run:
    """Times the whole process, its start included."""
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as notes:
        start = time.perf_counter()
        process = subprocess.run([APPELL, *arguments, "--format", "json"], stdout=output, stderr=notes, check=False)
        seconds = time.perf_counter() - start
        if process.returncode:
            notes.seek(0)
            raise RuntimeError(notes.read().decode())
        output.seek(0)
        return Run(seconds, json.load(output))


def run(*arguments: str | Path, repeats: int = 5) -> Run:
    """The quickest of several runs."""
    return min((run_once(*arguments) for _ in range(repeats)), key=lambda each: each.seconds)


def cost(*arguments: str | Path) -> tuple[float, float]:
    """Seconds, and peak megabytes by GNU time: a child of this process would count ours too."""
    start = time.perf_counter()
    command: list[str | Path] = ["time", "--format=%M", APPELL, *arguments]
    process = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True)
    return time.perf_counter() - start, int(process.stderr.split()[-1]) / 1024


def megabytes(*arguments: str | Path) -> float:
    return cost(*arguments)[1]


def length(expression: str) -> int:
    """The names, numbers and functions in an expression."""
    return len(re.findall(r"[^\W\d]\w*(?:\[\d+\])*'*|\d+\.?\d*", expression))


def machine() -> str:
    info = Path("/proc/cpuinfo")
    name = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    return f"{name[1] if name else platform.machine()}, {os.cpu_count()} cores"


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


class Table:
    """Measurements that replace the lines between two marks in docs/performance.md. Targets are only printed."""

    def __init__(self, mark: str, heads: Sequence[str] = ("measure", "Appell", "the other", "ratio")) -> None:
        self.mark = mark
        self.missed = 0
        self.versions: dict[str, str] = {}
        self.lines = [f"| {' | '.join(heads)} |", "|" + " --- |" * len(heads)]

    def add(self, *cells: str) -> None:
        self.lines.append(f"| {' | '.join(cells)} |")
        print(self.lines[-1], flush=True)

    def judge(self, target: str, met: bool) -> None:
        """Holds the last row to a target."""
        self.missed += not met
        print(f"    target {target}: {'met' if met else 'MISSED'}", flush=True)

    def row(self, what: str, ours: float, other: float, unit: str, ratio: float) -> None:
        self.add(what, f"{figure(ours)} {unit}", f"{figure(other)} {unit}", f"{figure(ratio)}×")

    def faster(self, what: str, ours: float, other: float, unit: str, target: float) -> None:
        self.row(what, ours, other, unit, other / ours)
        self.judge(f"{target:g}×", other / ours >= target)

    def publish(self) -> int:
        """Returns the exit status: 1 if a target is missed."""
        page, mark = ROOT / "docs" / "performance.md", f"<!-- {self.mark} -->"
        before, _, after = page.read_text().split(mark)
        peers = ", ".join(f"{name} {version}" for name, version in self.versions.items())
        page.write_text(
            "\n".join(
                [before + mark, *self.lines, "", f"{machine()}; {peers}." if peers else f"{machine()}.", mark + after]
            )
        )
        return 1 if self.missed else 0
