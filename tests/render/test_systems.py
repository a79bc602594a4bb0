"""The open list of render systems, their records, and post effects."""

import gc
import weakref

import esper
import numpy as np
import pytest
from scenery import BASIC, at, caster, eye, floor, light, linear, over, visibility, yard

from engine import (
    PRESETS,
    Blend,
    Camera,
    FinalColor,
    Fog,
    GBuffer,
    Material,
    Mesh,
    Model,
    OpaqueSystem,
    Particles,
    PostEffect,
    PostProcessSystem,
    RenderState,
    RenderSystem,
    ResolveSystem,
    SceneColor,
    Shader,
    ShadowAtlas,
    ShadowMapSystem,
    Silhouettes,
    SilhouetteSystem,
    Sky,
    StencilPassSystem,
    Texture,
    Transform,
    UsageError,
    VolumeExtrusionSystem,
)

IDENTITY = "vec3 effect(vec2 uv) { return light_at(uv); }"


def system(process=lambda frame: None, **declared):
    return type("Mine", (RenderSystem,), {"process": staticmethod(process), **declared})()


def test_the_shadow_systems_are_esper_processors_in_the_list_in_order(app):
    kinds = SilhouetteSystem, VolumeExtrusionSystem, ShadowMapSystem, StencilPassSystem
    assert tuple(type(one) for one in app.renderer.systems if type(one) in kinds) == kinds
    assert all(isinstance(kind(), esper.Processor) for kind in kinds)


def test_a_system_is_added_run_and_removed_while_a_game_runs(app):
    yard(app, PRESETS["volume"])
    plain, systems, seen = app.screenshot(), app.renderer.systems, []
    mine = system(lambda frame: seen.append(frame[Silhouettes].lights), reads=(Silhouettes,))
    assert systems.add(mine, after=StencilPassSystem) is systems.get(type(mine))
    assert list(systems).index(mine) == list(systems).index(systems.get(StencilPassSystem)) + 1
    assert np.array_equal(app.screenshot(), plain)
    assert "Mine" in app.renderer.stats.systems
    assert systems.remove(type(mine)) is mine
    app.draw()
    assert [len(lights) for lights in seen] == [1]


@pytest.mark.parametrize(("name", "kind"), [("map", ShadowMapSystem), ("volume", StencilPassSystem)])
def test_a_shadow_system_can_be_replaced_or_removed(app, name, kind):
    yard(app, PRESETS[name])
    shadowed, systems = visibility(app), app.renderer.systems
    systems.replace(kind, subclass := type("Mine", (kind,), {})())
    assert systems.get(kind) is subclass
    assert np.array_equal(visibility(app), shadowed)
    systems.replace(kind, idle := system())
    assert shadowed.min() < visibility(app).min() == 1
    systems.remove(idle)
    systems.add(kind())
    assert np.array_equal(visibility(app), shadowed)


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda s: s.add(system(reads=(SceneColor,)), before=OpaqueSystem), "must come after OpaqueSystem"),
        (lambda s: s.add(system(may_read=(ShadowAtlas,)), before=ShadowMapSystem), "must come after ShadowMapSystem"),
        (lambda s: s.add(PostEffect(IDENTITY), after=PostProcessSystem), "must come before PostProcessSystem"),
        (lambda s: s.add(system(reads=(int,))), "no system would write"),
        (lambda s: s.add(system(reads=SceneColor)), "must be a tuple"),
        (lambda s: s.add(ShadowMapSystem), r"write ShadowMapSystem\(\)"),
        (lambda s: s.add(esper.Processor()), "no RenderSystem"),
        (lambda s: s.add(s.get(OpaqueSystem)), "already"),
        (lambda s: s.add(system(), before=OpaqueSystem, after=OpaqueSystem), "just one"),
        (lambda s: s.remove(SilhouetteSystem), "VolumeExtrusionSystem reads Silhouettes"),
        (lambda s: s.remove(PostProcessSystem), "FinalColor"),
        (lambda s: s.get(PostEffect), "there is no PostEffect"),
        (lambda s: esper.add_processor(ShadowMapSystem()), "renderer.systems.add"),
    ],
)
def test_what_cannot_work_is_refused_and_changes_nothing(app, change, said):
    before = list(app.renderer.systems)
    with pytest.raises(UsageError, match=said):
        change(app.renderer.systems)
    assert list(app.renderer.systems) == before
    app.step()


def fill_with(code, **uniforms):
    def process(frame):
        frame.device.draw_to(frame[FinalColor].target)
        frame.device.use(Shader(code)).set(**uniforms)
        frame.device.fill(RenderState())

    return process


