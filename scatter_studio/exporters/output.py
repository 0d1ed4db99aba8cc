"""Puts an export's files in place together, and never touches a file that is not the export's own.

An export is one main file and any number of companions beside or below it. A hidden record next to
the main file lists them, so that the next export to the same place knows which it may replace or
remove. Nothing is moved into place until everything has been written and checked.
"""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from pydantic import TypeAdapter, ValidationError

from scatter_studio.errors import ScatterError
from scatter_studio.exporters.names import file_name
from scatter_studio.files import atomic_write, file_hash

_MAIN = ""  # The record's hash for the main file, which is too large to be worth hashing and never stale.


class Output:
    """What a format writes to."""

    def __init__(self, main: Path, stream: BinaryIO) -> None:
        self.main = main
        self.stream = stream
        """The main file. It can seek."""
        self.stem = file_name(main.stem)
        """The main file's name in a form that is safe anywhere, for naming companions."""
        self.companions: dict[str, Path] = {}
        """Where each companion waits, by its path from the main file's folder."""
        self.staging = main.with_name(f".{main.name[:60]}.{os.getpid()}.parts")

    def text(self, text: str) -> None:
        """Add to the main file."""
        self.stream.write(text.encode())

    @contextmanager
    def companion(self, name: str) -> Iterator[BinaryIO]:
        """Write a file at `name`, a path with forward slashes from the main file's folder."""
        self.staging.mkdir(exist_ok=True)
        self.companions[name] = self.staging / str(len(self.companions))
        with self.companions[name].open("wb") as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())

    def add(self, name: str, data: bytes) -> None:
        """Write a small companion, unless it has been written already."""
        if name not in self.companions:
            with self.companion(name) as stream:
                stream.write(data)


@contextmanager
def replacing(main: Path, named_by_user: bool) -> Iterator[Output]:
    """Write an export. A main file that the user named is replaced whoever made it, as in any Save As."""
    folder = main.parent
    record = main.with_name(f".{main.name}.scatter-export")
    ours = _read_record(record)
    if not named_by_user and main.name not in ours and os.path.lexists(main):
        raise _in_the_way(main)
    with atomic_write(main) as stream:
        output = Output(main, stream)
        try:
            yield output
            stream.flush()
            os.fsync(stream.fileno())  # So that a full disk shows before any companion has moved.
            written = {name: file_hash(staged) for name, staged in output.companions.items()}
            for name, digest in written.items():
                _check_free(folder, name, digest, name in ours)
            if written or not named_by_user:
                written[main.name] = _MAIN
                _write_record(record, ours | written)  # First, so that a crash leaves no file disowned.
            for name, staged in output.companions.items():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                staged.replace(folder / name)
        finally:
            shutil.rmtree(output.staging, ignore_errors=True)
    if stale := ours.keys() - written.keys():
        for name in stale - {main.name}:
            _remove_stale(folder, name, ours[name])
        _write_record(record, written)


def _in_the_way(path: Path) -> ScatterError:
    return ScatterError(
        f"{path}: is in the way, and is not from an earlier export to this place. "
        "Move it, or export under another name; nothing was changed."
    )


def _check_free(folder: Path, name: str, digest: str, ours: bool) -> None:
    path = folder / name
    for parent in Path(name).parents[:-1]:
        if os.path.lexists(folder / parent) and not (folder / parent).is_dir():
            raise _in_the_way(folder / parent)
    if os.path.lexists(path) and not (path.is_file() and (ours or file_hash(path) == digest)):
        raise _in_the_way(path)


def _remove_stale(folder: Path, name: str, digest: str) -> None:
    """Remove a file that only an earlier export needed, unless someone has changed it since."""
    with suppress(OSError, ValueError, ScatterError):
        path = folder / name
        inside = path.resolve().is_relative_to(folder.resolve())
        if inside and path.is_file() and file_hash(path) == digest:
            path.unlink()
            for parent in path.relative_to(folder).parents[:-1]:
                (folder / parent).rmdir()  # Fails, as it should, once a folder holds anything else.


def _read_record(record: Path) -> dict[str, str]:
    """Each file's hash, by name. Without a readable record no file counts as ours."""
    if not os.path.lexists(record):
        return {}
    try:
        return TypeAdapter(dict[str, str]).validate_json(record.read_bytes())
    except OSError, ValidationError:
        return {}


def _write_record(record: Path, files: dict[str, str]) -> None:
    if files:
        with atomic_write(record) as stream:
            stream.write(json.dumps(files, indent=1, sort_keys=True).encode() + b"\n")
    else:
        record.unlink(missing_ok=True)
