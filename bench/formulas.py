"""The time of each command that gives a book's answer: those of examples/sources, and of the acceptance cases."""

import json
import re
import shlex
import sys
from pathlib import Path

from common import ROOT, Table, figure, run

CASES = ROOT.parent / "shared" / "cases" / "formulas"  # where they are present
GREATEST_SECONDS = 1


def commands_of_the_sources() -> list[list[str | Path]]:
    return [
        [words[0], model, *words[2:]]
        for model in sorted((ROOT / "examples" / "sources").glob("*.mech"))
        for words in map(shlex.split, re.findall(r"\$ appell (.*)", model.read_text(encoding="utf-8")))
    ]


def commands_of_the_cases() -> list[list[str | Path]]:
    return [
        [check["run"][0], case.with_suffix(".mech"), *check["run"][1:]]
        for case in sorted(CASES.glob("*.json"))
        for check in json.loads(case.read_text(encoding="utf-8"))["checks"]
        if "error" not in check and not check.get("exit")
    ]


def main() -> int:
    table = Table("formulas", ["commands", "median", "slowest"])
    for what, commands in (
        ("the sources' examples", commands_of_the_sources()),
        ("course problems", commands_of_the_cases()),
    ):
        if not commands:
            continue
        times = sorted(run(*words, repeats=3).seconds for words in commands)
        table.add(
            f"{len(times)} of {what}", *(f"{figure(1e3 * time)} ms" for time in (times[len(times) // 2], times[-1]))
        )
        table.judge(f"{GREATEST_SECONDS} s for each", times[-1] <= GREATEST_SECONDS)
    return table.publish()


if __name__ == "__main__":
    sys.exit(main())
