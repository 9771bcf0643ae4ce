"""What a sweep is asked, and a part of its rows."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from . import errors
from ._arrays import Array, doubles
from ._source import Handle


@dataclass(frozen=True)
class Request:
    until: float
    ranges: list[tuple[str, float, float, int]]
    names: list[str]  # of the listed runs
    runs: Array  # a row for each
    runs_file: bytes
    max: list[str]
    min: list[str]
    mean: list[str]
    rms: list[str]
    after: float
    equilibrium: bool
    tol: float | None
    numeric: tuple[str, bool | None]
    threads: int
    step: float | None


@dataclass(frozen=True)
class Part:
    names: list[str]
    columns: Array
    status: list[str]
    on_lanes: int
    notes: list[str]


def joined(parts: list[Part]) -> Part:
    columns, status = np.hstack([part.columns for part in parts]), [each for part in parts for each in part.status]
    return Part(parts[0].names, columns, status, sum(part.on_lanes for part in parts), [])


def listed(runs: Mapping[str, Any]) -> tuple[list[str], Array]:
    """From a mapping or a DataFrame."""
    names = list(runs)
    columns = [doubles(runs[name]) for name in names]
    if any(column.ndim != 1 or len(column) != len(columns[0]) for column in columns):
        raise errors.InputError(
            "the columns of runs are not lists of one length", "give each name a value for each run"
        )
    return [name.removeprefix("set.") for name in names], np.column_stack(columns) if names else np.empty((0, 0))


def compute(handle: Handle, request: Request, first: int = 0, count: int | None = None) -> Part:
    notes: list[bytes] = []
    names, columns, status, on_lanes = handle.call(lambda session: session.sweep(request, first, count), notes.extend)
    texts = {each: errors.decoded(each) for each in set(status)}
    return Part(names, columns, [texts[each] for each in status], on_lanes, [errors.decoded(note) for note in notes])
