"""Placed props as parallel arrays: what scripts, exporters and the viewport read."""

import hashlib
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Self

import numpy as np

from scatter_studio.arrays import F32, I32, I64, U32, U64, Array, Bools, constant
from scatter_studio.jit import in_parallel, kernel
from scatter_studio.streams import scramble, stream_key

CHUNK = 32.0
"""The side of a chunk in metres. Chunk (i, j) holds the props with floor(x / 32) = i and floor(z / 32) = j."""


@dataclass(frozen=True, eq=False)
class Placements:
    """A copy of some placed props, which later edits leave alone. Index it with a mask to take a part."""

    id: U64
    """(n,) Unique in the world."""
    position: F32
    """(n, 3) Metres, Y up."""
    rotation: F32
    """(n, 4) Unit quaternions, xyzw."""
    scale: F32
    """(n,) Uniform and positive."""
    tint: F32
    """(n, 3) Multiplies the linear colour; from 0 to 1."""
    pinned: Bools
    """(n,) Placed or edited by hand."""
    event: I32
    """(n,) The id of the event that placed it."""
    category_index: I32
    """(n,) Into `categories`."""
    prop_index: I32
    """(n,) Into `props`."""
    layer_index: I32
    """(n,) Into `layers`."""
    categories: tuple[str, ...]
    """The three name tables may hold names that no placement uses."""
    props: tuple[str, ...]
    """Ids for `Catalog.prop`."""
    layers: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.id)

    def __getitem__(self, rows: Array | slice) -> Self:
        columns = ((field.name, getattr(self, field.name)) for field in fields(self))
        return replace(self, **{name: data[rows] for name, data in columns if isinstance(data, np.ndarray)})  # type: ignore[arg-type]

    @cached_property
    def category(self) -> Array:
        """(n,) Each one's category, as text."""
        return np.array(self.categories, str)[self.category_index]

    @cached_property
    def prop(self) -> Array:
        """(n,) Each one's model, as its id in the catalog."""
        return np.array(self.props, str)[self.prop_index]

    @cached_property
    def layer(self) -> Array:
        """(n,) Each one's layer, as its name."""
        return np.array(self.layers, str)[self.layer_index]

    def digest(self) -> str:
        """A hash of id, category, position, rotation, scale and tint, whatever the order of the rows."""
        names = np.array([stream_key("category", name) for name in self.categories], np.int64)
        floats = (self.position, self.rotation, self.scale, self.tint)
        columns: list[Array] = [
            constant(self.id).view(np.int64),
            constant(self.category_index, np.int32),
            *(constant(f).view(np.uint32) for f in floats),
        ]
        sums = [np.zeros(2, np.int64)]
        in_parallel(
            lambda a, b: sums.append(_hash_sums(names, *(c[a:b] for c in columns))), len(self), 1 << 17
        )
        return hashlib.sha256(np.append(np.sum(sums, axis=0), len(self)).astype("<i8")).hexdigest()


@kernel
def _hash_sums(
    names: I64, ids: I64, category: I32, position: U32, rotation: U32, scale: U32, tint: U32
) -> I64:
    """The sums, modulo 2^64, of two hashes of each row. Sums need no sorting, which would cost more than a replay."""
    sums = np.zeros(2, np.uint64)
    for n in range(len(ids)):
        halves = (
            (position[n, 0], position[n, 1]),
            (position[n, 2], scale[n]),
            (rotation[n, 0], rotation[n, 1]),
            (rotation[n, 2], rotation[n, 3]),
            (tint[n, 0], tint[n, 1]),
            (tint[n, 2], np.uint32(0)),
        )
        first, second = scramble(ids[n]) ^ names[category[n]], scramble(~ids[n]) ^ names[category[n]]
        for low, high in halves:
            word = np.int64(high) << 32 | np.int64(low)
            first, second = scramble(first) ^ word, scramble(second) ^ word
        sums[0] += np.uint64(scramble(first))
        sums[1] += np.uint64(scramble(second))
    return sums.view(np.int64)
