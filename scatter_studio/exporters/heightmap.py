"""The terrain as 16-bit PNG or RAW, laid out for its target, with the figures to type into the import dialog."""

import json
from dataclasses import dataclass
from math import ceil
from typing import Literal

import numpy as np

from scatter_studio.arrays import F32
from scatter_studio.errors import ScatterError
from scatter_studio.exporters import frames
from scatter_studio.exporters.output import Output
from scatter_studio.images import encode_png
from scatter_studio.progress import Progress
from scatter_studio.terrain import Terrain

type Target = Literal["plain", "unity", "unreal"]

_FULL = 65535
_UNITY_SIDES = [2**n + 1 for n in range(5, 13)]
# Quads along a section, and sections along a component. A landscape has at most 32 components to a side.
_UNREAL_COMPONENTS = [(63, 1), (63, 2), (127, 1), (127, 2), (255, 1), (255, 2)]


@dataclass(frozen=True)
class Landscape:
    """The Unreal landscape that holds a terrain's samples with the least to spare."""

    quads: int
    sections: int
    components: tuple[int, int]
    """Along the rows and the columns."""

    @classmethod
    def around(cls, terrain: Terrain) -> Landscape:
        rows, columns = terrain.heights.shape
        layouts = [
            cls(
                quads, sections, (ceil((rows - 1) / quads / sections), ceil((columns - 1) / quads / sections))
            )
            for quads, sections in _UNREAL_COMPONENTS
        ]
        # Unreal itself stops at 8,191 quads to a side, unless the level uses World Partition.
        fitting = [layout for layout in layouts if max(layout.components) <= 32] or layouts[-1:]
        return min(fitting, key=lambda layout: layout.shape[0] * layout.shape[1])

    @property
    def shape(self) -> tuple[int, int]:
        rows, columns = (n * self.quads * self.sections + 1 for n in self.components)
        return rows, columns


def write(terrain: Terrain, output: Output, progress: Progress, target: Target = "plain") -> None:
    """A `.png`, or RAW under any other suffix. The figures go into a `.json` beside it."""
    suffix = output.main.suffix.lower()
    if suffix in (".exr", ".tif", ".tiff", ".jpg", ".jpeg", ".r32"):
        raise ScatterError(f"{output.main}: a heightmap is 16-bit PNG or RAW. End it in .png, .raw or .r16.")
    data, figures = encode(terrain, target, png=suffix == ".png")
    output.stream.write(data)
    output.add(f"{output.main.name}.json", figures)
    progress(1.0)


def encode(terrain: Terrain, target: Target, png: bool) -> tuple[bytes, bytes]:
    """The heightmap's file, and its figures as JSON. Holes are filled at the lowest height."""
    low, high = terrain.height_range
    span = high - low or 1.0
    heights, figures = {"plain": _plain, "unity": _unity, "unreal": _unreal}[target](terrain, low, span)
    samples = np.empty(heights.shape, "<u2")
    for start in range(0, len(heights), 256):
        band = (heights[start : start + 256].astype(np.float64) - low) * (_FULL / span)
        samples[start : start + 256] = np.rint(np.nan_to_num(band).clip(0, _FULL))
    about = {
        "columns": samples.shape[1],
        "rows": samples.shape[0],
        "samples": "16-bit grey PNG" if png else "unsigned 16-bit, little-endian (Windows), no header",
    }
    return encode_png(samples) if png else samples.tobytes(), as_json(about | figures)


def as_json(figures: dict[str, object]) -> bytes:
    """A line to a figure, for people to read."""
    lines = ",\n".join(f" {json.dumps(key)}: {json.dumps(value)}" for key, value in figures.items())
    return f"{{\n{lines}\n}}\n".encode()


def _plain(terrain: Terrain, low: float, span: float) -> tuple[F32, dict[str, object]]:
    return terrain.heights, {
        "orientation": "The first row is north (-Z), the first column west (-X). Outer samples lie on the edges.",
        "size": terrain.size,
        "spacing": terrain.spacing,
        "heightRange": [low, low + span],
        "northWestCorner": [-terrain.size[0] / 2, -terrain.size[1] / 2],
        "waterLevel": terrain.water_level,
    }


def _unity(terrain: Terrain, low: float, span: float) -> tuple[F32, dict[str, object]]:
    """Unity takes only squares of 2^n + 1, so any other grid is sampled again."""
    (width, depth), heights = terrain.size, terrain.heights
    side = next((side for side in _UNITY_SIDES if side >= max(heights.shape)), _UNITY_SIDES[-1])
    if heights.shape != (side, side):
        heights = np.empty((side, side), np.float32)
        across = np.linspace(-width / 2, width / 2, side)
        for row, z in zip(heights, np.linspace(-depth / 2, depth / 2, side), strict=True):
            row[:] = terrain.height(across, z)
    return frames.unity_raw(heights), {
        "Depth": "Bit 16",
        "Resolution": side,
        "Byte Order": "Windows",
        "Flip Vertically": False,
        "Terrain Size": [width, span * 65536 / _FULL, depth],  # Unity divides a sample by 65536.
        "Position": [-width / 2, low, -depth / 2],
        "waterLevel": terrain.water_level,
        "resampled": heights is not terrain.heights,
    }


def _unreal(terrain: Terrain, low: float, span: float) -> tuple[F32, dict[str, object]]:
    """Unreal takes whole components. The east and south edges are drawn out to fit, so no height changes."""
    landscape = Landscape.around(terrain)
    spare = [(0, wanted - have) for wanted, have in zip(landscape.shape, terrain.heights.shape, strict=True)]
    step = 100 * span / _FULL  # Centimetres to one unit of a sample. At a Z scale of 1 it is 1/128.
    (width, depth), (along_x, along_z) = terrain.size, terrain.spacing
    return np.pad(terrain.heights, spare, mode="edge"), {
        "Section Size": f"{landscape.quads}x{landscape.quads} Quads",
        "Sections Per Component": f"{landscape.sections}x{landscape.sections}",
        "Number of Components": landscape.components[::-1],
        "Scale": [100 * along_x, 100 * along_z, 128 * step],
        "Actor Location": [-50 * width, -50 * depth, 100 * low + 32768 * step],
        "waterLevelCm": None if terrain.water_level is None else 100 * terrain.water_level,
    }
