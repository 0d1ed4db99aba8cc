import json
import math
import subprocess
import sys
import threading
from pathlib import PurePath
from unittest.mock import Mock

import jsonschema
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from scatter_studio import Catalog, ScatterError
from scatter_studio.files import validate
from scatter_studio.props import STARTER_CATEGORIES, CatalogFile, Entry, Prop, loading
from scatter_studio.props.scanning import category_of
from scatter_studio.streams import stream_key
from tests.props.models import (
    image_bytes,
    single,
    textured,
    volume,
)

IDS = np.arange(30_000, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15)


def variants(**weights):
    entries = [
        Entry(id=name, category="x", file=f"{name}.glb", weight=weight) for name, weight in weights.items()
    ]
    return Catalog.starter().with_entries(entries)


def chosen(catalog, category="x", ids=IDS):
    index, names = catalog.choose([category], np.zeros(len(ids), np.int32), ids)
    return np.array(names)[index]


@pytest.fixture
def written(tmp_path):
    def written(*entries):
        (tmp_path / "catalog.json").write_text(json.dumps({"props": entries}))
        return Catalog.load(tmp_path / "catalog.json")

    return written


@pytest.mark.parametrize(
    ("path", "category"),
    [
        ("CommonTree_1.gltf", "tree"),
        ("Rock_Medium_1.gltf", "rock"),
        ("tree_pineTallA_detailed.glb", "pine"),
        ("Bush_Common_Flowers.gltf", "bush"),
        ("trees_B_large.gltf", "tree"),
        ("SM_ROCK01.GLB", "rock"),
        ("Street_Lamp_02.glb", "street_lamp"),
        ("Cactus (2).glb", "cactus"),
        ("042.glb", "042"),
        ("Cacti/Pine_1.glb", "cacti"),
        ("Trees/Pine_1.glb", "tree"),
        ("Nature/Bushes/Big/a.glb", "bush"),
        ("cactus/saguaro/scene.gltf", "cactus"),
        ("Models/GLTF format/tree_oak.glb", "tree"),
    ],
)
def test_categories_follow_from_folders_and_names(path, category):
    assert category_of(PurePath(path)) == category


def test_a_folder_lies_over_the_starter_kit_category_by_category(tmp_path):
    for name in ("Rocks/a.glb", "Rocks/a.gltf", "cacti/a.GLB", "._a.glb", ".git/b.glb", "__MACOSX/c.glb"):
        single().save(tmp_path / name)
    catalog = Catalog.load(tmp_path)
    assert {entry.id for entry in catalog.own} == {"Rocks/a", "Rocks/a.gltf", "cacti/a"}
    assert set(chosen(catalog, "ROCK")) == set(chosen(catalog, "rocks")) == {"Rocks/a", "Rocks/a.gltf"}
    assert catalog.variants("pine") == Catalog.starter().variants("pine")
    assert set(catalog.categories) == {*STARTER_CATEGORIES, "cacti"}
    assert not catalog.has("pines")


def test_an_id_that_the_starter_kit_has_too_hides_nothing(written):
    taken = Catalog.starter().variants("pine")[0].id
    catalog = written({"id": taken, "category": "cactus", "file": "a.glb"})
    assert len(set(catalog.ids)) == len(Catalog.starter().ids) + 1
    assert set(chosen(catalog, "cactus")) == {taken}


def test_the_choice_is_frozen():
    assert (
        "".join(chosen(variants(a=1, b=2, c=0.5), ids=IDS[:40])) == "cabcbbaccbbaabbbbbabbaaabbbabbbacbbabbbb"
    )


def test_the_choice_is_the_shortest_exponential_wait():
    def wait(name, weight, instance):
        bits = stream_key("model", name) ^ instance
        bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        bits = (bits ^ bits >> 27) * 0x94D049BB133111EB % 2**64
        return -math.log(((bits ^ bits >> 31) % 2**52 + 0.5) / 2**52) / weight

    weights = {"a": 1, "b": 2.5, "c": 0.3}
    expected = [min(weights, key=lambda name: wait(name, weights[name], i)) for i in IDS[:2000].tolist()]
    assert chosen(variants(**weights), ids=IDS[:2000]).tolist() == expected


