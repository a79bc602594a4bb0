"""A `Renderer` in a window and an esper world of the user's own."""

import os
import subprocess
import sys
from pathlib import Path

import esper
import numpy as np
import pytest
from scenery import BASIC, over, ring_texture, window_pixels

from engine import (
    AnimationSystem,
    Animator,
    App,
    Camera,
    Clip,
    LightSource,
    Material,
    Mesh,
    Model,
    Renderer,
    ShadowCaster,
    Track,
    Transform,
    UsageError,
    load_level,
)
from engine.gpu import borrowing

SIZE = 161, 120
pytestmark = pytest.mark.usefixtures("own_world")


@pytest.fixture
def window():
    import pyglet.window

    made = pyglet.window.Window(*SIZE, visible=False, config=pyglet.gl.Config(red_size=8, double_buffer=True))
    yield made
    made.close()


def populate(spawn, shadows):
    spawn(Transform((0, 4, 6)).looking_at((0, 0, 0)), Camera())
    spawn(Transform(), Model(Mesh.plane(20)))
    spawn(Transform((-2, 1, 1)), Model(Mesh.plane(2), Material("red", texture=ring_texture(7))), ShadowCaster())
    spawn(Transform((2, 4, 0)), LightSource.point(shadows=shadows))
    return spawn(Transform((0, 1, 0)), Model(Mesh.torus()), ShadowCaster())


@over(BASIC)
def test_it_draws_what_was_made_before_it_and_follows_changes_as_an_app_does(window, shadows):
    ring, renderer = populate(esper.create_entity, shadows), Renderer(window)
    for height in (1, 2):
        esper.component_for_entity(ring, Transform).y = height
        renderer.draw(wait=True)
        shown = window_pixels(window)
        assert np.array_equal(shown, renderer.pixels())
        with App(size=SIZE, headless=True) as app:
            app.get(populate(app.spawn, shadows), Transform).y = height
            assert np.array_equal(shown, app.screenshot())


@over(BASIC)
def test_it_neither_minds_nor_changes_the_state_that_it_finds(window, shadows):
    import pyglet
    from pyglet import gl

    populate(esper.create_entity, shadows)
    (renderer := Renderer(window)).draw()
    plain, label = renderer.pixels(), pyglet.text.Label("Mine", x=10, y=10, color=(0, 255, 0, 255))
    label.draw()
    assert (window_pixels(window) == (0, 255, 0)).all(axis=2).any()

    for switch in (gl.GL_DEPTH_TEST, gl.GL_CULL_FACE, gl.GL_BLEND, gl.GL_SCISSOR_TEST, gl.GL_RASTERIZER_DISCARD):
        gl.glEnable(switch)
    gl.glDisable(gl.GL_MULTISAMPLE)
    gl.glScissor(1, 2, 3, 4)
    gl.glViewport(5, 6, 7, 8)
    gl.glClearColor(0.25, 0.5, 0.75, 1)
    gl.glClearDepth(0.5)
    gl.glStencilMask(3)
    gl.glBlendFunc(gl.GL_DST_COLOR, gl.GL_SRC_ALPHA)
    gl.glPixelStorei(gl.GL_UNPACK_ALIGNMENT, 8)
    gl.glActiveTexture(gl.GL_TEXTURE1)
    gl.glBindTexture(gl.GL_TEXTURE_2D, (mine := pyglet.image.Texture.create(4, 4)).id)
    before = borrowing.snapshot()
    assert ("Viewport", 5, 6, 7, 8) in before
    for other in (renderer, Renderer(window)):
        other.draw()
        assert np.array_equal(other.pixels(), plain)
        assert borrowing.snapshot() == before
    gl.glGetIntegerv(gl.GL_TEXTURE_BINDING_2D, bound := gl.GLint())
    assert bound.value == mine.id


def test_it_draws_whichever_world_is_current(window):
    populate(esper.create_entity, BASIC["map"])
    (renderer := Renderer(window)).draw()
    first = renderer.pixels()
    esper.switch_world("menu")
    esper.create_entity(Transform(), Camera())
    renderer.draw()
    assert not np.array_equal(renderer.pixels(), first)
    esper.switch_world("own")
    esper.delete_world("menu")
    renderer.draw()
    assert np.array_equal(renderer.pixels(), first)


def test_levels_load_and_animate_with_no_app(window, tmp_path):
    with App(headless=True) as app:
        ring = populate(app.spawn, BASIC["map"])
        app.add(ring, Animator([Clip("rise", [Track(None, "position", [0, 2], [(0, 1, 0), (0, 3, 0)])])]).play("rise"))
        app.save(tmp_path / "level.glb")
    load_level(tmp_path / "level.glb")
    esper.add_processor(AnimationSystem())
    esper.process(1.0)
    ((_, (transform, _)),) = esper.get_components(Transform, Animator)
    assert transform.y == pytest.approx(2)
    (renderer := Renderer(window)).draw()
    assert renderer.stats.casters


def test_a_closed_renderer_says_so(window):
    (renderer := Renderer(window)).close()
    renderer.close()
    with pytest.raises(UsageError, match="closed"):
        renderer.draw()
    with pytest.raises(UsageError, match="pyglet window"):
        Renderer((640, 480))


def test_a_real_window_runs_and_exits_in_silence(display):
    example = Path(__file__).parents[2] / "examples" / "own_window.py"
    stop = "pyglet.clock.schedule(lambda dt: 'renderer' in globals() and renderer.stats.draws and pyglet.app.exit())"
    code = f"import pyglet; {stop}\n{example.read_text('utf-8')}\nprint(renderer.stats.casters)"
    done = subprocess.run(
        [sys.executable, "-c", code], env=os.environ | {"DISPLAY": display}, capture_output=True, text=True
    )
    assert (done.returncode, done.stdout, done.stderr) == (0, "1\n", "")
