import errno
import json
import os

import numpy as np
import pytest

import scatter_studio as ss
from scatter_studio.exporters import FORMATS
from scatter_studio.exporters.ordering import arrange
from scatter_studio.images import write_image
from tests.exporters.worlds import AWKWARD_LAYER, STONES, TREES, contents, lopsided_terrain, lopsided_world


def export(session, folder, name, **options):
    path = folder / ("world" if FORMATS[name].is_folder else f"world{FORMATS[name].suffix}")
    return ss.export(session, path, format=name, **options)


@pytest.fixture(scope="module")
def twins(tmp_path_factory):
    """A world with a tangled history, and its replay."""
    folder = tmp_path_factory.mktemp("twins")
    session = lopsided_world(folder)
    session.add_layer("Gone")
    session.fill({"name": "Reeds", "densityPerM2": 0.02, "picks": [{"category": "reed"}]}, layer="Gone")
    session.undo()
    session.undo()
    session.erase([(-100, 0), (60, 10)], radius=30)
    session.undo()
    session.paint(TREES, [(0, 0)], radius=40, variation=1)
    session.paint(STONES, [(50, 0)], radius=20, variation=2)
    session.save(folder / "world.scatter.json")
    return session, ss.Session.load(folder / "world.scatter.json")


@pytest.mark.parametrize("name", FORMATS)
def test_a_session_gives_the_same_bytes_whatever_its_history_and_lists_its_files(twins, tmp_path, name):
    shares = []
    written = export(twins[0], tmp_path / "a", name, terrain=True, progress=shares.append)
    export(twins[1], tmp_path / "b", name, terrain=True)
    assert contents(tmp_path / "a") == contents(tmp_path / "b")
    assert set(written) == {p for p in (tmp_path / "a").rglob("[!.]*") if p.is_file()}
    assert shares == sorted(shares)
    assert shares[-1] == 1


@pytest.mark.parametrize("name", FORMATS)
def test_an_empty_world_exports(tmp_path, name):
    assert export(ss.Session(), tmp_path, name)[0].stat().st_size > 0


def test_exporting_again_removes_our_stale_files_and_leaves_all_others(world, tmp_path):
    first = export(world, tmp_path, "godot", terrain=True)
    theirs = first[1].with_name(f"{first[1].name}.import")
    theirs.write_text("Godot's")
    second = export(world, tmp_path, "godot", layers=[AWKWARD_LAYER])
    assert len(second) < len(first)
    assert {path for path in tmp_path.rglob("[!.]*") if path.is_file()} == {*second, theirs}
    assert not (tmp_path / "world/world_godot/ground").exists()


def test_a_stale_file_that_someone_has_changed_is_kept(world, tmp_path):
    export(world, tmp_path, "godot")
    edited = tmp_path / "world/world_godot/Tree_1.glb"
    edited.write_text("an artist's work")
    export(world, tmp_path, "godot", layers=[AWKWARD_LAYER])
    assert edited.read_text() == "an artist's work"


@pytest.mark.parametrize("theirs", ["world.tscn", "world_godot/Tree_1.glb", "world_godot"])
def test_a_foreign_file_in_the_way_stops_the_export_and_nothing_changes(world, tmp_path, theirs):
    path = tmp_path / "world" / theirs
    path.parent.mkdir(parents=True)
    path.write_text("theirs")
    with pytest.raises(ss.ScatterError, match="is in the way"):
        export(world, tmp_path, "godot")
    assert contents(tmp_path) == {f"world/{theirs}": b"theirs"}


def test_the_record_of_our_files_cannot_reach_outside_the_folder(world, tmp_path):
    model = export(world, tmp_path, "godot")[1]
    outside = tmp_path / "outside.glb"
    outside.write_bytes(model.read_bytes())
    record = tmp_path / "world/.world.tscn.scatter-export"
    files = json.loads(record.read_text())
    digest = files[model.relative_to(record.parent).as_posix()]
    record.write_text(json.dumps(files | {"../outside.glb": digest, str(outside): digest}))
    export(world, tmp_path, "godot")
    assert outside.exists()


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="no named pipes here")
def test_a_pipe_is_not_replaced_by_a_file(world, tmp_path):
    os.mkfifo(tmp_path / "pipe.csv")
    with pytest.raises(ss.ScatterError, match="ordinary file"):
        ss.export(world, tmp_path / "pipe.csv")
    assert (tmp_path / "pipe.csv").is_fifo()


