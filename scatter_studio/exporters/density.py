"""A grey picture for each category of how thickly it grows, for engines' own grass systems."""

from math import ceil

import numpy as np

from scatter_studio.arrays import I64
from scatter_studio.exporters import frames
from scatter_studio.exporters.heightmap import Landscape, Target, as_json
from scatter_studio.exporters.names import distinct, file_name
from scatter_studio.exporters.output import Output
from scatter_studio.exporters.world import World
from scatter_studio.images import encode_png
from scatter_studio.progress import Progress

PIXEL = 2.0
"""Metres to a pixel, unless that would take more than 2,048 of them."""

_ORIENTATIONS = {
    "plain": "The top row is north (-Z) and the left column west (-X). The picture covers the terrain.",
    "unity": "GetPixel(x, y) is detail cell (x, y) of the Unity terrain. The picture covers the terrain.",
    "unreal": "One pixel to each vertex of the landscape from the Unreal heightmap, as a paint layer has.",
}


def write(world: World, output: Output, progress: Progress, target: Target = "plain") -> None:
    """8-bit PNGs, and as the main file a JSON list of them that says what white means in each."""
    size = np.array(world.terrain.size)
    corner = -size / 2
    if target == "unreal":
        rows, columns = Landscape.around(world.terrain).shape
        pixel = np.array(world.terrain.spacing)
        corner -= pixel / 2
    else:
        columns, rows = (ceil(side / max(PIXEL, size.max() / 2048)) for side in size)
        if target == "unity":  # Its detail maps are square, whatever the terrain's shape.
            columns = rows = max(columns, rows)
        pixel = size / (columns, rows)

    # Sorted by category and pixel, so that only one picture's counts are held at a time.
    places = np.empty(len(world.rows), np.int64)
    for start in world.rows[:: 1 << 18]:
        part = slice(start, start + (1 << 18))
        i, j = ((world.position(part)[:, ::2] - corner) / pixel).astype(np.int64).T
        pixels = j.clip(0, rows - 1) * columns + i.clip(0, columns - 1)
        places[part] = world.category(part) * np.int64(rows * columns) + pixels
    places.sort()

    maps: dict[str, object] = {}
    categories = world.categories.table
    for n, (category, name) in enumerate(zip(categories, distinct(categories, file_name), strict=True)):
        first, last = np.searchsorted(places, [n * rows * columns, (n + 1) * rows * columns])
        counts: I64 = np.bincount(places[first:last] - n * rows * columns, minlength=rows * columns)
        most = int(counts.max())
        grey = np.ceil(np.arange(most + 1) * 255 / most).astype(np.uint8)[counts].reshape(rows, columns)
        file = f"{output.stem}_{name}.png"
        output.add(file, encode_png(frames.unity_texture(grey) if target == "unity" else grey))
        white = {"whiteIsCount": most, "whiteIsPerM2": most / float(pixel.prod())}
        maps[category] = {"file": file, "instances": int(last - first), **white}
        progress((n + 1) / len(categories))
    about = {"columns": columns, "rows": rows, "metresPerPixel": pixel.tolist()}
    output.stream.write(as_json({**about, "orientation": _ORIENTATIONS[target], "categories": maps}))
