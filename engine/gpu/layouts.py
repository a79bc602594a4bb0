"""What Python and GLSL must agree on, written once in Python. A shader gets each by `#include <Name>`."""

from collections.abc import Callable, Iterator
from struct import Struct
from typing import Any

import numpy as np
from numpy.typing import NDArray

FIRST_INSTANCE_LOCATION = 5
"""Those before it are a mesh's own attributes."""

GENERATED: dict[str, str] = {}
"""The GLSL of every layout and set of constants, by its name."""

_SHAPES = {
    **dict.fromkeys(("float", "int", "bool"), ()),
    **{f"vec{size}": (size,) for size in (2, 3, 4)},
    **{"mat3x4": (3, 4), "mat4": (4, 4)},
}


def constants(name: str, **values: float | tuple[float, ...]) -> None:
    """Give shaders these numbers or vectors as defines."""
    kinds = {key: f"vec{len(value)}" if isinstance(value, tuple) else "" for key, value in values.items()}
    GENERATED[name] = "".join(f"#define {key} ({kinds[key]}{value!r})\n" for key, value in values.items())


class Layout:
    """Float32 fields in vec4s, by the std140 rules: a numpy structured dtype, and a GLSL struct read from those vec4s.

    Each field is given its GLSL type, or another layout. A matrix is stored by rows, which GLSL takes for columns, so
    a shader writes `point * matrix`. The struct has `NAME_TEXELS` vec4s, and `fetch_Name` reads one from a table.
    """

    def __init__(self, name: str, **fields: "str | Layout") -> None:
        self.name, self._fields = name, fields
        formats: list[np.dtype[Any]] = []
        offsets, end = [], 0
        for kind in fields.values():
            formats.append(kind.dtype if isinstance(kind, Layout) else np.dtype((np.float32, _SHAPES[kind])))
            width = formats[-1].itemsize // 4
            start = end + -end % (width if width < 3 else 4)
            offsets.append(4 * start)
            end = start + width
        self.texels = -(-end // 4)
        self.dtype: np.dtype[Any] = np.dtype(
            {"names": [*fields], "formats": formats, "offsets": offsets, "itemsize": 16 * self.texels}
        )
        GENERATED[name] = self._glsl()
        self.numbers: Callable[..., tuple[float, ...]] = self._record_maker(lambda *numbers: numbers)
        """One record as plain floats, from its fields by name. Those left out are zero."""
        self.pack: Callable[..., bytes] = self._record_maker(Struct(f"{4 * self.texels}f").pack)
        """The same, as bytes. For a few records, both are several times quicker than numpy."""

    def zeros(self, count: int) -> NDArray[Any]:
        return np.zeros(count, self.dtype)

    def up_to(self, field: str) -> np.dtype[Any]:
        """The dtype of only those fields that lie before one, for draws that read no others."""
        end = self._offset(field)
        names = [name for name in self._fields if self._offset(name) < end]
        offsets, formats = [self._offset(name) for name in names], [self.dtype[name] for name in names]
        return np.dtype({"names": names, "formats": formats, "offsets": offsets, "itemsize": end + -end % 16})

    def _record_maker(self, make: Callable[..., Any]) -> Any:
        """Written out for these fields, as a dataclass's methods are, since each frame makes dozens of records."""
        parameters, slots = [], ["0.0"] * (4 * self.texels)
        for field in reversed(self._fields):
            start, width = self._offset(field) // 4, self.dtype[field].itemsize // 4
            parameters.append(f"{field}={0.0 if width == 1 else (0.0,) * width}")
            slots[start : start + width] = [field if width == 1 else f"*{field}"]
        return eval(f"lambda *, {', '.join(parameters)}: make({', '.join(slots)})", {"make": make})

    def _offset(self, field: str) -> int:
        assert self.dtype.fields
        return self.dtype.fields[field][1]

    def _declarations(self) -> Iterator[str]:
        return (f"{getattr(kind, 'name', kind)} {field};" for field, kind in self._fields.items())

    def _includes(self) -> str:
        return "".join(f"#include <{kind.name}>\n" for kind in self._fields.values() if isinstance(kind, Layout))

    def _constructor(self, texel: str, first: int = 0) -> str:
        """GLSL that makes the struct from vec4s, each of which `texel` names when it is formatted with a number."""
        parts = []
        for field, kind in self._fields.items():
            index, channel = divmod(self._offset(field) // 4 + 4 * first, 4)
            shape = self.dtype[field].shape
            if isinstance(kind, Layout):
                parts.append(kind._constructor(texel, index))
            elif len(shape) == 2:
                parts.append(f"{kind}({', '.join(texel.format(index + row) for row in range(shape[0]))})")
            else:
                parts.append(f"{kind}({texel.format(index)}.{'xyzw'[channel : channel + (shape or (1,))[0]]})")
        return f"{self.name}({', '.join(parts)})"

    def _struct(self) -> str:
        return f"{self._includes()}struct {self.name} {{ {' '.join(self._declarations())} }};\n"

    def _glsl(self) -> str:
        name, count = self.name, self.texels
        fetches = ", ".join(f"fetch(table, first + {index})" for index in range(count))
        return (
            f'#include "common/table.glsl"\n{self._struct()}'
            f"const int {name.upper()}_TEXELS = {count};\n"
            f"{name} unpack_{name}(vec4 t[{count}]) {{ return {self._constructor('t[{}]')}; }}\n"
            f"{name} fetch_{name}(sampler2DRect table, int first) {{ return unpack_{name}(vec4[]({fetches})); }}\n"
        )


class InstanceLayout(Layout):
    """The same, from instanced attributes. A vertex shader reads it with `this_instance()`.

    With POOLED defined it comes from a table instead, as `render/mesh_pool.py` lays that out.
    """

    def _glsl(self) -> str:
        attributes = "".join(
            f"layout(location = {FIRST_INSTANCE_LOCATION + index}) in vec4 instance_{index};\n"
            for index in range(self.texels)
        )
        pooled = self._constructor("fetch(instance_table, first + {})")
        return (
            f'{self._struct()}#include "common/pooled.glsl"\n#ifdef POOLED\n'
            f"{self.name} this_instance() {{ int first = instance_texel(); return {pooled}; }}\n#else\n{attributes}"
            f"{self.name} this_instance() {{ return {self._constructor('instance_{}')}; }}\n#endif\n"
        )


class UniformBlock(Layout):
    """The same, as a uniform block of floats, whose fields are globals. Its matrices are used as `matrix * point`."""

    def _glsl(self) -> str:
        return f"layout(std140, row_major) uniform {self.name} {{ {' '.join(self._declarations())} }};\n"


class TexelBlock(Layout):
    """The same, as a uniform block that is one array of vec4s, `name_texels`, for `unpack_Name` to read."""

    @property
    def block_name(self) -> str:
        return f"{self.name}Block"

    def _glsl(self) -> str:
        block = f"layout(std140) uniform {self.block_name} {{ vec4 {self.name.lower()}_texels[{self.texels}]; }};\n"
        return super()._glsl() + block
