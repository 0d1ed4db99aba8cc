"""A thin layer over OpenGL 2.1 with instancing: buffers, textures, programs and render targets.

vispy's gloo has no multisampled or depth targets, hand-made mipmaps or multi-draw, and one of its draw calls
costs about four times as much as one of these. vispy supplies the contexts.
"""

import ctypes
import re
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np
import OpenGL

from scatter_studio.arrays import Array
from scatter_studio.errors import ScatterError
from scatter_studio.render.requirements import missing_opengl

OpenGL.ERROR_CHECKING = False  # Asking after every call stalls a threaded driver; `Device.finish` asks once.

from OpenGL import GL  # noqa: E402
from OpenGL.GL.ARB import draw_instanced, instanced_arrays  # noqa: E402
from OpenGL.raw.GL.VERSION import GL_2_0  # noqa: E402

__all__ = ["GL", "Buffer", "Device", "Layout", "Program", "Target", "Texture"]

_EXTENSIONS = {  # With the version that took each in.
    "GL_ARB_framebuffer_object": (3, 0),
    "GL_ARB_texture_float": (3, 0),
    "GL_ARB_draw_instanced": (3, 3),
    "GL_ARB_instanced_arrays": (3, 3),
}
_SOFTWARE = ("llvmpipe", "softpipe", "swiftshader", "software", "basic render")
_TYPES = {"f": GL.GL_FLOAT, "h": GL.GL_SHORT, "b": GL.GL_BYTE, "B": GL.GL_UNSIGNED_BYTE}
_FORMATS = {1: GL.GL_LUMINANCE, 3: GL.GL_RGB, 4: GL.GL_RGBA}
_MAX_ANISOTROPY = 0x84FE
# Each sampler has a texture unit to itself. Unit 0 is for uploads.
_SAMPLERS = (
    *("", "u_texture", "u_relief", "u_biomes", "u_sunlit", "u_noise", "u_image"),
    *("u_wide_map", "u_near_map", "u_albedos", "u_normals", "u_spheres", "u_scene_depth"),
)


class Device:
    """The current context: what it can do, and every object made in it."""

    def __init__(self) -> None:
        version, name = (GL.glGetString(key) or b"" for key in (GL.GL_VERSION, GL.GL_RENDERER))
        numbers = re.match(rb"(\d+)\.(\d+)", version)
        if not numbers:
            raise missing_opengl(f"this system offers {version.decode() or 'none'}")
        number = int(numbers[1]), int(numbers[2])
        offered = (GL.glGetString(GL.GL_EXTENSIONS) or b"").decode().split()
        lacking = [key for key, since in _EXTENSIONS.items() if number < since and key not in offered]
        if number < (2, 1) or lacking:
            without = f" without {', '.join(lacking)}" if lacking else ""
            raise missing_opengl(f"{name.decode()} offers {number[0]}.{number[1]}{without}")
        self.name: str = name.decode()
        self.software = any(word in self.name.lower() for word in _SOFTWARE)
        self.anisotropic = "GL_EXT_texture_filter_anisotropic" in offered and not self.software
        self.largest_texture = int(GL.glGetIntegerv(GL.GL_MAX_TEXTURE_SIZE))
        self.largest_point = float(GL.glGetFloatv(GL.GL_ALIASED_POINT_SIZE_RANGE)[1])
        self.most_samples = int(GL.glGetIntegerv(GL.GL_MAX_SAMPLES))
        # macOS has only the extensions' names. Under EGL, PyOpenGL finds only the later ones.
        self.draw_instanced = draw_instanced.glDrawElementsInstancedARB or GL.glDrawElementsInstanced
        self._divisor = instanced_arrays.glVertexAttribDivisorARB or GL.glVertexAttribDivisor
        self.objects: set[Buffer | Texture | Program | Target] = set()
        self.uploaded = 0
        """Bytes, since the start."""
        self.programs: dict[object, Program] = {}
        self._active: Program | None = None
        self._divisors: tuple[int, ...] = ()

    def program(self, name: str, layouts: tuple[Layout, ...], **defines: int) -> Program:
        """Use `name`.vert and `name`.frag with some macros set, compiling them the first time."""
        key = name, *defines.items()
        if (program := self.programs.get(key)) is None:
            program = self.programs[key] = Program(self, name, layouts, defines)
        if program is not self._active:
            self._activate(program)
        return program

    def _activate(self, program: Program | None) -> None:
        GL.glUseProgram(program.name if program else 0)
        for location, divisor in enumerate(self._divisors):
            GL.glDisableVertexAttribArray(location)
            if divisor:
                self._divisor(location, 0)
        self._active, self._divisors = program, program.divisors if program else ()
        for location, divisor in enumerate(self._divisors):
            GL.glEnableVertexAttribArray(location)
            if divisor:
                self._divisor(location, divisor)

    def finish(self) -> None:
        """Leave no program or attribute in use, and wait for the GPU."""
        self._activate(None)
        GL.glFinish()
        if (error := GL.glGetError()) == GL.GL_OUT_OF_MEMORY:
            raise ScatterError(f"{self.name} is out of memory. Choose a smaller picture or a lower quality.")
        if error:  # The picture may well be usable, so this stops only the tests.
            warnings.warn(f"OpenGL error 0x{error:04X} on {self.name}", RuntimeWarning, stacklevel=1)

    def close(self) -> None:
        while self.objects:
            next(iter(self.objects)).delete()
        self.programs.clear()


