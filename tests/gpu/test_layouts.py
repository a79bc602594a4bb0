"""What numpy writes is what the generated GLSL reads, field by field."""

import numpy as np
import pytest
from scenery import eye

from engine import RenderState, RenderSystem, Shader
from engine.gpu.layouts import Layout, TexelBlock, UniformBlock
from engine.gpu.objects import Table

INNER = Layout("Inner", pair="vec2", count="int")
FIELDS = {"one": "float", "three": "vec3", "two": "vec2", "rows": "mat3x4", "inner": INNER, "last": "float"}
VALUES = {"one": 1, "three": (2, 3, 4), "two": (5, 6), "rows": range(7, 19), "last": 22}
READ = "vec4({0}one, {0}three.z, {0}two.y, {0}last)"


def drawn(app, name, expression, prepare):
    class Reader(RenderSystem):
        def process(self, frame):
            code = f"#include <{name}>\nuniform sampler2DRect pieces; out vec4 c; void main() {{ c = {expression}; }}"
            frame.device.draw_to(target := frame.device.framebuffer((1, 1)))
            frame.device.use(Shader(code))
            prepare(frame.device)
            frame.device.fill(RenderState())
            self.read = target.read()[0, 0].tolist()

    eye(app)
    reader = app.renderer.systems.add(Reader())
    app.draw()
    return reader.read


@pytest.mark.parametrize(
    ("expression", "expected"),
    [(READ, [1, 4, 6, 22]), ("vec4(vec4(0, 0, 0, 1) * {0}rows, {0}inner.count)", [10, 14, 18, 21])],
)
def test_a_table_and_a_block_of_texels_read_back(new_app, expression, expected):
    layout = TexelBlock("Outer", **FIELDS)
    numbers = layout.numbers(**VALUES, inner=INNER.numbers(pair=(19, 20), count=21))
    records = np.array([numbers] * 2, np.float32).view(layout.dtype).ravel()
    assert (records[1]["rows"][2, 3], records[1]["inner"]["count"]) == (18, 21)

    def as_table(device):
        device.bind("pieces", Table(device.objects, records).image)

    def as_block(device):
        device.set_block(layout.block_name, records[0].tobytes())

    assert drawn(new_app(), "Outer", expression.format("fetch_Outer(pieces, OUTER_TEXELS)."), as_table) == expected
    assert drawn(new_app(), "Outer", expression.format("unpack_Outer(outer_texels)."), as_block) == expected


def test_a_uniform_block_is_laid_out_as_the_driver_lays_it_out(app):
    block = UniformBlock("Plain", one="float", three="vec3", two="vec2", rows="mat4", last="float")
    values = block.pack(**VALUES | {"rows": range(16)})
    read = drawn(
        app, "Plain", f"{READ.format('')} + rows * vec4(0, 0, 0, 1)", lambda device: device.set_block("Plain", values)
    )
    assert read == [1 + 3, 4 + 7, 6 + 11, 22 + 15]
