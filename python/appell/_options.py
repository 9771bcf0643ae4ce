"""Options as users give them, and as the native module takes them."""

from collections.abc import Sequence
from typing import Literal, TypeAlias

from .errors import InputError

Backend: TypeAlias = Literal["jit", "interpreter"] | None
Names: TypeAlias = str | Sequence[str]
Range: TypeAlias = tuple[float, float, int]


def names(given: Names) -> list[str]:
    return [name.strip() for name in given.split(",") if name.strip()] if isinstance(given, str) else list(given)


def numeric(method: str | None, backend: Backend) -> tuple[str, bool | None]:
    if backend not in (None, "jit", "interpreter"):
        raise InputError(f"there is no backend '{backend}'", "there are jit and interpreter")
    return method or "", None if backend is None else backend == "jit"


def span(name: str, given: Sequence[float]) -> tuple[str, float, float, int]:
    """Only a tuple is a range, so that a list of three values is never taken for one."""
    if not isinstance(given, tuple) or len(given) != 3 or not 1 <= given[2] <= 1e15 or given[2] != int(given[2]):
        cure = "give a tuple (first, last, count); a sweep takes single values as runs={name: values}"
        raise InputError(f"what is given for '{name}' is no range", cure)
    return name, float(given[0]), float(given[1]), int(given[2])
