"""Buffers, textures, framebuffers and vertex arrays. Each is deleted soon after the last reference to it goes."""

from __future__ import annotations

import ctypes
import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine.core.errors import GraphicsError
from engine.geometry.arrays import Floats
from engine.gpu.api import SMALL, get_integer, gl, pointer_to
from engine.gpu.layouts import FIRST_INSTANCE_LOCATION, constants

_OUT_OF_MEMORY = "the GPU is out of memory: lower the size, graphics.samples or graphics.shadow_detail"

TABLE_WIDTH = 1024
"""Texels in each row of a table."""
constants("Table", TABLE_WIDTH=TABLE_WIDTH)

EDITING_UNIT = 47
"""The texture unit that images are bound to while they are changed. No shader reads it."""

_serials = itertools.count(1)


class GLObjects:
    """The OpenGL objects of one context. They can only be deleted while it is current."""

    def __init__(self) -> None:
        self.live: set[tuple[str, int]] = set()
        self.dropped: list[tuple[str, int]] = []
        self.largest_texture = min(map(get_integer, (gl.GL_MAX_TEXTURE_SIZE, gl.GL_MAX_RECTANGLE_TEXTURE_SIZE)))

    def delete_dropped(self) -> None:
        while self.dropped:
            kind, name = entry = self.dropped.pop()
            if entry in self.live:
                self.live.remove(entry)
                getattr(gl, f"glDelete{kind}")(*((name,) if kind == "Program" else (1, gl.GLuint(name))))

    def delete_all(self) -> None:
        self.dropped += self.live
        self.delete_dropped()


class GLObject:
    def __init__(self, objects: GLObjects, kind: str) -> None:
        if kind == "Program":
            self.name = int(gl.glCreateProgram())
        else:
            getattr(gl, f"glGen{kind}")(1, made := gl.GLuint())
            self.name = int(made.value)
        self._objects, self._entry = objects, (kind, self.name)
        self.serial = next(_serials)
        """Unlike its name, never given to another."""
        objects.live.add(self._entry)

    def __del__(self) -> None:
        self._objects.dropped.append(self._entry)


class Buffer(GLObject):
    def __init__(self, objects: GLObjects, data: Floats | int | None = None) -> None:
        """With that data, or that many bytes to `write` to."""
        super().__init__(objects, "Buffers")
        self._capacity, self._holds = 0, b""
        self._kept: Floats | None = None
        if data is not None:
            size, source = (data, None) if isinstance(data, int) else (data.nbytes, np.ascontiguousarray(data))
            gl.glBindBuffer(gl.GL_ARRAY_BUFFER, self.name)
            gl.glBufferData(gl.GL_ARRAY_BUFFER, size, None if source is None else pointer_to(source), gl.GL_STATIC_DRAW)

    def write(self, data: Floats, offset: int) -> None:
        """A contiguous array, from that byte on."""
        gl.glBindBuffer(gl.GL_ARRAY_BUFFER, self.name)
        gl.glBufferSubData(gl.GL_ARRAY_BUFFER, offset, data.nbytes, pointer_to(data))

    def keep(self, data: Floats) -> None:
        """`refill`, for an array that never changes. It is not looked at again while the buffer holds it."""
        self.refill(data)
        self._kept = data

    def refill(self, data: Floats) -> None:
        """Replace its contents with a contiguous array, without waiting for draws that still read the old."""
        if data is self._kept:
            return
        target, size, self._kept = gl.GL_ARRAY_BUFFER, data.nbytes, None
        if size < SMALL:
            if (copy := data.tobytes()) != self._holds:
                gl.glBindBuffer(target, self.name)
                gl.glBufferData(target, size, copy, gl.GL_STREAM_DRAW)
                self._capacity, self._holds = 0, copy
            return
        gl.glBindBuffer(target, self.name)
        self._holds = b""
        if size > self._capacity:  # Large storage keeps its size, so that the driver can use it again.
            self._capacity = size * 5 // 4
            gl.glBufferData(target, self._capacity, None, gl.GL_STREAM_DRAW)
        mapped = gl.glMapBufferRange(target, 0, size, gl.GL_MAP_WRITE_BIT | gl.GL_MAP_INVALIDATE_BUFFER_BIT)
        if not mapped:
            raise GraphicsError(_OUT_OF_MEMORY)
        ctypes.memmove(mapped, pointer_to(data), size)
        gl.glUnmapBuffer(target)


class Format(NamedTuple):
    internal: str
    layout: str
    kind: str

    def enums(self) -> tuple[int, int, int]:
        internal, layout, kind = (getattr(gl, f"GL_{name}") for name in self)
        return internal, layout, kind


