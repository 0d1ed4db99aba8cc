"""Bare arrays: RAW, R16 and R32 files, which have no header, and numpy's `.npy`."""

import math
from pathlib import Path
from tokenize import TokenError

import numpy as np

from scatter_studio.arrays import Array
from scatter_studio.errors import ScatterError
from scatter_studio.terrain.heightmaps.grid import Grid
from scatter_studio.terrain.limits import check_shape
from scatter_studio.terrain.source import RawType, TerrainSource

RAW_TYPES: dict[str, tuple[RawType, ...]] = {
    ".raw": ("uint16", "uint8", "float32"),
    ".r8": ("uint8",),
    ".r16": ("uint16",),
    ".r32": ("float32",),
}
"""The types that each suffix may mean."""


def _layout(path: Path, source: TerrainSource) -> tuple[RawType, int, int]:
    """The one type, and columns and rows, that fit the file's length."""
    length = path.stat().st_size
    kinds = (source.raw_type,) if source.raw_type else RAW_TYPES.get(path.suffix.lower(), RAW_TYPES[".raw"])
    fits = []
    for kind in kinds:
        width = np.dtype(kind).itemsize
        columns, rows = source.raw_size or (math.isqrt(length // width),) * 2
        if columns * rows * width == length:
            fits.append((kind, columns, rows))
    if len(fits) == 1:
        return fits[0]
    if fits:
        choices = " or ".join(f'{columns} x {rows} of "{kind}"' for kind, columns, rows in fits)
        raise ScatterError(f"{path}: could be {choices}. Give rawType, and rawSize if it is not square.")
    shape = "{} x {}".format(*source.raw_size) if source.raw_size else "a square of"
    raise ScatterError(
        f"{path}: its {length:,} bytes are not {shape} {' or '.join(kinds)} samples. "
        "Give rawSize as [columns, rows] and rawType, or export it again if it was cut short."
    )


def _roughness(samples: Array) -> float:
    """The mean step between neighbours as a share of the range: a third for noise, far less for land."""
    values = samples.astype(np.int64)
    return int(np.abs(np.diff(values, axis=1)).sum()) / (values.size * max(int(np.ptp(values)), 1))


def open_raw(path: Path, source: TerrainSource) -> Grid:
    """Work out a headerless file's layout from its suffix, its length and the options given."""
    kind, columns, rows = _layout(path, source)
    check_shape(str(path), rows, columns)
    dtype = np.dtype(kind).newbyteorder(">" if source.byte_order == "big" else "<")

    def read() -> Array:
        samples = np.fromfile(path, dtype).reshape(rows, columns, 1)
        if source.byte_order is None and dtype.itemsize == 2:
            some = samples[:: 1 + rows // 64]
            if _roughness(some) > max(0.1, 10 * _roughness(some.byteswap())) and columns >= 32:
                raise ScatterError(
                    f'{path}: is noise when read as little-endian, and land as big-endian. Set byteOrder to "big" '
                    '(or to "little" to have it as it is).'
                )
        return samples

    return Grid((rows, columns, 1), dtype, read)


def open_npy(path: Path) -> Grid:
    """Map a `.npy` file. It is never unpickled."""
    try:
        samples = np.lib.format.open_memmap(path, mode="r")
    except (ValueError, TypeError, OverflowError, SyntaxError, TokenError) as error:
        raise ScatterError(
            f"{path}: is damaged, or not an array of numbers. Write it with numpy.save."
        ) from error
    shape = samples.shape if samples.ndim == 2 else samples.squeeze().shape
    if len(shape) != 2 or samples.dtype.kind not in "iuf":
        raise ScatterError(
            f"{path}: holds {samples.dtype} in the shape {samples.shape}. Save numbers as (rows, columns)."
        )
    check_shape(str(path), *shape)
    return Grid((*shape, 1), samples.dtype, lambda: np.asarray(samples).reshape(*shape, 1))