def test_long_names_that_differ_at_the_end_keep_their_own_companions(world, tmp_path):
    first, second = (ss.export(world, tmp_path / f"{'long' * 30}-{n}.gltf") for n in (1, 2))
    assert set(first).isdisjoint(second)


def test_two_exports_share_a_folder(world, tmp_path):
    forest = ss.export(world, tmp_path / "forest.tscn")
    ss.export(world, tmp_path / "stones.tscn")
    ss.export(world, tmp_path / "stones.tscn", layers=[AWKWARD_LAYER])
    assert all(path.exists() for path in forest)


@pytest.mark.parametrize("name", ["glb", "npz", "usd", "godot", "unity"])
def test_cancelling_leaves_the_last_export_whole(world, tmp_path, name):
    def cancel(done):
        if done > 0.6:
            raise ss.Cancelled

    export(world, tmp_path, name, layers=["Default"])
    before = contents(tmp_path)
    with pytest.raises(ss.Cancelled):
        export(world, tmp_path, name, terrain=True, progress=cancel)
    assert contents(tmp_path) == before


@pytest.mark.parametrize("files_that_fit", [0, 3])
def test_a_full_disk_says_so_and_leaves_the_last_export_whole(world, tmp_path, monkeypatch, files_that_fit):
    export(world, tmp_path, "unreal", layers=["Default"])
    before, room = contents(tmp_path), [None] * files_that_fit

    def fsync(descriptor):
        if not room:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        room.pop()

    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises(ss.ScatterError, match="No space left"):
        export(world, tmp_path, "unreal")
    assert contents(tmp_path) == before


def test_an_export_never_replaces_what_the_world_is_made_from(tmp_path):
    write_image(tmp_path / "land.png", np.arange(64, dtype=np.uint16).reshape(8, 8))
    session = ss.Session(terrain=ss.Terrain.load(tmp_path / "land.png", height_range=(0, 10)))
    session.save(tmp_path / "world.json")
    for name in ("land.png", "world.json", "other.scatter.json"):
        with pytest.raises(ss.ScatterError, match=r"made from|name of a session"):
            ss.export(session, tmp_path / name)


@pytest.mark.parametrize(
    ("name", "format", "message"),
    [
        ("world.fbx", None, "End it in one of .glb"),
        ("world", "godo", 'Did you mean "godot"'),
        ("", "csv", "folder"),
        ("world.glb", "csv", "End it in .csv"),
        ("world.glb", "godot", "Leave the suffix out"),
    ],
)
def test_an_unclear_target_says_what_would_do(world, tmp_path, name, format, message):
    with pytest.raises(ss.ScatterError, match=message):
        ss.export(world, tmp_path / name, format=format)


def test_only_a_session_can_be_exported(world, tmp_path):
    with pytest.raises(ss.ScatterError, match="a Session first, not a Placements"):
        ss.export(world.placements, tmp_path / "world.csv")


def test_the_order_of_rows_does_not_depend_on_how_the_placements_are_stored():
    session = ss.Session(terrain=lopsided_terrain(None))
    session.fill({"name": "Lawn", "densityPerM2": 5, "picks": [{"category": "grass"}, {"category": "fern"}]})
    stored = session.placements
    shuffled = stored[np.random.default_rng(0).permutation(len(stored))]
    ranks = np.zeros(1, np.int32), np.arange(len(stored.props), dtype=np.int32)
    first, second = (p.id[arrange(p, *ranks, 128.0, 2)[0]] for p in (stored, shuffled))
    assert np.array_equal(first, second)
    assert np.array_equal(np.sort(first), np.sort(stored.id))
