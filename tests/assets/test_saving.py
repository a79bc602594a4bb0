"""A saved world comes back whole."""

import json
import os
from dataclasses import dataclass, fields, is_dataclass
from pathlib import Path

import esper
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from engine import (
    App,
    Camera,
    GnomonError,
    GnomonWarning,
    LightSource,
    Material,
    Mesh,
    Model,
    Morph,
    Name,
    ProxyMesh,
    ShadowCaster,
    ShadowMaps,
    ShadowVolumes,
    Skin,
    Texture,
    TracedShadows,
    Transform,
    UsageError,
)
from engine.assets.clips import Clip, Track
from engine.components.animator import Animator
from engine.levels.loading import load
from engine.levels.saving import save
from engine.systems.simulation.animation import AnimationSystem

from .gltf_files import character, entity, part, world_corners

VERSION_1 = Path(__file__).parents[1] / "data" / "world_version_1.gltf"
"""`build`, as format 1 saved it. Never write it again: it stands for the files that users already have."""


def build(world):
    """One of everything. The meshes are its own, so that a change to the built-in ones leaves `VERSION_1` true."""

    def spawn(name, transform, *components):
        return world.spawn(transform, Name(name), *components)

    corners, faces = [(0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 0, 1)], [(0, 2, 1), (0, 1, 3), (0, 3, 2), (1, 2, 3)]
    uvs = np.array(corners)[:, :2]
    tetra = Mesh(corners, faces, normals=np.subtract(corners, 0.25), uvs=uvs, uvs2=uvs[::-1], colors=corners)
    floor = Mesh([(-9, 0, -9), (-9, 0, 9), (9, 0, -9), (9, 0, 9)], [(0, 1, 2), (2, 1, 3)])
    bones = {
        "joints": [(0, 0, 0, 0), (0, 1, 0, 0), (0, 1, 0, 0), (1, 0, 0, 0)],
        "weights": [(1, 0, 0, 0), (0, 1, 0, 0), (0.5, 0.5, 0, 0), (1, 0, 0, 0)],
    }
    bendy = Mesh(corners, faces, **bones, morph_positions=[np.multiply(corners, 2)])
    pixels = np.uint8([[(255, 0, 0, 255), (0, 255, 0, 0)], [(0, 0, 255, 255), (9, 9, 9, 255)]])
    texture = Texture(pixels, wrap_u="mirror", smooth=False, uv_set=1, offset=(0.5, 0), rotation=30, scale=(2, 3))
    leafy = Material("#80ff40", texture=texture, normal_texture=Texture(pixels), normal_scale=0.5, double_sided=True)
    glass = Material(metallic=0.3, emission=(1, 0, 0), emission_strength=4, transmission=0.5, alpha_mode="opaque")

    spawn("spare", Transform(), Camera.orthographic(7, near=0, active=False))
    spawn("eye", Transform((0, 5, 9), (-29, 0, 0)), Camera(47.3, 0.2, None))
    spawn("floor", Transform(), Model(floor))
    sun = LightSource.sun(intensity=2.2, shadows=ShadowMaps(filter="vsm", width=7, slope_bias=2), shadow_color="navy")
    spawn("sun", Transform(rotation=(-50, 30, 0)), sun)
    volumes = ShadowVolumes(extrusion="cpu", counting="zfail")
    spawn("bulb", Transform((2, 4, 1)), LightSource.point(range=12, shadows=volumes, shadow_strength=0.5))
    spawn("torch", Transform((0, 4, 0), (-90, 0, 0)), LightSource.spot(angle=33.3, shadows=None, color="orange"))
    spawn("off", Transform(), LightSource.spot(enabled=False, shadows=TracedShadows(rays=5)))
    far = spawn("far", Transform((1e7 + 0.1, 0, 0)))
    mirrored = Transform((-1e7, 0.1, 0), (10, 20, 30), (-1, 2, 1), far)
    spawn("leaf", mirrored, Model(tetra, leafy), ShadowCaster(cutouts="skip"), ProxyMesh.simplified(40))
    spawn("pane", Transform((2, 0, 0)), Model(tetra, glass, receives_shadows=False), ShadowCaster(enabled=False))
    spawn(
        "ghost",
        Transform((-2, 0, 0)),
        Model(floor, glass, visible=False),
        ShadowCaster(when_hidden=True),
        ProxyMesh(tetra),
    )
    spawn("shade", Transform((-3, 1, 2)), ShadowCaster(), ProxyMesh(tetra))
    hip = spawn("hip", Transform((1, 0, 3)))
    knee = spawn("knee", Transform((0, 0.5, 0), parent=hip))
    skin = Skin([hip, knee], np.array([np.eye(4)] * 2))
    leg = spawn("leg", Transform(parent=hip), Model(bendy), ShadowCaster(), skin, Morph([0.125]))
    kick = [Track("knee", "rotation", [0, 1], [(0, 0, 0), (0, 0, 80)], "cubic"), Track(leg, "weights", [0, 2], [0, 1])]
    hop = [Track(None, "position", [0, 1], [(1, 0, 3), (1, 1, 3)], "step")]
    esper.add_component(
        hip, Animator([Clip("kick", kick), Clip("hop", hop)]).play("kick", loop=False, speed=0.5, time=0.5)
    )
    AnimationSystem(world).process(0)


