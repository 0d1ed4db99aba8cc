"""What users type to name a world: its file's name and its seed. Light enough for `--help` to import."""

import re
from pathlib import Path

SESSION_SUFFIX = ".scatter.json"


def is_session(path: Path) -> bool:
    return path.name.lower().endswith(SESSION_SUFFIX)


def title_of(path: Path) -> str:
    """`valley` for `maps/valley.scatter.json`."""
    return re.sub(r"(?i)(\.scatter)?\.json5?$", "", path.name) or path.name


def seed_from(text: str) -> int | str:
    """A number if it is written as one would print it and any JSON reader keeps it whole, else text: 007 is not 7."""
    return int(text) if re.fullmatch(r"0|-?[1-9][0-9]{0,14}", text) else text
