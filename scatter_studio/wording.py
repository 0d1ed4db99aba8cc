"""Phrases that the editor and the command line share."""


def counted(count: int, noun: str, plural: str = "") -> str:
    """Such as `1 prop` and `1,200 props`."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"
