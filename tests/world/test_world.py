"""Transforms, families and meshes, and esper's own functions acting on them."""

import copy

import esper
import numpy as np
import pyrr
import pytest

from engine import App, LightSource, Material, Mesh, Model, ProxyMesh, ShadowCaster, Transform, UsageError


@pytest.fixture
def app():
    with App(headless=True) as app:
        yield app


def drawn_matrix(app, entity):
    app.world.sync()
    return app.world.drawables.world_from_mesh[app.world.hierarchy.rows[entity]]


def test_turns_are_right_handed_degrees():
    assert Transform(rotation=(0, 90, 0)).forward == pytest.approx((-1, 0, 0))
    assert Transform(rotation=(90, 0, 0)).forward == pytest.approx((0, 1, 0))
    assert Transform(rotation=(0, 0, 90)).right == pytest.approx((0, 1, 0))
    assert Transform(rotation=(45, 90, 0)).forward == pytest.approx((-(0.5**0.5), 0.5**0.5, 0))


@pytest.mark.parametrize("angles", [(10, 20, 30), (-80, 170, -100), (90, 40, 0), (-90, -40, 0)])
def test_angles_read_back_as_they_were_written(angles):
    transform = Transform(rotation=angles)
    assert transform.angles == pytest.approx(angles, abs=1e-5)
    transform.yaw += 5
    assert transform.angles == pytest.approx(np.add(angles, (0, 5, 0)), abs=1e-5)


@pytest.mark.parametrize("target", [(1, 2, 3), (0, -5, 0), (0, 5, 0), (0, 0, 4)])
def test_looking_at_faces_the_target_even_straight_up_or_down(target):
    assert Transform().looking_at(target).forward == pytest.approx(np.array(target) / np.linalg.norm(target))


def test_pyrr_s_types_mean_what_pyrr_means_by_them():
    quaternion, matrix, point = (
        pyrr.Quaternion.from_y_rotation(0.7),
        pyrr.Matrix44.from_x_rotation(0.4),
        pyrr.Vector3([1.0, 2, 3]),
    )
    assert Transform(point).position == pytest.approx((1, 2, 3))
    for turn in (quaternion, matrix, matrix.matrix33):
        assert Transform(rotation=turn).matrix[:3, :3] @ (1, 2, 3) == pytest.approx(np.array(turn * point))


def test_a_position_stays_live_however_many_entities_follow(app):
    entity = app.spawn(Model(Mesh.box()))
    position = app.get(entity, Transform).position
    app.spawn_many(np.zeros((5000, 3)), Model(Mesh.box()))
    position.y += 2
    assert drawn_matrix(app, entity)[:3, 3] == pytest.approx((0, 2, 0))


def test_a_position_outlives_its_entity_without_becoming_another_s(app):
    entity = app.spawn(Transform((1, 2, 3)))
    position = app.get(entity, Transform).position
    app.destroy(entity)
    app.spawn_many(np.ones((10, 3)))
    assert position.tolist() == [1, 2, 3]


def test_random_families_match_their_multiplied_matrices(app):
    dice, entities = np.random.default_rng(1), []
    for _ in range(60):
        parent = dice.choice([None, *entities[-4:]])
        transform = Transform(dice.normal(size=3), dice.normal(size=4), dice.choice([-1, 0.8, 1.2], 3), parent)
        entities.append(app.spawn(transform, Model(Mesh.box())))
    for _ in range(8):
        early, late = sorted(dice.choice(entities, 2, replace=False))
        app.get(late, Transform).parent = early
        app.get(dice.choice(entities), Transform).position[0] += 1
        for entity in entities:
            assert drawn_matrix(app, entity) == pytest.approx(app.get(entity, Transform).world_matrix)


def test_a_deep_chain_with_branches_follows_a_move_at_any_depth(app):
    dice, chain, leaves = np.random.default_rng(2), [None], []
    for _ in range(90):
        chain.append(app.spawn(Transform(dice.normal(size=3), dice.normal(size=4), parent=chain[-1])))
        leaves.append(app.spawn(Transform(dice.normal(size=3), parent=chain[-1]), Model(Mesh.box())))
    for depth in (1, 20, 31, 32, 33, 34, 70, 90):
        app.get(chain[depth], Transform).yaw += 20
        app.get(leaves[5], Transform).x += 1
        for leaf in leaves:
            place = app.get(leaf, Transform)
            assert drawn_matrix(app, leaf) == pytest.approx(place.world_matrix)
            assert place.world_position == pytest.approx(place.world_matrix[:3, 3])


@pytest.mark.parametrize("start", [(0, 30, 0), (0, -170, 0), (180, 0, 0), (0, 0, 180)])
def test_yaw_keeps_pitch_and_roll(start):
    transform = Transform(rotation=start)
    pitch, yaw, roll = transform.angles
    assert transform.yaw == pytest.approx(yaw)
    transform.yaw = 200
    assert transform.matrix == pytest.approx(Transform(rotation=(pitch, 200, roll)).matrix)


@pytest.mark.parametrize("value", [(1, 2), (1, None, 3), (1, 2, np.inf), np.zeros((3, 3)), np.array(1.0), "123"])
def test_a_refused_position_changes_nothing(value):
    transform = Transform((4, 5, 6))
    with pytest.raises(UsageError, match="3 finite numbers"):
        transform.position = value
    assert transform.position.tolist() == [4, 5, 6]


def test_a_cycle_and_a_shared_transform_are_refused(app):
    top = app.spawn(shared := Transform())
    below = app.spawn(Transform(parent=top))
    with pytest.raises(UsageError, match="its own children"):
        shared.parent = below
    with pytest.raises(UsageError, match="already belongs"):
        app.spawn(shared)
    assert [entity for entity, _ in esper.get_component(Transform)] == [top, below]
    assert app.get(app.spawn(copy.copy(shared)), Transform).row != shared.row


