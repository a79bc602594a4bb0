"""One context's state, bindings and draw calls. It skips calls that would change nothing."""

from typing import TypeAlias

import numpy as np

from engine.geometry.arrays import Floats, Ints
from engine.gpu.api import get_integer, gl
from engine.gpu.objects import DEPTH, RGBA8, Buffer, Framebuffer, Image, Names, Sampler, VertexArray
from engine.gpu.program import Program, Variant
from engine.gpu.state import State, clearing, transition

Rect: TypeAlias = tuple[int, int, int, int]
"""Left, bottom, right and top, in pixels."""

_BLOCK_BINDINGS = {"Frame": 21, "Daylight": 22, "Volume": 23}  # Clear of pyglet's, which count up from 0.


class Device:
    def __init__(self) -> None:
        self.names = Names()
        limits = gl.GL_MAX_SAMPLES, gl.GL_MAX_COLOR_TEXTURE_SAMPLES, gl.GL_MAX_DEPTH_TEXTURE_SAMPLES
        self._most_samples = max(1, min(map(get_integer, limits)))
        self._samples = {1: 1}
        self.draws = 0
        self._no_attributes = VertexArray(self.names, 0)
        self._programs: dict[object, Program] = {}
        self._slots = dict(_BLOCK_BINDINGS)
        self._blocks = {name: Buffer(self.names) for name in _BLOCK_BINDINGS}
        for name in self._blocks:  # A block that a shader declares must have a buffer, even if it is never read.
            self.set_block(name, bytes(256))
        self._bound: dict[str, tuple[Image, Sampler | None]] = {}
        gl.glDisable(gl.GL_DITHER)  # Masks are exact bits.
        self.forget_state()

    @property
    def program(self) -> Program:
        """The one in use."""
        assert self._program is not None
        return self._program

    def samples_for(self, wanted: int) -> int:
        """How many samples an image gets that asks for `wanted`: drivers round up, and shaders must know to what."""
        wanted = min(wanted, self._most_samples)
        if wanted not in self._samples:
            probe, got = Image(self.names, (1, 1), RGBA8, wanted), gl.GLint()
            gl.glGetTexLevelParameteriv(probe.target, 0, gl.GL_TEXTURE_SAMPLES, got)
            self._samples[wanted] = max(got.value, wanted)
        return self._samples[wanted]

    def forget_state(self) -> None:
        """Call this after other code has used the context."""
        self._state: State | None = None
        self._program: Program | None = None
        self._array: VertexArray | None = None
        self._target: Framebuffer | None = None
        self._scissor: Rect | None = None
        gl.glDisable(gl.GL_SCISSOR_TEST)

    def begin_frame(self) -> None:
        self.draws, self._target = 0, None  # pyglet sets the viewport whenever any window is resized.
        self.names.delete_dropped()

    def hand_over(self, target: Framebuffer) -> None:
        """Let pyglet draw there. It expects default state, and changes textures on whichever unit is active."""
        self.draw_to(target)
        self.set_state(State())
        gl.glActiveTexture(gl.GL_TEXTURE0)

    def _slot_of(self, name: str) -> int:
        """Each sampler's name has a texture unit of its own, from 1 up, in every program."""
        return self._slots.setdefault(name, len(self._slots) - len(_BLOCK_BINDINGS) + 1)

    def use(self, *files: str, user_code: str | None = None, **defines: int) -> Program:
        """Draw with these shader files from now on, compiling the variant if it is new."""
        key = files, tuple(defines.items()), user_code
        program = self._programs.get(key)
        if program is None:
            program = self._programs[key] = Program(self.names, Variant(*key), self._slot_of)
        if program is not self._program:
            gl.glUseProgram(program.name)
            self._program = program
        return program

    def set_state(self, state: State) -> None:
        if state != self._state:
            for function, arguments in transition(self._state, state):
                function(*arguments)
            self._state = state

    def bind(self, name: str, image: Image, sampler: Sampler | None = None) -> None:
        """Give the samplers of that name an image."""
        old_image, old_sampler = self._bound.get(name, (None, None))
        if image is not old_image:
            gl.glActiveTexture(gl.GL_TEXTURE0 + self._slot_of(name))
            gl.glBindTexture(image.target, image.name)
        if sampler is not old_sampler:
            gl.glBindSampler(self._slot_of(name), sampler.name if sampler else 0)
        self._bound[name] = image, sampler

    def set_block(self, name: str, values: bytes) -> None:
        """Fill a std140 uniform block with float32s."""
        gl.glBindBufferBase(gl.GL_UNIFORM_BUFFER, _BLOCK_BINDINGS[name], self._blocks[name].name)
        gl.glBufferData(gl.GL_UNIFORM_BUFFER, len(values), values, gl.GL_STREAM_DRAW)

    def draw_to(self, target: Framebuffer, scissor: Rect | None = None) -> None:
        if target is not self._target:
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
            gl.glClearColor(*color)
        depth_bits = gl.GL_DEPTH_BUFFER_BIT | gl.GL_STENCIL_BUFFER_BIT
        gl.glClear((gl.GL_COLOR_BUFFER_BIT if color else 0) | (depth_bits if depth else 0))

    def clear_words(self, words: tuple[int, ...]) -> None:
        """The same for an integer colour image."""
        self.set_state(clearing(self._state))
        gl.glClearBufferuiv(gl.GL_COLOR, 0, (gl.GLuint * 4)(*words))

    def copy(self, source: Framebuffer, target: Framebuffer, rects: list[Rect], srgb: bool = False) -> None:
        """Copy or resolve the colour, and any depth that has no stencil beside it."""
        self.draw_to(target)
        self.set_state(clearing(self._state, srgb))
        bits = gl.GL_COLOR_BUFFER_BIT if source.colors and target.colors else 0
        bits |= gl.GL_DEPTH_BUFFER_BIT if source.depth and source.depth.format == DEPTH else 0
        gl.glBindFramebuffer(gl.GL_READ_FRAMEBUFFER, source.name)
        for rect in rects:
            gl.glBlitFramebuffer(*rect, *rect, bits, gl.GL_NEAREST)

    def copy_to_window(self, source: Framebuffer) -> None:
        self.draw_to(source)
        self.set_state(State())
        gl.glBindFramebuffer(gl.GL_READ_FRAMEBUFFER, source.name)
        gl.glBindFramebuffer(gl.GL_DRAW_FRAMEBUFFER, 0)
        gl.glBlitFramebuffer(0, 0, *source.size, 0, 0, *source.size, gl.GL_COLOR_BUFFER_BIT, gl.GL_NEAREST)
        self._target = None

    def flush(self) -> None:
        """Have the driver start on the draws so far, rather than gather more."""
        gl.glFlush()

    def only_sample(self, sample: int | None) -> None:
        """Let draws touch one sample of each pixel, or all again."""
        (gl.glDisable if sample is None else gl.glEnable)(gl.GL_SAMPLE_MASK)
        if sample is not None:
            gl.glSampleMaski(0, 1 << sample)

    def _prepare(self, array: VertexArray, instances: Floats | None = None) -> None:
        self.draws += 1
        if array is not self._array:
            gl.glBindVertexArray(array.name)
            self._array = array
        if instances is not None:
            array.instances.refill(instances)

    def draw_indexed(self, array: VertexArray, index_count: int, instances: Floats) -> None:
        """Triangles, once for each row of float32 `instances`."""
        self._prepare(array, instances)
        gl.glDrawElementsInstanced(gl.GL_TRIANGLES, index_count, gl.GL_UNSIGNED_INT, 0, len(instances))

    def draw_generated(self, array: VertexArray, count: int, instances: Floats, points: bool = False) -> None:
        """The same, with vertices that the shader makes from `gl_VertexID`."""
        self._prepare(array, instances)
        gl.glDrawArraysInstanced(gl.GL_POINTS if points else gl.GL_TRIANGLES, 0, count, len(instances))

    def draw_ranges(self, firsts: Ints, counts: Ints) -> None:
        """Triangles from several ranges of `gl_VertexID`, in one call."""
        self._prepare(self._no_attributes)
        if len(firsts):
            first, count = (gl.GLint.from_buffer(array.astype(np.int32)) for array in (firsts, counts))
            gl.glMultiDrawArrays(gl.GL_TRIANGLES, first, count, len(firsts))

    def fill(self, state: State) -> None:
        """Cover the scissor with the triangle of `common/screen.vert`."""
        self.set_state(state)
        self._prepare(self._no_attributes)
        gl.glDrawArrays(gl.GL_TRIANGLES, 0, 3)
