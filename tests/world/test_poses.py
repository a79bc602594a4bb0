"""Posed meshes lie where their bones put them, within their bounds, whichever bones are mirrored."""

import numpy as np
import pytest

from engine import App, Mesh, Model, Morph, ProxyMesh, ShadowCaster, Skin, Transform
from engine.geometry.arrays import placed
from engine.geometry.posing import Pose, posed_positions


@pytest.mark.parametrize("has_proxy", [False, True], ids=["alone", "with a proxy"])
def test_skins_of_every_handedness_are_posed_together(dice, has_proxy):
    box = Mesh.box()
    is_upper = box.positions[:, 1] > 0
    mesh = Mesh(
        box.positions, box.triangles, joints=is_upper[:, None] * [1, 0, 0, 0], weights=[(1, 0, 0, 0)] * len(is_upper)
    )
    sides = [(hip, knee) for hip in (1, -1) for knee in (1, -1)]
    with App(headless=True) as app:
        limbs = []
        for hip_side, knee_side in sides:
            hip = app.spawn(Transform(dice.normal(size=3), dice.normal(size=4), (hip_side, 2, 1)))
            knee = app.spawn(Transform(dice.normal(size=3), dice.normal(size=4), (1, 1, knee_side), parent=hip))
            proxy = [ProxyMesh(Mesh.box())] * has_proxy
            limbs.append(app.spawn(Model(mesh), ShadowCaster(), Skin([hip, knee], [np.eye(4)] * 2), *proxy))
        app.world.sync()
        drawables = app.world.drawables
        for limb, (hip_side, knee_side) in zip(limbs, sides, strict=True):
            row = app.world.hierarchy.rows[limb]
            bones = np.array([app.get(bone, Transform).world_matrix for bone in app.get(limb, Skin).joints])
            expected = posed_positions(mesh, Pose(bones, None))
            found = placed(posed_positions(mesh, drawables.poses[row]), drawables.world_from_mesh[row])
            assert np.allclose(found, expected, atol=1e-5)
            assert (abs(expected - drawables.bounds.center[:, row]) <= drawables.bounds.half[:, row] + 1e-5).all()
            assert (drawables.mirrored[row], drawables.has_mirrored_joints[row]) == (hip_side < 0, knee_side < 0)


@pytest.mark.parametrize("scale", [(1, 0, 1), (-1, 0, 1), (0, 0, 0), (-1e-9, 1e-9, 1e-9), (-1, 2, 3)])
def test_a_morph_follows_a_parent_that_is_flat_or_tiny(dice, scale):
    box = Mesh.box().transformed(Transform((2, 0, 0)).matrix)
    mesh = Mesh(box.positions, box.triangles, morph_positions=[box.positions])
    with App(headless=True) as app:
        parents = [app.spawn(Transform(rotation=turn, scale=scale)) for turn in dice.normal(size=(20, 4))]
        places = [Transform(rotation=dice.normal(size=4), parent=parent) for parent in parents]
        entities = [app.spawn(place, Model(mesh), Morph([0.5])) for place in places]
        app.world.sync()
        drawables = app.world.drawables
        for place, row in zip(places, map(app.world.hierarchy.rows.get, entities), strict=True):
            found = placed(posed_positions(mesh, drawables.poses[row]), drawables.world_from_mesh[row])
            assert np.allclose(found, placed(1.5 * box.positions, place.world_matrix), atol=1e-5 * abs(scale[0]))