def test_weights_share_out_the_instances():
    names = chosen(variants(a=1, b=3, c=0), ids=np.arange(30_000, dtype=np.uint64))
    assert (names == "a").mean() == pytest.approx(0.25, abs=0.01)
    assert "c" not in names
    assert set(chosen(variants(a=0, b=0))) == {"a", "b"}


def test_adding_a_model_changes_only_the_instances_that_take_it():
    before, after = chosen(variants(a=1, c=2)), chosen(variants(c=2, b=1, a=1))
    assert_array_equal(before != after, after == "b")


def test_an_unknown_category_gets_a_placeholder_that_names_the_nearest():
    catalog = variants(a=1)
    index, names = catalog.choose(["x", "Pyne"], np.int32([1, 0]), IDS[:2])
    assert names[: len(catalog.ids)] == catalog.ids
    assert catalog.prop(names[index[0]]).placeholder
    assert 'Did you mean "pine"' in catalog.problems[names[index[0]]]


def test_an_index_beyond_the_categories_is_an_error():
    with pytest.raises(ValueError, match="index into the categories"):
        variants(a=1).choose(["x"], np.int32([1]), IDS[:1])


def test_a_missing_model_is_a_placeholder_until_the_catalog_is_made_again(written, tmp_path):
    catalog = written({"category": "x", "file": "gone.glb"})
    assert catalog.prop("gone").placeholder
    assert volume(catalog.prop("gone")) > 0
    assert "gone.glb: there is no such file" in catalog.problems["gone"]
    single().save(tmp_path / "gone.glb")
    assert not catalog.with_entries(catalog.own).prop("gone").placeholder


@pytest.mark.parametrize(
    ("fix", "bounds"),
    [
        ({"units": "cm", "scale": 200}, [[0, 0, 0], [2, 4, 6]]),
        ({"up": "Z"}, [[0, 0, -2], [1, 3, 0]]),
        ({"up": "-y", "pivot": "base"}, [[0, 0, -3], [1, 2, 0]]),
        ({"pivot": "center"}, [[-0.5, -1, -1.5], [0.5, 1, 1.5]]),
        ({"up": "z", "pivot": [0, 0, 1], "scale": 2}, [[0, -2, -4], [2, 4, 0]]),
    ],
)
def test_the_catalog_fixes_units_up_axis_and_pivot(written, tmp_path, fix, bounds):
    single().save(tmp_path / "a.glb")
    assert_allclose(written({"category": "x", "file": "a.glb", **fix}).prop("a").bounds, bounds, atol=1e-6)


@pytest.mark.parametrize("up", ["x", "y", "z", "-x", "-y", "-z"])
def test_every_up_axis_turns_without_mirroring(written, tmp_path, up):
    axis = np.float32(np.eye(3)["xyz".index(up[-1])] * (-1 if "-" in up else 1))
    single(NORMAL=np.tile(axis, (4, 1))).save(tmp_path / "a.glb")
    prop = written({"category": "x", "file": "a.glb", "up": up}).prop("a")
    assert_array_equal(prop.parts[0].normals[0], [0, 1, 0])
    assert volume(prop) == pytest.approx(1)


def test_a_file_as_people_save_it_equals_a_clean_one(written, tmp_path):
    text = '\ufeff// Rocks\r\n{"props": [{"id": "a", "category": " Rock", "file": "big\\\\a.glb",},],}\r\n'
    (tmp_path / "MESSY.JSON").write_bytes(text.encode())
    clean = written({"id": "a", "category": "rock", "file": "big/a.glb"})
    assert Catalog.load(tmp_path / "MESSY.JSON").entries == clean.entries


@pytest.mark.parametrize(
    ("second", "message"),
    [
        ({}, 'both "a"'),
        ({"id": "b", "wieght": 1}, 'Did you mean "weight"'),
        ({"id": "b", "scale": 0}, r"props\[1\].scale"),
    ],
)
def test_a_bad_catalog_names_the_place(written, second, message):
    entry = {"category": "x", "file": "a.glb"}
    with pytest.raises(ScatterError, match=rf"catalog\.json.*{message}"):
        written(entry, entry | second)


