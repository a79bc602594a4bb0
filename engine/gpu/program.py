"""Shader programs: GLSL 330 core files from `engine/shaders`, with includes and variants."""

import ctypes
import re
from collections.abc import Callable, Iterator
from functools import cache
from importlib import resources
from typing import Any, NamedTuple

from engine.core.errors import GraphicsError, UsageError
from engine.gpu.api import gl
from engine.gpu.objects import TABLE_WIDTH, Names, Object

USER_INCLUDE = "user"
"""`#include "user"` stands for a variant's own GLSL."""

_INCLUDE = re.compile(r'^#include "(.+)"\n', re.MULTILINE)
_STAGES = {"vert": "GL_VERTEX_SHADER", "geom": "GL_GEOMETRY_SHADER", "frag": "GL_FRAGMENT_SHADER"}


class Variant(NamedTuple):
    files: tuple[str, ...]
    defines: tuple[tuple[str, int], ...] = ()
    """Those that are zero are left undefined."""
    user_code: str | None = None

    def sources(self) -> Iterator[tuple[str, str]]:
        """Each stage's file name and whole text."""
        defines = (("TABLE_WIDTH", TABLE_WIDTH), *self.defines)
        head = "#version 330 core\n" + "".join(f"#define {name} {value:d}\n" for name, value in defines if value)
        for file in self.files:
            yield file, head + self._expanded(file, set())

    def _expanded(self, file: str, included: set[str]) -> str:
        if file == USER_INCLUDE:
            return f"#line 1\n{self.user_code}\n#line 10000\n" if self.user_code else ""
        if file in included:
            return ""
        included.add(file)
        return _INCLUDE.sub(lambda match: self._expanded(match[1], included), _text_of(file))


@cache
def _text_of(file: str) -> str:
    return (resources.files("engine") / "shaders" / file).read_text(encoding="utf-8")


class Program(Object):
    """A linked variant. `slot_of` gives each sampler's and each uniform block's name the unit that it is bound to."""

    def __init__(self, names: Names, variant: Variant, slot_of: Callable[[str], int]) -> None:
        super().__init__(names, "Program")
        self.variant = variant
        self._link()
        gl.glUseProgram(self.name)
        self._setters: dict[str, tuple[Any, int]] = {}
        self._values: dict[str, object] = {}
        setters = {
            gl.GL_FLOAT: gl.glUniform1f,
            gl.GL_FLOAT_VEC2: gl.glUniform2f,
            gl.GL_FLOAT_VEC3: gl.glUniform3f,
            gl.GL_FLOAT_VEC4: gl.glUniform4f,
            gl.GL_INT: gl.glUniform1i,
            gl.GL_BOOL: gl.glUniform1i,
        }
        text, kind = ctypes.create_string_buffer(128), gl.GLenum()
        for index in range(self._integer(gl.GL_ACTIVE_UNIFORMS)):
            gl.glGetActiveUniform(self.name, index, len(text), None, gl.GLint(), kind, text)
            if (location := gl.glGetUniformLocation(self.name, text)) < 0:
                continue
            if kind.value in setters:
                self._setters[text.value.decode()] = setters[kind.value], location
            else:
                gl.glUniform1i(location, slot_of(text.value.decode()))
        for index in range(self._integer(gl.GL_ACTIVE_UNIFORM_BLOCKS)):
            gl.glGetActiveUniformBlockName(self.name, index, len(text), None, text)
            gl.glUniformBlockBinding(self.name, index, slot_of(text.value.decode()))

    def set(self, **uniforms: Any) -> None:
        """Give uniforms numbers or tuples, while the program is in use. Those that this variant lacks are skipped."""
        for name, value in uniforms.items():
            if name in self._setters and self._values.get(name) != value:
                self._values[name] = value
                setter, location = self._setters[name]
                setter(location, *(value if isinstance(value, tuple) else (value,)))

    def _integer(self, name: int) -> int:
        gl.glGetProgramiv(self.name, name, value := gl.GLint())
        return int(value.value)

    def _link(self) -> None:
        log, compiled = ctypes.create_string_buffer(4096), gl.GLint()
        for file, source in self.variant.sources():
            shader = gl.glCreateShader(getattr(gl, _STAGES[file[-4:]]))
            text = ctypes.create_string_buffer(source.encode())
            gl.glShaderSource(shader, 1, ctypes.pointer(ctypes.cast(text, ctypes.POINTER(ctypes.c_char))), None)
            gl.glCompileShader(shader)
            gl.glGetShaderiv(shader, gl.GL_COMPILE_STATUS, compiled)
            gl.glGetShaderInfoLog(shader, len(log), None, log)
            gl.glAttachShader(self.name, shader)
            gl.glDeleteShader(shader)
            if not compiled.value:
                raise self._refusal(file, log.value)
        gl.glLinkProgram(self.name)
        if not self._integer(gl.GL_LINK_STATUS):
            gl.glGetProgramInfoLog(self.name, len(log), None, log)
            raise self._refusal(" + ".join(self.variant.files), log.value)

    def _refusal(self, what: str, log: bytes) -> Exception:
        lines = log.decode(errors="replace").strip().splitlines()
        reason = "; ".join(([line for line in lines if "error" in line.lower()] or lines)[:3])
        if self.variant.user_code:
            return UsageError(f"a Material.shader does not compile (lines count from its first): {reason}")
        return GraphicsError(f"the driver refused {what} ({reason}): update it, and report this if that does not help")
