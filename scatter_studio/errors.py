"""The errors that callers are meant to catch."""

from collections.abc import Iterable
from difflib import get_close_matches


class ScatterError(Exception):
    """Bad input. The message names the file, the place and the fix; nothing has changed."""


class Cancelled(Exception):
    """Raised by a progress callback to stop long work, which then leaves everything as it was."""


def suggestion(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest of the known words, or lists them all."""
    by_folded = {name.casefold(): name for name in known}
    if near := get_close_matches(word.casefold(), by_folded, n=1):
        return f'Did you mean "{by_folded[near[0]]}"?'
    return f"Choose from: {', '.join(sorted(by_folded.values()))}." if by_folded else "There are none yet."
