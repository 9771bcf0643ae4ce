"""A model's files as they were when it was loaded, from which any process can open it again."""

import os
import re
import threading
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, TypeAlias, TypeVar

from . import _native, errors
from ._options import IN_SI

T = TypeVar("T")
# -K (x - x0): the inputs, the states, K, and each number of the point by its name.
Law: TypeAlias = tuple[list[str], list[str], list[list[float]], list[tuple[str, float]]]


@dataclass(frozen=True)
class Source:
    name: str
    files: dict[bytes, bytes | None]  # by path, the model's own among them; None for one that was sought in vain
    settings: tuple[str, ...] = ()
    free_base: bool = False
    feedback: tuple[Law, ...] = ()

    def portable(self) -> "Source":
        """The same model without its folders: paths start from the model's own, and any other is a digest."""
        folder = os.fsencode(os.path.join(os.path.dirname(self.name), ""))
        files = {}
        for path, content in self.files.items():
            is_inside = path.startswith(folder) and not os.path.isabs(path.removeprefix(folder))
            if is_inside:
                files[path.removeprefix(folder)] = content
            if os.path.isabs(path) or not is_inside:  # the model may give this very path
                files[_native.path_digest(path)] = content
        return replace(self, name=os.path.basename(self.name), files=files)

    def apart(self, path: bytes) -> bytes:
        """A spelling of this path that none of the model's files has."""
        while path in self.files or _native.path_digest(path) in self.files:
            path = os.path.join(os.path.dirname(path), b".", os.path.basename(path))
        return path

    def __getstate__(self) -> dict[str, Any]:
        return vars(self.portable())

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "text" in state:  # a pickle of version 0.1.0
            files = {os.fsencode(path): content for path, content in state["files"].items()}
            state = {**state, "files": {**files, os.fsencode(state["name"]): state["text"]}}
        if "feedback" not in state:  # one from before units, whose numbers are all in SI
            state = {
                **state,
                "settings": tuple(
                    re.sub(r"[=~] *[-+]?[\d.]+(e[-+]?\d+)?$", rf"\g<0>{IN_SI}", s) for s in state["settings"]
                ),
            }
        vars(self).update({key: state[key] for key in ("name", "files", "settings", "free_base")})
        vars(self).update(feedback=state.get("feedback", ()))


class Handle:
    """The native model of a source. It opens when it is first needed, and anew after Ctrl-C."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.data_files: list[str] = []
        self.inputs: list[str] = []  # the files that no result may replace, wherever the working folder goes
        self._session: _native.Session | None = None
        self._lock = threading.Lock()

    def open(self, tell: Callable[[list[bytes]], None] = lambda notes: None) -> _native.Session:
        """`tell` takes the notes of reading."""
        with self._lock:
            if self._session is None:
                source, session = self.source, _native.Session()
                try:
                    taken = session.open(
                        os.fsencode(source.name), source.files, source.settings, source.free_base, source.feedback
                    )
                finally:
                    tell(session.notes())
                self.source = replace(source, files=source.files | taken)
                self.data_files = [*map(os.fsdecode, session.data_files())]
                paths = map(os.path.realpath, [source.name, *self.data_files])
                self.inputs = [*dict.fromkeys([*self.inputs, *paths])]
                self._session = session
            return self._session

    def call(self, action: Callable[[_native.Session], T], tell: Callable[[list[bytes]], None] = errors.tell) -> T:
        session = self.open()
        try:
            return action(session)
        except BaseException as error:
            if not isinstance(error, errors.Error):
                self._session = None  # the interrupted call may still hold it
            raise
        finally:
            tell(session.notes())
