"""Volumes keep a right count: with empty lists of pieces, at the near plane, and as the stencil's limit is neared."""

import numpy as np
import pytest
from scenery import VOLUMES, assert_true_shadows, at, caster, eye, floor, light, over, two_sided, visibility

from engine import PRESETS, Camera, Mesh, Model, ShadowCaster, Transform


@pytest.mark.parametrize("solid_first", [True, False])
def test_static_solids_and_open_meshes_cast_side_by_side(app, solid_first):
    """The one has no caps and no edges that count twice, so its share of those lists is empty."""
    eye(app, (0, 3, 8))
    floor(app, casts=False)
    box = Mesh.box(1.5)
    meshes = [box, Mesh(box.positions, box.triangles[2:])]
    for mesh, x in zip(meshes if solid_first else meshes[::-1], (-1.5, 1.5), strict=True):
        caster(app, mesh, (x, 1.5, 0), (20, 30, 0))
    light(app, PRESETS["volume"])
    app.draw()
    assert_true_shadows(app)


def test_a_sun_that_turns_slowly_into_line_with_256_layers_leaves_them_dark(new_app):
    eye(app := new_app((40, 40)), (0, 0.3, 0.3))
    floor(app, casts=False)
    places = np.outer(1 + 0.1 * np.arange(256), (0, 1, 0))
    app.spawn_many(places, Model(Mesh.plane(0.1), two_sided()), ShadowCaster())
    sun, app.graphics.view = app.get(light(app, PRESETS["volume"]), Transform), "visibility"
    for lean in np.linspace(0.09, 0, 31):
        sun.look_at(sun.position - (lean, 1, 0))
        app.draw()
    assert at(app, app.renderer.pixels(), (0, 0, 0)).max() == 0


@over(VOLUMES)
@pytest.mark.parametrize("roof", ["sheet", "two-sided sheet", "slab"])
@pytest.mark.parametrize("lens", [{"height": 4, "near": 0}, {"height": 4}, {"fov": 10, "near": 7}], ids=str)
def test_a_roof_behind_the_near_plane_shades_nothing_that_its_shadow_misses(new_app, shadows, roof, lens):
    is_flat = "height" in lens
    (app := new_app((32, 32))).spawn(Transform((0, 5 if is_flat else 20, 0), (-90, 0, 0)), Camera(**lens))
    floor(app, 80, casts=False)
    mesh = Mesh.box((3, 0.1, 3)) if roof == "slab" else Mesh.plane(3)
    caster(app, mesh, (0, 17, 0), material=two_sided() if roof == "two-sided sheet" else None)
    light(app, shadows, at=(1, 1, 0))
    app.graphics.savings.culling = False
    assert visibility(app).min() == 1


def test_256_layers_that_drift_into_line_leave_it_dark(new_app):
    eye(app := new_app((40, 40)), (0, 0.3, 0.3))
    floor(app, casts=False)
    heights = np.outer(1 + 0.1 * np.arange(256), (0, 1, 0))
    layers = app.transforms(app.spawn_many(heights, Model(Mesh.plane(0.1), two_sided()), ShadowCaster()))
    light(app, PRESETS["volume"], at=(0, 1, 0))
    app.graphics.view, app.graphics.savings.culling = "visibility", False
    for spread in np.linspace(1, 0, 31):
        layers.positions = heights + np.outer(np.linspace(-spread, spread, 256), (1, 0, 0))
        app.draw()
    assert at(app, app.renderer.pixels(), (0, 0, 0)).max() == 0
