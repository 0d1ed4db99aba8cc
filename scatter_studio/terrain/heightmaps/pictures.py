"""Heightmaps in PNG, EXR and other picture formats."""

from pathlib import Path

from scatter_studio.arrays import Array
from scatter_studio.images import open_image
from scatter_studio.terrain.heightmaps.grid import Grid
from scatter_studio.terrain.limits import check_shape


def open_picture(path: Path) -> Grid:
    """Read a picture's header. Alpha is left out."""
    with open_image(path) as image:
        (rows, columns, channels), dtype = image.shape, image.dtype
    check_shape(str(path), rows, columns)
    channels = 3 if channels >= 3 else 1

    def read() -> Array:
        with open_image(path) as image:
            return image.read(channels)

    return Grid((rows, columns, channels), dtype, read)
