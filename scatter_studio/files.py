"""Reading users' JSON files into validated models, and writing any file atomically."""

import hashlib
import json
import os
import re
import shutil
import threading
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Annotated, Any, BinaryIO

import pyjson5
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator
from pydantic.alias_generators import to_camel
from pydantic_core import PydanticCustomError

from scatter_studio.errors import ScatterError, suggestion
from scatter_studio.wording import counted

type PathLike = str | os.PathLike[str]


def _forward_slashes(value: object) -> object:
    return os.fspath(value).replace("\\", "/") if isinstance(value, str | os.PathLike) else value


FilePath = Annotated[str, BeforeValidator(_forward_slashes), Field(min_length=1, pattern=r"^[^\x00]*$")]
"""A path inside a file: relative to that file, with either kind of slash."""


def fold(name: str) -> str:
    """The form in which names are compared. macOS spells accents in file names in two characters."""
    return unicodedata.normalize("NFC", name).strip().casefold()


class FileModel(BaseModel):
    """A frozen part of a file: camelCase keys in JSON, snake_case in Python, and no unknown ones."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        alias_generator=to_camel,
        validate_by_name=True,
        serialize_by_alias=True,
        use_attribute_docstrings=True,
        defer_build=True,
    )

    json_schema: str | None = Field(None, alias="$schema", exclude=True)
    """Where an editor finds this file's JSON Schema."""
    description: str | None = None
    """A note for people. It changes nothing."""

    @model_validator(mode="before")
    @classmethod
    def _suggest_known_keys(cls, data: Any) -> Any:
        if isinstance(data, dict):
            fields = cls.__pydantic_fields__
            for key in data.keys() - fields.keys():
                known = [field.alias or name for name, field in fields.items()]
                if key not in known:
                    context = {"key": str(key), "hint": suggestion(str(key), known)}
                    raise PydanticCustomError("unknown_key", 'unknown key "{key}". {hint}', context)
        return data

    def to_json(self) -> dict[str, Any]:
        """Plain data for a file, without the keys that are at their defaults."""
        return self.model_dump(mode="json", exclude_defaults=True)


def read_bytes(path: Path) -> bytes:
    """A file's bytes, or a `ScatterError` that says why not."""
    try:
        return path.read_bytes()
    except OSError as error:
        raise ScatterError(f"{path}: cannot be read: {error.strerror}. Check the path.") from error


def file_hash(path: Path) -> str:
    """The SHA-256 of a file, in hex."""
    try:
        with path.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()
    except OSError as error:
        raise ScatterError(f"{path}: cannot be read: {error.strerror}. Check the path.") from error


def read_json(path: Path) -> tuple[Any, str]:
    """The data and the text of a JSON file, which may have comments, trailing commas and a byte-order mark."""
    try:
        text = read_bytes(path).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise ScatterError(f"{path}: is not UTF-8 text. Save it again with the UTF-8 encoding.") from error
    if not text.strip():
        raise ScatterError(f"{path}: is empty. It should hold a JSON object.")
    try:
        data = pyjson5.decode(text)
    except pyjson5.Json5DecoderException as error:
        message = error.message or ""
        near = re.search(r" near (\d+)", message)
        line = text.count("\n", 0, int(near[1]) - 1 if near else len(text)) + 1
        cause = re.sub(r"U\+([0-9a-f]{4,6})", lambda code: repr(chr(int(code[1], 16))), message)
        cause = re.sub(r" near \d+", "", cause).replace("b'", "'")
        raise ScatterError(
            f"{path}, line {line}: is not valid JSON ({cause}). Check the commas, quotes and brackets."
        ) from error
    _refuse_repeated_keys(path, data, text)
    return data, text


def read_model[M: BaseModel](model: type[M], path: Path) -> M:
    """Read and validate a JSON file. Errors give the line."""
    data, text = read_json(path)
    return validate(model, data, str(path), text)


def validate[M: BaseModel](model: type[M], data: object, source: str, text: str = "") -> M:
    """Validate data, or raise a `ScatterError` that names `source`, the place and, given the text, the line."""
    try:
        return model.model_validate(data)
    except ValidationError as error:
        first = error.errors(include_url=False)[0]
        place = _real_keys(data, first["loc"], keep_last=first["type"] == "missing")
        message = first["msg"].removeprefix("Value error, ").replace("Input should", "should")
        message = message.replace("a valid tuple", "a list in [ ]")
        if first["type"] == "missing":
            message = "is missing. Add it"
        elif first["type"] in ("model_type", "model_attributes_type"):
            message = "should be an object in { }"
        elif first["type"] in ("too_short", "too_long"):
            most, limits = first["type"] == "too_long", first["ctx"]
            bound = f"most {limits['max_length']:,}" if most else f"least {limits['min_length']:,}"
            length = limits["actual_length"]  # None for an iterator, which is not read to its end.
            items = "too many items" if length is None else counted(length, "item")
            message = f"has {items}, and should have at {bound}"
        elif isinstance(first["input"], int | float | str) and first["type"] != "value_error":
            message += f", not {first['input']!r:.60}"
        unknown = [first["ctx"]["key"]] if first["type"] == "unknown_key" else []
        where = f"{source}, line {_line_of(text, [*place, *unknown])}" if text else source
        name = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in place).lstrip(".")
        sentence = message if message.endswith((".", "?")) else f"{message}."
        raise ScatterError(": ".join(filter(None, (where, name, sentence)))) from None


