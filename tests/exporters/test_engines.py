import runpy
import sys

import numpy as np
import pytest

import scatter_studio as ss
from tests.exporters.test_frames import UNITY, UNREAL
from tests.exporters.unreal_mock import Editor
from tests.exporters.worlds import by_id, floats, in_order, matrices, matrices_of, read_csv


@pytest.mark.parametrize(("engine", "change"), [("unity", UNITY), ("unreal", UNREAL)])
def test_the_table_is_in_the_engines_frame_and_names_the_models_beside_it(world, tmp_path, engine, change):
    table, *others = ss.export(world, tmp_path / "forest", format=engine, terrain=True)
    rows = read_csv(table)
    found = matrices(floats(rows, *"xyz"), floats(rows, "qx", "qy", "qz", "qw"), floats(rows, "scale"))
    ours = matrices_of(by_id(world.placements, [row["id"] for row in rows]))
    np.testing.assert_allclose(found, change @ ours @ np.linalg.inv(change), rtol=1e-6, atol=1e-6)
    assert {row["prop"] for row in rows} == {path.stem for path in others if path.suffix == ".glb"}
    assert not set(table.read_text()) & set('"=@;/\\')
    assert sum(path.name.startswith("heightmap.") for path in others) == 2


@pytest.fixture
def run_in_unreal(world, tmp_path, monkeypatch):
    script = ss.export(world, tmp_path / 'a "wö\\rld".csv', format="unreal")[-1]

    def run(editor):
        monkeypatch.setitem(sys.modules, "unreal", editor)
        runpy.run_path(script, run_name="__main__")
        return [component for actor in editor.actors for component in actor.components]

    return run


def test_importing_into_unreal_twice_equals_importing_once(world, run_in_unreal):
    editor = Editor()
    theirs = editor.actors[0]
    run_in_unreal(editor)
    components = run_in_unreal(editor)
    assert (editor.actors[0], len(editor.actors), editor.warnings) == (theirs, 3, [])
    assert editor.imports == len(set(world.placements.prop))
    poses = [(t.translation, t.rotation, t.scale3d) for each in components for t in each.transforms]
    found = np.linalg.inv(UNREAL) @ matrices(*zip(*poses, strict=True)) @ UNREAL
    p = in_order(world.placements, found[:, :3, 3])
    np.testing.assert_allclose(found, matrices_of(p), atol=3e-5)
    np.testing.assert_allclose([tint for each in components for tint in each.data], p.tint, atol=1e-7)


def test_unreal_takes_the_projects_own_meshes_and_obeys_the_mapping(run_in_unreal, tmp_path):
    editor = Editor("/Game/Art/SM_Tree_1", "/Game/Art/Oak")
    [tree] = [each for each in run_in_unreal(editor) if each.mesh.path == "/Game/Art/SM_Tree_1"]
    [mapping] = tmp_path.glob("*.mapping.csv")
    lines = [f"{row['prop']},1," for row in read_csv(mapping) if row["prop"] != "Tree_1"]
    mapping.write_text("\r\n".join(["\ufeffprop,scale,asset", *lines, "Tree_1, 2, /Game/Art/Oak", ""]))
    [oak] = run_in_unreal(editor)
    assert oak.mesh.path == "/Game/Art/Oak"
    assert oak.transforms[0].scale3d[0] == 2 * tree.transforms[0].scale3d[0]