def test_esper_s_own_functions_just_work(app):
    class Rise(esper.Processor):
        def process(self, dt):
            for _, (transform, _) in esper.get_components(Transform, ShadowCaster):
                transform.y += dt

    esper.add_processor(Rise())
    entity = esper.create_entity(Transform(), Model(Mesh.box()))
    child = app.spawn(Transform(parent=entity))
    esper.add_component(entity, ShadowCaster())
    app.step(0.125)
    assert drawn_matrix(app, entity)[1, 3] == 0.125
    for _ in range(2):
        esper.delete_entity(entity)
        app.step()
    assert not app.exists(child)
    app.world.sync()
    assert not len(app.world.drawables.drawn_rows)


@pytest.mark.parametrize(
    ("mesh", "volume"),
    [
        (Mesh.box((1, 2, 3)), 6),
        (Mesh.sphere(1, 96), 4 / 3 * np.pi),
        (Mesh.cylinder(1, 2, 96), 2 * np.pi),
        (Mesh.cone(1, 3, 96), np.pi),
        (Mesh.capsule(1, 4, 96), 10 / 3 * np.pi),
        (Mesh.torus(2, 0.5, 96), np.pi**2),
    ],
)
def test_built_in_meshes_are_solids_of_the_right_size_with_outward_normals(mesh, volume):
    a, b, c = mesh.positions[mesh.triangles.T].astype(float)
    assert (a * np.cross(b, c)).sum() / 6 == pytest.approx(volume, rel=0.01)
    assert mesh.topology.solid
    assert (np.einsum("ni,nki->nk", np.cross(b - a, c - a), mesh.normals[mesh.triangles]) > 0).all()


def test_a_solid_with_one_part_inside_out_is_not_one():
    box = Mesh.box(4)
    small = Mesh(box.positions / 4 + 5, box.triangles[:, ::-1])
    assert Mesh.merged([box, small]).topology.closed
    assert not Mesh.merged([box, small]).topology.solid


@pytest.mark.parametrize(
    ("make", "said"),
    [
        (lambda: Mesh([(0, 0, 0)] * 3, [(0, 1, 3)]), "indices 0 to 3"),
        (lambda: Mesh([(0, 0)] * 3), r"\(n, 3\)"),
        (lambda: Mesh([(0, 0, np.nan)] * 3), "NaN"),
        (lambda: Mesh.sphere(-1), "radius"),
        (lambda: Model(Mesh.box), "must be a Mesh"),
        (lambda: Material((255, 0, 0)), "from 0 to 1"),
        (lambda: Material("gren"), "did you mean 'green'"),
        (lambda: LightSource.sun(shadows="pcss"), r"PRESETS\['pcss'\]"),
        (lambda: Transform(1, 2, 3), r"Transform\(\(1, 2, 3\)\)"),
        (lambda: Transform((1, 2)), "3 finite numbers"),
        (lambda: setattr(Material(), "colour", "red"), "did you mean 'color'"),
    ],
)
def test_bad_values_are_refused_with_the_cause(make, said):
    with pytest.raises(UsageError, match=said):
        make()


@pytest.mark.parametrize(
    ("front", "side"), {"-z": (0, 0, -1), "+z": (0, 0, 1), "+x": (1, 0, 0), "-x": (-1, 0, 0)}.items()
)
def test_look_at_turns_the_chosen_side_to_the_target_and_stays_upright(front, side):
    transform = Transform((1, 1, 1)).looking_at((3, 2, -1), front=front)
    assert transform.matrix[:3, :3] @ side == pytest.approx(np.array((2, 1, -2)) / 3)
    assert transform.up == pytest.approx(Transform((1, 1, 1)).looking_at((3, 2, -1)).up)


@pytest.fixture
def figure(app, tmp_path):
    """The root of a loaded ball, under a sun."""
    with App(headless=True) as maker:
        maker.spawn(Transform((0, 3, 0)), Model(Mesh.sphere(1)), ShadowCaster())
        maker.save(tmp_path / "ball.glb")
    app.spawn(Transform(rotation=(-90, 0, 0)), LightSource.sun())
    return app.load(tmp_path / "ball.glb")


def shadow_area(app):
    points = [(x, 0, z) for x in np.linspace(-1.2, 1.2, 30) for z in np.linspace(-1.2, 1.2, 30)]
    return int((app.lighting.at_points(points) == 0).sum())


def test_a_root_shares_a_proxy_and_a_caster_with_its_models(app, figure):
    whole = shadow_area(app)
    app.add(figure, ProxyMesh.simplified(12))
    assert 0 < shadow_area(app) != whole
    app.get(figure, ProxyMesh).enabled = False
    assert shadow_area(app) == whole
    app.remove(figure, ProxyMesh)
    assert app.count(ProxyMesh) == 0
    app.add(figure, ShadowCaster(enabled=False))
    assert shadow_area(app) == 0


def test_shared_proxies_are_saved(app, figure, tmp_path):
    app.add(figure, ProxyMesh.simplified(12), ShadowCaster())
    app.save(tmp_path / "again.glb")
    with App(headless=True) as later:
        later.load(tmp_path / "again.glb")
        assert shadow_area(later) == shadow_area(app)


def test_a_root_refuses_a_proxy_mesh_that_would_do_nothing(app, figure):
    with pytest.raises(UsageError, match="one of the models under it"):
        app.add(figure, ProxyMesh(Mesh.box()))
    assert not app.has(figure, ProxyMesh)
    whole = shadow_area(app)
    app.add(figure, ProxyMesh(Mesh.box(4)), ShadowCaster())
    assert shadow_area(app) > whole
