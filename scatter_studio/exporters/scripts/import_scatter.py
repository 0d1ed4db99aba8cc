"""Places a Scatter Studio export in the open Unreal level: Tools > Execute Python Script.

Running it again replaces what it placed before. Exporting again replaces this file.

The first run writes <name>.mapping.csv beside the table. That file is yours: each line is
"prop id,scale,Static Mesh path", and an empty path leaves the prop out.
"""

import csv
from collections import defaultdict
from pathlib import Path

import unreal

NAME = "EXPORT_NAME"
TABLE = "TABLE_FILE"
HERE = Path(__file__).resolve().parent
TAG = "ScatterStudio:" + NAME
CONTENT = "/Game/ScatterStudio/" + NAME


def read_table():
    """{layer: {prop: [x, y, z, qx, qy, qz, qw, scale, r, g, b]}}, in Unreal's frame and centimetres."""
    layers = defaultdict(lambda: defaultdict(list))
    with (HERE.parent / TABLE).open(newline="", encoding="utf-8-sig") as stream:
        rows = csv.reader(stream)
        next(rows)
        for row in filter(None, rows):
            layers[row[1]][row[3]].append([float(number) for number in row[4:]])
    return layers


def static_meshes(folder):
    """The paths of the Static Meshes under a content folder, by their names."""
    assets = unreal.AssetRegistryHelpers.get_asset_registry().get_assets_by_path(folder, recursive=True)
    meshes = [asset for asset in assets if str(asset.asset_class_path.asset_name) == "StaticMesh"]
    return dict(sorted((str(mesh.asset_name), str(mesh.package_name)) for mesh in meshes))


def import_model(prop):
    """Bring the exported model into the project, and return its Static Mesh's path."""
    task = unreal.AssetImportTask()
    task.set_editor_property("filename", str(HERE / "props" / (prop + ".glb")))
    task.set_editor_property("destination_path", CONTENT + "/" + prop)
    for flag in ("automated", "replace_existing", "save"):
        task.set_editor_property(flag, True)
    unreal.AssetToolsHelpers.get_asset_tools().import_asset_tasks([task])
    return next(iter(static_meshes(CONTENT + "/" + prop).values()), None)


def load_models(props):
    """{prop: (mesh, scale)}. A prop that the mapping lacks gets the project's mesh of that name, else ours."""
    path = HERE.parent / (NAME + ".mapping.csv")
    lines = [["prop", "scale", "asset"]]
    if path.exists():
        lines = list(filter(None, csv.reader(path.read_text(encoding="utf-8-sig").splitlines())))
    if new := sorted(props - {line[0].strip() for line in lines[1:]}):
        own = static_meshes("/Game")
        for prop in new:
            if asset := own.get(prop) or own.get("SM_" + prop) or import_model(prop):
                lines.append([prop, "1", asset])
            else:
                unreal.log_warning(f"{prop} is left out: its model did not import. Name a mesh in {path}")
        with path.open("w", newline="", encoding="utf-8") as stream:
            csv.writer(stream).writerows(lines)
    models = {}
    for line in lines[1:]:
        prop, scale, asset = (field.strip() for field in [*line, "", ""][:3])
        if prop in props and asset:
            mesh = unreal.load_asset(asset)
            if isinstance(mesh, unreal.StaticMesh):
                models[prop] = mesh, float(scale or 1)
            else:
                unreal.log_warning(f"{prop} is left out: {asset} is not a Static Mesh. Edit {path}")
    return models


def add_instances(actor, mesh, scale, rows):
    """One component for one prop. Its material can read the tint as per-instance custom data 0 to 2."""
    subobjects = unreal.get_engine_subsystem(unreal.SubobjectDataSubsystem)
    library = unreal.SubobjectDataBlueprintFunctionLibrary
    handle, failure = subobjects.add_new_subobject(
        unreal.AddNewSubobjectParams(
            parent_handle=subobjects.k2_gather_subobject_data_for_instance(actor)[0],
            new_class=unreal.HierarchicalInstancedStaticMeshComponent,
        )
    )
    if str(failure):
        raise RuntimeError(f"Could not add a component to {actor.get_actor_label()}: {failure}")
    component = library.get_object(library.get_data(handle))
    component.set_static_mesh(mesh)
    component.set_mobility(unreal.ComponentMobility.STATIC)
    component.set_num_custom_data_floats(3)
    transforms = []
    for row in rows:
        transform = unreal.Transform()  # Its constructor takes a Rotator, which is less exact.
        transform.translation = unreal.Vector(*row[0:3])
        transform.rotation = unreal.Quat(*row[3:7])
        transform.scale3d = unreal.Vector(*[row[7] * scale] * 3)
        transforms.append(transform)
    component.add_instances(transforms, False)
    for index, row in enumerate(rows):
        for channel in range(3):
            component.set_custom_data_value(index, channel, row[8 + channel], index == len(rows) - 1)


def main():
    layers = read_table()
    models = load_models({prop for props in layers.values() for prop in props})
    actors = unreal.get_editor_subsystem(unreal.EditorActorSubsystem)
    with unreal.ScopedEditorTransaction("Import " + NAME):
        for actor in actors.get_all_level_actors():
            if actor.actor_has_tag(TAG):
                actors.destroy_actor(actor)
        for layer, props in layers.items():
            # A Static Mesh Actor with no mesh: its root is static, so static components can hang from it.
            actor = actors.spawn_actor_from_class(unreal.StaticMeshActor, unreal.Vector(0, 0, 0))
            actor.set_editor_property("tags", [TAG])
            # Under World Partition an unloaded actor would be missed, and doubled, by the next import.
            actor.set_editor_property("is_spatially_loaded", False)
            actor.set_actor_label(f"{NAME} {layer}")
            actor.set_folder_path("Scatter Studio")
            for prop, rows in props.items():
                if prop in models:
                    add_instances(actor, *models[prop], rows)
    unreal.log(f"Imported {NAME}: {len(models)} props on {len(layers)} layers.")


if __name__ == "__main__":
    main()