@pytest.mark.parametrize(
    ("process", "said"),
    [
        (lambda frame: frame[SceneColor], r"reads = \(SceneColor,\)"),
        (lambda frame: frame.put(SceneColor(None, False)), r"writes = \(SceneColor,\)"),
        (
            fill_with("uniform sampler2D picture; out vec4 c; void main() { c = texture(picture, vec2(0)); }"),
            "not bound",
        ),
        (fill_with('#include "common/frame.glsl"\n\nvoid main() { nonsense; }'), r"does not compile.*0:3\(.*nonsense"),
        (fill_with('#include "nowhere.glsl"\nvoid main() {}'), "nowhere.glsl"),
        (fill_with("uniform vec4 a; out vec4 c; void main() { c = a; }", a=1.0), "the uniform a"),
    ],
)
def test_a_system_s_mistake_is_named_and_the_next_frame_is_whole(app, process, said):
    yard(app, PRESETS["map"])
    app.graphics.bloom = 1  # Its passes bind "picture" just before.
    plain = app.screenshot()
    mine = app.renderer.systems.add(system(process, reads=(FinalColor,), writes=(FinalColor,)))
    with pytest.raises(UsageError, match=said):
        app.draw()
    app.renderer.systems.remove(mine)
    assert np.array_equal(app.screenshot(), plain)


def test_a_system_that_reads_the_gbuffer_gets_one(app):
    code = """#include "common/gbuffer.glsl"
    out vec4 color;
    void main() { color = vec4(gbuffer_at(ivec2(gl_FragCoord.xy)).normal, 1.0); }"""

    def process(frame):
        frame.device.bind("gbuffer", frame[GBuffer].target.color)
        fill_with(code)(frame)

    eye(app)
    floor(app)
    caster(app, Mesh.box(2))
    app.renderer.systems.add(system(process, reads=(GBuffer, FinalColor), writes=(FinalColor,)))
    picture = app.screenshot()
    assert [at(app, picture, point).tolist() for point in ((3, 0, 0), (0, 1, 1))] == [[0, 255, 0], [0, 0, 255]]


def test_caches_are_kept_for_each_camera_and_go_with_their_system(app):
    class Kept:
        def __init__(self, frame):
            made.append(weakref.ref(self))

    made = []
    eye(app)
    eye(app, camera=Camera(viewport=(0, 0, 0.5, 0.5)))
    mine = app.renderer.systems.add(system(lambda frame: (frame.cache(Kept), frame.shared_cache(Kept))))
    for _ in range(2):
        app.draw()
    assert len(made) == 3
    app.renderer.systems.remove(mine)
    app.draw()
    gc.collect()
    assert not any(alive() for alive in made)


@over(BASIC)
@pytest.mark.parametrize("samples", [1, 4])
def test_an_effect_that_changes_nothing_leaves_the_picture(new_app, shadows, samples):
    yard(app := new_app(samples=samples), shadows, intensity=2)
    caster(app, Mesh.sphere(0.4), (0, 0.5, 3), material=Material("black", emission="orange", emission_strength=5))
    caster(app, Mesh.box(), (-3, 0.5, 3), material=Material((0.2, 0.4, 1, 0.5)))
    app.spawn(Transform((3, 0, 3)), Particles(burst=9, color=(0.3, 0.3, 0.3, 1)))
    app.step()
    app.graphics.fog, app.graphics.bloom = Fog(), 0.5
    plain = app.screenshot().astype(int)
    app.renderer.systems.add(PostEffect(IDENTITY))
    difference = np.abs(app.screenshot() - plain).max(axis=2)
    assert (difference > 3).mean() < 0.002


@pytest.mark.parametrize("samples", [1, 4])
def test_effects_get_light_before_the_tone_map_in_their_order(new_app, samples):
    eye(app := new_app(samples=samples), (0, 5, 0), camera=Camera.orthographic(4))
    app.spawn(Model(Mesh.plane(9), Material("black", metallic=1, emission=(1, 0.5, 0), emission_strength=20)))
    app.graphics.sky = Sky(ambient=0)
    scale = PostEffect("uniform float by; vec3 effect(vec2 uv) { return light_at(uv) * by; }", by=1)
    tint = "uniform sampler2D tint; vec3 effect(vec2 uv) { return light_at(uv) + texture(tint, uv).rgb / 4.0; }"
    app.renderer.systems.add(scale)
    app.renderer.systems.add(PostEffect(tint, tint=Texture(np.full((1, 1, 3), (0, 0, 255), np.uint8))))
    scale.set(by=1 / 40)
    assert linear(app.screenshot())[80, 120] == pytest.approx((0.5, 0.25, 0.25), abs=0.01)