RGBA8 = Format("RGBA8", "RGBA", "UNSIGNED_BYTE")
SRGBA8 = Format("SRGB8_ALPHA8", "RGBA", "UNSIGNED_BYTE")
R16 = Format("R16", "RED", "UNSIGNED_SHORT")
RGBA16F = Format("RGBA16F", "RGBA", "FLOAT")
R32F = Format("R32F", "RED", "FLOAT")
RG32F = Format("RG32F", "RG", "FLOAT")
RGBA32F = Format("RGBA32F", "RGBA", "FLOAT")
DEPTH = Format("DEPTH_COMPONENT32F", "DEPTH_COMPONENT", "FLOAT")
DEPTH_STENCIL = Format("DEPTH24_STENCIL8", "DEPTH_STENCIL", "UNSIGNED_INT_24_8")


_NUMPY_TYPES = {"UNSIGNED_BYTE": np.uint8, "FLOAT": np.float32}


class Image(GLObject):
    """A texture: an array of them if it has `layers`, and multisampled if it has more than one sample.

    A single one is a rectangle texture, whose coordinates count texels, unless they are `normalized` from 0 to 1
    as a picture's are.
    """

    def __init__(
        self,
        objects: GLObjects,
        size: tuple[int, int],
        format: Format,
        samples: int = 1,
        layers: int = 0,
        smooth: bool = False,
        normalized: bool = False,
    ) -> None:
        super().__init__(objects, "Textures")
        if max(size) > objects.largest_texture:
            raise GraphicsError(f"{size[0]}x{size[1]} is beyond the driver's largest image, {objects.largest_texture}")
        self.size, self.format, self.samples, self.layers = size, format, samples, layers
        internal, self._layout, self._kind = format.enums()
        kind = "_MULTISAMPLE" * (samples > 1) + "_ARRAY" * bool(layers)
        self.target: int = getattr(gl, f"GL_TEXTURE_2D{kind}") if kind or normalized else gl.GL_TEXTURE_RECTANGLE
        self._edit()
        extent, dimensions = ((*size, layers), "3D") if layers else (size, "2D")
        if samples > 1:
            getattr(gl, f"glTexImage{dimensions}Multisample")(self.target, samples, internal, *extent, True)
        else:
            getattr(gl, f"glTexImage{dimensions}")(self.target, 0, internal, *extent, 0, self._layout, self._kind, None)
            for name in (gl.GL_TEXTURE_MIN_FILTER, gl.GL_TEXTURE_MAG_FILTER):
                gl.glTexParameteri(self.target, name, gl.GL_LINEAR if smooth else gl.GL_NEAREST)
            for name in (gl.GL_TEXTURE_WRAP_S, gl.GL_TEXTURE_WRAP_T):
                gl.glTexParameteri(self.target, name, gl.GL_CLAMP_TO_EDGE)
        if gl.glGetError() == gl.GL_OUT_OF_MEMORY:
            raise GraphicsError(_OUT_OF_MEMORY)

    def _edit(self) -> None:
        gl.glActiveTexture(gl.GL_TEXTURE0 + EDITING_UNIT)
        gl.glBindTexture(self.target, self.name)

    def write(self, texels: Floats, first_row: int = 0, layer: int = 0) -> None:
        """Fill it from that row on, with a contiguous (rows, width, channels) array."""
        self._edit()
        rows, width = texels.shape[:2]
        source = self._layout, self._kind, pointer_to(texels)
        if self.layers:
            gl.glTexSubImage3D(self.target, 0, 0, first_row, layer, width, rows, 1, *source)
        else:
            gl.glTexSubImage2D(self.target, 0, 0, first_row, width, rows, *source)

    def make_mipmaps(self) -> None:
        self._edit()
        gl.glGenerateMipmap(self.target)


class Table:
    """An array of vec4s that shaders index. It is a 2D texture, as OpenGL 3.3 promises buffer textures only 65,536."""

    def __init__(self, objects: GLObjects, values: Floats | None = None) -> None:
        self._objects = objects
        self.image = Image(objects, (TABLE_WIDTH, 1), RGBA32F)
        if values is not None:
            self.write(values)

    def write(self, values: Floats, first_row: int = 0) -> None:
        """Takes numbers, or records of a `Layout`."""
        texels = np.ascontiguousarray(values.view(np.float32) if values.dtype.names else values, np.float32)
        texels = texels.reshape(-1, 4)
        rows, rest = divmod(len(texels), TABLE_WIDTH)
        self.reserve(first_row + rows + bool(rest))
        if rows:
            self.image.write(texels[: rows * TABLE_WIDTH].reshape(rows, TABLE_WIDTH, 4), first_row)
        if rest:
            self.image.write(texels[None, rows * TABLE_WIDTH :], first_row + rows)

    def reserve(self, rows: int) -> bool:
        """Returns whether it had to grow, which empties it."""
        if must_grow := rows > self.image.size[1]:
            self.image = Image(self._objects, (TABLE_WIDTH, rows), RGBA32F)
        return must_grow


