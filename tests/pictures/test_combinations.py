"""Any mix of a material's fields, a mesh's arrays, components and settings draws, and draws the same when kept."""

import random

import numpy as np
import pytest
from scenery import EVERY, KINDS, drawn, eye, floor, light, ring_texture

from engine import (
    AmbientOcclusion,
    Fog,
    Layers,
    Material,
    Mesh,
    Model,
    Morph,
    Particles,
    ProxyMesh,
    ShadowCaster,
    Skin,
    Texture,
    Transform,
)

RING, SMOKE = ring_texture(16), Texture(np.random.default_rng(0).integers(0, 256, (8, 8, 4), np.uint8))
SHADERS = (
    "void paint(inout Surface s) { s.color *= s.uv.x; }",
    "void paint(inout Surface s) { s.alpha *= step(0.5, s.uv.x); }",
    "void paint(inout Surface s) { if (s.uv.y < 0.3) discard; }",
    "vec3 shade(Surface s, vec3 to_light) { return s.color * step(0.0, dot(s.normal, to_light)); }",
    "vec3 displace(Vertex v) { return 0.1 * v.normal; }",
)
MATERIAL_FIELDS = {
    "color": ["teal", (1, 0, 0, 0.5), (1, 1, 1, 0)],
    "texture": [RING, SMOKE, Texture(RING.pixels, smooth=False, uv_set=1)],
    "alpha_mode": ["opaque", "cutout", "blend"],
    "alpha_cutoff": [0, 0.9],
    "transmission": [0.7],
    "diffuse_transmission": [0.5],
    "emission": ["red"],
    "double_sided": [True],
    "unlit": [True],
    "shader": SHADERS,
    **{f"{slot}_texture": [SMOKE] for slot in ("normal", "occlusion", "emission", "metallic_roughness")},
}


def some_of(dice, choices, share):
    return {name: dice.choice(values) for name, values in choices.items() if dice.random() < share}


def spawn_any(app, dice):
    """A few models that are alike, or that differ only in their meshes."""
    shape = dice.choice([Mesh.box(), Mesh.plane(), Mesh.sphere(0.5, 8)])
    count, has = len(shape.positions), lambda share=0.3: dice.random() < share
    arrays = some_of(dice, {"normals": [shape.normals], "uvs": [shape.uvs]}, 0.8)
    arrays |= some_of(dice, {"colors": [np.full((count, 4), alpha) for alpha in (1, 0.6)], "uvs2": [shape.uvs]}, 0.2)
    if is_skinned := has(0.2):
        arrays |= {"joints": np.zeros((count, 4), int), "weights": np.tile((1.0, 0, 0, 0), (count, 1))}
    if morphs := has(0.2):
        arrays["morph_positions"] = [shape.positions]
    material = Material(max_displacement=0.1, **some_of(dice, MATERIAL_FIELDS, dice.choice((0.15, 0.4))))
    mesh, differ, casts, proxied, receives = (
        Mesh(shape.positions, shape.triangles, **arrays),
        has(),
        has(0.8),
        has(),
        has(0.9),
    )
    tint = (1, 1, 1, 0.5) if has(0.1) else "white"
    layers = [Layers("default", "more")] * has(0.1)
    for _ in range(dice.choice((1, 1, 5))):
        place = Transform((dice.uniform(-3, 3), 1.5, dice.uniform(-3, 3)), (30, 20, 0), (dice.choice((1, -1)), 1, 1))
        own = Mesh(shape.positions * dice.uniform(0.7, 1), shape.triangles, **arrays) if differ else mesh
        entity = app.spawn(place, Model(own, material, receives_shadows=receives, tint=tint), *layers)
        parts = [ShadowCaster(cutouts=dice.choice(("map", "skip")))] * casts + [ProxyMesh(shape)] * proxied
        app.add(entity, *parts, *[Skin([entity], np.eye(4)[None])] * is_skinned, *[Morph([0.3])] * morphs)


def check_combination(new_app, seed):
    dice = random.Random(seed)
    eye(app := new_app((60, 40), dice.choice((1, 4))))
    floor(app)
    settings = {"fog": [Fog(), Fog(scattering=0.5)], "ambient_occlusion": [AmbientOcclusion()], "bloom": [0.5]}
    for name, value in (some_of(dice, settings, 0.2) | {"shadow_detail": 0.125}).items():
        setattr(app.graphics, name, value)
    for _ in range(dice.randint(1, 2)):
        light(app, dice.choice([None, *EVERY.values()]), dice.choice(KINDS), source_radius=0.2)
    if dice.random() < 0.2:
        app.spawn(Transform((0, 1, 0)), Particles())
        app.run(frames=20)
    if dice.random() < 0.5:
        app.draw()
    for _ in range(dice.randint(1, 2)):
        spawn_any(app, dice)
    first = drawn(app).astype(int)
    assert first.std() > 2
    assert (np.abs(drawn(app, 2) - first).max(axis=2) > 16).sum() <= 2


@pytest.mark.parametrize("seed", range(3))
def test_a_combination_draws(new_app, seed):
    check_combination(new_app, seed)


@pytest.mark.soak
@pytest.mark.parametrize("seed", range(3, 300))
def test_many_combinations_draw(new_app, seed):
    check_combination(new_app, seed)
