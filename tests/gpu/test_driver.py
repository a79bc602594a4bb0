"""What suits only a software driver changes no picture, so the paths that a GPU takes are tested here too."""

import numpy as np
import pytest
from scenery import EVERY, at, caster, eye, light, over, ring_texture, yard

from engine import AmbientOcclusion, Fog, Material, Mesh, Model, ShadowVolumes, Texture, Transform
from engine.gpu import device
from engine.gpu.driver import Driver, has_extension
from engine.gpu.objects import Image


@over(EVERY)
@pytest.mark.parametrize("samples", [1, 4])
def test_a_gpu_s_paths_draw_what_a_software_driver_s_do(new_app, monkeypatch, shadows, samples):
    pictures = []
    monkeypatch.setattr(device, "has_extension", lambda name: "anisotropic" not in name and has_extension(name))
    for is_software in (True, False):
        monkeypatch.setattr(Driver, "is_software", is_software)
        yard(app := new_app((120, 80), samples, shadow_detail=0.25), shadows, intensity=2)
        light(app, shadows, "point", (-1, 3, 2), range=8)
        caster(app, Mesh.plane(2), (3, 1, 3), material=Material(texture=ring_texture()))
        caster(app, Mesh.box(), (-3, 1, 3), material=Material("red", transmission=1))
        app.graphics.fog, app.graphics.ambient_occlusion = Fog(), AmbientOcclusion()
        pictures.append(app.screenshot().astype(int))
    assert np.abs(pictures[0] - pictures[1]).max() <= 2


def test_a_driver_with_no_sample_masks_draws_foliage_s_depth_first_to_the_same_picture(new_app, monkeypatch):
    pictures, draws, leaves = [], [], Material(texture=ring_texture(), double_sided=True)
    for extensions in (has_extension, lambda name: name != "sample_shading" and has_extension(name)):
        monkeypatch.setattr(device, "has_extension", extensions)
        yard(app := new_app(), None)
        for place in range(9):
            caster(app, Mesh.plane(2), (0.4 * place, 1, 4 - 3 * place), (70, 10 * place, 0), material=leaves)
        pictures.append(app.screenshot())
        draws.append(app.renderer.stats.draws)
    assert np.array_equal(*pictures)
    assert draws[1] == draws[0] + has_extension("sample_shading")


def test_a_gpu_keeps_stripes_sharp_on_a_floor_seen_edge_on(new_app, monkeypatch):
    monkeypatch.setattr(Driver, "is_software", False)
    eye(app := new_app((64, 48), 1), (0, 1, 5))
    stripes = np.tile(np.repeat([0, 255], 8).astype(np.uint8)[None, :, None], (16, 1, 3))
    app.spawn(Model(Mesh.plane(12), Material("white", texture=Texture(stripes, scale=(12, 12)), unlit=True)))
    picture = app.screenshot()[..., 0]
    if not has_extension("texture_filter_anisotropic"):
        pytest.skip("this driver has no anisotropic filtering")
    assert at(app, picture, (0.25, 0, 0)) < 110 < 200 < at(app, picture, (-0.25, 0, 0))


def test_a_steady_frame_of_cpu_extrusion_makes_no_textures(app, monkeypatch):
    yard(app, ShadowVolumes(extrusion="cpu"))
    spinning, made, make = app.get(caster(app, Mesh.box(), (0, 2, 0)), Transform), [], Image.__init__
    for frame in range(10):
        if frame == 5:
            monkeypatch.setattr(Image, "__init__", lambda *given, **named: made.append(make(*given, **named)))
        spinning.rotate_x(10)
        app.draw()
    assert not made
