"""OpenUSD as text: one PointInstancer, its prototypes, and UsdPreviewSurface materials."""

from collections.abc import Callable, Iterable

import numpy as np

from scatter_studio.arrays import Array
from scatter_studio.exporters import frames
from scatter_studio.exporters.meshes import Mesh, Surface, ground_meshes, prop_meshes, texture_file
from scatter_studio.exporters.names import distinct, identifier, quoted
from scatter_studio.exporters.output import Output
from scatter_studio.exporters.text import numbers, write_rows
from scatter_studio.exporters.world import World
from scatter_studio.progress import Progress, portion, silent
from scatter_studio.props import Material

# Unless it is told otherwise, USD takes a unit to be a centimetre.
_HEADER = '#usda 1.0\n(\n    defaultPrim = "World"\n    metersPerUnit = 1\n    upAxis = "Y"\n)\n\n'
_PROTOTYPES = "/World/Props/Prototypes"
_PER_VERTEX = ' (interpolation = "vertex")'


def write(world: World, output: Output, progress: Progress) -> None:
    """Textures go into the folder `<name>_usd` beside the file."""
    text = _Text(output)
    ground, props = ground_meshes(world), prop_meshes(world, portion(progress, 0, 2))
    output.text(_HEADER)
    text.open('def Xform "World" (kind = "group")')
    for mesh in ground:
        _mesh(text, "/World", mesh.name, mesh)
    if world.rows:
        text.open('def PointInstancer "Props"')
        names = distinct(world.props.table, identifier)
        text.line(f"rel prototypes = [{', '.join(f'<{_PROTOTYPES}/{name}>' for name in names)}]")
        _instances(text, world, portion(progress, 1, 2))
        # Under the instancer, so that they are not also drawn on their own.
        text.open('def Scope "Prototypes"')
        for name, mesh in zip(names, props, strict=True):
            _mesh(text, _PROTOTYPES, name, mesh)
        text.close()
        text.close()
    text.close()


class _Text:
    """Indented prims and their attributes."""

    def __init__(self, output: Output) -> None:
        self.output, self._indent = output, ""

    def line(self, *lines: str) -> None:
        self.output.text("".join(f"{self._indent}{line}\n" for line in lines))

    def open(self, declaration: str) -> None:
        self.line(declaration, "{")
        self._indent += "    "

    def close(self) -> None:
        self._indent = self._indent[4:]
        self.line("}")

    def column(
        self, declaration: str, rows: range, values: Callable[[slice], Array], progress: Progress = silent
    ) -> None:
        """An array of numbers or of tuples. A primvar of floats has one value to a vertex or instance."""
        sample = values(slice(0))
        template = f"({', '.join('%' * sample.shape[1])})" if sample.ndim == 2 else "%"
        self.output.text(f"{self._indent}{declaration} = [")
        write_rows(self.output.stream, template, rows, lambda part: [values(part)], ", ", progress)
        per_vertex = sample.dtype.kind == "f" and ("primvars:" in declaration or "normals" in declaration)
        self.output.text(f"]{_PER_VERTEX if per_vertex else ''}\n")

    def array(self, declaration: str, values: Array) -> None:
        self.column(declaration, range(len(values)), values.__getitem__)

    def shader(self, name: str, kind: str, lines: Iterable[str]) -> None:
        self.open(f'def Shader "{name}"')
        self.line(f'uniform token info:id = "{kind}"', *lines)
        self.close()


def _instances(text: _Text, world: World, progress: Progress) -> None:
    def orientations(rows: slice) -> Array:
        return frames.real_first(world.rotation(rows))

    columns: dict[str, Callable[[slice], Array]] = {
        "int[] protoIndices": world.prop,
        "int64[] ids": lambda rows: world.id(rows).view(np.int64),
        "point3f[] positions": world.position,
        # Older readers know only the half-precision one.
        "quath[] orientations": lambda rows: np.round(orientations(rows), 5),
        "quatf[] orientationsf": orientations,
        "float3[] scales": world.scale_xyz,
        "color3f[] primvars:displayColor": world.tint,
        "int[] primvars:layer:indices": world.layer,
    }
    for n, (declaration, values) in enumerate(columns.items()):
        text.column(declaration, world.rows, values, portion(progress, n, len(columns)))
    text.line(f"string[] primvars:layer = [{', '.join(map(quoted, world.layers.table))}]{_PER_VERTEX}")


