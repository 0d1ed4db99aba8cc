"""The colours and captions that explain why nothing grows somewhere."""

import numpy as np

from scatter_studio.arrays import F32, U8, Array
from scatter_studio.scatter import REASONS

SUITABLE = "#43e97b"

_LEGEND = {
    "existing": ("#6f7885", "already painted"),
    "water": ("#3b9cff", "water"),
    "slope": ("#ff4d4d", "slope"),
    "altitude": ("#b46bff", "altitude"),
    "slopeEdge": ("#ff9f94", "near the slope limit"),
    "altitudeEdge": ("#dcbcff", "near the altitude limit"),
    "biome": ("#ff9a2e", "biome"),
    "mask": ("#ff5fc8", "mask"),
    "clump": ("#d9c58c", "between clumps"),
    "curvature": ("#27d6d0", "curvature"),
    "sun": ("#fff04d", "sun"),
    "near": ("#8aa2ff", "nothing near"),
    "away": ("#b5743c", "too near"),
    "spacing": ("#ffffff", "spacing"),
}
LEGEND = tuple(_LEGEND[reason] for reason in REASONS)
"""The colour and the caption of each reason, in the order of `REASONS`."""

_BYTES = np.array([list(bytes.fromhex(colour[1:])) for colour in (*dict(LEGEND), SUITABLE)], np.uint8)
REASON_COLOURS = np.c_[_BYTES[:-1] / 255, np.full(len(REASONS), 0.9)].astype(np.float32)
"""(reasons, 4) sRGB and alpha, from 0 to 1."""


def suitability_image(share: F32, reason: Array) -> tuple[U8, list[int]]:
    """A (rows, columns, 4) picture, and the reasons that show in it.

    It is green where a preset takes, the stronger the more of its picks do, and else the colour of the rule to blame.
    """
    blocked = reason < len(REASONS)
    alpha = np.where(blocked, 150, np.where(share > 0, 50 + 130 * share, 0)).astype(np.uint8)
    used = np.flatnonzero(np.bincount(reason[blocked])).tolist()
    return np.dstack([_BYTES[np.minimum(reason, len(REASONS))], alpha]), used
