"""The part of Unreal's Python API that the import script uses. Anything else raises."""

from contextlib import nullcontext
from pathlib import Path
from types import SimpleNamespace as Namespace


class StaticMesh:
    def __init__(self, path):
        self.path = path


class Transform:
    __slots__ = ("rotation", "scale3d", "translation")


class Properties:
    known = ()

    def set_editor_property(self, name, value):
        assert name in self.known
        setattr(self, name, value)


class AssetImportTask(Properties):
    known = ("filename", "destination_path", "automated", "replace_existing", "save")


class Actor(Properties):
    known = ("tags", "is_spatially_loaded")

    def __init__(self):
        self.tags, self.components = [], []

    def actor_has_tag(self, tag):
        return tag in self.tags

    def set_actor_label(self, label):
        self.label = label

    def set_folder_path(self, folder):
        self.folder = folder


class Instances:
    def set_static_mesh(self, mesh):
        self.mesh = mesh

    def set_mobility(self, mobility):
        self.mobility = mobility

    def set_num_custom_data_floats(self, count):
        self.floats = count

    def add_instances(self, transforms, should_return_indices):
        self.transforms, self.data = transforms, [[0.0] * self.floats for _ in transforms]

    def set_custom_data_value(self, instance, index, value, mark_render_state_dirty=False):
        self.data[instance][index] = value


class Editor:
    """Stands in for the `unreal` module and for each of its subsystems."""

    StaticMesh, Transform, AssetImportTask = StaticMesh, Transform, AssetImportTask
    StaticMeshActor, HierarchicalInstancedStaticMeshComponent = Actor, Instances
    AddNewSubobjectParams, ScopedEditorTransaction = Namespace, nullcontext
    ComponentMobility = Namespace(STATIC="static")
    EditorActorSubsystem = SubobjectDataSubsystem = object()

    def __init__(self, *meshes):
        self.assets = {path: StaticMesh(path) for path in meshes}
        self.actors, self.warnings, self.imports = [Actor()], [], 0
        self.Vector, self.Quat = lambda x, y, z: (x, y, z), lambda x, y, z, w: (x, y, z, w)
        self.get_editor_subsystem = self.get_engine_subsystem = lambda kind: self
        self.AssetRegistryHelpers = Namespace(get_asset_registry=lambda: self)
        self.AssetToolsHelpers = Namespace(get_asset_tools=lambda: self)
        self.SubobjectDataBlueprintFunctionLibrary = Namespace(get_data=lambda h: h, get_object=lambda d: d)
        self.load_asset, self.destroy_actor = self.assets.get, self.actors.remove
        self.log, self.log_warning = lambda text: None, self.warnings.append
        self.get_all_level_actors = self.actors.copy

    def get_assets_by_path(self, folder, recursive):
        kind = Namespace(asset_name="StaticMesh")
        paths = [path for path in self.assets if path.startswith(f"{folder}/")]
        return [Namespace(asset_name=Path(p).name, package_name=p, asset_class_path=kind) for p in paths]

    def import_asset_tasks(self, tasks):
        for task in tasks:
            assert Path(task.filename).is_file()
            path = f"{task.destination_path}/StaticMeshes/{Path(task.filename).stem}"
            self.assets[path] = StaticMesh(path)
            self.imports += 1

    def spawn_actor_from_class(self, kind, location):
        self.actors.append(kind())
        return self.actors[-1]

    def k2_gather_subobject_data_for_instance(self, actor):
        return [actor]

    def add_new_subobject(self, params):
        params.parent_handle.components.append(params.new_class())
        return params.parent_handle.components[-1], ""
