"""Baked LODs, kept on disk under a hash of all that they depend on. Losing the cache only costs time."""

import hashlib
import zlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from scatter_studio import folders
from scatter_studio.errors import ScatterError
from scatter_studio.files import atomic_write
from scatter_studio.props.model import Part


def with_lods(parts: Sequence[Part], authored: int) -> tuple[Part, ...]:
    """Parts with all three LODs, of which the artist made the first `authored`."""
    if authored == 3:
        return tuple(parts)
    path = folders.cache("lods") / f"{_key(parts, authored)}.bin"
    with suppress(OSError, ValueError):
        return _unpack(path.read_bytes(), parts)
    from scatter_studio.props.lods.bake import bake

    baked = bake(parts, authored)
    with suppress(ScatterError), atomic_write(path) as stream:
        stream.write(_pack(baked))
    return baked


@cache
def _recipe() -> bytes:
    """A hash of the code that bakes, so that a new release never meets an old one's results."""
    package = Path(__file__).parent
    sources = [*package.glob("*.py"), *package.glob("lods/*.py")]
    return hashlib.sha256(b"".join(file.read_bytes() for file in sorted(sources))).digest()


def _key(parts: Sequence[Part], authored: int) -> str:
    digest = hashlib.sha256(_recipe())
    for part in parts:
        material, arrays = (
            part.material,
            (part.positions, part.normals, part.uvs, part.colours, *part.lods[:authored]),
        )
        look = replace(material, name="", texture=None), material.texture and material.texture.key
        digest.update(repr((look, [len(values) for values in arrays])).encode())
        for values in arrays:
            digest.update(values.ravel().data)
    return digest.hexdigest()[:40]


def _pack(parts: Sequence[Part]) -> bytes:
    """A checksum, then for each part its two triangle counts, growths, centres and triangles, all of 4 bytes."""
    body = b"".join(
        values.tobytes()
        for part in parts
        for values in (
            np.array([len(part.lods[1]), len(part.lods[2])], np.uint32),
            np.array(part.growth, np.float32),
            part.centres,
            *part.lods[1:],
        )
    )
    return zlib.crc32(body).to_bytes(4) + body


def _unpack(data: bytes, parts: Sequence[Part]) -> tuple[Part, ...]:
    """Raises ValueError if the data is damaged."""
    if len(data) <= 4 or zlib.crc32(memoryview(data)[4:]).to_bytes(4) != data[:4]:
        raise ValueError
    words, baked = np.frombuffer(data, np.uint32, offset=4).copy(), []
    for part in parts:
        one, two = words[:2].tolist()
        ends = np.cumsum([2, 3, part.positions.size, 3 * one, 3 * two])
        _, growth, centres, first, second, words = np.split(words, ends)
        lods = (part.lods[0], first.reshape(one, 3), second.reshape(two, 3))
        points = centres.view(np.float32).reshape(-1, 3)
        baked.append(replace(part, lods=lods, centres=points, growth=tuple(growth.view(np.float32).tolist())))
    return tuple(baked)
