"""The `scatter-studio` command. Each command imports what it needs when it runs, so `--help` is instant."""

import atexit
import gc
import io
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

import typer

from scatter_studio.cli.commands import app
from scatter_studio.cli.console import BAD_INPUT, complain
from scatter_studio.errors import ScatterError, suggestion

_DONE_BY = {"export": "replay SESSION -o OUT", "verify": "replay SESSION --verify", "validate": "check FILE"}


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    """Run a command and exit: 0 when done, 1 when a check found a difference, 2 on bad input."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # A name that the terminal cannot show is no reason to stop.
            stream.reconfigure(errors="backslashreplace")
    try:
        # Given its arguments, typer would not expand wildcards for Windows' shells.
        given = list(sys.argv[1:] if arguments is None else arguments)
        command = _with_command(given)
        if arguments is None and command[0] != "edit":
            _collect_garbage_rarely()
        app(None if arguments is None and command == given else command, prog_name="scatter-studio")
    except ScatterError as error:
        complain(str(error))
    except MemoryError:
        complain("There is not enough memory for this world. Close other programs, or thin the world.")
    except OSError as error:
        complain(f"{error.filename or 'The output'}: {error.strerror or error}.")
    sys.exit(BAD_INPUT)


def _collect_garbage_rarely() -> None:
    """numba's objects all last to the end. Searching them for cycles took a fifth of a short command's time."""
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)


def _with_command(arguments: list[str]) -> list[str]:
    """With no command, `edit` is meant, unless the first word is more like a mistyped one than a file."""
    if not arguments:
        return ["edit"]
    first = arguments[0]
    commands = list(typer.main.get_group(app).commands)
    if first.startswith("-") or first in commands:
        return arguments
    if first == "help":
        return [*arguments[1:2], "--help"]
    if Path(first).is_file() or any(mark in first for mark in "./\\"):
        if {"-o", "--output", "--verify"} & set(arguments):
            raise ScatterError(f'To export or verify {first}, put the command "replay" before it.')
        return ["edit", *arguments]
    hint = f"Use: {_DONE_BY[first]}" if first in _DONE_BY else suggestion(first, commands)
    raise ScatterError(f'There is no command or file "{first}". {hint}')
