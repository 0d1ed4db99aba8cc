"""Reads the values of options: points, sizes and seeds."""

import math
import re

from scatter_studio.errors import ScatterError

MOST_SEEDS = 100_000


def numbers(option: str, text: str, names: str, example: str) -> tuple[float, ...]:
    """As many finite numbers as `names` has, with commas (or an x) between them."""
    try:
        values = tuple(map(float, re.split(r"[,xX×]", text.strip("()[] ").replace("−", "-"))))
    except ValueError:
        values = ()
    if len(values) != len(re.split("[,x]", names)) or not all(abs(value) < 1e9 for value in values):
        raise ScatterError(f'{option}: should be {names}, such as {example}, not "{text}".')
    return values


def point(option: str, text: str | None) -> tuple[float, float, float] | None:
    if text is None:
        return None
    x, y, z = numbers(option, text, "X,Y,Z", "-40,25.5,80")
    return x, y, z


def pair(option: str, text: str | None, names: str, example: str) -> tuple[float, float] | None:
    if text is None:
        return None
    first, second = numbers(option, text, names, example)
    return first, second


def picture_size(text: str, largest: int) -> tuple[int, int]:
    width, height = numbers("--size", text, "WxH", "1280x720")
    if not all(1 <= side <= largest and side == math.floor(side) for side in (width, height)):
        raise ScatterError(f'--size: each side should be a whole number from 1 to {largest:,}, not "{text}".')
    return int(width), int(height)


def seed_range(text: str) -> range:
    """`1..8` or `1-8`, both ends included."""
    ends = re.fullmatch(r"\s*(-?[0-9]{1,18})\s*(?:\.\.|-|:)\s*(-?[0-9]{1,18})\s*", text)
    if not ends or int(ends[1]) > int(ends[2]):
        raise ScatterError(
            f'--seeds: should be FIRST..LAST, such as 1..8, not "{text}". For one seed or a list, give --seed for each.'
        )
    if int(ends[2]) - int(ends[1]) >= MOST_SEEDS:
        raise ScatterError(
            f'--seeds: "{text}" is more than {MOST_SEEDS:,} worlds. Split it into several runs.'
        )
    return range(int(ends[1]), int(ends[2]) + 1)
