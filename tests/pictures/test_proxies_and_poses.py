"""Proxies, and the shadows of skinned and morphed meshes."""

import numpy as np
import pytest
from ray_truth import near_edges, trace
from scenery import BASIC, EVERY, assert_true_shadows, at, caster, eye, floor, light, over, visibility

from engine import Animator, Clip, Material, Mesh, Model, Morph, ProxyMesh, ShadowCaster, Skin, Track, Transform
from engine.geometry.simplify import simplified


@over(EVERY)
@pytest.mark.parametrize("samples", [1, 4])
def test_a_proxy_casts_in_its_model_s_place_but_not_on_it(new_app, shadows, samples):
    eye(app := new_app(samples=samples))
    floor(app)
    ball = caster(app, Mesh.sphere(0.8), (0, 1.5, 0))
    app.add(ball, ProxyMesh(Mesh.box(2.4)))
    light(app, shadows, at=(0, 1, 0))
    seen, truth = visibility(app), trace(app)
    assert seen[(truth.entity == ball) & truth.judged & ~near_edges(1, truth.entity)].min() > 0.95
    assert at(app, seen, (1, 0, 1)) < 0.05
    assert at(app, seen, (1.6, 0, 1)) > 0.95


@over(EVERY)
def test_a_model_with_a_proxy_is_shadowed_by_other_things(app, shadows):
    eye(app)
    floor(app)
    ball = caster(app, Mesh.sphere(0.8), (0, 1.5, 0))
    app.add(ball, ProxyMesh(Mesh.box(2.4)))
    app.add(caster(app, Mesh.sphere(), (0, 9, 0)), ProxyMesh(Mesh.box(2)))
    light(app, shadows, at=(0, 1, 0))
    assert at(app, visibility(app), (0, 2.2, 0.35)) < 0.05


@over(BASIC)
def test_a_simplified_proxy_casts_nearly_the_same_shadow_and_can_be_switched_off(app, shadows):
    eye(app)
    floor(app)
    ring = caster(app, Mesh.torus(1.5, 0.5), (0, 2, 0), (15, 0, 0))
    app.add(ring, proxy := ProxyMesh.simplified(300))
    light(app, shadows, at=(0, 5, -2))
    assert len(simplified(Mesh.torus(1.5, 0.5), 300).triangles) == pytest.approx(300, abs=10)
    assert_true_shadows_roughly(app)
    rough = visibility(app)
    proxy.enabled = False
    assert_true_shadows(app)
    assert not np.array_equal(rough, visibility(app))


def assert_true_shadows_roughly(app):
    truth = trace(app)
    on_floor = truth.judged & (np.abs(truth.points[..., 1]) < 1e-6) & ~near_edges(3, truth.lit, truth.entity)
    assert (on_floor & ~truth.lit).sum() > 50
    assert np.abs(visibility(app) - truth.lit)[on_floor].max() < 0.1


@over(BASIC)
def test_a_proxy_needs_no_model(app, shadows):
    eye(app)
    floor(app)
    app.spawn(Transform((0, 2, 0)), ProxyMesh(Mesh.box(2)), ShadowCaster())
    light(app, shadows, at=(0, 1, 0))
    assert at(app, visibility(app), (0, 0, 0)) == 0


def limb():
    """An upright capsule, 4 high, whose upper half follows a second bone and whose waist can swell."""
    rings = [Mesh.torus(0.4, 0.3, 16).transformed(Transform((0, y, 0)).matrix) for y in np.linspace(0.3, 3.7, 9)]
    shape = Mesh.merged(rings)
    upper = np.clip(shape.positions[:, 1] - 1.5, 0, 1)
    return Mesh(
        **shape.arrays(),
        joints=np.tile([0, 1, 0, 0], (len(upper), 1)),
        weights=np.column_stack([1 - upper, upper, 0 * upper, 0 * upper]),
        morph_positions=[shape.positions * (1, 0, 1) * np.exp(-((shape.positions[:, 1:2] - 1) ** 2))],
    )


def character(app, mesh, place, bend=50, swell=0.8):
    hip = app.spawn(Transform(place))
    knee = app.spawn(Transform((0, 2, 0), (0, 0, bend), parent=hip))
    binds = np.array([np.eye(4), Transform((0, -2, 0)).matrix])
    return app.spawn(Model(mesh), ShadowCaster(), Skin([hip, knee], binds), Morph([swell])), hip, knee


@over(EVERY)
def test_shadows_follow_each_entity_s_own_pose(app, shadows):
    eye(app, (0, 6, 9), (0, 1, 0))
    floor(app)
    mesh = limb()
    body, _, knee = character(app, mesh, (-2, 0, -1))
    character(app, mesh, (2, 0, -1), bend=-70, swell=0)
    light(app, shadows, "point", (1, 9, -6))
    assert_true_shadows(app, least_cosine=0.3)
    app.get(knee, Transform).rotate_x(60)
    app.get(body, Morph).weights[0] = 0.1
    assert_true_shadows(app, least_cosine=0.3)


