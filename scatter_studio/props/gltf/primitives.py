"""One glTF primitive as a surface in its mesh's own frame."""

from dataclasses import replace

import numpy as np

from scatter_studio.arrays import Array
from scatter_studio.props.gltf import schema
from scatter_studio.props.gltf.container import COMPONENTS, Container, normalised
from scatter_studio.props.gltf.materials import Materials, transformed
from scatter_studio.props.surfaces import Surface

_TRIANGLES, _STRIP, _FAN = 4, 5, 6


def triangle_count(file: Container, primitive: schema.Primitive) -> int:
    """How many triangles a primitive claims, before any of it is decoded."""
    position = primitive.attributes.get("POSITION")
    if primitive.mode < _TRIANGLES or position is None:
        return 0
    corners = file.accessor(position if primitive.indices is None else primitive.indices).count
    return corners // 3 if primitive.mode == _TRIANGLES else max(corners - 2, 0)


def read_primitive(file: Container, materials: Materials, primitive: schema.Primitive, place: str) -> Surface:
    """The primitive's triangles, and the vertices that they use."""
    data = _Attributes(file, primitive, place)
    positions = data.get("POSITION", 3)
    assert positions is not None  # Or it would have no triangles.
    triangles = data.triangles(len(positions))
    uvs = data.get("TEXCOORD_0", 2)
    if use := materials.texture_use(primitive.material):
        if (wanted := data.get(f"TEXCOORD_{use.tex_coord}", 2)) is not None:
            uvs = wanted
        elif use.tex_coord:
            problem = f"has no TEXCOORD_{use.tex_coord} for its texture, so TEXCOORD_0 stands in"
            file.sources.warnings.append(str(file.sources.error(place, problem)))
    colours = data.get("COLOR_0", 3, 4)
    colours = None if colours is None else normalised(colours)
    material = materials.get(primitive.material)
    surface = Surface(positions, triangles, material, data.get("NORMAL", 3), uvs, colours).compact()
    return replace(surface, uvs=transformed(surface.uvs, use)) if use and surface.uvs is not None else surface


class _Attributes:
    """A primitive's vertex data, from its accessors or out of Draco."""

    def __init__(self, file: Container, primitive: schema.Primitive, place: str) -> None:
        self.file, self.place, self._primitive = file, place, primitive
        self._count: int | None = None
        self._faces: Array | None = None
        self._unpacked: dict[str, Array] = {}
        if primitive.draco:
            self._unpack(primitive.draco)

    def _unpack(self, draco: schema.Draco) -> None:
        from scatter_studio.props.gltf.draco import decode

        file = self.file
        self._faces, decoded = decode(file.view(draco.buffer_view).tobytes(), file.sources, self.place)
        for name, unique_id in draco.attributes.items():
            if (values := decoded.get(unique_id)) is None:
                raise file.sources.error(self.place, f"its Draco data has no {name}")
            file.reserve(values.nbytes, self.place)
            if (index := self._primitive.attributes.get(name)) is not None:
                accessor = file.accessor(index)
                # DracoPy hands some integer types over as floats or as unsigned; the accessor knows better.
                if (kind := np.dtype(COMPONENTS[accessor.component_type])).kind != "f":
                    values = values.astype(kind)
                values = normalised(values) if accessor.normalized else values
            self._unpacked[name] = values.reshape(len(values), -1) if len(values) else values

    def get(self, name: str, *widths: int) -> Array | None:
        """(n, width) values, with as many rows as the attributes read before."""
        if (values := self._unpacked.get(name)) is None:
            if (index := self._primitive.attributes.get(name)) is None:
                return None
            values = self.file.read(index, *widths)
        self._count = len(values) if self._count is None else self._count
        if values.shape not in [(self._count, width) for width in widths]:
            raise self.file.sources.error(
                self.place, f"its {name} does not match its {self._count:,} positions"
            )
        return values

    def triangles(self, vertices: int) -> Array:
        """(m, 3) indices, with strips and fans unrolled."""
        indices, mode = self._primitive.indices, int(self._primitive.mode)
        if self._faces is not None:
            corners, mode = self._faces.ravel(), _TRIANGLES
        else:
            corners = np.arange(vertices) if indices is None else self.file.read(indices, 1)[:, 0]
        if corners.dtype.kind == "f" or ((corners < 0) | (corners >= vertices)).any():
            raise self.file.sources.error(
                self.place, f"has indices that are not among its {vertices:,} vertices"
            )
        corners = corners.astype(np.int64)
        if mode == _TRIANGLES:
            return corners[: len(corners) // 3 * 3].reshape(-1, 3)
        k = np.arange(len(corners) - 2)
        order = [k, k + 1 + k % 2, k + 2 - k % 2] if mode == _STRIP else [k + 1, k + 2, 0 * k]
        return corners[np.stack(order, axis=1)]
