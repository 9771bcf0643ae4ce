"""Writing files, by the rules of the command line."""

import os
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import TypeAlias

from . import _native
from .errors import InputError

PathLike: TypeAlias = str | os.PathLike[str]


def write(path: PathLike, content: bytes, inputs: list[str]) -> None:
    """Whole or not at all, and never over a model or one of the inputs."""
    _native.write_files([(os.fsencode(path), content)], [*map(os.fsencode, inputs)], [])


def _is_our_fmu(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return b'generationTool="Appell' in archive.read("modelDescription.xml")
    except (OSError, KeyError, zipfile.BadZipFile):
        return False


def write_into(folder: PathLike, files: Mapping[str, bytes], inputs: list[str]) -> None:
    """All of the files or none. The user has not named them, so each replaces only what Appell wrote."""
    try:
        Path(folder).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot make the folder '{os.fspath(folder)}': {error.strerror}", "name another") from None
    paths = {Path(folder, name): content for name, content in files.items()}
    _native.write_files(
        [(os.fsencode(path), content) for path, content in paths.items()],
        [*map(os.fsencode, inputs)],
        [os.fsencode(path) for path in paths if not (path.suffix == ".fmu" and _is_our_fmu(path))],
    )
