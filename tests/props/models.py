"""Small glTF files, built by the tests."""

import base64
import io
import json
import struct

import numpy as np
from PIL import Image

COMPONENTS = {"int8": 5120, "uint8": 5121, "int16": 5122, "uint16": 5123, "uint32": 5125, "float32": 5126}
TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}

# A wedge with no symmetry, wound outward. Its volume is 1.
WEDGE = np.array([[0, 0, 0], [1, 0, 0], [0, 2, 0], [0, 0, 3]], np.float32)
WEDGE_FACES = np.array([[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]], np.uint16)
QUAD = np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]], np.float32)
QUAD_FACES = np.array([[0, 1, 2], [0, 2, 3]], np.uint16)
QUAD_UVS = np.array([[0, 1], [1, 1], [1, 0], [0, 0]], np.float32)
PIXELS = np.array([[[255, 0, 0, 255], [0, 255, 0, 255]], [[0, 0, 255, 255], [200, 100, 50, 0]]], np.uint8)


def image_bytes(pixels=PIXELS, format="PNG"):
    stream = io.BytesIO()
    Image.fromarray(pixels).save(stream, format, lossless=True, exact=True)
    return stream.getvalue()


def corners(prop, lod=0):
    """(m, 3, 3): the corners of every triangle."""
    return np.concatenate([part.positions_at(lod)[part.lods[lod]] for part in prop.parts]).astype(float)


def volume(prop):
    """Signed, so that it tells the winding."""
    return np.linalg.det(corners(prop)).sum() / 6


def area(prop):
    a, b, c = corners(prop).transpose(1, 0, 2)
    return np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2


class Gltf:
    def __init__(self):
        self.json = {"asset": {"version": "2.0"}, "scenes": [{"nodes": []}]}
        self.binary = b""

    def add(self, kind, item):
        self.json.setdefault(kind, []).append(item)
        return len(self.json[kind]) - 1

    def view(self, data, **fields):
        span = {"buffer": 0, "byteOffset": len(self.binary), "byteLength": len(data)}
        self.binary += data + bytes(-len(data) % 4)
        return self.add("bufferViews", span | fields)

    def accessor(self, values, stored=True, **fields):
        values = values.reshape(len(values), -1)
        described = {
            "componentType": COMPONENTS[values.dtype.name],
            "count": len(values),
            "type": TYPES[values.shape[1]],
        }
        if stored:
            described["bufferView"] = self.view(values.tobytes())
        return self.add("accessors", described | fields)

    def primitive(self, positions=WEDGE, faces=WEDGE_FACES, **fields):
        """Upper-case fields are attributes: arrays, or the numbers of accessors."""

        def number(values):
            return values if isinstance(values, int) else self.accessor(values)

        attributes = {key: number(fields.pop(key)) for key in list(fields) if key.isupper()}
        if faces is not None:
            fields["indices"] = number(faces if isinstance(faces, int) else faces.ravel())
        return {"attributes": {"POSITION": number(positions), **attributes}, **fields}

    def mesh(self, *arguments, name="", **fields):
        return self.add("meshes", {"name": name, "primitives": [self.primitive(*arguments, **fields)]})

    def node(self, root=True, **fields):
        index = self.add("nodes", fields)
        if root:
            self.json["scenes"][0]["nodes"].append(index)
        return index

    def texture(self, image=None, **fields):
        """`image` is a URI, or bytes to embed."""
        image = image or image_bytes()
        source = self.add(
            "images", {"uri": image} if isinstance(image, str) else {"bufferView": self.view(image)}
        )
        return self.add("textures", {"source": source, **fields})

    def material(self, use=None, colour=None, **fields):
        return self.add(
            "materials",
            {"pbrMetallicRoughness": {"baseColorTexture": use, "baseColorFactor": colour}, **fields},
        )

    def save(self, path, uri=None):
        """As a .glb, or as a .gltf whose buffer is embedded unless it is given a URI."""
        path.parent.mkdir(parents=True, exist_ok=True)
        buffer = {"byteLength": len(self.binary)}
        if path.suffix.lower() == ".gltf":
            buffer["uri"] = (
                uri or "data:application/gltf-buffer;base64," + base64.b64encode(self.binary).decode()
            )
        text = json.dumps(self.json | {"buffers": [buffer, *self.json.get("buffers", [])]}).encode()
        if path.suffix.lower() == ".glb":
            text += b" " * (-len(text) % 4)
            chunks = (
                struct.pack("<I4s", len(text), b"JSON")
                + text
                + struct.pack("<I4s", len(self.binary), b"BIN")
                + self.binary
            )
            text = struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks
        path.write_bytes(text)
        return path


def single(*arguments, **fields):
    """A file with one mesh: the wedge, unless another is given."""
    file = Gltf()
    file.node(mesh=file.mesh(*arguments, **fields))
    return file


def textured(image=None, use=None, **material):
    """A unit square with a texture."""
    file = Gltf()
    index = file.material({"index": file.texture(image), **(use or {})}, **material)
    file.node(mesh=file.mesh(QUAD, QUAD_FACES, TEXCOORD_0=QUAD_UVS, TEXCOORD_1=QUAD_UVS / 2, material=index))
    return file


