"""Exports, as other people's programs read them. `scripts/check-readers` installs those and runs this."""

import json
import os
import shutil
import subprocess
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

import scatter_studio as ss
from tests.exporters.test_frames import UNITY
from tests.exporters.worlds import by_id, in_order, lopsided_world, matrices, matrices_of

HERE = Path(__file__).parent
READERS = Path(os.environ["SCATTER_STUDIO_READERS"])
BLENDER = np.array([[1, 0, 0, 0], [0, 0, -1, 0], [0, 1, 0, 0], [0, 0, 0, 1.0]])


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=600, **options)
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-4000:]
    return done


def node(script, *paths):
    return json.loads(run("node", shutil.copy(HERE / script, READERS), *paths).stdout)  # Beside its packages.


def usd(path):
    done = run(READERS / "python/bin/python", HERE / "read_usd.py", path)
    assert not done.stderr
    return json.loads(done.stdout)


def middle(*parts):
    """The mean of the triangles' corners, which moves if a model is mirrored, turned or scaled."""
    return np.concatenate([part.positions[part.lods[0].ravel()] for part in parts]).mean(axis=0, dtype=float)


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    return lopsided_world(tmp_path_factory.mktemp("models"))


@pytest.fixture(scope="module")
def megakit(corpus, tmp_path_factory):
    """Real models on a real heightmap, saved and opened again."""
    terrain = ss.Terrain.load(corpus / "heightmaps/aizuwakamatsu_regular.png", (1024, 1024), (0, 160))
    session = ss.Session("aizu", terrain, ss.Catalog.load(corpus / "props/quaternius_megakit"))
    session.paint("mixed-forest", [(-200, 40), (150, -90)], radius=18)
    session.paint("cliff-and-scree", [(-400, 300), (300, 380)], radius=15)
    path = tmp_path_factory.mktemp("megakit") / "aizu.scatter.json"
    session.save(path)
    return ss.Session.load(path)


@pytest.mark.parametrize("format", ["glb", "glb-nodes"])
@pytest.mark.parametrize("name", ["world", "megakit"])
def test_three_js_draws_every_part_of_every_prop_in_its_place(request, tmp_path, name, format):
    session = request.getfixturevalue(name)
    p, drawn = session.placements, Counter()
    ours, models = matrices_of(p), {prop: session.catalog.prop(prop) for prop in set(p.prop)}
    parts = node("read_three.mjs", ss.export(session, tmp_path / "world.glb", format=format)[0])
    for part in parts:
        found = np.reshape(part["matrices"], (-1, 4, 4))
        rows = [np.abs(p.position - matrix[:3, 3]).sum(axis=1).argmin() for matrix in found]
        np.testing.assert_allclose(found, ours[rows], rtol=1e-6, atol=2e-6)
        if format == "glb":
            np.testing.assert_array_equal(np.reshape(part["colours"], (-1, 3)), p.tint[rows])
        [prop] = set(p.prop[rows])
        [same] = [each for each in models[prop].parts if np.allclose(middle(each), part["middle"], atol=1e-6)]
        assert part["triangles"] == len(same.lods[0])
        assert part["textured"] == (same.material.texture is not None)
        assert part["alphaTest"] == (same.material.alpha_cutoff or 0)
        drawn.update(rows)
    assert [drawn[row] for row in range(len(p))] == [len(models[prop].parts) for prop in p.prop]
    assert any(part["textured"] and part["alphaTest"] for part in parts)
    assert not session.catalog.problems


@pytest.mark.parametrize("name", ["world", "megakit"])
def test_every_gltf_file_passes_the_khronos_validator(request, tmp_path, name):
    session = request.getfixturevalue(name)
    targets = {"a.glb": None, "b c.gltf": None, "d.glb": "glb-nodes", "e": "godot", "f": "unity"}
    files = [
        p for to, how in targets.items() for p in ss.export(session, tmp_path / to, format=how, terrain=True)
    ]
    assert node("validate.mjs", *(path for path in files if path.suffix in (".glb", ".gltf"))) == []


@pytest.mark.parametrize("format", ["glb", "glb-nodes"])
def test_the_empty_world_and_the_whole_starter_kit_pass_the_validator(tmp_path, format):
    session = ss.Session()
    empty = ss.export(session, tmp_path / "empty.glb", format=format)
    picks = [{"category": category} for category in session.catalog.categories]
    session.fill({"name": "All", "densityPerM2": 0.01, "picks": picks})
    assert node("validate.mjs", *empty, *ss.export(session, tmp_path / "kit.glb", format=format)) == []