def _mesh(text: _Text, parent: str, name: str, mesh: Mesh) -> None:
    """Its materials lie inside it, where instancing keeps their bindings and a reference brings them along."""
    text.open(f'def Xform "{name}" (customData = {{string id = {quoted(mesh.name)}}})')
    parts = distinct((surface.material.name or "Part" for surface in mesh.surfaces), identifier)
    for part, surface in zip(parts, mesh.surfaces, strict=True):
        text.open(f'def Mesh "{part}" (prepend apiSchemas = ["MaterialBindingAPI"])')
        _surface(text, surface)
        text.line(f"rel material:binding = <{parent}/{name}/{part}/Material>")
        _material(text, f"{parent}/{name}/{part}/Material", surface.material, surface.colours is not None)
        text.close()
    text.close()


def _surface(text: _Text, surface: Surface) -> None:
    points, material = surface.positions, surface.material
    text.line(
        'uniform token subdivisionScheme = "none"',
        f"uniform bool doubleSided = {int(material.double_sided)}",
    )
    text.array("float3[] extent", np.stack([points.min(axis=0), points.max(axis=0)]))
    text.array("int[] faceVertexCounts", np.broadcast_to(3, len(surface.triangles)))
    text.array("int[] faceVertexIndices", surface.triangles.ravel())
    text.array("point3f[] points", points)
    text.array("normal3f[] normals", surface.normals)
    if surface.uvs is not None:
        text.array("texCoord2f[] primvars:st", frames.bottom_up(surface.uvs))
    if surface.colours is not None:
        text.array("color3f[] primvars:displayColor", surface.colours[:, :3] * material.colour[:3])


def _material(text: _Text, path: str, material: Material, vertex_colours: bool) -> None:
    """UsdPreviewSurface cannot multiply a texture by vertex colours, so a texture wins."""
    text.open('def Material "Material"')
    text.line(f"token outputs:surface.connect = <{path}/Surface.outputs:surface>")
    colour = f"color3f inputs:diffuseColor = ({numbers(material.colour[:3])})"
    opacity = f"float inputs:opacity = {numbers(material.colour[3:])}"
    if texture := material.texture:
        file = f"{text.output.stem}_usd/{texture_file(texture)}"
        text.output.add(file, texture.data)
        text.shader(
            "UV", "UsdPrimvarReader_float2", ['string inputs:varname = "st"', "float2 outputs:result"]
        )
        inputs = [
            f"asset inputs:file = @./{file}@",
            'token inputs:sourceColorSpace = "sRGB"',
            f"float2 inputs:st.connect = <{path}/UV.outputs:result>",
            f'token inputs:wrapS = "{material.wrap[0]}"',
            f'token inputs:wrapT = "{material.wrap[1]}"',
            f"float4 inputs:scale = ({numbers(material.colour)})",
        ]
        text.shader("Texture", "UsdUVTexture", [*inputs, "float3 outputs:rgb", "float outputs:a"])
        colour = f"color3f inputs:diffuseColor.connect = <{path}/Texture.outputs:rgb>"
        opacity = f"float inputs:opacity.connect = <{path}/Texture.outputs:a>"
    elif vertex_colours:
        reader = ['string inputs:varname = "displayColor"', "float3 outputs:result"]
        text.shader("Colour", "UsdPrimvarReader_float3", reader)
        colour = f"color3f inputs:diffuseColor.connect = <{path}/Colour.outputs:result>"
    inputs = [colour, "float inputs:metallic = 0", "float inputs:roughness = 0.9"]
    if material.blend:
        inputs.append(opacity)
    elif material.alpha_cutoff is not None:
        inputs += [opacity, f"float inputs:opacityThreshold = {numbers([material.alpha_cutoff])}"]
    text.shader("Surface", "UsdPreviewSurface", [*inputs, "token outputs:surface"])
    text.close()
