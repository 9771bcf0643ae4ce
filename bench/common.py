"""What the benchmarks share: running Appell, and reporting figures against targets."""

import json
import os
import platform
import re
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
APPELL = ROOT / "build" / "appell"


@dataclass
class Run:
    seconds: float
    megabytes: float
    result: dict[str, Any]


def run_once(*arguments: str | Path) -> Run:
    """Times the whole process, its start included."""
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as notes:
        start = time.perf_counter()
        process = subprocess.Popen([APPELL, *arguments, "--format", "json"], stdout=output, stderr=notes)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            notes.seek(0)
            raise RuntimeError(notes.read().decode())
        output.seek(0)
        return Run(seconds, usage.ru_maxrss / 1024, json.load(output))


def run(*arguments: str | Path, repeats: int = 5) -> Run:
    """The quickest of several runs."""
    return min((run_once(*arguments) for _ in range(repeats)), key=lambda each: each.seconds)


def length(expression: str) -> int:
    """The names, numbers and functions in an expression."""
    return len(re.findall(r"[^\W\d]\w*(?:\[\d+\])*'*|\d+\.?\d*", expression))


class Report:
    def __init__(self) -> None:
        self.missed = 0
        info = Path("/proc/cpuinfo")
        name = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
        print(f"{name[1] if name else platform.machine()}, {os.cpu_count()} cores")

    def line(self, what: str, figures: str, target: str, met: bool) -> None:
        self.missed += not met
        print(f"{what:34}{figures:62}{target:24}{'met' if met else 'MISSED'}", flush=True)
