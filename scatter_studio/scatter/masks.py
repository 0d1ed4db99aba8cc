"""Images that presets lay over the terrain."""

from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

import numpy as np

from scatter_studio.arrays import F32, Array
from scatter_studio.errors import ScatterError
from scatter_studio.files import file_hash
from scatter_studio.scatter.presets import CHANNELS


@dataclass(frozen=True, eq=False)
class Mask:
    """A mask as it was when it was read, so that a world stays whole when the file changes."""

    path: str
    hash: str
    pixels: Array
    _channels: dict[str, F32] = field(default_factory=dict)

    @staticmethod
    def load(path: str) -> Mask:
        """A mask as its file is now."""
        return _read(path, _hash(path, _stamp(Path(path))))

    def is_outdated(self) -> bool:
        stamp = _stamp(Path(self.path))
        return stamp is not None and _hash(self.path, stamp) != self.hash

    def channel(self, name: str) -> F32:
        """(rows, columns) from 0 to 1."""
        if name not in self._channels:
            count = self.pixels.shape[2]
            if name == "alpha" and count not in (2, 4):
                raise ScatterError(
                    f"{self.path}: has no alpha channel. Set maskChannel to red, green or blue."
                )
            values = self.pixels[:, :, -1 if name == "alpha" else CHANNELS.index(name) if count > 2 else 0]
            full = np.iinfo(values.dtype).max if values.dtype.kind in "iu" else 1
            self._channels[name] = np.nan_to_num(
                values.astype(np.float32, order="C") / np.float32(full)
            ).clip(0, 1)
        return self._channels[name]


@lru_cache(maxsize=64)
def _hash(path: str, stamp: object) -> str:
    return file_hash(Path(path))


@lru_cache(maxsize=8)  # Every hover asks again.
def _read(path: str, content: str) -> Mask:
    from scatter_studio.images import read_image  # Slow to import, and most presets have no mask.

    return Mask(path, content, read_image(Path(path)))


def _stamp(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size
