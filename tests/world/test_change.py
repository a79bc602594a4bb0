"""The world's arrays follow every change, and do no work for what has not changed."""

import numpy as np
import pytest

from engine import App, Layers, LightSource, Material, Mesh, Model, ShadowCaster, Transform, UsageError


@pytest.fixture
def app():
    with App(headless=True) as app:
        yield app


def revisions(app):
    app.world.sync()
    drawables = app.world.drawables
    return drawables.structure, drawables.revision, drawables.material_revision


def drawn_positions(app, entities):
    app.world.sync()
    return app.world.drawables.world_from_mesh[[app.world.hierarchy.rows[entity] for entity in entities], :3, 3]


def test_assigning_what_is_there_already_changes_nothing(app):
    parts = Model(Mesh.box(), Material("teal")), ShadowCaster(), Layers("props"), LightSource.point(range=3)
    app.spawn(place := Transform((1, 2, 3)), *parts)
    before = revisions(app)
    for part in (*parts, parts[0].material):
        for name in part.field_checks:
            setattr(part, name, getattr(part, name))
    place.position = 1, 2, 3
    assert revisions(app) == before


def test_a_new_colour_leaves_shapes_and_shadows_as_they_were(app):
    entity = app.spawn(model := Model(Mesh.box(), Material("teal")), ShadowCaster())
    *shapes, materials = revisions(app)
    model.material.color = 1.0, 1.0, 0.0
    *new_shapes, new_materials = revisions(app)
    assert (new_shapes, new_materials > materials) == (shapes, True)
    assert app.world.drawables.material["color"][app.world.hierarchy.rows[entity]].tolist() == [1, 1, 0, 1]


@pytest.mark.parametrize("count", [1, 40, 300, 900], ids="{} of 1,000".format)
@pytest.mark.parametrize("batches", [1, 5, 200], ids="in {} batches".format)
def test_every_write_is_found_however_many_the_journal_holds(app, dice, count, batches):
    expected = dice.uniform(-9, 9, (1000, 3))
    entities = np.array(app.spawn_many(expected, Model(Mesh.box())))
    app.world.sync()
    with App(headless=True) as other:  # Each of its syncs closes an entry of the log that both read.
        other.spawn(ticking := Transform())
        for some in np.array_split(dice.permutation(1000)[:count], batches):
            for place in some.tolist():
                expected[place] += 1
                app.get(int(entities[place]), Transform).position = expected[place]
            ticking.x += 1
            other.world.sync()
    assert np.allclose(drawn_positions(app, entities.tolist()), expected)


def test_a_view_is_followed_while_it_lives_and_as_it_ends(app):
    entities = app.spawn_many(np.zeros((200, 3)), Model(Mesh.box()))
    view = app.get(entities[7], Transform).position
    for height in (1, 2):
        view[1] = height
        assert drawn_positions(app, entities[7:8]).tolist() == [[0, height, 0]]
    view[1] = 3
    del view
    assert drawn_positions(app, entities[7:8]).tolist() == [[0, 3, 0]]


@pytest.mark.parametrize("count", [1, 40], ids=["one by one", "together"])
@pytest.mark.parametrize(
    "part, value", [("position", np.nan), ("rotation", np.inf), ("rotation", 0), ("scale", np.nan)]
)
def test_numbers_that_are_spoilt_in_place_are_refused_until_they_are_mended(app, count, part, value):
    entities = app.spawn_many(np.zeros((count, 3)), Model(Mesh.box()))
    app.world.sync()
    views = [getattr(app.get(entity, Transform), part) for entity in entities]
    for view in views:
        view[:] = value
    for _ in range(2):
        with pytest.raises(UsageError, match="has NaN, infinity or a rotation of zeros"):
            app.world.sync()
    for view in views:
        view[:] = 1
    assert np.array_equal(drawn_positions(app, entities), np.full((count, 3), part == "position"))


def test_a_crowd_of_bare_bones_is_right_whoever_reads_it_and_whatever_moves_next(app, dice):
    """So many world matrices are not written to their table until it is needed."""
    roots = [app.spawn(Transform(dice.normal(size=3))) for _ in range(3)]
    bones = list(roots)
    for place in range(3300):
        bones.append(
            app.spawn(Transform(dice.normal(size=3), dice.normal(size=4), parent=bones[place // 6 * 3 + place % 3]))
        )
    leaves, models = bones[-900:], []
    for movers in [roots, roots, roots[:2], roots[1:], leaves[:3], roots, leaves, roots, bones[4:5], roots, roots]:
        for bone in movers:
            app.get(bone, Transform).rotation = dice.normal(size=4)
        if dice.random() < 0.4:
            models += [app.spawn(Transform(parent=bone), Model(Mesh.box())) for bone in dice.choice(bones, 30).tolist()]
        app.world.sync()
        hierarchy, some = app.world.hierarchy, dice.choice(bones, 40).tolist()
        rows, expected = (
            np.array([hierarchy.rows[bone] for bone in some]),
            [app.get(bone, Transform).world_matrix for bone in some],
        )
        assert np.allclose([hierarchy.matrix_of(bone) for bone in some], expected)
        assert np.allclose(hierarchy.matrices.take(rows), expected)
        assert np.allclose(hierarchy.matrices.columns(rows).transpose(2, 0, 1), np.array(expected)[:, :3])
        for model in models:
            assert np.allclose(drawn_positions(app, [model]), app.get(model, Transform).world_position)
