"""What suits only a software driver changes no picture, so the paths that a GPU takes are tested here too."""

import numpy as np
import pytest
from scenery import EVERY, caster, light, over, ring_texture, yard

from engine import AmbientOcclusion, Fog, Material, Mesh
from engine.gpu.driver import Driver


@over(EVERY)
@pytest.mark.parametrize("samples", [1, 4])
def test_a_gpu_s_paths_draw_what_a_software_driver_s_do(new_app, monkeypatch, shadows, samples):
    pictures = []
    for is_software in (True, False):
        monkeypatch.setattr(Driver, "is_software", is_software)
        yard(app := new_app((120, 80), samples), shadows, intensity=2)
        light(app, shadows, "point", (-1, 3, 2), range=8)
        caster(app, Mesh.plane(2), (3, 1, 3), material=Material(texture=ring_texture()))
        caster(app, Mesh.box(), (-3, 1, 3), material=Material("red", transmission=1))
        app.graphics.fog, app.graphics.ambient_occlusion = Fog(), AmbientOcclusion()
        pictures.append(app.screenshot().astype(int))
    assert np.abs(pictures[0] - pictures[1]).max() <= 2
