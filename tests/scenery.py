"""Small scenes, and the check of a picture against rays."""

import numpy as np
import pytest
from ray_truth import near_edges, trace, trace_samples

from engine import (
    PRESETS,
    Camera,
    LightSource,
    Material,
    Mesh,
    Model,
    ShadowCaster,
    ShadowMaps,
    ShadowVolumes,
    Texture,
    TracedShadows,
    Transform,
)
from engine.gpu.window import back_buffer

EXTRUSIONS = {name: ShadowVolumes(extrusion=name) for name in ("cpu", "vertex", "geometry")}
VOLUMES = EXTRUSIONS | {"zfail": ShadowVolumes(counting="zfail")}
WIDEST = {"pcf9": ShadowMaps(width=9), "vsm9": ShadowMaps(filter="vsm", width=9)}
EVERY = {name: technique for name, technique in PRESETS.items() if technique} | VOLUMES
BASIC = {name: PRESETS[name] for name in ("volume", "map")}
KINDS = ("sun", "point", "spot")


def over(techniques):
    return pytest.mark.parametrize("shadows", techniques.values(), ids=techniques.keys())


def eye(app, at=(0, 5, 8), target=(0, 0, 0), camera=None):
    return app.spawn(Transform(at).looking_at(target), camera or Camera())


def floor(app, size=30, casts=True, at=(0, 0, 0)):
    return app.spawn(Transform(at), Model(Mesh.plane(size), Material(roughness=1)), *[ShadowCaster()] * casts)


def caster(app, mesh, at=(0, 1, 0), rotation=(0, 0, 0), scale=1.0, material=None, parent=None):
    return app.spawn(Transform(at, rotation, scale, parent), Model(mesh, material), ShadowCaster())


def light(app, shadows, kind="sun", at=(3, 7, -2), target=(0, 0, 0), **fields):
    fields = {"source_radius": 0.0} | ({"angle": 50} if kind == "spot" else {}) | fields
    return app.spawn(Transform(at).looking_at(target), getattr(LightSource, kind)(shadows=shadows, **fields))


def props(app, parent=None):
    return [
        caster(app, Mesh.box((1, 2, 1)), (-2, 1, 0), (0, 20, 0), parent=parent),
        caster(app, Mesh.torus(segments=20), (0.5, 1.6, 0), (25, 0, 10), parent=parent),
        caster(app, Mesh.cone(0.6, 1.5, 12), (2.6, 0.75, 1), parent=parent),
    ]


def yard(app, shadows, kind="sun", **fields):
    eye(app)
    floor(app)
    return props(app), light(app, shadows, kind, **fields)


def two_sided():
    return Material(double_sided=True)


def ring_texture(size=64):
    radius = np.hypot(*np.meshgrid(*[np.linspace(-1, 1, size)] * 2))
    pixels = np.full((size, size, 4), 255, np.uint8)
    pixels[..., 3] = 255 * ((radius > 0.45) & (radius < 0.9))
    return Texture(pixels)


def drawn(app, frames=1):
    """The last of some ordinary frames. Unlike a screenshot, they use all that has been kept."""
    for _ in range(frames):
        app.draw()
    return app.renderer.pixels()


def visibility(app, light=None):
    graphics = app.graphics
    before = graphics.view, graphics.view_light
    graphics.view, graphics.view_light = "visibility", light
    seen = app.screenshot()[..., 0] / 255
    graphics.view, graphics.view_light = before
    return seen


def window_pixels(window):
    """What a pyglet window holds, top row first."""
    return np.ascontiguousarray(back_buffer(window.get_framebuffer_size()))


def at(app, picture, point):
    """What a picture shows at a point of the world."""
    x, y = app.project(point)
    return picture[int(y), int(x)]


def linear(picture):
    encoded = picture / 255
    return np.where(encoded <= 0.04045, encoded / 12.92, ((encoded + 0.055) / 1.055) ** 2.4)


def is_exact(shadows):
    return isinstance(shadows, TracedShadows) or (isinstance(shadows, ShadowVolumes) and shadows.softening != "blur")


def assert_true_shadows(app, light=None, expect="both", margin=None, strays=0, least_cosine=0.15):
    """No pixel may be wrong but beside a true edge. `expect` says what the truth must hold, so no check is empty."""
    light = light or next(app.each(LightSource))[0]
    shadows = app.get(light, LightSource).shadows
    seen, truth = visibility(app, light), trace(app, light, least_cosine)
    margin = margin or (1 if is_exact(shadows) else 3)
    judged = truth.judged & ~near_edges(margin, truth.lit & truth.judged, truth.judged, truth.entity)
    if not is_exact(shadows):  # A filter cannot help reaching round a sharp crease.
        judged &= np.pad(np.ones(np.subtract(seen.shape, 2 * margin), bool), margin)  # Or an edge just off screen.
        judged &= sum(np.abs(step).max(axis=2) for step in np.gradient(truth.normals, axis=(0, 1))) < 0.4
    has_light, has_shadow = (judged & truth.lit).sum() > 20, (judged & ~truth.lit).sum() > 20
    assert (has_light, has_shadow) == {"both": (True, True), "lit": (True, False), "dark": (False, True)}.get(
        expect, (has_light, has_shadow)
    )
    lit, is_whole = truth.lit, truth.judged
    if isinstance(shadows, ShadowVolumes) and shadows.softening == "none":  # The others find one value a pixel.
        lit, is_whole = trace_samples(app, light, least_cosine)
        judged &= is_whole
    error = np.abs(seen - lit)
    assert (judged & (error > 0.1)).sum() <= strays
    if is_exact(shadows):
        assert (is_whole & (error > 0.5)).sum() <= 0.002 * is_whole.sum() + 2