@pytest.mark.parametrize("samples", [1, 4])
@pytest.mark.parametrize("lens", [{}, {"height": 4}, {"far": None}], ids=str)
def test_an_effect_gets_depth_in_units(new_app, samples, lens):
    eye(app := new_app(samples=samples), (0, 0, 5), camera=Camera(**lens))
    app.spawn(Model(Mesh.box(2)))
    app.renderer.systems.add(PostEffect("vec3 effect(vec2 uv) { return vec3(min(depth_at(uv) / 10.0, 0.5)); }"))
    picture = linear(app.screenshot())[..., 0]
    assert (picture[80, 120], picture[0, 0]) == pytest.approx((0.4, 0.5), abs=0.005)


def test_an_effect_s_mistakes_are_named(app):
    eye(app)
    with pytest.raises(UsageError, match="must define vec3 effect"):
        PostEffect("void main() {}")
    with pytest.raises(UsageError, match="did you mean 'amount'"):
        PostEffect(f"uniform float amount; {IDENTITY}", amuont=1)
    app.renderer.systems.add(PostEffect("\nvec3 effect(vec2 uv) { return colour; }"))
    with pytest.raises(UsageError, match=r"PostEffect does not compile.*0:2\(.*colour"):
        app.draw()


def test_an_effect_leaves_the_views_of_data_alone(app):
    eye(app)
    floor(app)
    light(app, PRESETS["map"])
    app.renderer.systems.add(PostEffect("vec3 effect(vec2 uv) { return vec3(0.0); }"))
    assert (app.screenshot().max(), visibility(app).min()) == (0, 1)


def test_an_effect_sees_a_texture_and_the_picture_the_same_way_up(app):
    eye(app)
    top_is_white = Texture(np.array([[[255] * 3], [[0] * 3]], np.uint8), smooth=False)
    code = "uniform sampler2D t; vec3 effect(vec2 uv) { return vec3(texture(t, uv).r, step(uv.y, 0.5), 0.0) / 2.0; }"
    app.renderer.systems.add(PostEffect(code, t=top_is_white))
    assert linear(app.screenshot())[[9, -9], 9, :2] == pytest.approx(np.array([(0.5, 0.5), (0, 0)]), abs=0.01)


def test_effects_with_the_same_code_keep_their_own_values(app):
    eye(app)
    code = "uniform vec2 a = vec2(0.4, max(0.0, 1.0)), b = vec2(0); vec3 effect(vec2 uv) { return vec3(a.x + b.x); }"
    twin = app.renderer.systems.add(PostEffect(code, a=(0.1, 0)))
    app.draw()
    app.renderer.systems.replace(twin, PostEffect(code))
    assert linear(app.screenshot())[0, 0, 0] == pytest.approx(0.4, abs=0.01)


@pytest.mark.parametrize(("values", "cause"), [({}, "by has no value"), ({"by": (1, 2, 3)}, "does not fit")])
def test_an_effect_s_uniform_needs_a_value_that_fits(app, values, cause):
    eye(app)
    app.renderer.systems.add(PostEffect("uniform float by; vec3 effect(vec2 uv) { return vec3(by); }", **values))
    with pytest.raises(UsageError, match=cause):
        app.draw()


@pytest.mark.parametrize("reads", [(), (GBuffer,)])
def test_systems_that_share_a_record_of_their_own_find_their_places(app, reads):
    eye(app)
    app.renderer.systems.add(system(lambda frame: frame.put(0.5), reads=reads, writes=(float,)))

    def fill(frame):
        frame.device.draw_to(frame[SceneColor].target)
        frame.device.clear((frame[float] * 2, 0, 0, 0))

    app.renderer.systems.add(system(fill, reads=(float, SceneColor)))
    assert (app.screenshot() == (255, 0, 0)).all()


@pytest.mark.parametrize(("kind", "cause"), [(OpaqueSystem, "no system would write"), (ResolveSystem, "may read")])
def test_a_system_that_others_need_cannot_be_removed(app, kind, cause):
    with pytest.raises(UsageError, match=cause):
        app.renderer.systems.remove(kind)


def read_scene(frame):
    frame.device.use(Shader("uniform sampler2D scene; out vec4 c; void main() { c = texture(scene, vec2(0.5)); }"))
    frame.device.bind("scene", frame[SceneColor].target.color)
    frame.device.fill(RenderState())


@pytest.mark.parametrize(
    ("process", "cause"),
    [
        (lambda frame: frame.device.use("void main() {}"), "must be a Shader"),
        (lambda frame: frame.device.draw_to(frame[SceneColor]), "must be a Framebuffer"),
        (lambda frame: frame.device.clear("red"), "four numbers"),
        (lambda frame: frame.device.set_state(RenderState(blend=Blend("one", "one"))), "no GL_one"),
        (lambda frame: frame.device.fill(RenderState()), "call device.use"),
        (read_scene, "of another kind"),
    ],
)
def test_mistakes_in_drawing_are_named(app, process, cause):
    eye(app)
    app.renderer.systems.add(system(process, reads=(SceneColor,)))
    with pytest.raises(UsageError, match=cause):
        app.draw()