def test_a_folder_without_models_or_a_wrong_path_is_refused(tmp_path):
    with pytest.raises(ScatterError, match="has no models"):
        Catalog.load(tmp_path)
    with pytest.raises(ScatterError, match="no such file or folder"):
        Catalog.load(tmp_path / "absent")


def test_the_schema_takes_an_entry_without_an_id():
    validator = jsonschema.Draft202012Validator(CatalogFile.model_json_schema())
    assert validator.is_valid({"props": [{"category": "x", "file": "a.glb", "pivot": [0, 1, 0]}]})
    assert not validator.is_valid({"props": [{"category": "x"}]})


def test_a_catalog_survives_being_embedded_in_a_session(tmp_path):
    textured("../../leaf.png").save(tmp_path / "pack/ferns/big/a.glb")
    (tmp_path / "pack/leaf.png").write_bytes(image_bytes())
    catalog = Catalog.load(tmp_path / "pack")
    saved = catalog.to_file(tmp_path / "worlds").to_json()
    assert saved["props"][0]["file"] == "../pack/ferns/big/a.glb"
    reopened = Catalog.from_file(validate(CatalogFile, saved, "session"), tmp_path / "worlds")
    assert reopened.entries == catalog.entries
    assert reopened.prop("ferns/big/a").parts[0].material.texture


def test_adding_models_keeps_ids_unique_and_loaded_props(tmp_path):
    first, second = (single().save(tmp_path / folder / "rock.glb") for folder in "ab")
    catalog = Catalog.load(first)
    prop = catalog.prop("rock")
    edited = catalog.with_entries([*catalog.entries, *Catalog.scan(first), *Catalog.scan(second)])
    assert [entry.id for entry in edited.own] == ["rock", "rock-2"]
    assert edited.prop("rock") is prop
    assert edited.source is None


def test_changing_a_starter_model_keeps_its_siblings():
    starter = Catalog.starter()
    first = starter.variants("pine")[0]
    edited = starter.with_entries(
        e.model_copy(update={"weight": 5}) if e is first else e for e in starter.entries
    )
    assert edited.ids == starter.ids
    assert {entry.category for entry in edited.own} == {"pine"}


def test_a_click_joins_the_background_load_and_overtakes_the_queue(tmp_path, monkeypatch):
    for n in range(5):
        single().save(tmp_path / f"rock_{n}.glb")
    started, release, loads, load_entry = threading.Event(), threading.Event(), [], loading.load_entry

    def held(entry):
        loads.append(entry.id)
        if threading.current_thread() is not threading.main_thread():
            started.set()
            assert release.wait(30)
        return load_entry(entry)

    monkeypatch.setattr(loading, "load_entry", held)
    catalog = Catalog.load(tmp_path)
    for entry in catalog.variants("rock"):
        catalog.request(entry.id)
    assert started.wait(30)
    assert catalog.prop("rock_4").triangles == 4
    assert not catalog.request("rock_0").done()
    release.set()
    assert all(catalog.prop(entry.id) is catalog.request(entry.id).result() for entry in catalog.own)
    assert sorted(loads) == [f"rock_{n}" for n in range(5)]


def python(code):
    return subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True, timeout=100
    ).stdout


def test_choosing_imports_no_reader():
    code = """import sys, numpy as np, scatter_studio as ss
ss.Catalog.starter().choose(["pine"], np.zeros(1, np.int32), np.zeros(1, np.uint64))
print(*sys.modules)"""
    assert not {"trimesh", "pygltflib", "DracoPy", "OpenImageIO", "meshoptimizer"} & set(python(code).split())


def test_background_work_does_not_keep_the_process_alive():
    code = """import threading
from scatter_studio.props.jobs import Job
for _ in range(5): Job(threading.Event().wait).start()
print("done")"""
    assert python(code) == "done\n"


def test_a_load_that_ctrl_c_interrupted_is_done_again(monkeypatch):
    catalog, prop = Catalog.starter().with_entries([Entry(category="rock", file="a.glb")]), Prop("a", ())
    monkeypatch.setattr(loading, "load_entry", Mock(side_effect=[KeyboardInterrupt, prop]))
    with pytest.raises(KeyboardInterrupt):
        catalog.prop("a")
    assert catalog.request("a").exception(30) is None
    assert catalog.prop("a") is prop
