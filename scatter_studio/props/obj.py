"""Reads Wavefront OBJ files. Their materials are in `mtl`."""

import re
from array import array
from dataclasses import dataclass, field
from io import StringIO

import numpy as np

from scatter_studio.arrays import Array
from scatter_studio.props import limits, meshopt
from scatter_studio.props.mtl import Library
from scatter_studio.props.polygons import triangulate
from scatter_studio.props.sources import Sources
from scatter_studio.props.surfaces import EVERY_LEVEL, Surface, is_collider, levels_in
from scatter_studio.props.textures import to_linear

_WHITE = ["1", "1", "1"]


@dataclass
class _Faces:
    """The polygons of one material at one of the artist's LODs."""

    corners: array[int] = field(default_factory=lambda: array("q"))
    """The position, UV and normal of each corner, counted from 1; 0 where there is none."""
    sizes: array[int] = field(default_factory=lambda: array("q"))


class _Parser:
    """Takes a file's statements one by one."""

    def __init__(self, sources: Sources) -> None:
        self.sources, self.library = sources, Library(sources)
        self.vertices, self.uvs, self.normals = array("d"), array("d"), array("d")
        self.faces: dict[tuple[str, range], _Faces] = {}
        self._material = self._object = ""
        self._levels, self._drawn = EVERY_LEVEL, True
        self._triangles = 0

    def take(self, line: str) -> None:
        """Raises ValueError or IndexError on a malformed statement."""
        keyword, *words = line.partition(" #")[0].split() or [""]
        if keyword == "v":
            x, y, z, r, g, b = words[:6] if len(words) >= 6 else words[:3] + _WHITE
            self.vertices.extend((float(x), float(y), float(z), float(r), float(g), float(b)))
        elif keyword == "vt":
            self.uvs.extend((float(words[0]), 1 - float(words[1]) if len(words) > 1 else 1))
        elif keyword == "vn":
            self.normals.extend((float(words[0]), float(words[1]), float(words[2])))
        elif keyword == "f":
            self._face(words)
        elif keyword in ("o", "g"):
            name = " ".join(words)
            self._object = name if keyword == "o" else self._object
            self._levels = levels_in(name) or levels_in(self._object) or EVERY_LEVEL
            self._drawn = not (is_collider(name) or is_collider(self._object))
        elif keyword == "usemtl":
            self._material = " ".join(words)
        elif keyword == "mtllib":
            self.library.add(line.strip()[len(keyword) :].strip())

    def _face(self, words: list[str]) -> None:
        if len(words) < 3:
            raise ValueError
        if not self._drawn:
            return
        self._triangles += len(words) - 2
        limits.within(self._triangles, limits.MAX_TRIANGLES, "or more triangles", self.sources.model)
        if (faces := self.faces.get((self._material, self._levels))) is None:
            faces = self.faces[self._material, self._levels] = _Faces()
        faces.sizes.append(len(words))
        for word in words:
            position, uv, normal, *_ = (word + "//").split("/")
            corner = [int(position), int(uv or 0), int(normal or 0)]
            if "-" in word:  # Counted back from the latest.
                counts = len(self.vertices) // 6, len(self.uvs) // 2, len(self.normals) // 3
                corner = [
                    n if n >= 0 else (n + count + 1 or -1) for n, count in zip(corner, counts, strict=True)
                ]
            faces.corners.extend(corner)


def read_obj(sources: Sources, data: bytes) -> list[Surface]:
    """One surface for each material and LOD. Points, lines and curves are left out."""
    text = re.sub(r"\\\r?\n", " ", data.decode("utf-8-sig", "replace"))
    parser = _Parser(sources)
    for number, line in enumerate(StringIO(text, newline=None), 1):
        try:
            parser.take(line)
        except (ValueError, IndexError, OverflowError) as error:
            raise sources.error(
                f"line {number}", f"{line.strip()[:60]!r} is cut short or not valid OBJ"
            ) from error
    limits.within(len(parser.vertices) // 6, limits.MAX_VERTICES, "vertices", sources.model)
    limits.within(len({name for name, _ in parser.faces}), limits.MAX_MATERIALS, "materials", sources.model)
    # Row 0 stands for "none", so that the file's own numbers index these.
    tables = [
        np.concatenate([np.zeros((1, width)), np.frombuffer(values).reshape(-1, width)])
        for values, width in [(parser.vertices, 6), (parser.uvs, 2), (parser.normals, 3)]
    ]
    return [_surface(parser, tables, name, levels) for name, levels in parser.faces]


def _surface(parser: _Parser, tables: list[Array], material: str, levels: range) -> Surface:
    faces = parser.faces[material, levels]
    corners = np.frombuffer(faces.corners, np.int64).reshape(-1, 3).copy()
    for column, (table, keyword) in enumerate(zip(tables, ("v", "vt", "vn"), strict=True)):
        if column and len(table) == 1:  # Some exporters number UVs and normals that they never write.
            corners[:, column] = 0
        used = corners[:, column]
        if len(wrong := used[(used < (0 if column else 1)) | (used >= len(table))]):
            problem = f'a face uses "{keyword}" number {wrong[0]}, but there are {len(table) - 1:,}'
            raise parser.sources.error("", problem)
    corners = corners[triangulate(tables[0][corners[:, 0], :3], np.frombuffer(faces.sizes, np.int64)).ravel()]
    # A corner without a normal gets a vertex of its own, and so its face's normal.
    apart = np.where(corners[:, 2] == 0, np.arange(len(corners)), -1)
    numbers, count = meshopt.equal_rows(np.column_stack([corners, apart]))
    unique = np.empty((count, 3), np.int64)
    unique[numbers] = corners
    vertices, uvs, normals = (table[unique[:, column]] for column, table in enumerate(tables))
    colours = vertices[:, 3:]
    if colours.max() > 2:  # Scanners write bytes.
        colours = np.where((colours == 1).all(axis=1, keepdims=True), 1, colours / 255)
    uvs = parser.library.mapped(material, uvs)
    triangles = numbers.reshape(-1, 3).astype(np.int64)
    return Surface(
        vertices[:, :3], triangles, parser.library.get(material), normals, uvs, to_linear(colours), levels
    )