def plain(world, value):
    """A component as nested lists, with entities by name."""
    if isinstance(value, Transform):
        parent = world.all(Name)[value.parent].text if value.parent else "."
        return [np.round(value.matrix, 12).tolist(), "." if "." in parent else parent]
    if isinstance(value, Skin):
        return [[world.get(joint, Name).text for joint in value.joints], value.inverse_binds.tolist()]
    if isinstance(value, Animator):
        return [value.clips, value.playing, value.time, value.speed, value.loop, value.paused]
    if isinstance(value, Mesh):
        return {name: array.tolist() for name, array in value.arrays().items()}
    if is_dataclass(value):
        return [type(value), {field.name: plain(world, getattr(value, field.name)) for field in fields(value)}]
    return value.tolist() if isinstance(value, np.ndarray) else value


def contents(world):
    named = [(name.text, world.components(one)) for one, name in world.all(Name).items() if "." not in name.text]
    return [(name, {kind: plain(world, one) for kind, one in held.items()}) for name, held in named]


@pytest.mark.parametrize("name", ["world.glb", "world.gltf", VERSION_1], ids=["glb", "gltf", "version 1"])
def test_the_same_components_come_back_and_play_on(world, other_world, tmp_path, name):
    build(world)
    if name != VERSION_1:
        save(world, tmp_path / name)
    load(other_world, tmp_path / name)
    assert contents(other_world) == contents(world)
    assert part(other_world, "leaf", Model).mesh is part(other_world, "ghost", ProxyMesh).mesh
    assert part(other_world, "pane", Model).material is part(other_world, "ghost", Model).material
    systems = {one: AnimationSystem(one) for one in (world, other_world)}
    for clip in ("kick", "hop"):
        for one, system in systems.items():
            part(one, "hip", Animator).play(clip, loop=False)
            system.process(0.3 if clip == "kick" else 1)
        assert_allclose(*(world_corners(one, entity(one, "leg")) for one in systems), atol=1e-6)


def test_the_same_picture_comes_back(tmp_path):
    with App(size=(160, 90), headless=True) as app:
        build(app.world)
        save(app.world, tmp_path / "world.glb")
        before = app.screenshot()
    with App(size=(160, 90), headless=True) as app:
        load(app.world, tmp_path / "world.glb")
        assert_array_equal(app.screenshot(), before)
    assert len(np.unique(before.reshape(-1, 3), axis=0)) > 100


def test_loaded_characters_are_saved_with_one_copy_of_their_clips(world, other_world, tmp_path):
    path = character().write(tmp_path / "character.glb")
    for clip in ("flex", "bend"):
        world.get(load(world, path), Animator).play(clip)
    world.destroy(next(world.named("hat")))
    save(world, tmp_path / "world.gltf")
    content = json.loads((tmp_path / "world.gltf").read_text())
    assert [clip["name"] for clip in content["animations"]] == ["bend", "flex", "leap"]
    assert content["asset"]["extras"] == {"gnomon": {"version": 2}}
    load(other_world, tmp_path / "world.gltf")
    for one in (world, other_world):
        AnimationSystem(one).process(0.5)
    for pair in zip(world.all(Model), other_world.all(Model), strict=True):
        assert_allclose(*map(world_corners, (world, other_world), pair), atol=1e-6)
    assert [other_world.get(arm, Morph).weights[0] for arm in other_world.named("arm")] == [0.25, 0]


def test_an_empty_world(world, other_world, tmp_path):
    save(world, tmp_path / "empty.glb")
    assert [load(other_world, tmp_path / "empty.glb")] == list(other_world.entities)


@dataclass
class Health:
    points: int = 3


def test_what_cannot_be_held_is_named(world, tmp_path):
    world.spawn(Transform(), Health(), Model(Mesh.box(), Material(shader="void paint(inout Surface surface) {}")))
    world.spawn(Transform(), Health())
    world.spawn(Name("rules"))
    with pytest.warns(GnomonWarning, match=r"Health \(2\), Material.shader \(1\), Name with no Transform \(1\)"):
        save(world, tmp_path / "world.gltf")
    assert "paint" not in (tmp_path / "world.gltf").read_text()


def test_a_failed_save_leaves_the_old_file(world, tmp_path, monkeypatch):
    (path := tmp_path / "world.glb").write_bytes(b"old")
    world.spawn(transform := Transform())
    transform.position[0] = np.nan
    with pytest.raises(UsageError, match="NaN"):
        save(world, path)
    transform.x = 0

    def full(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(GnomonError, match=r"world\.glb: .*No space left"):
        save(world, path)
    with pytest.raises(UsageError, match=r"must end in \.glb or \.gltf"):
        save(world, tmp_path / "world.obj")
    assert list(tmp_path.iterdir()) == [path] and path.read_bytes() == b"old"