def ball(rings=24, radius=1.0):
    """The positions, faces and normals of a lumpy sphere."""
    down, around = np.meshgrid(
        np.linspace(0, np.pi, rings + 1), np.linspace(0, 2 * np.pi, 2 * rings + 1), indexing="ij"
    )
    normals = np.stack(
        [np.sin(down) * np.cos(around), np.cos(down), np.sin(down) * np.sin(around)], -1
    ).reshape(-1, 3)
    positions = normals * radius * (1 + 0.1 * np.sin(4 * normals[:, :1]) * np.cos(3 * normals[:, 2:]))
    a = np.arange(len(normals)).reshape(down.shape)[:-1, :-1].ravel()
    b = a + down.shape[1]
    faces = np.concatenate([np.stack([a, a + 1, b], 1), np.stack([a + 1, b + 1, b], 1)])
    return positions.astype(np.float32), faces.astype(np.uint32), normals.astype(np.float32)


def crown(cards=600, seed=1):
    """The positions, faces and UVs of square leaf cards in a ball."""
    random = np.random.default_rng(seed)
    turns = np.linalg.qr(random.normal(size=(cards, 3, 3)))[0]
    centres = random.normal(size=(cards, 1, 3))
    centres *= 2 * random.random((cards, 1, 1)) ** (1 / 3) / np.linalg.norm(centres, axis=2, keepdims=True)
    positions = (QUAD - (0.5, 0.5, 0)) * 0.6 @ turns + centres + (0, 4, 0)
    faces = QUAD_FACES + 4 * np.arange(cards)[:, None, None]
    return (
        positions.reshape(-1, 3).astype(np.float32),
        faces.reshape(-1, 3).astype(np.uint32),
        np.tile(QUAD_UVS, (cards, 1)),
    )


def tree(cards=600, rings=12):
    """A trunk and a crown of cut-out leaves, as two parts."""
    file = Gltf()
    positions, faces, normals = ball(rings)
    trunk = file.primitive(
        positions * np.float32([0.3, 2, 0.3]) + np.float32([0, 2, 0]), faces, NORMAL=normals
    )
    positions, faces, uvs = crown(cards)
    material = file.material({"index": file.texture()}, alphaMode="MASK", doubleSided=True)
    leaves = file.primitive(positions, faces, TEXCOORD_0=uvs, material=material)
    file.node(mesh=file.add("meshes", {"primitives": [trunk, leaves]}))
    return file


def with_draco():
    """The wedge in Draco, with quantised positions, UVs and colours."""
    import DracoPy

    file = Gltf()
    uvs = np.array([[0, 0], [65535, 0], [0, 65535], [13107, 13107]], np.uint16)
    colours = np.array([[255, 0, 0], [0, 255, 0], [0, 0, 255], [51, 51, 51]], np.uint8)
    data = DracoPy.encode(
        WEDGE * 100,
        WEDGE_FACES,
        quantization_bits=20,
        preserve_order=True,
        generic_attributes={7: uvs, 9: colours},
    )
    position = DracoPy.decode(data).get_attribute_by_type(DracoPy.AttributeType.POSITION)["unique_id"]
    draco = {
        "bufferView": file.view(data),
        "attributes": {"POSITION": position, "TEXCOORD_0": 7, "COLOR_0": 9},
    }
    mesh = file.mesh(
        file.accessor(WEDGE, stored=False),
        file.accessor(WEDGE_FACES.ravel(), stored=False),
        TEXCOORD_0=file.accessor(uvs, stored=False, normalized=True),
        COLOR_0=file.accessor(colours, stored=False, normalized=True),
        extensions={"KHR_draco_mesh_compression": draco},
    )
    file.node(mesh=mesh, scale=[0.01] * 3)
    file.json["extensionsRequired"] = ["KHR_draco_mesh_compression"]
    return file


def with_meshopt(extension="EXT_meshopt_compression", index_mode="TRIANGLES"):
    """The wedge in meshopt, with filtered positions, normals (0.6, 0, 0.8) and colours (1, 0.2, 0.2, 1)."""

    from meshoptimizer import encode_index_buffer, encode_index_sequence, encode_vertex_buffer

    file = Gltf()

    def packed(data, count, stride, like, normalized=False, **fields):
        file.view(data)
        span = (
            file.json["bufferViews"].pop()
            | {"count": count, "byteStride": stride, "mode": "ATTRIBUTES"}
            | fields
        )
        view = {
            "buffer": 1,
            "byteLength": count * stride,
            "byteStride": stride,
            "extensions": {extension: span},
        }
        return file.accessor(
            like, stored=False, bufferView=file.add("bufferViews", view), normalized=normalized
        )

    def attribute(rows, like, **fields):
        stride = rows[0].nbytes
        return packed(
            encode_vertex_buffer(rows.view(np.float32), len(rows), stride), len(rows), stride, like, **fields
        )

    indices = WEDGE_FACES.ravel().astype(np.uint32)
    encoded = (encode_index_sequence if index_mode == "INDICES" else encode_index_buffer)(indices, 12, 4)
    exponential = (WEDGE * 4).astype(np.int32) | (-2 << 24)
    octahedral = np.tile(np.int8([54, 0, 127, 0]), (4, 1))
    ycocg = np.tile(np.int16([102, 102, -51, 255]).astype(np.uint8), (4, 1))
    mesh = file.mesh(
        attribute(exponential, WEDGE, filter="EXPONENTIAL"),
        packed(encoded, 12, 2, WEDGE_FACES.ravel(), mode=index_mode),
        NORMAL=attribute(octahedral, octahedral[:, :3], filter="OCTAHEDRAL", normalized=True),
        COLOR_0=attribute(ycocg, ycocg, filter="COLOR", normalized=True),
    )
    file.node(mesh=mesh)
    file.json |= {"extensionsRequired": [extension], "buffers": [{"byteLength": 999}]}
    return file
