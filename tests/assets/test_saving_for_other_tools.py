"""Saved worlds keep glTF's rules, still come back exactly, and load after another tool has rewritten them.

The last two tests need `npm install gltf-validator gltfpack`, with NODE_PATH set to its `node_modules`.
"""

import json
import shutil
import subprocess

import esper
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from engine import (
    Animator,
    Clip,
    LightSource,
    Material,
    Mesh,
    Model,
    Morph,
    Name,
    ProxyMesh,
    ShadowCaster,
    Skin,
    Texture,
    Track,
    Transform,
)
from engine.assets.files import Source
from engine.assets.gltf.accessors import accessor
from engine.assets.gltf.document import Document
from engine.levels.loading import load
from engine.levels.saving import save

from .gltf_files import TRIANGLE, entity, part, world_corners
from .test_saving import build, contents

VALIDATE = """require("gltf-validator").validateBytes(new Uint8Array(require("fs").readFileSync(process.argv[1])))
    .then(report => console.log(JSON.stringify(report.issues.messages.filter(message => message.severity == 0))))"""


def unruly(world):
    """All that the engine allows and glTF does not."""

    def spawn(name, *components):
        return world.spawn(Transform(), Name(name), *components)

    pixels, bare = np.full((2, 2, 3), 99, np.uint8), Mesh(TRIANGLE)
    normals = [(0, 0, 2), (0, 0, 0), (0, 0, 1)]
    spawn("bright", Model(Mesh(TRIANGLE, colors=[(3, 0, -1)] * 3, normals=normals), Material(max_displacement=3)))
    spawn("bare", Model(bare, visible=False))
    spawn("unmapped", Model(bare, Material(normal_texture=Texture(pixels, uv_set=1), unlit=True, transmission=1)))
    spawn("second", Model(Mesh(TRIANGLE, uvs2=np.eye(3, 2))))
    spawn("cone", LightSource.spot(angle=90, inner_angle=90))
    bones = [spawn("left"), spawn("right")]
    weights = [(2, 1, 0, 0), (0, 0, 0, 0), (0.3, 0.3, 0.3, -0.1)]
    joints = [(1, 1, 0, 0), (0, 0, 0, 0), (0, 1, 0, 1)]
    bendy, skin = Mesh(TRIANGLE, joints=joints, weights=weights), Skin(bones, [np.eye(4)] * 2)
    spawn("limb", Model(bendy), skin)
    spawn("shade", ShadowCaster(), ProxyMesh(bendy), skin)
    spawn("stiff", Model(bare), ShadowCaster(), ProxyMesh(bendy), skin)
    face = spawn("face", Model(Mesh(TRIANGLE, morph_positions=[TRIANGLE] * 2)), Morph([0, 1]))
    jump = [
        Track(None, "position", [-1, 0, 1, 1], [(x, 0, 0) for x in range(4)]),
        Track(None, "rotation", [0, 1], [(0, 0, 0, 2), (0, 3, 0, 0)]),
        Track(None, "scale", [0.5], [2], "cubic"),
        Track("gone", "weights", [0, 9], [(0, 0), (1, 1)]),
    ]
    twice = [Track(target, "weights", [0, 1], [(0, 0), (1, 1)]) for target in (None, face)]
    lost = [Track("gone", "position", [0, 4], [(0, 0, 0), (1, 0, 0)])]
    clips = [Clip("jump", jump), Clip("twice", twice), Clip("lost", lost), Clip("empty", [])]
    esper.add_component(face, Animator(clips))


def broken_boned(world):
    bones = [world.spawn(Transform()) for _ in range(2)]
    mesh = Mesh(TRIANGLE, joints=[(0, 1, 0, 0)] * 3, weights=[(0.5, 0.5, 0, 0)] * 3)
    world.spawn(Transform((1, 2, 3)), Name("stump"), Model(mesh), Skin(bones, [np.eye(4)] * 2))
    for bone in bones:
        world.destroy(bone)


@pytest.fixture
def saved(world, tmp_path):
    for maker in (build, unruly, broken_boned):
        maker(world)
    save(world, tmp_path / "world.gltf")
    return tmp_path / "world.gltf"


