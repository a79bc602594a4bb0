"""One context's state, bindings and draw calls. It skips calls that would change nothing."""

from collections.abc import Collection, Mapping
from ctypes import byref
from functools import cached_property
from typing import NamedTuple, TypeAlias

import numpy as np

from engine.core import checks
from engine.core.errors import UsageError
from engine.geometry.arrays import Floats, Ints
from engine.gpu.api import get_integer, gl
from engine.gpu.driver import Driver, has_extension
from engine.gpu.objects import (
    DEPTH,
    EDITING_UNIT,
    RGBA8,
    RGBA16F,
    Buffer,
    Framebuffer,
    GLObjects,
    Image,
    Sampler,
    VertexArray,
)
from engine.gpu.program import Program, Shader, Variant, sampler_kinds
from engine.gpu.state import RenderState, clearing, transition

Rect: TypeAlias = tuple[int, int, int, int]
"""Left, bottom, right and top, in pixels."""

# OpenGL 3.3 promises 48 texture units and 36 block bindings. Other code in the context counts up from 0.
_UNITS, _BLOCK_BINDINGS = range(8, EDITING_UNIT), range(28, 36)
_framebuffer = checks.instance(Framebuffer)
_COPY, _AVERAGE = Shader("common/stretch.frag"), Shader("post/average.frag")


class MultiDraw(NamedTuple):
    """Ranges of indices, and the calls that draw runs of them."""

    counts: Ints
    offsets: Ints
    starts: list[int]
    """Each call's first range, and then the end of the last."""
    instance_offsets: list[int]
    images: list[Mapping[str, Image]]
    """What each call's samplers read, in place of the like images that were bound."""