class Buffer:
    def __init__(self, device: Device, indices: bool = False) -> None:
        self._device = device
        self._kind = GL.GL_ELEMENT_ARRAY_BUFFER if indices else GL.GL_ARRAY_BUFFER
        self._name = int(GL.glGenBuffers(1))
        self.size = 0
        device.objects.add(self)

    def bind(self) -> None:
        GL.glBindBuffer(self._kind, self._name)

    def allocate(self, size: int, usage: int = GL.GL_DYNAMIC_DRAW) -> None:
        """Hold `size` bytes, forgetting the old ones."""
        self.bind()
        GL.glBufferData(self._kind, size, None, usage)
        self.size = size

    def write(self, offset: int, data: Array) -> None:
        """Upload a C-contiguous array, `offset` bytes in."""
        self.bind()
        GL.glBufferSubData(self._kind, offset, data.nbytes, ctypes.c_void_p(data.ctypes.data))
        self._device.uploaded += data.nbytes

    def fill(self, data: Array) -> Buffer:
        """Hold exactly this array."""
        self.allocate(data.nbytes, GL.GL_STATIC_DRAW)
        self.write(0, np.ascontiguousarray(data))
        return self

    def delete(self) -> None:
        GL.glDeleteBuffers(1, [self._name])
        self._device.objects.remove(self)


class Texture:
    def __init__(self, device: Device, wrap: int = GL.GL_CLAMP_TO_EDGE, smooth: bool = True) -> None:
        self._device = device
        self.name = int(GL.glGenTextures(1))
        self.size = 0, 0
        self._filter = GL.GL_LINEAR if smooth else GL.GL_NEAREST
        self.configure(
            {
                GL.GL_TEXTURE_WRAP_S: wrap,
                GL.GL_TEXTURE_WRAP_T: wrap,
                GL.GL_TEXTURE_MIN_FILTER: self._filter,
                GL.GL_TEXTURE_MAG_FILTER: self._filter,
            }
        )
        device.objects.add(self)

    def bind(self, sampler: str = "") -> None:
        GL.glActiveTexture(GL.GL_TEXTURE0 + _SAMPLERS.index(sampler))
        GL.glBindTexture(GL.GL_TEXTURE_2D, self.name)
        GL.glActiveTexture(GL.GL_TEXTURE0)

    def configure(self, parameters: Mapping[int, int]) -> None:
        self.bind()
        for key, value in parameters.items():
            GL.glTexParameteri(GL.GL_TEXTURE_2D, key, value)

    def allocate(self, size: tuple[int, int], form: int, levels: int = 1) -> None:
        """Hold an undefined picture of (width, height) in an internal format."""
        self.size = size
        self.configure({GL.GL_TEXTURE_MAX_LEVEL: levels - 1})
        layout = GL.GL_DEPTH_COMPONENT if form == GL.GL_DEPTH_COMPONENT24 else GL.GL_RGBA
        for level in range(levels):
            width, height = (max(side >> level, 1) for side in size)
            GL.glTexImage2D(GL.GL_TEXTURE_2D, level, form, width, height, 0, layout, GL.GL_FLOAT, None)
        if levels > 1:
            self.configure({GL.GL_TEXTURE_MIN_FILTER: GL.GL_LINEAR_MIPMAP_LINEAR})

    def blend_levels(self, blend: bool) -> None:
        """Whether lookups blend two mipmaps, or take the nearer at half the cost."""
        way = GL.GL_LINEAR_MIPMAP_LINEAR if blend else GL.GL_LINEAR_MIPMAP_NEAREST
        self.configure({GL.GL_TEXTURE_MIN_FILTER: way})

    def write(self, levels: Sequence[Array], x: int = 0, y: int = 0) -> None:
        """Upload (height, width, channels) mipmaps of bytes or floats, with their first pixel at (x, y)."""
        self.bind()
        GL.glPixelStorei(GL.GL_UNPACK_ALIGNMENT, 1)
        for level, pixels in enumerate(levels):
            pixels = np.ascontiguousarray(pixels)
            height, width, channels = pixels.shape
            place = level, x >> level, y >> level, width, height
            form = _FORMATS[channels], _TYPES[pixels.dtype.char]
            GL.glTexSubImage2D(GL.GL_TEXTURE_2D, *place, *form, ctypes.c_void_p(pixels.ctypes.data))
            self._device.uploaded += pixels.nbytes

    def fill(self, levels: Sequence[Array], form: int = GL.GL_RGBA8) -> Texture:
        """Hold exactly these mipmaps."""
        self.allocate((levels[0].shape[1], levels[0].shape[0]), form, len(levels))
        self.write(levels)
        if len(levels) > 1 and self._device.anisotropic:
            self.configure({_MAX_ANISOTROPY: 8})
        return self

    def delete(self) -> None:
        GL.glDeleteTextures([self.name])
        self._device.objects.remove(self)


