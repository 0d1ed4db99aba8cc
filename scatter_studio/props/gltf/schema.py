"""The parts of a glTF document that a prop needs, with their types checked. All else is ignored."""

from typing import Annotated, Any, Literal

from pydantic import AliasChoices, AliasPath, BaseModel, BeforeValidator, ConfigDict, Field, model_validator
from pydantic.alias_generators import to_camel

Whole = Annotated[int, Field(ge=0)]
Name = Annotated[str, BeforeValidator(str)]
type Vec2 = tuple[float, float]
type Vec3 = tuple[float, float, float]
type Vec4 = tuple[float, float, float, float]

SUPPORTED = frozenset({
    "EXT_mesh_gpu_instancing", "EXT_meshopt_compression", "EXT_texture_webp", "KHR_draco_mesh_compression",
    "KHR_materials_pbrSpecularGlossiness", "KHR_mesh_quantization", "KHR_meshopt_compression",
    "KHR_node_visibility", "KHR_texture_transform", "MSFT_lod", "MSFT_texture_dds",
    # These change neither a prop's shape nor its base colour.
    "KHR_animation_pointer", "KHR_lights_punctual", "KHR_materials_unlit", "KHR_materials_variants",
})  # fmt: skip


def _at(*paths: str, default: Any = None) -> Any:
    """A field that lies deeper in the object, at the first of these dotted paths that is there."""
    return Field(default, validation_alias=AliasChoices(*(AliasPath(*path.split(".")) for path in paths)))


class _Object(BaseModel):
    model_config = ConfigDict(frozen=True, alias_generator=to_camel, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _null_is_absent(cls, data: Any) -> Any:
        return (
            {key: value for key, value in data.items() if value is not None}
            if isinstance(data, dict)
            else data
        )


class Buffer(_Object):
    uri: str | None = None


class Span(_Object):
    buffer: Whole
    byte_offset: Whole = 0
    byte_length: Whole
    byte_stride: Whole = 0


class Compressed(Span):
    count: Whole
    mode: Literal["ATTRIBUTES", "TRIANGLES", "INDICES"]
    filter: Literal["NONE", "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL", "COLOR"] = "NONE"


class BufferView(Span):
    compressed: Compressed | None = _at(
        "extensions.KHR_meshopt_compression", "extensions.EXT_meshopt_compression"
    )


class SparseValues(_Object):
    buffer_view: Whole
    byte_offset: Whole = 0


class SparseIndices(SparseValues):
    component_type: Literal[5121, 5123, 5125]


class Sparse(_Object):
    count: Whole
    indices: SparseIndices
    values: SparseValues


class Accessor(_Object):
    buffer_view: Whole | None = None
    byte_offset: Whole = 0
    component_type: Literal[5120, 5121, 5122, 5123, 5124, 5125, 5126]
    normalized: bool = False
    count: Whole
    type: Literal["SCALAR", "VEC2", "VEC3", "VEC4", "MAT2", "MAT3", "MAT4"]
    sparse: Sparse | None = None


class Draco(_Object):
    buffer_view: Whole
    attributes: dict[str, Whole]


class Primitive(_Object):
    attributes: dict[str, Whole | None] = {}
    indices: Whole | None = None
    material: Whole | None = None
    mode: Literal[0, 1, 2, 3, 4, 5, 6] = 4
    draco: Draco | None = _at("extensions.KHR_draco_mesh_compression")


class Mesh(_Object):
    name: Name = ""
    primitives: list[Primitive] = []


class Node(_Object):
    name: Name = ""
    children: list[Whole] = []
    mesh: Whole | None = None
    skin: Whole | None = None
    matrix: Annotated[list[float], Field(min_length=16, max_length=16)] | None = None
    translation: Vec3 = (0, 0, 0)
    rotation: Vec4 = (0, 0, 0, 1)
    scale: Vec3 = (1, 1, 1)
    visible: bool = _at("extensions.KHR_node_visibility.visible", default=True)
    instances: dict[str, Whole] = _at("extensions.EXT_mesh_gpu_instancing.attributes", default={})
    coarser: list[Whole] = _at("extensions.MSFT_lod.ids", default=[])


class Scene(_Object):
    nodes: list[Whole] = []


class Skin(_Object):
    joints: Annotated[list[Whole], Field(min_length=1)]
    inverse_bind_matrices: Whole | None = None


class Image(_Object):
    uri: str | None = None
    buffer_view: Whole | None = None


class Sampler(_Object):
    wrap_s: int = 10497
    wrap_t: int = 10497


class Texture(_Object):
    sampler: Whole | None = None
    source: Whole | None = None
    other_source: Whole | None = _at(
        "extensions.EXT_texture_webp.source", "extensions.MSFT_texture_dds.source"
    )
    extensions: dict[str, Any] = {}


class TextureUse(_Object):
    index: Whole
    tex_coord: Whole = _at("extensions.KHR_texture_transform.texCoord", "texCoord", default=0)
    offset: Vec2 = _at("extensions.KHR_texture_transform.offset", default=(0, 0))
    rotation: float = _at("extensions.KHR_texture_transform.rotation", default=0)
    scale: Vec2 = _at("extensions.KHR_texture_transform.scale", default=(1, 1))


class Surfacing(_Object):
    """The base colour of either of glTF's material models."""

    colour: Annotated[list[float], Field(min_length=3, max_length=4)] = _at(
        "baseColorFactor", "diffuseFactor", default=[1, 1, 1, 1]
    )
    texture: TextureUse | None = _at("baseColorTexture", "diffuseTexture")


class Material(_Object):
    name: Name = ""
    base: Surfacing = _at(
        "extensions.KHR_materials_pbrSpecularGlossiness", "pbrMetallicRoughness", default=Surfacing()
    )
    alpha_mode: Literal["OPAQUE", "MASK", "BLEND"] = "OPAQUE"
    alpha_cutoff: float = 0.5
    double_sided: bool = False


class Header(_Object):
    """What decides whether the rest can be read."""

    version: Name = _at("asset.version", default="2.0")
    extensions_required: list[str] = []


class Document(_Object):
    scene: Whole = 0
    scenes: list[Scene] = []
    nodes: list[Node] = []
    meshes: list[Mesh] = []
    skins: list[Skin] = []
    accessors: list[Accessor] = []
    buffer_views: list[BufferView] = []
    buffers: list[Buffer] = []
    materials: list[Material] = []
    textures: list[Texture] = []
    samplers: list[Sampler] = []
    images: list[Image] = []
