"""A level's extras, its exposure and its summary."""

from dataclasses import fields
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

from engine import GnomonWarning, LightSource, Mesh, Model, ProxyMesh, ShadowCaster, ShadowMaps, ShadowVolumes
from engine.levels.extras import KEYS, TECHNIQUE_KEYS
from engine.levels.loading import load
from engine.levels.summary import summarise

from .gltf_files import TRIANGLE, Gltf, character, entity, part

SUN = {"type": "directional"}


def spawn(world, file, tmp_path):
    return load(world, file.write(tmp_path / "level.glb"))


def test_extras_set_models_casters_and_proxies(world, tmp_path):
    file = Gltf()
    mesh = file.mesh()
    file.node("plain", mesh=mesh, extras={"casts_shadows": 0, "receives_shadows": False, "other tool": [1]})
    ghost = {"visible": 0, "casts_when_hidden": 1, "caster_enabled": 0.0, "cutouts": "skip"}
    file.node("ghost", mesh=mesh, extras=ghost | {"proxy_triangles": 300.0, "proxy_enabled": 0})
    file.node("noted", mesh=mesh, extras="not an object")
    spawn(world, file, tmp_path)
    assert list(world.all(ShadowCaster)) == [entity(world, "ghost"), entity(world, "noted")]
    assert not part(world, "plain", Model).receives_shadows and not part(world, "ghost", Model).visible
    assert part(world, "ghost", ShadowCaster) == ShadowCaster(enabled=False, when_hidden=True, cutouts="skip")
    assert part(world, "ghost", ProxyMesh) == ProxyMesh(triangles=300, enabled=False)


def test_a_node_overrides_its_mesh_and_its_light(world, tmp_path):
    file = Gltf()
    mesh = file.add("meshes", primitives=[file.primitive()], extras={"visible": 0, "receives_shadows": 0})
    file.light("both", SUN | {"extras": {"shadows": "off", "source_radius": 2}}, mesh=mesh)
    file.json["nodes"][0]["extras"] = {"visible": 1, "source_radius": 3}
    spawn(world, file, tmp_path)
    model, light = part(world, "both", Model), part(world, "both", LightSource)
    assert (model.visible, model.receives_shadows, light.shadows, light.source_radius) == (True, False, None, 3)


def test_a_proxy_by_hand(world, tmp_path):
    file = Gltf()
    child = file.node("hull", mesh=file.mesh(), translation=[0, 5, 0])
    file.node("ship", mesh=file.mesh(), translation=[9, 0, 0], children=[child], extras={"proxy": "hull"})
    file.node("block", mesh=file.mesh(np.multiply(TRIANGLE, 2)), translation=[50, 0, 0])
    for name in ("left", "right"):
        file.node(name, mesh=0, extras={"proxy": "block"})
    spawn(world, file, tmp_path)
    assert_allclose(part(world, "ship", ProxyMesh).mesh.positions, np.add(TRIANGLE, (0, 5, 0)))
    assert_allclose(part(world, "left", ProxyMesh).mesh.positions, np.multiply(TRIANGLE, 2))
    assert part(world, "left", ProxyMesh).mesh is part(world, "right", ProxyMesh).mesh
    assert list(world.all(Model)) == [entity(world, name) for name in ("ship", "left", "right")]


@pytest.mark.parametrize(
    ("extras", "expected"),
    [
        ({}, {"shadows": ShadowMaps(), "source_radius": 0}),
        ({"shadows": "pcss", "source_radius": 2}, {"shadows": ShadowMaps(filter="pcss"), "source_radius": 2}),
        (
            {"shadow_filter": "vsm", "shadow_width": 7.0, "shadow_exponential": 0, "shadow_normal_bias": 2},
            {"shadows": ShadowMaps(filter="vsm", width=7, exponential=False, normal_bias=2)},
        ),
        (
            {"shadows": "blurred", "shadow_blur": 0.5, "shadow_extrusion": "cpu", "shadow_counting": "zfail"},
            {"shadows": ShadowVolumes(softening="blur", blur=0.5, extrusion="cpu", counting="zfail")},
        ),
        (
            {"shadow_strength": 0.5, "shadow_color": [0, 0, 1, 1], "light_enabled": 0},
            {"shadow_strength": 0.5, "shadow_color": (0, 0, 1), "enabled": False},
        ),
    ],
)
def test_extras_set_lights(world, tmp_path, extras, expected):
    file = Gltf()
    file.light("sun", SUN, extras=extras)
    spawn(world, file, tmp_path)
    assert {field: getattr(part(world, "sun", LightSource), field) for field in expected} == expected


