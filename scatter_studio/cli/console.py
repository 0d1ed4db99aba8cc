"""Results go to standard output; progress, warnings and errors to standard error."""

import json
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from scatter_studio.progress import Progress, silent

if TYPE_CHECKING:
    from scatter_studio.session import Session

DONE, DIFFERENT, BAD_INPUT = 0, 1, 2


def _plain(text: str) -> str:
    """Names come from files, and must not steer the terminal."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", lambda control: repr(control[0])[1:-1], text)


def say(text: str = "") -> None:
    print(_plain(text), flush=True)


def say_json(data: object) -> None:
    print(json.dumps(data), flush=True)


def note(text: str) -> None:
    print(_plain(text), file=sys.stderr, flush=True)


def warn(*texts: str) -> None:
    for text in texts:
        note(f"warning: {text}")


def complain(text: str) -> None:
    note(f"error: {text}")


def warnings_of(session: Session) -> list[str]:
    """What was amiss in opening the session, and in the models that have been loaded since."""
    problems = session.catalog.problems
    return list(dict.fromkeys([*session.warnings, *(problems[name] for name in sorted(problems))]))


@contextmanager
def progress_bar(label: str) -> Iterator[Progress]:
    """A bar that leaves no trace, on a terminal. A log gets none."""
    if not sys.stderr.isatty():
        yield silent
        return
    from rich import progress
    from rich.console import Console

    columns = (progress.TextColumn("{task.description}", markup=False), progress.BarColumn())
    with progress.Progress(
        *columns,
        progress.TaskProgressColumn(),
        console=Console(stderr=True, soft_wrap=True),
        transient=True,
        redirect_stdout=sys.stdout.isatty(),
    ) as bar:
        task = bar.add_task(_plain(label), total=1)
        yield lambda done: bar.update(task, completed=done)
