from importlib import resources

import glsl
import pytest

from engine.gpu.program import Shader, Variant


@pytest.mark.skipif(not glsl.CAN_VALIDATE, reason="needs glslangValidator")
def test_the_validator_takes_only_glsl_330_core(tmp_path):
    def complaint(value):
        return glsl.complaint(Variant(Shader(f"out vec4 color; void main() {{ color = vec4({value}); }}")), tmp_path)

    assert not complaint("1.0") and complaint("bitCount(3)")


def test_a_driver_is_given_only_ascii():
    variant = Variant(Shader("post/effect.frag"), user_code="// Möller's x²\n")
    assert all(source.isascii() for _, source in variant.sources())


def test_no_shader_file_is_unused():
    package = resources.files("engine")
    texts = [
        path.read_text(encoding="utf-8")
        for path in package.rglob("*")
        if path.suffix in (".py", ".glsl", ".vert", ".frag", ".geom")
    ]
    names = [f'{path.parent.name}/{path.name}"' for path in (package / "shaders").rglob("*.*")]
    assert [name for name in names if not any(name in text for text in texts)] == []
