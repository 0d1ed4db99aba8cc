"""Assembles a glTF file whose binary data is streamed, not held."""

import json
import struct
from collections import defaultdict
from collections.abc import Buffer, Callable, Iterable
from typing import Any, BinaryIO

import numpy as np

from scatter_studio.arrays import Array
from scatter_studio.errors import ScatterError
from scatter_studio.exporters.meshes import Mesh, Surface
from scatter_studio.props import Material, Texture

type Json = dict[str, Any]

FLOAT = 5126
_COMPONENTS = {"float32": FLOAT, "uint16": 5123, "uint32": 5125}
_VERTICES, _INDICES = 34962, 34963
_WRAPS = {"repeat": 10497, "clamp": 33071, "mirror": 33648}
_LINEAR, _MIPMAPPED = 9729, 9987
_LARGEST_GLB = 2**32 - 1


def compact(data: object) -> str:
    return json.dumps(data, separators=(",", ":"), allow_nan=False)


class Document:
    """Each material, sampler and image is stored once.

    Images go into the buffer, unless `link` stores them elsewhere and returns their URIs.
    """

    def __init__(self, link: Callable[[Texture], str] | None = None) -> None:
        self.root: Json = {"asset": {"version": "2.0", "generator": "Scatter Studio"}}
        self.more_nodes: Callable[[BinaryIO], None] | None = None
        """Writes nodes that are too many for objects, each after a comma. They follow those added."""
        self.size = 0
        """Of the buffer, in bytes."""
        self._link = link
        self._lists: defaultdict[str, list[Json]] = defaultdict(list)
        self._pieces: list[Iterable[Buffer]] = []
        self._known: dict[object, int] = {}

    def add(self, kind: str, item: Json) -> int:
        """Append to a top-level list such as "nodes", and return the index."""
        self._lists[kind].append(item)
        return len(self._lists[kind]) - 1

    def _once(self, kind: str, key: object, make: Callable[[], Json]) -> int:
        if (kind, key) not in self._known:
            self._known[kind, key] = self.add(kind, make())
        return self._known[kind, key]

    def view(self, size: int, pieces: Iterable[Buffer], **more: int) -> int:
        """A buffer view of `size` bytes. `pieces` is read only when the buffer is written."""
        index = self.add("bufferViews", {"buffer": 0, "byteOffset": self.size, "byteLength": size, **more})
        self._pieces += [pieces, [bytes(-size % 4)]]
        self.size += size + -size % 4
        return index

    def _accessor(self, values: Array, target: int, **more: object) -> int:
        accessor = {
            "bufferView": self.view(values.nbytes, [np.ascontiguousarray(values).data], target=target),
            "componentType": _COMPONENTS[values.dtype.name],
            "count": len(values),
            "type": f"VEC{values.shape[1]}" if values.ndim == 2 else "SCALAR",
        }
        return self.add("accessors", accessor | more)

    def mesh(self, mesh: Mesh) -> int:
        return self.add(
            "meshes", {"name": mesh.name, "primitives": list(map(self._primitive, mesh.surfaces))}
        )

    def _primitive(self, surface: Surface) -> Json:
        points = surface.positions
        attributes = {
            "POSITION": self._accessor(
                points, _VERTICES, min=points.min(axis=0).tolist(), max=points.max(axis=0).tolist()
            ),
            "NORMAL": self._accessor(surface.normals, _VERTICES),
        }
        if surface.uvs is not None:
            attributes["TEXCOORD_0"] = self._accessor(surface.uvs, _VERTICES)
        if (colours := surface.colours) is not None:
            opaque = (colours[:, 3] == 1).all()
            attributes["COLOR_0"] = self._accessor(colours[:, :3] if opaque else colours, _VERTICES)
        indices = surface.triangles.ravel().astype(
            np.uint16 if len(points) < 65535 else np.uint32, copy=False
        )
        return {
            "attributes": attributes,
            "indices": self._accessor(indices, _INDICES),
            "material": self._once("materials", surface.material, lambda: self._material(surface.material)),
        }

    def _material(self, material: Material) -> Json:
        colour = np.clip(material.colour, 0, 1).tolist()
        pbr: Json = {"baseColorFactor": colour, "metallicFactor": 0, "roughnessFactor": 0.9}
        if texture := material.texture:
            wrap_s, wrap_t = (_WRAPS[wrap] for wrap in material.wrap)
            sampler = {"magFilter": _LINEAR, "minFilter": _MIPMAPPED, "wrapS": wrap_s, "wrapT": wrap_t}
            pair = {
                "sampler": self._once("samplers", material.wrap, lambda: sampler),
                "source": self._once("images", texture.key, lambda: self._image(texture)),
            }
            pbr["baseColorTexture"] = {"index": self._once("textures", tuple(pair.values()), lambda: pair)}
        made: Json = {"name": material.name or "Material", "pbrMetallicRoughness": pbr}
        if material.blend:
            made["alphaMode"] = "BLEND"
        elif material.alpha_cutoff is not None:
            made |= {"alphaMode": "MASK", "alphaCutoff": material.alpha_cutoff}
        return made | {"doubleSided": material.double_sided}

    def _image(self, texture: Texture) -> Json:
        if self._link:
            return {"uri": self._link(texture)}
        return {"mimeType": texture.mime, "bufferView": self.view(len(texture.data), [texture.data])}

    def scene(self, nodes: list[int]) -> None:
        """Make the one scene from these root nodes."""
        self.root["scene"] = self.add("scenes", {"nodes": nodes} if nodes else {})

    def write_json(self, stream: BinaryIO, buffer_uri: str | None = None) -> None:
        top = self.root | {kind: items for kind, items in self._lists.items() if kind != "nodes"}
        if self.size:
            top["buffers"] = [{"byteLength": self.size} | ({"uri": buffer_uri} if buffer_uri else {})]
        stream.write(compact(top).removesuffix("}").encode())
        if nodes := self._lists.get("nodes"):
            stream.write(f',"nodes":{compact(nodes).removesuffix("]")}'.encode())
            if self.more_nodes:
                self.more_nodes(stream)
            stream.write(b"]")
        stream.write(b"}")

    def write_buffer(self, stream: BinaryIO) -> None:
        for pieces in self._pieces:
            stream.writelines(pieces)

    def write_glb(self, stream: BinaryIO) -> None:
        """To a new file, whose headers are filled in once the JSON's length is known."""
        stream.write(bytes(20))
        self.write_json(stream)
        stream.write(b" " * (-stream.tell() % 4))
        json_size = stream.tell() - 20
        total = stream.tell() + (8 + self.size if self.size else 0)
        if total > _LARGEST_GLB:
            raise ScatterError(
                f"This export would be {total / 1e9:.1f} GB, and a .glb holds at most 4 GiB. "
                "Export fewer layers at a time, or use .gltf."
            )
        stream.seek(0)
        stream.write(struct.pack("<4sIII4s", b"glTF", 2, total, json_size, b"JSON"))
        stream.seek(20 + json_size)
        if self.size:
            stream.write(struct.pack("<I4s", self.size, b"BIN"))
            self.write_buffer(stream)
