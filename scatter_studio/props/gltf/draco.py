"""Meshes compressed with Draco."""

from collections.abc import Iterator
from itertools import islice

import DracoPy
import numpy as np

from scatter_studio.arrays import Array
from scatter_studio.props import limits
from scatter_studio.props.sources import Sources

_HEADER = 11  # "DRACO", the version (2), the kind of geometry, the method, and flags (2).


def decode(data: bytes, sources: Sources, place: str) -> tuple[Array, dict[int, Array | None]]:
    """(m, 3) triangles, and the attributes by their ids."""
    damaged = sources.error(place, "its Draco data is damaged")
    if len(data) <= _HEADER or not data.startswith(b"DRACO") or data[7] != 1:
        raise damaged
    # Draco allocates whatever its header claims. Since version 2.2 the counts come first, unless metadata does.
    if data[5:7] >= b"\2\2" and not data[10] & 0x80:
        edgebreaker = data[8] == 1
        counts = [*islice(_varints(data[_HEADER + edgebreaker :][:20]), 2), 0, 0][:2]
        triangles, vertices = counts[::-1] if edgebreaker else counts
        limits.within(triangles, limits.MAX_TRIANGLES, "triangles", f"{sources.model}: {place}")
        limits.within(vertices, limits.MAX_VERTICES, "vertices", f"{sources.model}: {place}")
    try:
        mesh = DracoPy.decode(data)
        attributes = {attribute["unique_id"]: attribute["data"] for attribute in mesh.attributes}
        return np.asarray(mesh.faces, np.int64).reshape(-1, 3), attributes
    except (
        DracoPy.FileTypeException,
        AttributeError,
        TypeError,
        ValueError,
        MemoryError,
        RuntimeError,
    ) as error:
        raise damaged from error


def _varints(data: bytes) -> Iterator[int]:
    value = shift = 0
    for byte in data:
        value, shift = value | (byte & 0x7F) << shift, shift + 7
        if byte < 0x80:
            yield value
            value = shift = 0