class Device:
    """The GPU, as a render system draws with it: `frame.device`."""

    def __init__(self, driver: Driver) -> None:
        self.is_software = driver.is_software
        self._blits_decode = (get_integer(gl.GL_MAJOR_VERSION), get_integer(gl.GL_MINOR_VERSION)) >= (4, 4)
        self.objects = GLObjects()
        limits = gl.GL_MAX_SAMPLES, gl.GL_MAX_COLOR_TEXTURE_SAMPLES, gl.GL_MAX_DEPTH_TEXTURE_SAMPLES
        self._most_samples = max(1, min(map(get_integer, limits)))
        has_anisotropy = has_extension("texture_filter_anisotropic")
        self.most_anisotropy = get_integer(gl.GL_MAX_TEXTURE_MAX_ANISOTROPY) if has_anisotropy else 1
        self._samples = {1: 1}
        self._sample_offsets: dict[int, str] = {}
        self.draws = 0
        self._no_attributes = VertexArray(self.objects, 0)
        self._programs: dict[object, Program] = {}
        self._slots: dict[bool, dict[str, int]] = {False: {}, True: {}}
        self._blocks: dict[str, tuple[int, Buffer]] = {}
        self._blanks: dict[int, tuple[Image, Sampler | None]] = {}
        self._offered: dict[str, tuple[Image | None, Sampler | None]] = {}
        self.forget_state()

    def forget_state(self) -> None:
        """Call this after other code has used the context."""
        self._state: RenderState | None = None
        self._program: Program | None = None
        self._array: VertexArray | None = None
        self._target: Framebuffer | None = None
        self._scissor: Rect | None = None
        self._on_unit: dict[int, tuple[int, int]] = {}
        self._in_blocks: dict[str, bytes] = {}
        self._inputs_are_bound = self._has_chosen_program = False
        gl.glDisable(gl.GL_SCISSOR_TEST)
        gl.glDisable(gl.GL_DITHER)  # Masks are exact bits.

    def framebuffer(self, size: tuple[int, int]) -> Framebuffer:
        """A new target of four half floats a pixel. Shaders read its `color` as a `sampler2D`, smoothly."""
        return Framebuffer(self.objects, Image(self.objects, size, RGBA16F, smooth=True, normalized=True))

    def draw_to(self, target: Framebuffer, scissor: Rect | None = None) -> None:
        """Send draws there from now on, within a rectangle of left, bottom, right and top if one is given."""
        if target is not self._target:
            _framebuffer("what is drawn to, such as a record's `target`,", target)
            gl.glBindFramebuffer(gl.GL_DRAW_FRAMEBUFFER, target.name)
            if self._target is None or self._target.size != target.size:
                gl.glViewport(0, 0, *target.size)
            self._target = target
        if scissor != self._scissor:
            if (scissor is None) != (self._scissor is None):
                (gl.glEnable if scissor else gl.glDisable)(gl.GL_SCISSOR_TEST)
            if scissor:
                gl.glScissor(scissor[0], scissor[1], scissor[2] - scissor[0], scissor[3] - scissor[1])
            self._scissor = scissor

    def clear(self, color: tuple[float, ...] | None = None, depth: bool = False) -> None:
        """Within the scissor. Depth goes to 1, and the stencil with it to 0."""
        self.set_state(clearing(self._state))
        if color:
            if len(color) != 4:
                raise UsageError(f"a colour to clear to must be four numbers, not {color!r}")
            gl.glClearColor(*color)
        depth_bits = gl.GL_DEPTH_BUFFER_BIT | gl.GL_STENCIL_BUFFER_BIT
        gl.glClear((gl.GL_COLOR_BUFFER_BIT if color else 0) | (depth_bits if depth else 0))

    def use(self, shader: Shader, user_code: str | None = None, /, **defines: int | str) -> Program:
        """Draw with this shader from now on, compiling it if it is new. Defines that are 0 are left undefined."""
        key = shader, tuple(defines.items()), user_code
        program = self._programs.get(key)
        if program is None:
            checks.instance(Shader)("what device.use takes", shader)
            variant = Variant(shader, (*key[1], ("SOFTWARE_DRIVER", self.is_software)), user_code)
            self._program = None  # Linking changes the one in use, even if it then fails.
            program = self._programs[key] = Program(self.objects, variant, self._slot_of)
        return self.use_again(program)

    def use_again(self, program: Program) -> Program:
        """The same, for one that `use` has returned before."""
        if program is not self._program:
            gl.glUseProgram(program.name)
            self._program, self._inputs_are_bound = program, False
        self._has_chosen_program = True
        return program

    def bind(self, name: str, image: Image | None, sampler: Sampler | None = None) -> None:
        """Give the samplers of that name an image, until this system returns. None is for one that is never read."""
        self._offered[name], self._inputs_are_bound = (image, sampler), False

    def set_state(self, state: RenderState) -> None:
        """Draw with these tests and this blending from now on."""
        if state is not self._state and state != self._state:
            for function, arguments in transition(self._state, state):
                function(*arguments)
            self._state = state

    def fill(self, state: RenderState) -> None:
        """Cover the target, or its scissor, with the shader in use."""
        self.set_state(state)
        self._prepare(self._no_attributes)
        gl.glDrawArrays(gl.GL_TRIANGLES, 0, 3)

    # The rest is for the engine's own passes.

    @cached_property
    def has_sample_masks(self) -> bool:
        """Whether a shader can choose which of a pixel's samples it fills."""
        return has_extension("sample_shading")

    def bind_all(self, images: Mapping[str, tuple[Image, Sampler]]) -> None:
        if not images.items() <= self._offered.items():
            self._offered.update(images)
            self._inputs_are_bound = False

    def samples_for(self, wanted: int) -> int:
        """How many samples an image gets that asks for `wanted`: drivers round up, and shaders must know to what."""
        wanted = min(wanted, self._most_samples)
        if wanted not in self._samples:
            probe, got = Image(self.objects, (1, 1), RGBA8, wanted), gl.GLint()
            gl.glGetTexLevelParameteriv(probe.target, 0, gl.GL_TEXTURE_SAMPLES, got)
            self._samples[wanted] = max(got.value, wanted)
        return self._samples[wanted]

    def sample_offsets(self, target: Framebuffer) -> str:
        """GLSL that lists a vec2 for each of its samples: how far that lies from its pixel's middle."""
        if (samples := target.color.samples) not in self._sample_offsets:
            self.draw_to(target)
            offsets, place = [], (gl.GLfloat * 2)()
            for number in range(samples):
                gl.glGetMultisamplefv(gl.GL_SAMPLE_POSITION, number, place)
                offsets.append(f"vec2({place[0] - 0.5}, {place[1] - 0.5})")
            self._sample_offsets[samples] = ", ".join(offsets)
        return self._sample_offsets[samples]

    def begin_frame(self) -> None:
        self.draws, self._target = 0, None  # pyglet sets the viewport whenever any window is resized.
        self.objects.delete_dropped()

    def end_system(self) -> None:
        """Take back its images, so that none reaches a later system but through a record."""
        self._offered.clear()
        self._inputs_are_bound = self._has_chosen_program = False

    def _slot_of(self, name: str, is_block: bool, taken: Collection[int] = ()) -> int:
        """A name keeps one texture unit or block binding in every program, so few are ever rebound.

        Once the units run out names share them, but never with those that a program has `taken`.
        """
        slots, room = self._slots[is_block], _BLOCK_BINDINGS if is_block else _UNITS
        if name not in slots and is_block and len(slots) == len(room):
            raise UsageError(f"all shaders together can name only {len(room)} uniform blocks: reuse a name for {name}")
        own = slots.setdefault(name, room[len(slots) % len(room)])
        return next((slot for slot in (own, *room) if slot not in taken), own)

    def set_block(self, name: str, values: bytes) -> None:
        """Fill a uniform block."""
        if name not in self._blocks:
            self._blocks[name] = self._slot_of(name, True), Buffer(self.objects)
        if self._in_blocks.get(name) != values:
            (slot, buffer), self._in_blocks[name] = self._blocks[name], values
            gl.glBindBufferBase(gl.GL_UNIFORM_BUFFER, slot, buffer.name)
            gl.glBufferData(gl.GL_UNIFORM_BUFFER, len(values), values, gl.GL_STREAM_DRAW)

    def copy(self, source: Framebuffer, target: Framebuffer, rects: list[Rect], srgb: bool = False) -> None:
        """Copy or resolve the colour, and any depth that has no stencil beside it. `srgb` resolves it as light."""
        if srgb and not self._blits_decode:  # Before OpenGL 4.4, a blit may average sRGB's numbers as they are stored.
            self.use(_AVERAGE, SAMPLES=source.color.samples)
            self.bind("samples", source.color)
            for rect in rects:
                self.draw_to(target, rect)
                self.fill(RenderState(srgb=True))
            self.draws -= len(rects)  # A copy is not counted, however it is made.
            return
        self.draw_to(target)
        self.set_state(clearing(self._state, srgb))
        bits = gl.GL_COLOR_BUFFER_BIT if source.colors and target.colors else 0
        bits |= gl.GL_DEPTH_BUFFER_BIT if source.depth and source.depth.format == DEPTH else 0
        gl.glBindFramebuffer(gl.GL_READ_FRAMEBUFFER, source.name)
        for rect in rects:
            gl.glBlitFramebuffer(*rect, *rect, bits, gl.GL_NEAREST)

    def stretch(self, source: Image, target: Framebuffer | None, rect: Rect, flip: bool = False) -> None:
        """Draw a picture over a rectangle of a target, or of the window, which a blit cannot if that has samples."""
        self._target, self._scissor = None, None
        gl.glDisable(gl.GL_SCISSOR_TEST)
        gl.glBindFramebuffer(gl.GL_DRAW_FRAMEBUFFER, target.name if target else 0)
        gl.glViewport(rect[0], rect[1], rect[2] - rect[0], rect[3] - rect[1])
        self.use(_COPY, ENCODE=target is None, FLIP=flip).set(rect=rect)
        self.bind("picture", source)
        self.fill(RenderState(srgb=target is not None))
        self.end_system()

    def flush(self) -> None:
        """Have the driver start on the draws so far, rather than gather more."""
        gl.glFlush()

    def only_samples(self, mask: int | None) -> None:
        """Let draws touch only the samples whose bits are set, or all again."""
        (gl.glDisable if mask is None else gl.glEnable)(gl.GL_SAMPLE_MASK)
        if mask is not None:
            gl.glSampleMaski(0, mask)

    def draw_indexed(self, array: VertexArray, index_count: int, instances: Floats) -> None:
        """Triangles, once for each of `instances`."""
        self._prepare(array, instances)
        gl.glDrawElementsInstanced(gl.GL_TRIANGLES, index_count, gl.GL_UNSIGNED_INT, None, len(instances))

    def draw_generated(self, array: VertexArray, count: int, instances: Floats, points: bool = False) -> None:
        """The same, with vertices that the shader makes from `gl_VertexID`."""
        self._prepare(array, instances)
        gl.glDrawArraysInstanced(gl.GL_POINTS if points else gl.GL_TRIANGLES, 0, count, len(instances))

    def draw_ranges(self, array: VertexArray, firsts: Ints, counts: Ints) -> None:
        """Triangles from several ranges of indices, in one call. None may be empty: Mesa may then draw nothing."""
        self._prepare(array)
        if len(firsts):
            lengths, offsets = gl.GLsizei.from_buffer(counts.astype(np.int32)), (4 * firsts).astype(np.uintp)
            gl.glMultiDrawElements(gl.GL_TRIANGLES, lengths, gl.GL_UNSIGNED_INT, offsets.tobytes(), len(firsts))

    def multi_draw(self, array: VertexArray, draw: MultiDraw) -> None:
        """Triangles of many meshes. Its loop is the one that a world of many textures spends its time in."""
        if not draw.images:
            return
        self._prepare(array)
        assert self._program
        units = [(name, gl.GL_TEXTURE0 + unit) for name, unit, *_ in self._program.inputs if name in draw.images[0]]
        location, counts, offsets = self._program.location("instance_offset"), draw.counts, draw.offsets.ctypes.data
        first_count, bound, active, offset = gl.GLsizei.from_buffer(counts), None, -1, -1
        triangles, index_type, kind, step = gl.GL_TRIANGLES, gl.GL_UNSIGNED_INT, gl.GL_TEXTURE_2D, draw.offsets.itemsize
        for start, end, own, images in zip(
            draw.starts, draw.starts[1:], draw.instance_offsets, draw.images, strict=False
        ):
            if images is not bound:
                bound = images
                for name, unit in units:
                    if unit != active:
                        gl.glActiveTexture(active := unit)
                    gl.glBindTexture(kind, images[name].name)
            if own != offset:
                gl.glUniform1i(location, offset := own)
            gl.glMultiDrawElements(
                triangles, byref(first_count, 4 * start), index_type, offsets + step * start, end - start
            )
        self.draws += len(draw.images) - 1
        for _, unit in units:
            del self._on_unit[unit - gl.GL_TEXTURE0]
            self._inputs_are_bound = False

    def _prepare(self, array: VertexArray, instances: Floats | None = None) -> None:
        self.draws += 1
        if not self._inputs_are_bound:
            self._bind_inputs()
        if array is not self._array:
            gl.glBindVertexArray(array.name)
            self._array = array
        if instances is not None:
            array.instances.refill(instances)

    def _bind_inputs(self) -> None:
        if self._program is None or not self._has_chosen_program:
            raise UsageError("there is no shader to draw with: call device.use first")
        offered, on_unit = self._offered, self._on_unit
        for name, unit, kind, target in self._program.inputs:
            if name not in offered:
                raise UsageError(f"a shader reads {name!r}, which its system has not bound: call device.bind first")
            image, sampler = offered[name]
            if image is None:
                image, sampler = self._blanks.get(kind) or self._blanks.setdefault(kind, self._blank(kind))
            if image.target != target:
                fault = f"a shader reads {name!r} as a {sampler_kinds()[kind]}, but its image is of another kind"
                raise UsageError(f"{fault}: to read the picture, use LinearLight or a device.framebuffer")
            if (old := on_unit.get(unit, (-1, -1))) != (new := (image.serial, sampler.serial if sampler else 0)):
                on_unit[unit] = new
                if new[0] != old[0]:
                    gl.glActiveTexture(gl.GL_TEXTURE0 + unit)
                    gl.glBindTexture(target, image.name)
                if new[1] != old[1]:
                    gl.glBindSampler(unit, sampler.name if sampler else 0)
        self._inputs_are_bound = True

    def _blank(self, number: int) -> tuple[Image, Sampler | None]:
        """Some drivers warn, or slow down badly, if a sampler has nothing bound, even if it is never read."""
        kind = sampler_kinds()[number]
        format = DEPTH if "SHADOW" in kind else RGBA8
        samples = self.samples_for(2) if "MULTISAMPLE" in kind else 1
        image = Image(self.objects, (1, 1), format, samples, int("ARRAY" in kind), normalized="RECT" not in kind)
        return image, Sampler.comparing(self.objects) if "SHADOW" in kind else None