def _real_keys(data: Any, location: Sequence[int | str], keep_last: bool) -> list[int | str]:
    """pydantic's location of an error, without the names of union members."""
    keys: list[int | str] = []
    for n, key in enumerate(location, 1):
        if key in data if isinstance(data, dict) else isinstance(key, int) and isinstance(data, list | tuple):
            keys.append(key)
            with suppress(IndexError):
                data = data[key]
        elif keep_last and n == len(location):
            keys.append(key)
    return keys


_TOKEN = re.compile(
    r"""//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|[][{},:]|[\w$.+-]+""", re.DOTALL
)


def _values(text: str) -> Iterator[tuple[tuple[int | str, ...], int]]:
    """The place of each value in valid JSON text, and its offset."""
    here: list[int | str] = []
    previous = ""
    for match in _TOKEN.finditer(text):
        token = match[0]
        if token.startswith("/"):
            continue
        if token in ("]", "}"):
            here.pop()
        elif token == ":":
            here[-1] = previous.strip("\"'")
        elif token == ",":
            here[-1] = here[-1] + 1 if isinstance(here[-1], int) else ""
        elif not here or previous == ":" or isinstance(here[-1], int):
            yield tuple(here), match.start()
            if token in ("[", "{"):
                here.append(0 if token == "[" else "")
        previous = token


def _line_of(text: str, place: list[int | str]) -> int:
    """The line on which the value at `place` starts, or else its nearest parent."""
    offsets = [offset for here, offset in _values(text) if list(here) == place[: len(here)]]
    return text.count("\n", 0, max(offsets, default=0)) + 1


def _count_keys(data: object) -> int:
    if isinstance(data, dict):
        return len(data) + sum(map(_count_keys, data.values()))
    return sum(map(_count_keys, data)) if isinstance(data, list) and data and isinstance(data[0], dict) else 0


def _refuse_repeated_keys(path: Path, data: object, text: str) -> None:
    """The parser would silently keep the last."""
    if text.count(":") == _count_keys(data):
        return
    seen = set()
    for place, offset in _values(text):
        if place in seen:
            line = text.count("\n", 0, offset) + 1
            raise ScatterError(f'{path}, line {line}: "{place[-1]}" is given twice. Keep one.')
        seen.add(place)


def json_bytes(data: object) -> bytes:
    """JSON that diffs well: each object in a list is on a line of its own."""
    return f"{_laid_out(data, '')}\n".encode(errors="backslashreplace")


def _laid_out(value: Any, indent: str) -> str:
    inner, flat = indent + "  ", json.JSONEncoder(ensure_ascii=False).encode
    if not _has_rows(value):
        return flat(value)
    if isinstance(value, dict):
        lines = (f"{inner}{flat(key)}: {_laid_out(item, inner)}" for key, item in value.items())
        return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
    return "[\n" + ",\n".join(inner + flat(item) for item in value) + f"\n{indent}]"


def _has_rows(value: object) -> bool:
    if isinstance(value, dict):
        return any(map(_has_rows, value.values()))
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict)


def relative_path(target: Path, folder: Path) -> str:
    """How a file in `folder` refers to `target`: a relative path, or the whole one across Windows drives."""
    target, folder = target.resolve(), folder.resolve()
    if not target.is_relative_to(folder):  # A link to a shared library keeps the folder free to move.
        for link in sorted(filter(Path.is_symlink, folder.glob("*"))):
            if target.is_relative_to(link.resolve()):
                return (link.name / target.relative_to(link.resolve())).as_posix()
    return (target.relative_to(folder, walk_up=True) if target.anchor == folder.anchor else target).as_posix()


@contextmanager
def atomic_write(path: Path) -> Iterator[BinaryIO]:
    """Write a file that takes the old one's place only when it is whole and on the disk."""
    target = path.resolve()  # Write through a link, not over it.
    if target.exists() and not target.is_file():
        raise ScatterError(f"{path}: is a folder or a device, not a file. Choose another name.")
    temporary = target.with_name(f".{target.name[:60]}.{os.getpid()}.{threading.get_native_id()}.tmp")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with temporary.open("wb") as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        if target.is_file():
            shutil.copymode(target, temporary)
        temporary.replace(target)
    except OSError as error:
        raise ScatterError(
            f"{path}: cannot be written: {error.strerror}. Free some space or choose another place; "
            "any older file there is unchanged."
        ) from error
    finally:
        with suppress(OSError):
            temporary.unlink()
