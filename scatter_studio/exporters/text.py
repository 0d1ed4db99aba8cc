"""Turns arrays into rows of text in compiled code. Every text format writes its numbers through here."""

from collections.abc import Buffer, Callable, Sequence
from dataclasses import dataclass
from typing import BinaryIO

import numpy as np

from scatter_studio.arrays import F32, I64, U8, Array
from scatter_studio.exporters.blocks import blocks
from scatter_studio.jit import inline, kernel
from scatter_studio.progress import Progress, silent

_LITERAL, _FLOAT, _SIGNED, _UNSIGNED, _WORD = range(5)
_WIDEST = 21  # Of any number: -9223372036854775808, or -0.0000123456789.
_BLOCK = 16_384
_ZERO, _MINUS, _POINT, _E = b"0-.e"
_ONE = 60  # Where 1e0 is in _TENS.
_TENS = np.array([float(f"1e{power}") for power in range(-_ONE, _ONE)])


@dataclass(frozen=True)
class Words:
    """A column of text. The caller has already quoted the table's entries as its format demands."""

    index: Array
    table: Sequence[str]


type Column = Array | Words
"""(n,) or (n, k) floats, which are written as float32; (n,) or (n, k) integers; or words."""


def format_rows(template: str, columns: Sequence[Column], separator: str = "") -> U8:
    """UTF-8 for `separator + template` once to a row, with the row's values in place of each `%`.

    A float has the few digits that read back as the same float32.
    """
    texts = (separator + template).split("%")
    floats: list[Array] = []
    integers: list[Array] = []
    steps = [(_LITERAL, 0, 0)]
    widest = sum(len(text.encode()) for text in texts)
    literals = len(texts)
    for column in columns:
        values = column.index if isinstance(column, Words) else column
        for field in values.T if values.ndim == 2 else [values]:
            if isinstance(column, Words):
                steps.append((_WORD, len(integers), len(texts)))
                texts += column.table
                widest += max((len(word.encode()) for word in column.table), default=0)
            elif field.dtype.kind == "f":
                steps.append((_FLOAT, len(floats), 0))
            else:
                steps.append((_UNSIGNED if field.dtype.kind == "u" else _SIGNED, len(integers), 0))
            (floats if field.dtype.kind == "f" else integers).append(field)
            widest += _WIDEST
            steps.append((_LITERAL, 0, len(steps) // 2))
    if len(steps) != 2 * literals - 1:
        raise ValueError(f"{template!r} does not have one % for each of {len(steps) // 2} values")
    count = len((floats or integers)[0])
    encoded = [text.encode() for text in texts]
    out = np.empty(count * widest, np.uint8)
    length = _format(
        np.array(steps, np.int64),
        _side_by_side(floats, count, np.float32),
        _side_by_side(integers, count, np.int64),
        np.frombuffer(b"".join(encoded), np.uint8),
        np.cumsum([0, *map(len, encoded)], dtype=np.int64),
        out,
    )
    return out[:length]


def _side_by_side(fields: list[Array], count: int, dtype: type) -> Array:
    table: Array = np.empty((len(fields), count), dtype)
    for row, field in zip(table, fields, strict=True):
        row[:] = field
    return table


def write_rows(
    stream: BinaryIO,
    template: str,
    rows: range,
    columns: Callable[[slice], Sequence[Column]],
    separator: str = "",
    progress: Progress = silent,
) -> None:
    """Write `format_rows` of `columns(part)` for each part of `rows`, with `separator` only between rows."""

    def make(part: slice) -> Buffer:
        text = format_rows(template, columns(part), separator)
        return text[len(separator) if part.start == rows.start else 0 :].data

    stream.writelines(blocks(make, rows, progress, _BLOCK))


def numbers(values: Sequence[float] | Array) -> str:
    """A few floats as text, with commas between them."""
    return format_rows("%", [np.ravel(values).astype(np.float32)], ", ")[2:].tobytes().decode()


@inline
def _put_digits(out: U8, at: int, value: np.uint64, places: int) -> int:
    """Write `value` with a point before its last `places` digits, if any. Returns where the text ends."""
    ten = np.uint64(10)
    digits, rest = 1, value // ten
    while rest:
        digits, rest = digits + 1, rest // ten
    digits = max(digits, places + 1)
    end = at + digits + (1 if places else 0)
    here = end
    for n in range(digits):
        if places and n == places:
            here -= 1
            out[here] = _POINT
        here -= 1
        out[here] = np.uint8(value % ten) + _ZERO
        value //= ten
    return end


@inline
def _put_float(out: U8, at: int, value: np.float32) -> int:
    if np.signbit(value):
        out[at] = _MINUS
        at += 1
    size = np.float64(abs(value))
    if size == 0:
        out[at] = _ZERO
        return at + 1
    power = 0
    while power > -46 and size < _TENS[_ONE + power]:
        power -= 1
    while power < 38 and size >= _TENS[_ONE + power + 1]:
        power += 1
    # Nine significant digits always identify a float32. Fewer often do, and are kinder to read.
    places, whole = 0, 0.0
    for places in range(6 - power, 9 - power):
        whole = np.rint(size * _TENS[_ONE + places])
        if np.float32(whole / _TENS[_ONE + places]) == abs(value):
            break
    digits = np.uint64(whole)
    plain = -6 < power < 7
    while digits % np.uint64(10) == 0 and (places > 0 or not plain):
        digits //= np.uint64(10)
        places -= 1
    at = _put_digits(out, at, digits, places if plain else 0)
    if not plain:
        out[at] = _E
        out[at + 1] = _MINUS
        at = _put_digits(out, at + (2 if places > 0 else 1), np.uint64(abs(places)), 0)
    return at


@kernel
def _format(steps: I64, floats: F32, integers: I64, texts: U8, starts: I64, out: U8) -> int:
    """Run the steps (kind, field, first text) for each column of the two tables. Returns the text's length."""
    at = 0
    for row in range(floats.shape[1]):
        for step in range(len(steps)):
            kind, field, text = steps[step, 0], steps[step, 1], steps[step, 2]
            if kind == _FLOAT:
                at = _put_float(out, at, floats[field, row])
            elif kind == _SIGNED or kind == _UNSIGNED:  # noqa: SIM109
                value = integers[field, row]
                if kind == _SIGNED and value < 0:
                    out[at] = _MINUS
                    at, value = at + 1, -value
                at = _put_digits(out, at, np.uint64(value), 0)
            else:
                if kind == _WORD:
                    text += integers[field, row]
                for letter in range(starts[text], starts[text + 1]):
                    out[at] = texts[letter]
                    at += 1
    return at