class Sampler(GLObject):
    """How a texture is read, given as OpenGL's names: `Sampler(objects, MAG_FILTER="LINEAR")`."""

    def __init__(self, objects: GLObjects, **settings: str) -> None:
        super().__init__(objects, "Samplers")
        for setting, value in settings.items():
            gl.glSamplerParameteri(self.name, getattr(gl, f"GL_TEXTURE_{setting}"), getattr(gl, f"GL_{value}"))

    def set_anisotropy(self, taps: float) -> None:
        gl.glSamplerParameterf(self.name, gl.GL_TEXTURE_MAX_ANISOTROPY, taps)

    @staticmethod
    def comparing(objects: GLObjects) -> Sampler:
        """Compares four depths with a reference, and blends the answers."""
        clamped = dict.fromkeys(("WRAP_S", "WRAP_T"), "CLAMP_TO_EDGE")
        return Sampler(
            objects, **clamped, MIN_FILTER="LINEAR", MAG_FILTER="LINEAR", COMPARE_MODE="COMPARE_REF_TO_TEXTURE"
        )


class Framebuffer(GLObject):
    """Images to draw to."""

    def __init__(self, objects: GLObjects, *colors: Image, depth: Image | None = None, layer: int = 0) -> None:
        """Of an array it takes that `layer`, and the next one each time that the array is given again."""
        super().__init__(objects, "Framebuffers")
        self.colors, self.depth = colors, depth
        self.size = (depth or colors[0]).size
        """Its width and height in pixels."""
        previous = get_integer(gl.GL_DRAW_FRAMEBUFFER_BINDING)
        gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, self.name)
        points = [gl.GL_COLOR_ATTACHMENT0 + index for index in range(len(colors))]
        for index, (point, image) in enumerate(zip(points, colors, strict=True)):
            if image.layers:
                gl.glFramebufferTextureLayer(gl.GL_FRAMEBUFFER, point, image.name, 0, layer + index)
            else:
                gl.glFramebufferTexture(gl.GL_FRAMEBUFFER, point, image.name, 0)
        if depth:
            point = gl.GL_DEPTH_STENCIL_ATTACHMENT if depth.format == DEPTH_STENCIL else gl.GL_DEPTH_ATTACHMENT
            gl.glFramebufferTexture(gl.GL_FRAMEBUFFER, point, depth.name, 0)
        points = points or [gl.GL_NONE]
        gl.glDrawBuffers(len(points), (gl.GLenum * len(points))(*points))
        gl.glReadBuffer(points[0])
        status = gl.glCheckFramebufferStatus(gl.GL_FRAMEBUFFER)
        gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, previous)
        if status != gl.GL_FRAMEBUFFER_COMPLETE:
            formats = ", ".join(image.format.internal for image in (*colors, depth) if image)
            raise GraphicsError(f"the driver cannot draw to {formats} (status {status:#x}): try graphics.samples = 1")

    @property
    def color(self) -> Image:
        """Its first colour image, for `Device.bind`."""
        return self.colors[0]

    def read(self) -> Floats:
        """The first colour image, which must have four channels, as (height, width, 4), bottom row first."""
        format = self.colors[0].format
        texels = np.zeros((self.size[1], self.size[0], 4), _NUMPY_TYPES[format.kind])
        gl.glBindFramebuffer(gl.GL_READ_FRAMEBUFFER, self.name)
        gl.glReadPixels(0, 0, self.size[0], len(texels), *format.enums()[1:], texels.ctypes.data)
        return texels


class VertexArray(GLObject):
    """Float attributes: a buffer for each of a vertex's, then `instance_vectors` from one interleaved buffer."""

    def __init__(
        self,
        objects: GLObjects,
        instance_vectors: int,
        attributes: Sequence[tuple[int, Buffer, int]] = (),
        indices: Buffer | None = None,
    ) -> None:
        super().__init__(objects, "VertexArrays")
        self.instances = Buffer(objects, np.zeros(4 * instance_vectors + 1, np.float32))
        self._buffers = attributes, indices  # Held, or they would be deleted.
        previous = get_integer(gl.GL_VERTEX_ARRAY_BINDING)
        gl.glBindVertexArray(self.name)
        for location, buffer, width in attributes:
            gl.glBindBuffer(gl.GL_ARRAY_BUFFER, buffer.name)
            gl.glEnableVertexAttribArray(location)
            gl.glVertexAttribPointer(location, width, gl.GL_FLOAT, False, 0, 0)
        gl.glBindBuffer(gl.GL_ARRAY_BUFFER, self.instances.name)
        for index in range(instance_vectors):
            location = FIRST_INSTANCE_LOCATION + index
            gl.glEnableVertexAttribArray(location)
            gl.glVertexAttribPointer(location, 4, gl.GL_FLOAT, False, 16 * instance_vectors, 16 * index)
            gl.glVertexAttribDivisor(location, 1)
        if indices:
            gl.glBindBuffer(gl.GL_ELEMENT_ARRAY_BUFFER, indices.name)
        gl.glBindVertexArray(previous)
