"""Apps keep their GL objects apart, and leak nothing as things and scenes come and go."""

import gc
import random
import tracemalloc

import numpy as np
import pytest
from scenery import caster, light, ring_texture, yard

from engine import (
    PRESETS,
    Material,
    Mesh,
)


def test_two_apps_do_not_disturb_each_other(new_app):
    first, second = new_app(), new_app()
    yard(first, PRESETS["volume"])
    alone = first.screenshot()
    yard(second, PRESETS["map"], "point")
    other = second.screenshot()
    assert np.array_equal(first.screenshot(), alone)
    first.close()
    assert np.array_equal(second.screenshot(), other)


def check_churn(app, frames, scenes):
    """Fails if GL objects or memory grow between the middle of the run and its end."""

    def scene():
        yard(app, PRESETS["map"])
        light(app, PRESETS["volume"], "point", range=9)

    app.graphics.shadow_detail, dice, marks = 1 / 8, random.Random(0), []
    tracemalloc.start()
    for index in range(scenes):
        app.switch_scene(scene)
        spawned = []
        for _ in range(frames // scenes):
            mesh = Mesh(np.array([(0, 0, 0), (1, 0, 0), (0, dice.random(), 1)]), uvs=np.zeros((3, 2)))
            spawned.append(caster(app, mesh, (dice.random(), 1, 0), material=Material(texture=ring_texture(4))))
            if len(spawned) > 3:
                app.destroy(spawned.pop(0))
            app.step()
            app.draw()
        if index in (scenes // 2, scenes - 1):
            gc.collect()
            app.draw()
            marks.append((len(app.renderer._device.objects.live), tracemalloc.get_traced_memory()[0]))
    tracemalloc.stop()
    (objects, memory), (later_objects, later_memory) = marks
    assert later_objects <= objects
    assert later_memory < memory + 200_000


def test_churn_leaks_nothing(new_app):
    check_churn(new_app((32, 24)), 200, 10)


@pytest.mark.soak
def test_long_churn_leaks_nothing(new_app):
    check_churn(new_app((32, 24)), 10_000, 100)
