"""A sweep on the workers of a Dask cluster."""

import contextlib
import math
import os
import pickle
import time
import uuid
from collections import deque
from collections.abc import Generator, Iterator
from dataclasses import replace
from typing import Any

from . import _native, errors
from ._source import Handle
from ._sweep import Part, Request, compute

MAX_CHUNK = 1 << 16
MAX_NOTES = 10
PIECE_BYTES = 1 << 22  # Dask warns of a message of over 10 MB, which would hold up its scheduler
POLL_SECONDS = 0.02


def _joined(*pieces: bytes) -> bytes:
    return b"".join(pieces)


def _on_worker(parcel: bytes, version: str, first: int, count: int) -> Part:
    if version != _native.version():
        raise errors.InputError(f"a worker has Appell {_native.version()}", f"install {version} on every worker")
    source, request = pickle.loads(parcel)
    return compute(Handle(source), request, first, count)


def _parcel(handle: Handle, request: Request) -> bytes:
    """All that a worker needs. The file of runs goes among the model's own."""
    source = handle.source.portable()
    if request.runs_file:
        name = source.apart(os.path.basename(request.runs_file))
        source = replace(source, files={**source.files, name: _native.read_file(request.runs_file)})
        request = replace(request, runs_file=name)
    return pickle.dumps((source, replace(request, threads=request.threads or 1)))  # each of Dask's threads has a chunk


class Job:
    """Yields the parts in the order of the runs, and None while it waits. It gives each note once."""

    def __init__(self, handle: Handle, request: Request, client: Any, chunk: int | None = None) -> None:
        # A wrong call fails here, before anything is sent. The workers repeat its notes.
        self.runs, self.names = handle.call(lambda session: session.sweep_size(request), lambda notes: None)
        self._parcel, self._client, self._chunk = _parcel(handle, request), client, chunk

    def __iter__(self) -> Iterator[Part | None]:
        said: set[str] = set()
        with contextlib.closing(self._parts()) as parts:
            for part in parts:
                for note in part.notes if part else []:
                    if note not in said and len(said) <= MAX_NOTES:
                        said.add(note)
                        errors.tell([note])
                yield part

    def _send(self, key: str) -> Any:
        """The scheduler keeps a task's arguments, so the parcel outlives any worker. Scattered data would not."""
        pieces = [
            self._client.submit(bytes, self._parcel[at : at + PIECE_BYTES], key=(f"appell-piece-{key}", at))
            for at in range(0, len(self._parcel), PIECE_BYTES)
        ]
        return self._client.submit(_joined, *pieces, key=f"appell-model-{key}")

    def _parts(self) -> Generator[Part | None, None, None]:
        client, key = self._client, uuid.uuid4().hex
        pending: deque[Any] = deque()
        try:
            slots = sum(client.nthreads().values())
            if slots == 0:
                errors.tell(["note: the cluster has no worker yet, so the sweep waits for one"])
                slots = 16
            # A few chunks for each slot even out the load, but each compiles the model and should fill the lanes.
            share = self.runs / slots
            size = self._chunk or min(max(math.ceil(share / 4), min(32, math.ceil(share))), MAX_CHUNK)
            parcel = self._send(key)
            for first in range(0, self.runs, size):
                task = _on_worker, parcel, _native.version(), first, size
                pending.append(client.submit(*task, key=(f"appell-sweep-{key}", first), priority=-first))
                while len(pending) > (max(16 * slots, 256) if first + size < self.runs else 0):
                    while not pending[0].done():
                        yield None
                        time.sleep(POLL_SECONDS)
                    yield pending.popleft().result()
        except (errors.Error, errors.ModelWarning):
            raise
        except errors.optional("distributed").KilledWorker as error:
            cure = "see the workers' logs: each needs Appell installed, and memory for the model"
            raise errors.ComputationError("one chunk of runs was on several workers when they died", cure) from error
        except Exception as error:
            cause = f"the cluster broke off the sweep: {' '.join(str(error).split()) or type(error).__name__}"
            raise errors.ComputationError(
                cause, "check that the scheduler runs, and that each worker has Appell"
            ) from error
        finally:
            if client.status == "running":
                with contextlib.suppress(OSError):
                    client.cancel(list(pending))
