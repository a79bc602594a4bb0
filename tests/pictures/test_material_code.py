"""A material's own GLSL moves vertices and cuts holes, and every shadow follows."""

import numpy as np
import pytest
from scenery import BASIC, EVERY, at, caster, eye, floor, light, linear, over, visibility

from engine import Material, Mesh, Model, Morph, ProxyMesh, Skin, Transform, UsageError

LEAN = "vec3 displace(Vertex v) { return vec3(0.4 * v.time * v.position.y, 0.0, 0.0); }"
STRIPES = "step(0.5, fract(s.position.z + 0.25 * s.time))"
HOLES = {
    "alpha": Material(alpha_mode="cutout", shader=f"void paint(inout Surface s) {{ s.alpha = {STRIPES}; }}"),
    "discard": Material(shader=f"void paint(inout Surface s) {{ if ({STRIPES} < 0.5) discard; }}"),
    "blend": Material(alpha_mode="blend", shader=f"void paint(inout Surface s) {{ s.alpha = {STRIPES}; }}"),
}


def sheared(mesh, slope):
    shear = np.eye(4)
    shear[0, 1] = slope
    return mesh.transformed(shear)


def stage(app, shadows, kind="sun"):
    eye(app)
    floor(app, casts=False)
    light(app, shadows, kind, at=(-3, 7, -4), intensity=3 if kind == "sun" else 200)


def share_that_differs(first, second):
    return (np.abs(first.astype(int) - second).max(axis=2) > 40).mean()


@over(EVERY)
@pytest.mark.parametrize("kind", ["sun", "point"])
def test_a_displaced_model_looks_and_casts_as_the_same_shape_made_of_triangles(app, shadows, kind):
    stage(app, shadows, kind)
    pose, ring = Transform((0, 1.3, 0), (70, 30, 0), (1.2, 0.8, -1)), Mesh.torus(segments=24)
    leaning = caster(app, ring, pose.position, pose.rotation, pose.scale, Material(shader=LEAN, max_displacement=2))
    app.run(frames=30)
    still = app.screenshot()
    app.run(frames=45)
    seen = app.screenshot()
    app.destroy(leaning)
    caster(app, sheared(ring.transformed(pose.matrix), 0.4 * app.time.now), (0, 0, 0))
    assert share_that_differs(seen, still) > 0.01
    assert share_that_differs(seen, app.screenshot()) < 0.002


@over(BASIC)
@pytest.mark.parametrize("scale", [0.01, 1, 50])
def test_what_is_displaced_into_view_is_not_culled_and_goes_no_further_than_its_bound(app, shadows, scale):
    stage(app, shadows)
    material = Material(shader="vec3 displace(Vertex v) { return vec3(-99.0, 0.0, 0.0); }", max_displacement=20)
    far = caster(app, Mesh.box(1 / scale), (20, 1, 0), scale=scale, material=material)
    seen = app.screenshot()
    app.destroy(far)
    caster(app, Mesh.box(), (0, 1, 0))
    assert share_that_differs(seen, app.screenshot()) < 0.0005


@over(BASIC)
def test_skins_morphs_and_proxies_are_displaced_too(app, shadows):
    stage(app, shadows)
    box, count = Mesh.box(), len(Mesh.box().positions)
    bones = {"joints": np.zeros((count, 4), int), "weights": np.tile([1.0, 0, 0, 0], (count, 1))}
    bent = Mesh(**box.arrays(), **bones, morph_positions=[np.tile((0, 0, 1.0), (count, 1))])
    material = Material(shader="vec3 displace(Vertex v) { return vec3(0.4 * v.position.y, 0.0, 0.0); }")
    first, second = caster(app, bent, material=material), caster(app, box, (2, 1, 0), material=material)
    app.add(first, Skin([app.spawn(Transform((-2, 1, 0)))], np.eye(4)[None]), Morph([1.0]))
    app.add(second, ProxyMesh(Mesh.box(1.001)))
    seen = app.screenshot()
    for entity, place in ((first, (-2, 1, 1)), (second, (2, 1, 0))):
        app.destroy(entity)
        caster(app, sheared(box.transformed(Transform(place).matrix), 0.4), (0, 0, 0))
    assert share_that_differs(seen, app.screenshot()) < 0.002


@over(EVERY)
@pytest.mark.parametrize("material", HOLES.values(), ids=HOLES)
def test_painted_holes_are_in_the_shadow_and_move_with_time(app, shadows, material):
    eye(app, (0, 6, 2))
    floor(app, casts=False)
    light(app, shadows, at=(2, 1, 0))
    caster(app, Mesh.plane(2), (4, 2, 0), material=material)
    for lit, dark in ((0.25, 0.75), (0.75, 0.25)):
        seen = visibility(app)
        assert at(app, seen, (0, 0, lit)) > 0.9 and at(app, seen, (0, 0, dark)) < 0.1
        for _ in range(20):
            app.step(0.1)


@over(BASIC)
def test_painted_glass_tints_with_its_paint(app, shadows):
    eye(app, (0, 6, 2))
    floor(app, casts=False)
    light(app, shadows, at=(2, 1, 0))
    green = "void paint(inout Surface s) { s.color = vec3(0.0, 1.0, 0.0); }"
    caster(app, Mesh.plane(2), (4, 2, 0), material=Material("white", transmission=1, shader=green))
    picture = linear(app.screenshot())
    red, green, _ = at(app, picture, (0, 0, 0)) / at(app, picture, (0, 0, 2))
    assert green > 0.9 and red < 0.5


def test_a_mistake_in_displace_names_the_material(app):
    eye(app)
    app.spawn(Model(Mesh.box(), Material(shader="vec3 displace(Vertex v) {\n return v.nowhere; }")))
    with pytest.raises(UsageError, match=r"Material.shader does not compile.*2.*nowhere"):
        app.screenshot()


@over(BASIC)
@pytest.mark.parametrize("mirrored", [0, 1])
def test_a_ball_looks_the_same_on_a_mirrored_bone(app, shadows, mirrored):
    stage(app, shadows)
    ball, bones = Mesh.sphere(1), [app.spawn(Transform((x, 1, 0))) for x in (-1.5, 1.5)]
    joints = np.repeat([(0, 0, 0, 0), (1, 0, 0, 0)], len(ball.positions), axis=0)
    pair = Mesh(**Mesh.merged([ball, ball]).arrays(), joints=joints, weights=np.tile([1.0, 0, 0, 0], (len(joints), 1)))
    app.add(caster(app, pair), Skin(bones, np.tile(np.eye(4), (2, 1, 1))))
    before = app.screenshot()
    app.get(bones[mirrored], Transform).scale = (1, 1, -1)
    assert share_that_differs(before, app.screenshot()) < 0.001
