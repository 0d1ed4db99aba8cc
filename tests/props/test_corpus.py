"""Real models, against what independent readers measured in them."""

import json
import os
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

from scatter_studio import Catalog, Prop, ScatterError
from tests.props.models import area, volume
from tests.props.sides import coverage_ratios, mean_colour

FOLDER = os.environ.get("SCATTER_STUDIO_CORPUS")
EXPECTED = json.loads(Path(FOLDER, "expected.json").read_bytes())["models"] if FOLDER else {}
HEAVY = [name for name, facts in EXPECTED.items() if name.startswith("props/") and facts["triangles"] > 500]


@pytest.mark.parametrize("name", EXPECTED)
def test_a_model_loads_as_measured(corpus, name):
    facts = EXPECTED[name]
    if not facts["triangles"]:
        with pytest.raises(ScatterError, match="has no triangles"):
            Prop.load(corpus / name)
        return
    prop = Prop.load(corpus / name)
    assert not prop.warnings
    if "KHR_node_visibility" in facts["extensions_required"]:  # The measurements count its hidden cubes.
        assert (prop.triangles, volume(prop)) == (24, pytest.approx(2))
        return
    size = np.subtract(facts["bbox_max"], facts["bbox_min"]).max()
    assert prop.triangles == facts["triangles"]
    assert_allclose(prop.bounds, [facts["bbox_min"], facts["bbox_max"]], atol=1e-5 * size)
    if "surface_area" in facts:
        assert area(prop) == pytest.approx(facts["surface_area"], rel=1e-4)
        assert volume(prop) == pytest.approx(facts["signed_volume"], abs=1e-5 * size**3)
        assert any(part.material.texture for part in prop.parts) == bool(facts["textured_primitives"])
        assert any(part.material.double_sided for part in prop.parts) == facts["double_sided"]


@pytest.mark.parametrize("name", HEAVY)
def test_lods_keep_their_coverage_and_colour_within_budget(corpus, name):
    prop = Prop.load(corpus / name)
    for lod, share in [(1, 0.6), (2, 0.25)]:
        assert prop.triangles_at(lod) <= share * prop.triangles
        assert_allclose(coverage_ratios(prop, lod), 1, atol=0.15)
        assert_allclose(mean_colour(prop, lod), mean_colour(prop, 0), atol=0.06)


@pytest.mark.parametrize("twin", ["kenney_nature_kit/tree_oak.glb", "kaykit_hexagon/tree_single_A.gltf"])
def test_an_obj_looks_like_its_gltf_twin(corpus, twin):
    path = corpus / "props" / twin
    obj = Prop.load(path.parent / "obj" / f"{path.stem}.obj")
    assert_allclose(mean_colour(obj, 0), mean_colour(Prop.load(path), 0), atol=0.01)


def test_a_pack_is_a_catalog_whose_trees_share_their_bark(corpus):
    catalog = Catalog.load(corpus / "props/quaternius_megakit")
    assert {e.category for e in catalog.own} == {
        "tree",
        "pine",
        "bush",
        "fern",
        "grass",
        "flower",
        "rock",
        "mushroom",
    }
    barks = {
        catalog.prop(name).parts[0].material.texture for name in ("CommonTree_1", "CommonTree_3", "Pine_1")
    }
    assert len(barks) == 1
