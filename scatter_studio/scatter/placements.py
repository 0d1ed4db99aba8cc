"""Placed props as parallel arrays: what scripts, exporters and the viewport read."""

import hashlib
import json
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Self

import numpy as np

from scatter_studio.arrays import F32, I32, U64, Array, Bools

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
        """SHA-256 over id, category, position, rotation, scale and tint, whatever the order of the rows."""
        used = np.bincount(self.category_index, minlength=len(self.categories))
        names = sorted(name for name, n in zip(self.categories, used, strict=True) if n)
        codes = np.searchsorted(names, self.categories).astype("<i4")[self.category_index]
        order = np.argsort(self.id)
        digest = hashlib.sha256(json.dumps(names).encode())
        for column in (self.id, codes, self.position, self.rotation, self.scale, self.tint):
            digest.update(column.take(order, axis=0))
        return digest.hexdigest()
