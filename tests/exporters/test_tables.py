import json

import numpy as np
import pytest

import scatter_studio as ss
from tests.exporters.worlds import (
    AWKWARD_CATEGORY,
    AWKWARD_LAYER,
    AWKWARD_PROP,
    by_id,
    floats,
    lopsided_terrain,
    read_csv,
)


def test_a_csv_gives_back_every_number_exactly(world, tmp_path):
    [path] = ss.export(world, tmp_path / "world.CSV")
    assert path.read_text().startswith("id,layer,category,prop,x,y,z,qx,qy,qz,qw,scale,r,g,b\n")
    rows = read_csv(path)
    p = by_id(world.placements, [row["id"] for row in rows])
    expected = np.column_stack([p.position, p.rotation, p.scale, p.tint])
    assert floats(rows, *"xyz", "qx", "qy", "qz", "qw", "scale", *"rgb").tobytes() == expected.tobytes()
    assert [row["prop"] for row in rows] == p.prop.tolist()
    assert {row["layer"] for row in rows} == {"Default", f"'{AWKWARD_LAYER}"}
    assert {row["category"] for row in rows} == {"tree", "grass", f"'{AWKWARD_CATEGORY}"}


def test_json_keeps_ids_as_strings_and_names_as_they_are(world, tmp_path):
    data = json.loads(ss.export(world, tmp_path / "world.json")[0].read_text())
    rows = data["instances"]
    assert all(isinstance(row["id"], str) for row in rows)
    p = by_id(world.placements, [row["id"] for row in rows])
    for name in ("position", "rotation", "scale", "tint"):
        assert np.array_equal(np.array([row[name] for row in rows], np.float32), getattr(p, name))
    for name in ("layer", "category", "prop"):
        assert [row[name] for row in rows] == getattr(p, name).tolist()
    assert data["count"] == len(p)
    assert AWKWARD_PROP in data["props"]


def test_an_npz_holds_the_placements_arrays_without_pickles(world, tmp_path):
    with np.load(ss.export(world, tmp_path / "world.npz")[0], allow_pickle=False) as data:
        p = by_id(world.placements, data["id"])
        for name in ("id", "position", "rotation", "scale", "tint"):
            assert data[name].dtype == getattr(p, name).dtype
            assert np.array_equal(data[name], getattr(p, name))
        for name, table in (("layer", "layers"), ("category", "categories"), ("prop", "props")):
            assert np.array_equal(data[table][data[f"{name}_index"]], getattr(p, name))


def test_a_world_of_many_blocks_comes_back_whole(tmp_path):
    session = ss.Session(terrain=lopsided_terrain(None))
    session.fill({"name": "Lawn", "densityPerM2": 5, "picks": [{"category": "grass"}, {"category": "fern"}]})
    assert session.count > 140_000
    with np.load(ss.export(session, tmp_path / "lawn.npz")[0]) as data:
        assert np.array_equal(by_id(session.placements, data["id"]).position, data["position"])


def test_only_the_chosen_layers_and_their_names_are_written(world, tmp_path):
    data = json.loads(ss.export(world, tmp_path / "stones.json", layers=[AWKWARD_LAYER])[0].read_text())
    assert (data["layers"], data["categories"]) == ([AWKWARD_LAYER], [AWKWARD_CATEGORY])
    assert len(data["instances"]) == np.sum(world.placements.layer == AWKWARD_LAYER)


def test_an_unknown_layer_gets_a_suggestion(world, tmp_path):
    with pytest.raises(ss.ScatterError, match='Did you mean "Default"'):
        ss.export(world, tmp_path / "world.csv", layers="defualt")
    assert not list(tmp_path.iterdir())
