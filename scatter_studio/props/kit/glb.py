"""Writes a mesh as a one-part binary glTF file."""

import numpy as np
import pygltflib as gltf

from scatter_studio.props.kit.mesh import Mesh


def encode(mesh: Mesh, name: str, double_sided: bool) -> bytes:
    """A `.glb` with one indexed primitive, linear vertex colours and a matt, non-metallic material."""
    # Rounding hides the last bits, in which processors differ, and lets more corners share a vertex.
    corners = np.concatenate([mesh.corners, mesh.normals, mesh.colours.clip(0, 1)], axis=2).round(4) + 0.0
    vertices, indices = np.unique(corners.reshape(-1, 9), axis=0, return_inverse=True)
    positions = vertices[:, :3].astype("<f4")
    colours = np.column_stack([vertices[:, 6:], np.ones(len(vertices))])
    blocks = [
        positions.tobytes(),
        vertices[:, 3:6].astype("<f4").tobytes(),
        (colours * 65535).round().astype("<u2").tobytes(),
        indices.astype("<u4").tobytes(),
    ]
    starts = np.cumsum([0, *map(len, blocks)]).tolist()
    targets = [gltf.ARRAY_BUFFER] * 3 + [gltf.ELEMENT_ARRAY_BUFFER]
    count, low, high = len(vertices), positions.min(axis=0).tolist(), positions.max(axis=0).tolist()
    primitive = gltf.Primitive(
        attributes=gltf.Attributes(POSITION=0, NORMAL=1, COLOR_0=2), indices=3, material=0
    )
    matt = gltf.PbrMetallicRoughness(metallicFactor=0.0, roughnessFactor=0.95)
    document = gltf.GLTF2(
        asset=gltf.Asset(generator="Scatter Studio"),
        scene=0,
        scenes=[gltf.Scene(nodes=[0])],
        nodes=[gltf.Node(name=name, mesh=0)],
        meshes=[gltf.Mesh(name=name, primitives=[primitive])],
        materials=[gltf.Material(name=name, pbrMetallicRoughness=matt, doubleSided=double_sided)],
        accessors=[
            gltf.Accessor(
                bufferView=0, componentType=gltf.FLOAT, count=count, type=gltf.VEC3, min=low, max=high
            ),
            gltf.Accessor(bufferView=1, componentType=gltf.FLOAT, count=count, type=gltf.VEC3),
            gltf.Accessor(
                bufferView=2, componentType=gltf.UNSIGNED_SHORT, count=count, type=gltf.VEC4, normalized=True
            ),
            gltf.Accessor(
                bufferView=3, componentType=gltf.UNSIGNED_INT, count=indices.size, type=gltf.SCALAR
            ),
        ],
        bufferViews=[
            gltf.BufferView(buffer=0, byteOffset=start, byteLength=len(block), target=target)
            for start, block, target in zip(starts, blocks, targets, strict=False)
        ],
        buffers=[gltf.Buffer(byteLength=starts[-1])],
    )
    document.set_binary_blob(b"".join(blocks))
    return b"".join(document.save_to_bytes())
