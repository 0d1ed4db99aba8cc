"""Reading and writing pictures at their own depth, through OpenImageIO."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import OpenImageIO as oiio

from scatter_studio.arrays import Array
from scatter_studio.errors import ScatterError
from scatter_studio.files import atomic_write, read_bytes

MAX_SIDE = 16_385
"""The most pixels along a side of a picture that is read."""

_TYPES = ("uint8", "int8", "uint16", "int16", "uint32", "int32")
# OpenImageIO gives noise and no error for TIFFs in LERC or Zstandard, and for tiles of doubles.
_MISREAD = (34887, 50000)
_FIX = "Export it again as a PNG, JPEG, TIFF, WebP or EXR."


@dataclass(frozen=True)
class ImageReader:
    """An open picture whose header has been read."""

    name: str
    shape: tuple[int, int, int]
    """Rows, columns and channels."""
    dtype: np.dtype[Any]
    """The file's own integer type, or float32."""
    format: str
    """OpenImageIO's name for it, such as "png" or "tiff"."""
    _input: Any

    def read(self, channels: int = 4) -> Array:
        """The first channels of every pixel, as (rows, columns, channels). Alpha is straight; row 0 is the top."""
        channels = min(channels, self.shape[2])
        kind = "float" if self.dtype.kind == "f" else self.dtype.name
        pixels = self._input.read_image(0, 0, 0, channels, kind)
        cause = _cause(self._input)
        if pixels is None or "Premature end" in cause:  # Half a JPEG comes back with a grey end.
            raise ScatterError(f"{self.name}: is damaged or cut short ({cause}). {_FIX}")
        return np.asarray(pixels).reshape(*self.shape[:2], channels)


def _cause(source: Any) -> str:
    """The first line of the library's last error, which asking for it also clears."""
    try:
        return str(source.geterror()).strip().partition("\n")[0][:120]
    except UnicodeDecodeError:  # It quotes bytes from the file.
        return "unreadable header"


@contextmanager
def open_image(path: Path, name: str | None = None) -> Iterator[ImageReader]:
    """Open a picture, whatever its suffix says. One that is too large is refused before any pixel is read."""
    name = name or str(path)
    try:
        path.open("rb").close()
    except OSError as error:
        raise ScatterError(f"{name}: cannot be read: {error.strerror}. Check the path.") from error
    config = oiio.ImageSpec()
    config.attribute("oiio:UnassociatedAlpha", 1)
    source = oiio.ImageInput.open(str(path), config)
    if source is None:
        _cause(oiio)
        raise ScatterError(f"{name}: is not a picture, or is damaged or empty. {_FIX}")
    try:
        spec = source.spec()
        sides_fit = 0 < spec.width <= MAX_SIDE and 0 < spec.height <= MAX_SIDE
        if not sides_fit or spec.depth != 1 or spec.deep or not 0 < spec.nchannels <= 16:
            raise ScatterError(
                f"{name}: has {spec.width:,} x {spec.height:,} pixels of {spec.nchannels} channels. Save it as "
                f"a flat picture of at most {MAX_SIDE:,} pixels a side and 16 channels."
            )
        if spec.getattribute("tiff:Compression") in _MISREAD or (
            spec.tile_width and str(spec.format) == "double"
        ):
            raise ScatterError(
                f"{name}: is a kind of TIFF that cannot be read as a picture. Save it as a PNG."
            )
        kind = {"uint": "uint32", "int": "int32"}.get(str(spec.format), str(spec.format))
        dtype = np.dtype(kind if kind in _TYPES else "float32")
        shape = (spec.height, spec.width, spec.nchannels)
        yield ImageReader(name, shape, dtype, source.format_name(), source)
    finally:
        _cause(source)
        source.close()


def read_image(path: Path) -> Array:
    """A picture as (rows, columns, channels), in its own integer type or as float32."""
    with open_image(path) as image:
        return image.read()


def decode_image(data: bytes, name: str) -> Array:
    """The same for a picture in memory. `name` is what an error calls it."""
    # The Python binding reads only files. It tries the other formats when the suffix is wrong.
    with TemporaryDirectory() as folder:
        path = Path(folder, "picture.png")
        path.write_bytes(data)
        with open_image(path, name) as image:
            return image.read()


def _encode(pixels: Array, target: Path) -> bytes:
    pixels = np.ascontiguousarray(np.atleast_3d(pixels))
    rows, columns, channels = pixels.shape
    spec = oiio.ImageSpec(
        columns, rows, channels, {"float32": "float"}.get(pixels.dtype.name, pixels.dtype.name)
    )
    spec.attribute("oiio:UnassociatedAlpha", 1)
    spec.attribute("DateTime", "2000:01:01 00:00:00")  # Else the time of day makes equal pictures differ.
    with TemporaryDirectory() as folder:
        path = Path(folder, f"picture{target.suffix.lower()}")
        output = oiio.ImageOutput.create(str(path)) if target.suffix else None
        if output is None:
            _cause(oiio)
            raise ScatterError(f"{target}: is not the name of a picture. End it in .png or .jpg.")
        if not (output.open(str(path), spec) and output.write_image(pixels) and output.close()):
            raise ScatterError(f"{target}: cannot be written ({_cause(output)}). Try a .png.")
        return read_bytes(path)


def encode_png(pixels: Array) -> bytes:
    """A PNG file's bytes for uint8 or uint16 pixels: (rows, columns), or (rows, columns, 1 to 4)."""
    return _encode(pixels, Path("picture.png"))


def write_image(path: Path, pixels: Array) -> None:
    """Write pixels atomically, in the format that the suffix names."""
    data = _encode(pixels, path)
    with atomic_write(path) as stream:
        stream.write(data)
