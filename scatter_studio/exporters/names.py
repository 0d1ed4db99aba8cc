"""Keeps users' names as text: never a formula, a piece of scene syntax or a path."""

import hashlib
import re
import unicodedata
from collections.abc import Callable, Iterable

_DEVICES = re.compile(r"(?i)(con|prn|aux|nul|com\d|lpt\d)")  # Windows keeps these file names for itself.
_LONGEST = 48  # Four bytes to a letter still leaves room in a file name's 255.


def file_name(name: str) -> str:
    """Letters, digits, `_` and inner `-` only: safe as a file's name, a Godot node's or an unquoted CSV field."""
    safe = re.sub(r"[^\w-]+", "_", unicodedata.normalize("NFC", name))
    if len(safe) > _LONGEST:  # Long names often differ only at the end.
        safe = f"{safe[: _LONGEST - 7]}_{fingerprint(safe)}"
    safe = re.sub(r"^-", "_", safe) or "_"
    return f"{safe}_" if _DEVICES.fullmatch(safe) else safe


def fingerprint(name: str) -> str:
    """Six letters and digits that tell apart names which would be cleaned to the same."""
    return hashlib.sha256(name.encode()).hexdigest()[:6]


def identifier(name: str) -> str:
    """An ASCII identifier, for a USD prim or a C# class."""
    plain = "".join(c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c))
    safe = re.sub(r"[^A-Za-z0-9_]+", "_", plain)[:_LONGEST]
    return safe if re.match(r"[A-Za-z_]", safe) else f"_{safe}"


def distinct(names: Iterable[str], clean: Callable[[str], str], taken: Iterable[str] = ()) -> list[str]:
    """Each name cleaned, and numbered where it would equal another or one `taken`, ignoring case.

    A name that is already clean has first claim to its own spelling.
    """
    given = list(names)
    safe = [clean(name) for name in given]
    used = {name.casefold() for name in taken}
    for n in sorted(range(len(given)), key=lambda n: safe[n] != given[n]):
        stem, number = safe[n], 1
        while safe[n].casefold() in used:
            number += 1
            safe[n] = f"{stem}_{number}"
        used.add(safe[n].casefold())
    return safe


def csv_field(name: str) -> str:
    """Quoted where CSV needs it. What a spreadsheet would run as a formula gets a leading apostrophe."""
    if name.lstrip().startswith(("=", "+", "-", "@")) or name.startswith(("\t", "\r")):
        name = f"'{name}"
    return '"' + name.replace('"', '""') + '"' if re.search(r'[",;\t\r\n]|^\s|\s$', name) else name


def quoted(name: str) -> str:
    """A string in double quotes for a `.usda` or `.tscn` file. Control characters become spaces."""
    escaped = name.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
    return '"' + re.sub(r"[\x00-\x1f\x7f]", " ", escaped) + '"'
