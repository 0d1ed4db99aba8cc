"""Base colour images, decoded once however many props share them."""

import hashlib
import threading
from functools import cached_property
from weakref import WeakValueDictionary

import numpy as np

from scatter_studio.arrays import U8, Array

_PNG, _JPEG = b"\x89PNG\r\n\x1a\n", b"\xff\xd8\xff"
_shared: WeakValueDictionary[str, Texture] = WeakValueDictionary()
_decoding = threading.Lock()


class Texture:
    """An image. There is one object for each content, for as long as any prop uses it."""

    def __init__(self, key: str, pixels: U8, data: bytes = b"") -> None:
        self.key = key
        """A hash of the content."""
        self.pixels = pixels
        """(height, width, 4) sRGB with straight alpha, top row first."""
        self._original = data if data.startswith((_PNG, _JPEG)) else None
        self.mime = "image/jpeg" if data.startswith(_JPEG) else "image/png"
        """The type of `data`."""

    @cached_property
    def data(self) -> bytes:
        """The image as a file that every engine reads: the artist's own PNG or JPEG, or else a new PNG."""
        from scatter_studio.images import encode_png

        return self._original or encode_png(self.pixels)

    @cached_property
    def alpha_range(self) -> tuple[float, float]:
        """The least and the greatest alpha, from 0 to 1."""
        alpha = self.pixels[..., 3]
        return int(alpha.min()) / 255, int(alpha.max()) / 255

    @staticmethod
    def decode(data: bytes, name: str) -> Texture:
        """The texture in an image file's bytes. `name` is for messages."""
        from scatter_studio.images import decode_image

        key = hashlib.sha256(data).hexdigest()
        with _decoding:
            if (texture := _shared.get(key)) is None:
                texture = _shared[key] = Texture(key, _rgba8(decode_image(data, name)), data)
        return texture

    @staticmethod
    def from_pixels(pixels: U8) -> Texture:
        """The texture with these (height, width, 4) pixels."""
        digest = hashlib.sha256(repr(pixels.shape).encode())
        digest.update(np.ascontiguousarray(pixels).data)
        return _shared.setdefault(digest.hexdigest(), Texture(digest.hexdigest(), _rgba8(pixels)))


def to_linear(srgb: Array) -> Array:
    """sRGB values from 0 to 1, in linear light."""
    srgb = np.clip(srgb, 0, 1)
    return np.where(srgb <= 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4)


def _rgba8(image: Array) -> U8:
    """Grey or colour, with or without alpha and of any depth, as read-only 8-bit RGBA."""
    if image.dtype != np.uint8:
        full = 1 if image.dtype.kind == "f" else np.iinfo(image.dtype).max
        image = np.rint(np.nan_to_num(image.astype(np.float32) / full).clip(0, 1) * 255).astype(np.uint8)
    channels = image.shape[2]
    pixels = np.empty((*image.shape[:2], 4), np.uint8)
    for channel in range(3):
        pixels[..., channel] = image[..., channel if channels >= 3 else 0]
    pixels[..., 3] = 255 if channels in (1, 3) else image[..., min(channels - 1, 3)]
    pixels.flags.writeable = False
    return pixels
