"""OpenGL's functions and constants, loaded on first use, with the calls counted."""

from typing import Any


class _Api:
    calls = 0

    def __getattr__(self, name: str) -> Any:
        from pyglet import gl as functions

        found = getattr(functions, name)

        def counted(*arguments: Any) -> Any:
            self.calls += 1
            return found(*arguments)

        setattr(self, name, counted if name.startswith("gl") else found)
        return getattr(self, name)


gl = _Api()


def get_integer(name: int) -> int:
    value = gl.GLint()
    gl.glGetIntegerv(name, value)
    return int(value.value)