@dataclass(frozen=True, eq=False)
class Layout:
    """How a buffer's rows map to attributes."""

    attributes: tuple[tuple[str, str, bool], ...]
    """The name, the type as in `struct` ("3f"), and whether integers are scaled to 1."""
    per_instance: bool = False


@cache
def _source(name: str) -> str:
    text = files(__package__).joinpath("shaders", name).read_text("utf-8")
    return re.sub(r'^#include "(.+)"$', lambda match: _source(match[1]), text, flags=re.MULTILINE)


class Program:
    def __init__(
        self, device: Device, name: str, layouts: Sequence[Layout], defines: Mapping[str, int]
    ) -> None:
        self._device = device
        self.name = int(GL.glCreateProgram())
        device.objects.add(self)
        header = "#version 120\n" + "".join(f"#define {key} {value:d}\n" for key, value in defines.items())
        for stage, suffix in (GL.GL_VERTEX_SHADER, "vert"), (GL.GL_FRAGMENT_SHADER, "frag"):
            shader = GL.glCreateShader(stage)
            GL.glShaderSource(shader, header + _source(f"{name}.{suffix}.glsl"))
            GL.glCompileShader(shader)
            if not GL.glGetShaderiv(shader, GL.GL_COMPILE_STATUS):
                raise missing_opengl(f"{name}.{suffix}.glsl fails: {GL.glGetShaderInfoLog(shader).decode()}")
            GL.glAttachShader(self.name, shader)
            GL.glDeleteShader(shader)
        self.divisors: tuple[int, ...] = ()
        self._pointers: dict[Layout, list[tuple[tuple[int, ...], int]]] = {}
        for layout in layouts:
            stride = sum(np.dtype(form).itemsize for _, form, _ in layout.attributes)
            offset, self._pointers[layout] = 0, []
            for attribute, form, scaled in layout.attributes:
                location = len(self.divisors)
                GL.glBindAttribLocation(self.name, location, attribute)
                pointer = (location, int(form[0]), _TYPES[form[1]], scaled, stride), offset
                self._pointers[layout].append(pointer)
                self.divisors += (int(layout.per_instance),)
                offset += np.dtype(form).itemsize
        GL.glLinkProgram(self.name)
        if not GL.glGetProgramiv(self.name, GL.GL_LINK_STATUS):
            raise missing_opengl(f"the {name} shaders fail: {GL.glGetProgramInfoLog(self.name).decode()}")
        GL.glUseProgram(self.name)
        self._locations: dict[str, int] = {}
        self._shared: object = None
        for index in range(GL.glGetProgramiv(self.name, GL.GL_ACTIVE_UNIFORMS)):
            uniform = bytes(GL.glGetActiveUniform(self.name, index)[0]).rstrip(b"\0").decode()
            location = GL.glGetUniformLocation(self.name, uniform)
            if uniform in _SAMPLERS:
                GL.glUniform1i(location, _SAMPLERS.index(uniform))
            else:
                self._locations[uniform] = location

    def set(self, **uniforms: Any) -> None:
        """Set floats, vectors (as tuples) and 4 x 4 matrices. Those that the shaders do not use are skipped."""
        for name, value in uniforms.items():
            if (location := self._locations.get(name)) is None:
                continue
            if isinstance(value, np.ndarray):
                GL.glUniformMatrix4fv(location, 1, True, value.astype(np.float32))
            elif isinstance(value, tuple):
                (GL.glUniform2f, GL.glUniform3f, GL.glUniform4f)[len(value) - 2](location, *value)
            else:
                GL.glUniform1f(location, value)

    def share(self, uniforms: Mapping[str, Any]) -> None:
        """Set the uniforms of a whole pass, unless they are the ones that were shared last."""
        if uniforms is not self._shared:
            self._shared = uniforms
            self.set(**uniforms)

    def read(self, layout: Layout, buffer: Buffer, start: int = 0) -> None:
        """Take a layout's attributes from a buffer, `start` bytes in."""
        buffer.bind()
        for form, offset in self._pointers[layout]:
            # The wrapped call asks GLX for a context, even under EGL.
            GL_2_0.glVertexAttribPointer(*form, ctypes.c_void_p(start + offset))

    def delete(self) -> None:
        GL.glDeleteProgram(self.name)
        self._device.objects.remove(self)


