"""Shader programs: GLSL 330 core, with includes and variants."""

import ctypes
import re
from array import array
from collections.abc import Callable, Iterator
from functools import cache
from importlib import resources
from typing import Any, NamedTuple

import numpy as np

from engine.core.errors import GraphicsError, UsageError
from engine.gpu.api import gl
from engine.gpu.layouts import GENERATED
from engine.gpu.objects import GLObject, GLObjects

_USER_INCLUDE = '"user"'
"""`#include "user"` stands for a variant's own GLSL."""
_FOLDER = resources.files("engine") / "shaders"
_INCLUDE = re.compile(r'^[ \t]*#include ("[^"\n]+"|<\w+>).*\n', re.MULTILINE)
_HEAD = "#version 330 core\n#ifdef GL_ARB_sample_shading\n#extension GL_ARB_sample_shading : enable\n#endif\n"
_STAGES = {"vert": "GL_VERTEX_SHADER", "geom": "GL_GEOMETRY_SHADER", "frag": "GL_FRAGMENT_SHADER"}
_SEQUENCES = np.ndarray, list
_SETTERS = {
    **{"FLOAT": "1f", "INT": "1i", "BOOL": "1i", "UNSIGNED_INT": "1ui"},
    **{f"{kind}_VEC{size}": f"{size}{kind[0].lower()}" for kind in ("FLOAT", "INT") for size in (2, 3, 4)},
}


class Shader(NamedTuple):
    """The stages of a program. Each is GLSL 330 with no `#version` line, or the name of a file in `engine/shaders`."""

    fragment: str
    vertex: str = "common/screen.vert"
    """By default, the triangle that `Device.fill` covers the screen with."""
    geometry: str | None = None


class Variant(NamedTuple):
    shader: Shader
    defines: tuple[tuple[str, int | str], ...] = ()
    """Those that are zero are left undefined."""
    user_code: str | None = None

    def sources(self) -> Iterator[tuple[str, str]]:
        """Each stage's kind, as its files end, and its whole text."""
        head = _HEAD + "".join(f"#define {name} {value * 1}\n" for name, value in self.defines if value)
        for kind, stage in zip(("frag", "vert", "geom"), self.shader, strict=True):
            if stage:
                text = self._file(f'"{stage}"', set()) if _is_file(stage) else self._own(stage, set())
                yield kind, head + text.encode("ascii", "replace").decode()  # Even in comments, until GLSL 4.20.

    def _own(self, code: str, included: set[str]) -> str:
        """A game's own GLSL, numbered so that the driver's errors count its lines."""

        def expanded(match: re.Match[str]) -> str:
            return f"#line 10000\n{self._file(match[1], included)}\n#line {code.count(chr(10), 0, match.end()) + 1}\n"

        return f"#line 1\n{_INCLUDE.sub(expanded, code)}\n#line 10000\n"

    def _file(self, quoted: str, included: set[str]) -> str:
        if quoted in included:
            return ""
        included.add(quoted)
        if quoted == _USER_INCLUDE:
            return self._own(self.user_code, included) if self.user_code else ""
        return "".join(
            self._file(part, included) if place % 2 else part for place, part in enumerate(_parts_of(quoted))
        )


def without_comments(code: str) -> str:
    return re.sub(r"//.*|/\*(?s:.*?)\*/", "", code)


def _is_file(stage: str) -> bool:
    return "{" not in stage


@cache
def _parts_of(quoted: str) -> list[str]:
    """Its own text and the names that it includes, by turns."""
    name = quoted[1:-1]
    try:
        text = GENERATED[name] if quoted[0] == "<" else (_FOLDER / name).read_text(encoding="utf-8")
    except (KeyError, OSError):
        raise UsageError(f"there is no {quoted} among the engine's shaders") from None
    return _INCLUDE.split(text)


class Input(NamedTuple):
    """A sampler that a program reads."""

    name: str
    unit: int
    kind: int
    target: int
    """The kind of texture that it takes."""


