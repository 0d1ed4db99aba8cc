"""Real heightmaps, against values that other readers measured."""

import json

import numpy as np
import pytest

from scatter_studio import Terrain
from scatter_studio.images import read_image
from scatter_studio.terrain import inspect_heightmap

CORNERS = {"top_left": (0, 0), "top_right": (0, -1), "bottom_left": (-1, 0), "bottom_right": (-1, -1)}


def measured(corpus, masks):
    files = json.loads((corpus / "expected.json").read_text())["heightmaps"]
    chosen = {corpus / name: facts for name, facts in files.items() if ("/masks/" in name) == masks}
    assert chosen
    return chosen.items()


def test_every_heightmap_has_the_measured_values(corpus, subtests):
    for path, facts in measured(corpus, masks=False):
        with subtests.test(path.name):
            info, options, slack = inspect_heightmap(path), {}, 1e-3
            if info.needs_encoding:
                options, facts = {"encoding": "terrarium"}, facts | facts["decoded_metres"]
            elif info.needs_height_range:
                options = {"height_range": (0, np.iinfo(facts["dtype"]).max)}
                slack = 0.5 * (facts["dtype"] == "uint8")
            terrain = Terrain.load(path, **options)

            assert terrain.heights.shape == (info.rows, info.columns) == (facts["height"], facts["width"])
            assert np.isnan(terrain.heights).sum() == facts.get("nodata_cells", 0)
            ends = [np.ravel(facts.get(f"valid_{end}", facts[end]))[0] for end in ("min", "max")]
            assert terrain.height_range == pytest.approx(ends, abs=slack)
            for corner, index in CORNERS.items():
                value = np.ravel(facts["corners"][corner])[0]
                expected = np.nan if value == facts.get("nodata") else value
                assert terrain.heights[index] == pytest.approx(expected, abs=slack, nan_ok=True)
            if "cell_size" in facts:
                cell = np.divide(terrain.size, (info.columns - 1, info.rows - 1))
                in_degrees = facts["cell_size"][0] < 0.01  # Three arc seconds, at 40 degrees north.
                assert cell == pytest.approx((71.0, 92.5) if in_degrees else facts["cell_size"], rel=1e-3)


def test_every_mask_has_the_measured_pixels(corpus, subtests):
    for path, facts in measured(corpus, masks=True):
        with subtests.test(path.name):
            pixels = read_image(path)
            for corner, index in CORNERS.items():
                slack = path.suffix == ".dds"  # Decoders of block compression may round differently.
                assert np.abs(pixels[index] - np.ravel(facts["corners"][corner])).max() <= slack
