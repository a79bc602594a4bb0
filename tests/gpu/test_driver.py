"""What suits only a software driver changes no picture, so the paths that a GPU takes are tested here too."""

import numpy as np
import pytest
from scenery import EVERY, at, caster, eye, light, over, ring_texture, yard

from engine import AmbientOcclusion, Fog, Material, Mesh, Model, ShadowVolumes, Texture, Transform
from engine.gpu import device
from engine.gpu.driver import Driver
from engine.gpu.objects import Image


@over(EVERY)
@pytest.mark.parametrize("samples", [1, 4])
def test_a_gpu_s_paths_draw_what_a_software_driver_s_do(new_app, monkeypatch, shadows, samples):
    pictures = []
    monkeypatch.setattr(device, "has_anisotropy", lambda: False)
    for is_software in (True, False):
        monkeypatch.setattr(Driver, "is_software", is_software)
        yard(app := new_app((120, 80), samples), shadows, intensity=2)
        light(app, shadows, "point", (-1, 3, 2), range=8)
        caster(app, Mesh.plane(2), (3, 1, 3), material=Material(texture=ring_texture()))
        caster(app, Mesh.box(), (-3, 1, 3), material=Material("red", transmission=1))
        app.graphics.fog, app.graphics.ambient_occlusion = Fog(), AmbientOcclusion()
        pictures.append(app.screenshot().astype(int))
    assert np.abs(pictures[0] - pictures[1]).max() <= 2


def test_a_gpu_keeps_stripes_sharp_on_a_floor_seen_edge_on(new_app, monkeypatch):
    monkeypatch.setattr(Driver, "is_software", False)
    eye(app := new_app((64, 48), 1), (0, 1, 5))
    stripes = np.tile(np.repeat([0, 255], 8).astype(np.uint8)[None, :, None], (16, 1, 3))
    app.spawn(Model(Mesh.plane(12), Material("white", texture=Texture(stripes, scale=(12, 12)), unlit=True)))
    picture = app.screenshot()[..., 0]
    if not device.has_anisotropy():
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
