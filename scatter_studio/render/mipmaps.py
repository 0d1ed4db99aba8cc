"""Mipmaps in which cut-out leaves keep their coverage and their colour."""

import numpy as np
from PIL import Image

from scatter_studio.arrays import U8

LARGEST = 4096


def mipmaps(pixels: U8, cutoff: float | None = None) -> list[U8]:
    """Every level of (height, width, 4) pixels with straight alpha, down to 1 x 1.

    With a `cutoff` from 0 to 1, the same share of each level passes an alpha test at that value, and clear
    pixels take the colour of their neighbours, so that filtering leaves no dark fringe.
    """
    image = Image.fromarray(np.ascontiguousarray(pixels))
    if cutoff is None:
        image = image.convert("RGB")
    images = [image]
    while max(image.size) > 1:  # Pillow weighs colours by alpha.
        image = image.resize((max(image.width // 2, 1), max(image.height // 2, 1)), Image.Resampling.BOX)
        images.append(image)
    levels = [np.array(image.convert("RGBA")) for image in images if max(image.size) <= LARGEST]
    if cutoff is not None:
        _bleed(levels)
        threshold = max(round(cutoff * 255), 1)
        coverage = np.count_nonzero(pixels[..., 3] >= threshold) / pixels[..., 3].size
        for level in levels[1:]:
            keep_coverage(level[..., 3], threshold, coverage)
    return levels


def _bleed(levels: list[U8]) -> None:
    for fine, coarse in zip(levels[-2::-1], levels[:0:-1], strict=True):
        rows, columns = (np.arange(a) * b // a for a, b in zip(fine.shape[:2], coarse.shape, strict=False))
        below = coarse.take(rows, axis=0).take(columns, axis=1)
        np.copyto(fine[..., :3], below[..., :3], where=fine[..., 3:] < 4)


def keep_coverage(alpha: U8, threshold: int, coverage: float) -> None:
    """Scale alpha in place, so that as near as may be the share `coverage` of it reaches `threshold`."""
    if 0 < coverage < 1:
        reaching = np.bincount(alpha.ravel(), minlength=256)[::-1].cumsum()[::-1][1:]  # From 1 up.
        miss = np.abs(reaching - max(coverage * alpha.size, 1))
        best = np.flatnonzero(miss == miss.min()) + 1
        pivot = best[np.abs(best - threshold).argmin()]
        alpha[...] = np.minimum(alpha.astype(np.int32) * threshold // pivot, 255)