class Program(GLObject):
    """A linked shader, as `Device.use` returns it."""

    def __init__(self, objects: GLObjects, variant: Variant, slot_of: Callable[..., int]) -> None:
        """`slot_of` gives the name of a sampler its texture unit, or with True that of a block its binding."""
        super().__init__(objects, "Program")
        self.variant = variant
        self._link()
        gl.glUseProgram(self.name)
        self.inputs: list[Input] = []
        self._setters: dict[str, tuple[Any, int, int]] = {}
        """Each uniform's function, location and count of numbers, which is 0 for an array."""
        self._values: dict[str, object] = {}
        self._last_together: dict[str, Any] = {}
        setters = {
            getattr(gl, f"GL_{kind}"): (getattr(gl, f"glUniform{code}"), int(code[0]))
            for kind, code in _SETTERS.items()
        }
        setters[gl.GL_FLOAT_MAT4] = _set_matrix, 16
        text, kind = ctypes.create_string_buffer(128), gl.GLenum()
        for index in range(self._integer(gl.GL_ACTIVE_UNIFORMS)):
            gl.glGetActiveUniform(self.name, index, len(text), None, gl.GLint(), kind, text)
            name, location = text.value.decode(), gl.glGetUniformLocation(self.name, text)
            if location < 0:
                continue
            if kind.value in setters and "[" not in name:
                self._setters[name] = setters[kind.value][0], location, setters[kind.value][1]
            elif kind.value == gl.GL_FLOAT_VEC4:
                self._setters[name.removesuffix("[0]")] = _set_vectors, location, 0
            elif kind.value in sampler_kinds() and "[" not in name:
                gl.glUniform1i(location, unit := slot_of(name, False, [one.unit for one in self.inputs]))
                self.inputs.append(Input(name, unit, kind.value, _target_of(kind.value)))
            else:
                raise UsageError(
                    f"the uniform {name} cannot be set: use numbers, vectors, vec4 arrays, mat4 or 2D samplers"
                )
        for index in range(self._integer(gl.GL_ACTIVE_UNIFORM_BLOCKS)):
            gl.glGetActiveUniformBlockName(self.name, index, len(text), None, text)
            gl.glUniformBlockBinding(self.name, index, slot_of(text.value.decode(), True))

    def set(self, **uniforms: Any) -> None:
        """Give uniforms numbers, vectors or matrices. Those that the compiler has found no use for are skipped."""
        setters, values = self._setters, self._values
        for name, value in uniforms.items():
            if name in setters:
                if isinstance(value, _SEQUENCES):
                    value = tuple(np.ravel(value).tolist())
                if values.get(name) != value:
                    setter, location, count = setters[name]
                    numbers = value if isinstance(value, tuple) else (value,)
                    try:  # ctypes would take too many numbers in silence, but not too few.
                        setter(location, *(numbers if count in (0, len(numbers)) else ()))
                    except (TypeError, IndexError, ctypes.ArgumentError):
                        raise UsageError(f"{value!r} does not fit the type of the uniform {name}") from None
                    values[name] = value

    def set_together(self, uniforms: dict[str, Any]) -> None:
        """The same, for a dict that never changes, of uniforms that nothing else sets."""
        if uniforms is not self._last_together and uniforms != self._last_together:
            self.set(**uniforms)
            self._last_together = uniforms

    def location(self, name: str) -> int:
        """For a loop that sets the uniform itself, and never through `set`."""
        return self._setters[name][1]

    def _integer(self, name: int) -> int:
        gl.glGetProgramiv(self.name, name, value := gl.GLint())
        return int(value.value)

    def _link(self) -> None:
        log, compiled = ctypes.create_string_buffer(4096), gl.GLint()
        for kind, source in self.variant.sources():
            shader = gl.glCreateShader(getattr(gl, _STAGES[kind]))
            text = ctypes.create_string_buffer(source.encode())
            gl.glShaderSource(shader, 1, ctypes.pointer(ctypes.cast(text, ctypes.POINTER(ctypes.c_char))), None)
            gl.glCompileShader(shader)
            gl.glGetShaderiv(shader, gl.GL_COMPILE_STATUS, compiled)
            gl.glGetShaderInfoLog(shader, len(log), None, log)
            gl.glAttachShader(self.name, shader)
            gl.glDeleteShader(shader)
            if not compiled.value:
                raise self._refusal(log.value)
        gl.glLinkProgram(self.name)
        if not self._integer(gl.GL_LINK_STATUS):
            gl.glGetProgramInfoLog(self.name, len(log), None, log)
            raise self._refusal(log.value)

    def _refusal(self, log: bytes) -> Exception:
        lines, stages = log.decode(errors="replace").strip().splitlines(), list(filter(None, self.variant.shader))
        reason = "; ".join(([line for line in lines if "error" in line.lower()] or lines)[:3])
        if self.variant.user_code or not all(map(_is_file, stages)):
            owner = "a Shader" if not self.variant.user_code else _OWNERS.get(stages[0], "a Material.shader")
            return UsageError(f"{owner} does not compile (lines count from its first): {reason}")
        what = " + ".join(stages)
        return GraphicsError(f"the driver refused {what} ({reason}): update it, and report this if that does not help")


def _set_matrix(location: int, first: float, *rest: float) -> None:
    gl.glUniformMatrix4fv(location, 1, True, (gl.GLfloat * 16)(first, *rest))


def _set_vectors(location: int, *numbers: Any) -> None:
    """Takes floats, or one `bytes` of them."""
    data = numbers[0] if isinstance(numbers[0], bytes) else array("f", numbers).tobytes()
    gl.glUniform4fv(location, len(data) // 16, gl.GLfloat.from_buffer(bytearray(data)))


_OWNERS = {"post/effect.frag": "a PostEffect"}


def _target_of(sampler_kind: int) -> int:
    kind = sampler_kinds()[sampler_kind].partition("SAMPLER_")[2]
    target: int = gl.GL_TEXTURE_RECTANGLE if "RECT" in kind else getattr(gl, f"GL_TEXTURE_{kind}")
    return target


@cache
def sampler_kinds() -> dict[int, str]:
    """The samplers that shaders may use, by OpenGL's number for each."""
    names = "2D", "2D_RECT", "2D_RECT_SHADOW", "2D_ARRAY", "2D_MULTISAMPLE", "2D_MULTISAMPLE_ARRAY"
    return {getattr(gl, f"GL_SAMPLER_{name}"): f"SAMPLER_{name}" for name in names}