@pytest.mark.parametrize("name", ["world", "megakit"])
def test_openusd_finds_the_same_transforms_names_and_materials(request, tmp_path, name):
    session = request.getfixturevalue(name)
    found = usd(ss.export(session, tmp_path / "my @world.usda", terrain=True)[0])
    assert found["frame"] == ["Y", 1]
    assert {"Terrain", "Props"} <= set(found["top"])
    p = by_id(session.placements, found["ids"])
    np.testing.assert_allclose(found["matrices"], matrices_of(p), atol=1e-5)
    np.testing.assert_allclose(found["halfMatrices"], matrices_of(p), atol=4e-3 * p.scale.max())
    np.testing.assert_array_equal(found["tints"], p.tint)
    assert (found["props"], found["layers"]) == (p.prop.tolist(), p.layer.tolist())
    for prop, parts in found["parts"].items():
        for theirs, ours in zip(parts, session.catalog.prop(prop).parts, strict=True):
            np.testing.assert_allclose(theirs["middle"], middle(ours), atol=1e-6)
            assert (theirs["triangles"], theirs["subdivision"]) == (len(ours.lods[0]), "none")
            assert theirs["cutOut"] == (ours.material.alpha_cutoff is not None)
            if ours.material.texture:
                assert Path(theirs["texture"]).read_bytes() == ours.material.texture.data
                u, v = ours.uvs[ours.lods[0][0, 0]]
                assert theirs["firstUv"] == pytest.approx([u, 1 - v], abs=1e-6)


def test_openusd_opens_an_empty_world(tmp_path):
    assert usd(ss.export(ss.Session(), tmp_path / "empty.usd")[0]) == {"frame": ["Y", 1], "top": []}


@pytest.mark.parametrize("format", ["glb-nodes", "glb"])
def test_blender_imports_the_props_in_their_places_with_shared_meshes(world, tmp_path, format):
    if format == "glb" and "Blender 3." in run(shutil.which("blender"), "--version").stdout:
        pytest.skip("Blender reads instancing from release 4.")
    path = ss.export(world, tmp_path / "world.glb", format=format)[0]
    # Debian's Blender takes the first Python on the path for its own.
    system = {"PATH": os.defpath, "HOME": str(tmp_path), "LC_ALL": "C.UTF-8"}
    options = ("--background", "--factory-startup", "--python-exit-code", "1", "--python")
    printed = run(shutil.which("blender"), *options, HERE / "read_blender.py", "--", path, env=system).stdout
    found = json.loads(printed.partition("\nFOUND ")[2].splitlines()[0])
    theirs = BLENDER.T @ np.array([each["matrix"] for each in found["objects"]]) @ BLENDER
    p = in_order(world.placements, theirs[:, :3, 3])
    np.testing.assert_allclose(theirs, matrices_of(p), atol=2e-5)
    middles = np.array([each["middle"] for each in found["objects"]]) @ BLENDER[:3, :3]
    np.testing.assert_allclose(
        middles, [middle(*world.catalog.prop(prop).parts) for prop in p.prop], atol=1e-5
    )
    assert (found["meshes"], found["images"]) == (len(set(p.prop)), [[16, 8]])


def test_godots_script_parses_and_passes_its_linter(world, tmp_path):
    [script] = [path for path in ss.export(world, tmp_path / "world.tscn") if path.suffix == ".gd"]
    assert "no problems" in run(READERS / "python/bin/gdlint", script).stdout


def test_unitys_script_compiles_and_running_it_twice_equals_once(world, tmp_path):
    """Against a mock of Unity's API, not Unity."""
    script = ss.export(world, tmp_path / "Assets/1 wörld", format="unity")[-1]
    (tmp_path / "Assets/Tree_1.prefab").touch()
    run("mcs", "-warnaserror", f"-out:{tmp_path / 'editor.exe'}", script, HERE / "UnityMock.cs")
    done = run("mono", "editor.exe", cwd=tmp_path, env=os.environ | {"LC_ALL": "C.UTF-8"})
    assert not done.stderr
    scene = [line.split("\t") for line in done.stdout.splitlines()]
    props = [row for row in scene if row[0].startswith("Assets/")]
    assert len(scene) - len(props) == 4  # The camera, our root and two layers.
    numbers = np.array([row[1:] for row in props], float)
    found = UNITY @ matrices(numbers[:, :3], numbers[:, 3:7], numbers[:, 7]) @ UNITY
    p = in_order(world.placements, found[:, :3, 3])
    np.testing.assert_allclose(found, matrices_of(p), atol=1e-5)
    assert [row[0] == "Assets/Tree_1.prefab" for row in props] == (p.prop == "Tree_1").tolist()