@over(EVERY)
def test_a_clip_can_carry_a_skinned_mesh_far_from_its_origin(app, shadows):
    eye(app, (10, 6, 9), (10, 1, 0))
    floor(app, 60)
    body, hip, _ = character(app, limb(), (0, 0, 0))
    app.add(
        body,
        Animator([Clip("walk", [Track(hip, "position", [0, 1], [(0, 0, 0), (10, 0, 0)])])]).play("walk", loop=False),
    )
    light(app, shadows, at=(0, 6, -4))
    assert_true_shadows(app, expect="lit")
    app.step(1)
    assert_true_shadows(app, least_cosine=0.3)
    assert (trace(app).entity == body).sum() > 300
    with_body = app.screenshot()
    app.get(body, Model).visible, app.get(body, ShadowCaster).when_hidden = False, True
    assert (with_body != app.screenshot()).any(axis=2).sum() > 300


@over(BASIC)
def test_a_simplified_proxy_bends_with_its_model(app, shadows):
    eye(app, (0, 6, 9), (0, 1, 0))
    floor(app)
    body, _, _ = character(app, limb(), (1, 0, -2), bend=80)
    app.add(body, ProxyMesh.simplified(900))
    light(app, shadows, at=(0, 6, -6))
    assert_true_shadows_roughly(app)


def test_posing_takes_one_draw_however_many_share_a_mesh(app):
    eye(app)
    mesh, draws = limb(), []
    for count in (1, 20):
        for index in range(count):
            character(app, mesh, (0.1 * index, 0, 0), bend=index)
        app.screenshot()
        draws.append(app.renderer.stats.draws)
    assert draws[0] == draws[1]


def test_a_mesh_keeps_its_pose_while_another_bends_and_things_spawn(app):
    eye(app, (0, 6, 9), (0, 1, 0))
    floor(app)
    knees = [app.get(character(app, limb(), (x, 0, -1))[2], Transform) for x in (-2, 2)]
    light(app, BASIC["volume"], "point", (1, 9, -6))
    app.draw()
    for bent in (knees, knees[:1], knees[1:]):
        for knee in bent:
            knee.rotate_x(25)
        caster(app, Mesh.box(0.3), (0, 0.15, 2))
        assert_true_shadows(app, least_cosine=0.3)


def test_poses_keep_changing_after_a_frame_that_ends_with_glass(app):
    eye(app, (0, 6, 9), (0, 1, 0))
    floor(app)
    _, _, knee = character(app, limb(), (0, 0, 0))
    app.spawn(Transform((30, 0, -60)), Model(Mesh.box(), Material((1, 1, 1, 0.5))))
    light(app, BASIC["volume"], at=(0, 6, -4))
    app.screenshot()
    app.get(knee, Transform).rotate_z(-100)
    assert_true_shadows(app, least_cosine=0.3)


def shed(app):
    sizes = {(0, 0.05, 0): (4, 0.1, 3), (0, 2.5, 0): (4, 0.1, 3), (-2, 1.25, 0): (0.1, 2.5, 3)}
    parts = [Mesh.box(size).transformed(Transform(place).matrix) for place, size in sizes.items()]
    entity = caster(app, Mesh.merged(parts), (0, 0, 0))
    app.add(entity, ProxyMesh(Mesh.merged(parts).transformed(Transform((0.02, 0.03, 0)).matrix)))


@over(EVERY)
@pytest.mark.parametrize("kind", ["sun", "point"])
def test_a_shed_with_a_proxy_keeps_its_shade_and_has_no_acne(app, shadows, kind):
    eye(app, (3, 4, 6), (0, 1, 0))
    shed(app)
    light(app, shadows, kind, (1.5, 9, 4))
    seen, inside, doorstep, roof = visibility(app), (-0.5, 0.1, -0.3), (1, 0.1, 1.2), (0, 2.55, 0)
    assert [at(app, seen, point) for point in (inside, doorstep, roof)] == pytest.approx([0, 1, 1], abs=0.03)
    lifted = np.add([inside, doorstep, roof], (0, 0.005, 0))
    assert app.lighting.at_points(lifted, falloff=False).tolist() == pytest.approx([0, 1, 1])


@over(EVERY)
def test_what_is_inside_a_proxy_casts_on_its_model(app, shadows):
    eye(app)
    app.add(caster(app, Mesh.box((4, 0.2, 4)), (0, 0, 0)), ProxyMesh(Mesh.box((4.2, 3, 4.2))))
    caster(app, Mesh.box((1, 0.1, 1)), (0, 1, 0))
    light(app, shadows, at=(0, 1, 0))
    seen = visibility(app)
    assert (at(app, seen, (0, 0.1, 0.2)), at(app, seen, (1.5, 0.1, 0))) == pytest.approx((0, 1), abs=0.03)


@over(BASIC)
@pytest.mark.parametrize("triangles", [60, 400])
def test_a_simplified_ring_shades_itself_as_the_full_one_does(app, shadows, triangles):
    eye(app, (0, 2.2, 2))
    ring = caster(app, Mesh.torus(segments=96), (0, 0, 0))
    light(app, shadows, at=(5, 1, 0))
    truth = trace(app)
    app.add(ring, ProxyMesh.simplified(triangles))
    seen, judged = visibility(app), truth.judged & ~near_edges(1, truth.entity)
    assert seen[judged & truth.lit & ~near_edges(4, truth.lit)].min() > 0.9
    assert triangles < 400 or seen[judged & ~truth.lit].mean() < 0.4