class Target:
    """A framebuffer. Without samples, its depth and colour are textures."""

    def __init__(self, device: Device, size: tuple[int, int], samples: int = 0, colour: bool = True) -> None:
        self._device, self.size = device, size
        self.name = int(GL.glGenFramebuffers(1))
        self.textures: list[Texture] = []
        """Depth, then colour."""
        self._stores: list[int] = []
        device.objects.add(self)
        self.bind()
        parts = [(GL.GL_DEPTH_ATTACHMENT, GL.GL_DEPTH_COMPONENT24), (GL.GL_COLOR_ATTACHMENT0, GL.GL_RGB8)]
        for attachment, form in parts[: 1 + colour]:
            if samples:
                self._stores.append(store := int(GL.glGenRenderbuffers(1)))
                GL.glBindRenderbuffer(GL.GL_RENDERBUFFER, store)
                GL.glRenderbufferStorageMultisample(
                    GL.GL_RENDERBUFFER, min(samples, device.most_samples), form, *size
                )
                GL.glFramebufferRenderbuffer(GL.GL_FRAMEBUFFER, attachment, GL.GL_RENDERBUFFER, store)
            else:
                self.textures.append(texture := Texture(device, smooth=not colour))
                texture.allocate(size, form)
                GL.glFramebufferTexture2D(GL.GL_FRAMEBUFFER, attachment, GL.GL_TEXTURE_2D, texture.name, 0)
        if not colour:
            GL.glDrawBuffer(GL.GL_NONE)
            GL.glReadBuffer(GL.GL_NONE)
            self.textures[0].configure({GL.GL_TEXTURE_COMPARE_MODE: GL.GL_COMPARE_R_TO_TEXTURE})
        if GL.glCheckFramebufferStatus(GL.GL_FRAMEBUFFER) != GL.GL_FRAMEBUFFER_COMPLETE:
            raise missing_opengl(f"{device.name} cannot draw a picture of {size[0]} x {size[1]} pixels")

    def bind(self) -> None:
        GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, self.name)
        GL.glViewport(0, 0, *self.size)

    def read(self) -> Array:
        """(height, width, 4) bytes, bottom row first."""
        self.bind()
        pixels = np.empty((self.size[1], self.size[0], 4), np.uint8)
        GL.glReadPixels(0, 0, *self.size, GL.GL_RGBA, GL.GL_UNSIGNED_BYTE, pixels)
        return pixels

    def copy_to(self, framebuffer: int, size: tuple[int, int], depth: bool = False) -> None:
        """Resolve or stretch the picture into a framebuffer, and leave that bound."""
        GL.glBindFramebuffer(GL.GL_READ_FRAMEBUFFER, self.name)
        GL.glBindFramebuffer(GL.GL_DRAW_FRAMEBUFFER, framebuffer)
        planes = GL.GL_COLOR_BUFFER_BIT | (GL.GL_DEPTH_BUFFER_BIT if depth else 0)
        GL.glBlitFramebuffer(
            0, 0, *self.size, 0, 0, *size, planes, GL.GL_NEAREST if size == self.size else GL.GL_LINEAR
        )
        GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, framebuffer)
        GL.glViewport(0, 0, *size)

    def delete(self) -> None:
        GL.glDeleteFramebuffers(1, [self.name])
        for store in self._stores:
            GL.glDeleteRenderbuffers(1, [store])
        for texture in self._device.objects.intersection(self.textures):
            texture.delete()
        self._device.objects.remove(self)
