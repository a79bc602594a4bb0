"""Dense meshes in the distance are drawn from coarser levels, which look the same and take the same shadows."""

import numpy as np
import pytest
from ray_truth import near_edges, trace
from scenery import BASIC, caster, eye, floor, light, over, visibility

from engine import DrawLists, Material, Mesh, RenderSystem, Texture, Transform


def rippled(mesh, keep=slice(None)):
    x, y, z = mesh.positions.T
    positions = mesh.positions + mesh.normals * (0.03 * np.sin(5 * x) * np.sin(4 * y) * np.sin(6 * z))[:, None]
    return Mesh(positions, mesh.triangles[keep], normals=mesh.normals, uvs=mesh.uvs)


SHAPES = {
    "ball": lambda: rippled(Mesh.sphere(1, 200)),
    "ring": lambda: rippled(Mesh.torus(0.8, 0.3, 200)),
    "open": lambda: rippled(Mesh.sphere(1, 220), slice(36_000)),
}


class Triangles(RenderSystem):
    reads = (DrawLists,)

    def process(self, frame):
        self.count = sum(len(batch.mesh.triangles) * len(batch.instances) for batch in frame[DrawLists].opaque)


def chequered():
    rows, columns = np.indices((64, 64))
    squares = (rows // 16 + columns // 16) % 2
    return Material(texture=Texture(np.uint8([(255, 40, 40, 255), (40, 40, 255, 255)])[squares]), roughness=0.6)


@over(BASIC)
@pytest.mark.parametrize("shape", SHAPES)
def test_a_far_level_has_the_full_mesh_s_look_and_no_shadow_of_its_own(new_app, shadows, shape):
    eye(app := new_app((320, 180)), (0, 4, 6), (0, 0, -2))
    floor(app, 60)
    mesh, material, drawn = SHAPES[shape](), chequered(), app.renderer.systems.add(Triangles())
    for place in range(4):
        caster(app, mesh, (2.5 * place - 4, 1.3, -3 * place), (25 * place, 100 * place, 0), material=material)
    light(app, shadows, at=(5, 8, 6))
    truth, seen = trace(app, least_cosine=0.3), visibility(app)
    assert np.abs(seen - truth.lit)[truth.judged & ~near_edges(2, truth.lit & truth.judged)].max() < 0.4
    coarse, few = app.screenshot().astype(int), drawn.count
    app.graphics.savings.detail_levels = False
    errors = np.abs(coarse - app.screenshot()).max(axis=2)
    assert few < 0.6 * drawn.count
    assert (errors > 64).mean() < 1e-3
    assert errors.mean() < 0.5


def test_the_level_follows_a_camera_that_alone_moves(app):
    camera, drawn = app.get(eye(app, (0, 0, 60)), Transform), app.renderer.systems.add(Triangles())
    caster(app, mesh := SHAPES["ball"](), (0, 0, 0))
    app.draw()
    assert drawn.count < len(mesh.triangles) / 10
    camera.z = 1.2
    app.draw()
    assert drawn.count == len(mesh.triangles)


def test_a_level_keeps_what_vertex_colours_paint_on_flat_ground(new_app):
    camera = (app := new_app((320, 180))).get(eye(app, (0, 7, 0.1)), Transform)
    drawn = app.renderer.systems.add(Triangles())
    x, z = np.meshgrid(*[np.linspace(-1, 1, 150)] * 2)
    first = (np.arange(149)[:, None] * 150 + np.arange(149)).reshape(-1, 1)
    triangles = np.add(first, (0, 150, 1, 1, 150, 151)).reshape(-1, 3)
    hills = 0.02 * np.maximum(x - 0.3, 0) * np.sin(20 * x) * np.sin(20 * z)
    colors = np.where((np.sin(9 * z) > -0.7).reshape(-1, 1), (1, 1, 1, 1), (0.1, 0, 0, 1))
    caster(app, Mesh(np.dstack([x, hills, z]).reshape(-1, 3), triangles, colors=colors), (0, 0, 0))
    light(app, None)
    for camera.y in (18, 24, 30):
        app.graphics.savings.detail_levels = True
        coarse, few = app.screenshot().astype(int), drawn.count
        app.graphics.savings.detail_levels = False
        assert (np.abs(coarse - app.screenshot()).max(axis=2) > 100).sum() <= 5
    assert few < 0.3 * drawn.count
