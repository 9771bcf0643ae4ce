"""`appell sweep --scheduler ADDRESS`: the program's own command line, with the runs on a Dask cluster."""

import contextlib
import os
import sys
import warnings
from typing import Any

from . import _native
from ._cluster import Job
from ._source import Handle, Source
from ._sweep import Request
from .errors import ComputationError, Error, InputError, optional


def _connect(address: str) -> Any:
    try:
        return optional("distributed", "'dask[distributed]'").Client(address)
    except (OSError, ValueError) as error:
        cure = "give the address that 'dask scheduler' prints, as in tcp://HOST:8786"
        raise InputError(f"cannot reach a scheduler at '{address}': {error}", cure) from None


def run(words: list[str]) -> int:
    """Returns the exit status."""
    warnings.showwarning = lambda message, *_, **__: print(message, file=sys.stderr)
    clients = contextlib.ExitStack()

    def start(address: str, model: tuple[Any, ...], request: tuple[Any, ...]) -> Job:
        name, files, settings, free_base = model
        handle = Handle(Source(os.fsdecode(name), files, tuple(settings), free_base))
        return Job(handle, Request(*request), clients.enter_context(_connect(address)))

    try:
        with clients:
            return _native.command([*map(os.fsencode, words)], start)
    except Error as error:
        print(error, file=sys.stderr)
        return 1 if isinstance(error, ComputationError) else 2
    except ImportError as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
