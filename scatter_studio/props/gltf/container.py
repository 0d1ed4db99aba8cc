"""A glTF file's JSON and its bytes: buffers, buffer views and accessors, each checked against what is there."""

import base64
import json
import struct
from collections.abc import Sequence
from urllib.parse import unquote

import numpy as np

from scatter_studio.arrays import U8, Array
from scatter_studio.files import validate
from scatter_studio.props import limits, meshopt
from scatter_studio.props.gltf import schema
from scatter_studio.props.sources import Sources

COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5124: "<i4", 5125: "<u4", 5126: "<f4"}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT2": 4, "MAT3": 9, "MAT4": 16}
_AGAIN = "Download or export it again."


class Container:
    """An open glTF file. Buffers are read and decompressed when they are first needed."""

    def __init__(self, sources: Sources, data: bytes) -> None:
        self.sources = sources
        text, self._binary = self._chunks(data) if data.startswith(b"glTF") else (data, None)
        self.document = self._parse(text)
        self._buffers: dict[int, U8] = {}
        self._views: dict[int, U8] = {}
        self._accessors: dict[int, Array] = {}
        self._allocated = 0

    def item[T](self, items: Sequence[T], index: int, name: str) -> T:
        """`items[index]`, where `name` is what the file calls that list."""
        if index >= len(items):
            raise self.sources.error(f"{name}[{index}]", f"is used, but the file has {len(items)} {name}")
        return items[index]

    def _chunks(self, data: bytes) -> tuple[bytes, U8 | None]:
        if len(data) < 20:
            raise self.sources.error("", "is cut short inside its header", _AGAIN)
        version, length = struct.unpack_from("<II", data, 4)
        self._check_version(str(version))
        if length > len(data):
            raise self.sources.error(
                "", f"is cut short: it has {len(data):,} of its {length:,} bytes", _AGAIN
            )
        chunks: dict[bytes, U8] = {}
        start = 12
        while start + 8 <= length and len(chunks) < 2:
            size, kind = struct.unpack_from("<I4s", data, start)
            if start + 8 + size > len(data) or kind in chunks:
                raise self.sources.error(f"byte {start}", "has a damaged chunk", _AGAIN)
            chunks[kind] = np.frombuffer(data, np.uint8, size, start + 8)
            start += 8 + size
        if b"JSON" not in chunks:
            raise self.sources.error("", "has no JSON chunk", _AGAIN)
        return chunks[b"JSON"].tobytes().rstrip(b"\0"), chunks.get(b"BIN\0")

    def _check_version(self, version: str) -> None:
        if version.partition(".")[0] != "2":
            raise self.sources.error("", f"is glTF version {version:.20}", "Export it as glTF 2.0.")

    def _parse(self, text: bytes) -> schema.Document:
        try:
            data = json.loads(text.decode("utf-8-sig", "replace"), strict=False)
        except (ValueError, RecursionError) as error:
            place = f"line {error.lineno}" if isinstance(error, json.JSONDecodeError) else ""
            raise self.sources.error(place, "is cut short, damaged or not glTF", _AGAIN) from error
        header = validate(schema.Header, data, str(self.sources.model))
        self._check_version(header.version)
        if lacking := [name for name in header.extensions_required if name not in schema.SUPPORTED]:
            problem = f"needs {', '.join(lacking)}, which Scatter Studio does not read"
            raise self.sources.error("extensionsRequired", problem, "Export the model without that.")
        if isinstance(nodes := data.get("nodes"), list):
            limits.within(len(nodes), limits.MAX_NODES, "nodes", self.sources.model)
        return validate(schema.Document, data, str(self.sources.model))

    def embedded(self, uri: str, place: str) -> bytes | None:
        """The bytes of a data URI; None for any other URI."""
        if uri[:5].lower() != "data:":
            return None
        try:
            return base64.b64decode(unquote(uri.partition(",")[2]) + "==")
        except ValueError as error:
            raise self.sources.error(place, "its embedded data is damaged", _AGAIN) from error

    def _buffer(self, index: int) -> U8:
        if index not in self._buffers:
            uri, place = self.item(self.document.buffers, index, "buffers").uri, f"buffers[{index}]"
            if uri:
                if (data := self.embedded(uri, place)) is None:
                    data = self.sources.read(self.sources.find(place, unquote(uri), uri))
                self._buffers[index] = np.frombuffer(data, np.uint8)
            elif index == 0 and self._binary is not None:
                self._buffers[index] = self._binary
            else:
                raise self.sources.error(place, "has no data", _AGAIN)
        return self._buffers[index]

    def view(self, index: int) -> U8:
        """The bytes of a buffer view, decompressed."""
        if index not in self._views:
            view, place = self.item(self.document.buffer_views, index, "bufferViews"), f"bufferViews[{index}]"
            span = view.compressed or view
            buffer, end = self._buffer(span.buffer), span.byte_offset + span.byte_length
            if end > len(buffer):
                uri = self.document.buffers[span.buffer].uri or "data:"
                name = f"buffers[{span.buffer}]" if uri.startswith("data:") else f'"{uri}"'
                problem = f"ends at byte {end:,}, but {name} is cut short at {len(buffer):,}"
                raise self.sources.error(place, problem, _AGAIN)
            data = buffer[span.byte_offset : end]
            if packed := view.compressed:
                self.reserve(packed.count * packed.byte_stride, place)
                try:
                    data = meshopt.decode(data, packed.count, packed.byte_stride, packed.mode, packed.filter)
                except ValueError as error:
                    raise self.sources.error(place, f"meshopt: {error}", _AGAIN) from error
            self._views[index] = data
        return self._views[index]

    def reserve(self, size: int, place: str) -> None:
        """Count bytes that are about to be allocated, as a small file can ask for any amount."""
        self._allocated += size
        limits.within(
            self._allocated, limits.MAX_BYTES, "bytes once decoded", f"{self.sources.model}: {place}"
        )

    def accessor(self, index: int) -> schema.Accessor:
        """An accessor's description."""
        return self.item(self.document.accessors, index, "accessors")

    def read(self, index: int, *widths: int) -> Array:
        """An accessor's (count, width) values, where the width must be one of `widths`. Do not change them."""
        accessor, place = self.accessor(index), f"accessors[{index}]"
        if (width := WIDTHS[accessor.type]) not in widths:
            raise self.sources.error(place, f"is a {accessor.type}, which does not suit its use")
        if index not in self._accessors:
            limits.within(accessor.count, limits.MAX_VERTICES, "elements", f"{self.sources.model}: {place}")
            self.reserve(accessor.count * width * 4, place)
            kind = accessor.component_type
            if accessor.buffer_view is None:
                values = np.zeros((accessor.count, width), COMPONENTS[kind])
            else:
                values = self._rows(
                    accessor.buffer_view, accessor.byte_offset, kind, accessor.count, width, place
                )
            if sparse := accessor.sparse:
                at, new = sparse.indices, sparse.values
                rows = self._rows(at.buffer_view, at.byte_offset, at.component_type, sparse.count, 1, place)
                if (rows >= accessor.count).any():
                    raise self.sources.error(place, "has a sparse index beyond its count")
                values[rows[:, 0]] = self._rows(
                    new.buffer_view, new.byte_offset, kind, sparse.count, width, place
                )
            self._accessors[index] = normalised(values) if accessor.normalized else values
        return self._accessors[index]

    def _rows(self, view: int, offset: int, component: int, count: int, width: int, place: str) -> Array:
        data, kind = self.view(view), np.dtype(COMPONENTS[component])
        if count == 0:
            return np.zeros((0, width), kind)
        size = kind.itemsize * width
        stride = self.document.buffer_views[view].byte_stride or size
        if not size <= stride <= 65536 or offset + stride * (count - 1) + size > len(data):
            raise self.sources.error(place, f"does not fit in bufferViews[{view}]")
        return np.ndarray((count, width), kind, data, offset, (stride, kind.itemsize)).copy()


def normalised(values: Array) -> Array:
    """Integers as the fractions that they stand for."""
    if values.dtype.kind == "f":
        return values
    return np.asarray(np.maximum(values.astype(np.float32) / np.iinfo(values.dtype).max, -1))