@pytest.mark.parametrize(
    ("extras", "message"),
    [
        ({"shadows": "volumes"}, "did you mean 'volume'"),
        ({"shadow_widht": 3}, "did you mean 'shadow_width'"),
        ({"shadow_extrusion": "cpu"}, "set shadows to 'volume'"),
        ({"shadow_width": 4}, "must be odd"),
        ({"visible": "no"}, "visible must be True or False"),
        ({"proxy": "hul"}, "did you mean 'hull'"),
    ],
)
def test_wrong_extras_warn_and_name_the_node(world, tmp_path, extras, message):
    file = Gltf()
    file.light("odd", SUN, mesh=file.mesh(), extras=extras)
    file.node("hull", mesh=0)
    with pytest.warns(GnomonWarning, match=f"node 'odd'.*{message}"):
        spawn(world, file, tmp_path)
    assert part(world, "odd", LightSource).shadows == ShadowMaps() and part(world, "odd", Model).visible


def test_every_setting_has_a_documented_key():
    manual = (Path(__file__).parents[2] / "docs" / "models.md").read_text("utf-8")
    assert [key for keys in (TECHNIQUE_KEYS, *KEYS.values()) for key in keys if f"`{key}`" not in manual] == []
    assert set(KEYS[ShadowCaster].values()) == {field.name for field in fields(ShadowCaster)}
    assert {"mesh", *KEYS[ProxyMesh].values()} == {field.name for field in fields(ProxyMesh)}


@pytest.mark.parametrize("lux", [0.01, 2, 100_000])
def test_a_sun_of_any_strength_becomes_daylight(world, tmp_path, lux):
    file = Gltf()
    file.light("sun", SUN | {"intensity": lux})
    spawn(world, file, tmp_path)
    assert part(world, "sun", LightSource).intensity == pytest.approx(3)


@pytest.mark.parametrize("size", [0.001, 1, 1000])
@pytest.mark.parametrize("reach", [None, 20])
def test_lamps_light_the_floor_well_at_any_scale_and_keep_their_balance(world, tmp_path, size, reach):
    file = Gltf()
    file.node(mesh=file.mesh([(-10, 0, -10), (-10, 0, 10), (10, 0, -10), (10, 0, 10)], mode=5), scale=[size] * 3)
    for name, x, candela in (("bright", -5, 5000), ("dim", 5, 500)):
        lamp = {"type": "point", "intensity": candela} | ({"range": reach * size} if reach else {})
        file.light(name, lamp, translation=[x * size, 3 * size, 0])
    spawn(world, file, tmp_path)
    bright, dim = (part(world, name, LightSource).intensity for name in ("bright", "dim"))
    assert 3 < bright / (3 * size) ** 2 < 6
    assert bright == pytest.approx(10 * dim)


def test_a_lamp_with_nothing_to_light_is_judged_by_its_range(world, tmp_path):
    file = Gltf()
    file.light("lamp", {"type": "point", "intensity": 1e9, "range": 40})
    spawn(world, file, tmp_path)
    assert part(world, "lamp", LightSource).intensity == pytest.approx(3 * 10**2)


def test_summary(tmp_path):
    file = character()
    for name, mesh in (("crate {0}\n[b]", Mesh.box()), ("statue", Mesh.sphere(segments=160))):
        shape = file.mesh(mesh.positions, indices=file.accessor(mesh.triangles.ravel(), "uint32"))
        file.json["scenes"][0]["nodes"].append(file.node(name, mesh=shape))
    rows = [" ".join(line.split()) for line in summarise(file.write(tmp_path / "level.glb")).splitlines()]
    assert "eye perspective, 57.3 degrees, from 0.1 to 50" in rows
    assert "flex 2.00 s 2 tracks" in rows
    assert "crate {0}\\n[b] 1 use 12 triangles 18 edges solid" in rows
    assert "arm 1 use 1 triangle 3 edges open, cutout, posed" in rows
    assert any(row.startswith("lamp spot intensity 90, loaded as") and row.endswith("shadows: vsm") for row in rows)
    assert rows[rows.index("Meshes, dearest caster first:") + 1].endswith("solid, dense")
