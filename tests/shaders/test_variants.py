from importlib import resources

import glsl
import pytest
from scenery import caster, eye, floor, light, ring_texture

from engine import PRESETS, Material, Mesh, ShadowVolumes
from engine.gpu.program import Shader, Variant


@pytest.mark.skipif(not glsl.CAN_VALIDATE, reason="needs glslangValidator")
def test_the_validator_takes_only_glsl_330_core(tmp_path):
    def complaint(value):
        shader = Shader(f"out vec4 color; void main() {{ color = vec4({value}); }}")
        return glsl.complaints({Variant(shader): ()}, tmp_path)

    assert not complaint("1.0") and complaint("bitCount(3)")


def test_a_driver_is_given_only_ascii():
    variant = Variant(Shader("post/effect.frag"), user_code="// Möller's x²\n")
    assert all(source.isascii() for _, source in variant.sources())


def test_every_texture_under_every_kind_of_shadow_needs_no_more_samplers_than_are_promised(new_app):
    eye(app := new_app((64, 48), sky_shadows=True))
    floor(app)
    slots = "texture", *(f"{slot}_texture" for slot in ("metallic_roughness", "normal", "occlusion", "emission"))
    caster(app, Mesh.box(2), material=Material(alpha_mode="cutout", **dict.fromkeys(slots, ring_texture())))
    caster(app, Mesh.box(2), (2, 1, 0), material=Material(transmission=1))
    for shadows in (PRESETS["volume"], PRESETS["vsm"], PRESETS["pcss"], ShadowVolumes(softening="blur")):
        light(app, shadows, "point")
    app.draw()
    assert max(len(program.inputs) for program in app.renderer._device._programs.values()) == glsl.FRAGMENT_SAMPLERS


def test_no_shader_file_is_unused():
    package = resources.files("engine")
    texts = [
        path.read_text(encoding="utf-8")
        for path in package.rglob("*")
        if path.suffix in (".py", ".glsl", ".vert", ".frag", ".geom")
    ]
    names = [f'{path.parent.name}/{path.name}"' for path in (package / "shaders").rglob("*.*")]
    assert [name for name in names if not any(name in text for text in texts)] == []
