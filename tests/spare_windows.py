"""Lends the tests' apps the windows of earlier ones, with the shaders that those have linked.

A software driver compiles every shader anew for each context, which would take most of the suite's time. Each app still
makes and deletes all its other objects, and gets each program with its uniforms at zero.
"""

from engine.gpu import program, window
from engine.gpu.api import gl

_open_window, _link = window.open_window, program.Program._link
_spare = []
_linked = {}
"""By context, each variant's program."""


def lend(title, size, visible):
    if visible:
        return _open_window(title, size, visible)
    if not _spare:
        _spare.append(new := _open_window(title, size, visible))
        new.close = lambda: _spare.append(new)
        _linked[new.context] = {}
    return _spare.pop()


def link_once(self):
    import pyglet.gl

    known, variant = _linked.get(pyglet.gl.current_context), self.variant
    if known is None or variant.user_code or not all(map(program._is_file, filter(None, variant.shader))):
        return _link(self)
    if last := known.get(key := (variant, *variant.sources())):
        gl.glDeleteProgram(self.name)
        gl.glUseProgram(last.name)
        last.set(**{name: _zero(value) for name, value in last._values.items()})
        self.name = last.name
    else:
        _link(self)
    known[key] = self
    self._objects.live.discard(self._entry)


def _zero(value):
    return (
        tuple(map(_zero, value)) if isinstance(value, tuple) else bytes(len(value)) if isinstance(value, bytes) else 0
    )