def test_what_gltf_forbids_comes_back_exactly(world, other_world, tmp_path):
    unruly(world)
    save(world, tmp_path / "world.glb")
    load(other_world, tmp_path / "world.glb")
    assert contents(other_world) == contents(world) and len(other_world.entities) == len(world.entities) + 1
    assert part(other_world, "bare", Model).mesh is part(other_world, "unmapped", Model).mesh
    for name in ("jump", "twice", "lost", "empty"):
        before, after = (
            sorted((one.channel, one.interpolation, one.times.tolist(), one.values.tolist()) for one in clip.tracks)
            for clip in (part(own, "face", Animator).clip(name) for own in (world, other_world))
        )
        assert after == before


def test_a_skin_whose_bones_are_gone_stays_where_it_is(saved, other_world):
    load(other_world, saved)
    assert_allclose(world_corners(other_world, entity(other_world, "stump"))[0], np.add(TRIANGLE, (1, 2, 3)))


def test_other_tools_are_given_only_what_gltf_allows(saved):
    document = Document(Source(saved))
    for primitive in (mesh["primitives"][0] for mesh in document.table("meshes")):
        arrays = {name: accessor(document, index) for name, index in primitive["attributes"].items()}
        assert_allclose(np.linalg.norm(arrays.get("NORMAL", [(1,)]), axis=1), 1, atol=5e-4)
        assert_allclose(np.sum(arrays.get("WEIGHTS_0", [(1,)]), axis=1), 1, atol=2e-7)
        assert_array_equal(arrays.get("COLOR_0", 0), np.clip(arrays.get("COLOR_0", 0), 0, 1))
        assert "TEXCOORD_0" in arrays or "TEXCOORD_1" not in arrays
    for clip in document.table("animations"):
        times = [accessor(document, sampler["input"]).ravel() for sampler in clip["samplers"]]
        assert clip["channels"] and all(own[0] >= 0 and (np.diff(own) > 0).all() for own in times)
    assert len(document.table("scenes")[0]["nodes"]) == 1
    assert all(len(set(skin["joints"])) == len(skin["joints"]) for skin in document.table("skins"))
    (bare,) = (node for node in document.table("nodes") if node.get("name") == "bare")
    assert bare["extensions"] == {"KHR_node_visibility": {"visible": False}}


@pytest.mark.parametrize("generator", ["another tool", "Gnomon"])
def test_a_rewritten_world_loads_as_plain_gltf_with_its_settings(saved, other_world, generator):
    content = json.loads(saved.read_text())
    content["asset"]["generator"] = generator
    for clip in content["animations"]:
        for channel in clip["channels"]:
            del channel["extras"]
    content["meshes"].reverse()
    for node in (node for node in content["nodes"] if "mesh" in node):
        node["mesh"] = len(content["meshes"]) - 1 - node["mesh"]
    saved.write_text(json.dumps(content))
    root = load(other_world, saved)
    assert other_world.get(root, Animator).clips[:2] == ["kick", "hop"]
    sun = part(other_world, "sun", LightSource)
    assert (sun.intensity, sun.shadows.filter) == (2.2, "vsm")


def node_js(package, *arguments):
    probe = ["node", "-p", f"require.resolve('{package}')"]
    if not shutil.which("node") or (found := subprocess.run(probe, capture_output=True, text=True)).returncode:
        pytest.skip(f"{package} is not installed")
    command = arguments if arguments[0] == "-e" else (found.stdout.strip(), *arguments)
    return subprocess.run(["node", *command], capture_output=True, text=True, check=True).stdout


def test_the_validator_finds_no_error(saved):
    assert json.loads(node_js("gltf-validator", "-e", VALIDATE, saved)) == []


@pytest.mark.parametrize("options", ["", "-cc", "-c -ke -kn -km", "-mi"])
def test_a_world_loads_after_gltfpack(saved, other_world, options):
    node_js("gltfpack/cli.js", "-i", saved, "-o", packed := saved.with_name("packed.glb"), *options.split())
    root = load(other_world, packed)
    assert "kick" in other_world.get(root, Animator).clips
    assert 2.2 in [pytest.approx(light.intensity) for light in other_world.all(LightSource).values()]
    assert len(other_world.all(Model)) >= 8
