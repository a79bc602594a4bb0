from engine import Morph


def test_no_positions_spawn_nothing(app):
    assert app.spawn_many([]) == []


def test_each_copy_of_a_morph_has_its_own_weights(app):
    faces = [app.get(entity, Morph) for entity in app.spawn_many([(0, 0, 0), (1, 0, 0)], Morph([0.25]))]
    faces[0].weights[0] = 1
    assert [face.weights[0] for face in faces] == [1, 0.25]
