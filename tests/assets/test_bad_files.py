"""Broken and hostile files get one line, and leave no trace."""

import contextlib
import copy
import functools
import json
import operator
import random
import socket
import struct
import tracemalloc
import warnings
import zlib

import pytest

from engine import GnomonWarning, LoadError, Model, UsageError
from engine.assets import limits
from engine.components.animator import Animator
from engine.levels.loading import load
from engine.levels.saving import save
from engine.levels.summary import summarise
from engine.systems.simulation.animation import AnimationSystem

from .gltf_files import TRIANGLE, Gltf, character, data_uri, glb, image_bytes, only_model
from .test_polygon_formats import STL, binary_stl, obj, ply


def refusal(world, path):
    with pytest.raises(LoadError) as caught:
        load(world, path)
    message = str(caught.value)
    assert message.startswith(f"{path}: ") and message.isprintable() and not world.entities
    return message


def put(content, place, value):
    functools.reduce(operator.getitem, place[:-1], content)[place[-1]] = value


@pytest.mark.parametrize(
    ("place", "value", "cause"),
    [
        (("asset", "version"), "1.0", "export it as glTF 2.0"),
        (("asset", "extras"), {"gnomon": {"version": 99}}, "upgrade Gnomon"),
        (("scene",), 3, "scenes[3]"),
        (("nodes", 0, "mesh"), -1, "meshes[-1]"),
        (("nodes", 0, "children"), [2], "cycle"),
        (("nodes", 3, "children"), [3], "cycle"),
        (("nodes", 3, "children"), [0], "child twice"),
        (("nodes", 0, "translation"), [0, float("nan"), 0], "NaN"),
        (("nodes", 0, "translation"), [0, 0], "translation of nodes[0]"),
        (("nodes", 0, "scale"), [1e200] * 3, "node 'hat' is moved or scaled beyond"),
        (("accessors", 0, "count"), 10**12, "accessors[0]: its 1,000,000,000,000 elements"),
        (("accessors", 0, "byteOffset"), -4, "byteOffset"),
        (("accessors", 0), {"count": 10**9, "type": "VEC4", "componentType": 5126}, "more than the file can hold"),
        (("bufferViews", 0, "byteOffset"), 10**6, "bufferViews[0]: it runs to byte"),
        (("bufferViews", 0, "byteStride"), 1, "byteStride"),
        (("meshes", 0, "primitives", 0, "indices"), 1, "whole numbers"),
        (("meshes", 0), {}, "meshes[0] lacks its 'primitives'"),
        (("skins", 0, "joints"), [2], "uses joint 1"),
        (("cameras", 0, "perspective", "zfar"), 0.01, "zfar"),
        (("animations", 0, "samplers", 0, "interpolation"), "CUBICSPLINE", "2 times"),
        (("images", 0, "bufferView"), 0, "not a whole PNG"),
        (("extensionsRequired",), ["EVIL\n\x1b[2J{0}"], "EVIL\\n\\x1b[2J{0}"),
    ],
)
def test_each_fault_is_named(world, tmp_path, place, value, cause):
    file = character()
    put(file.json, place, value)
    assert cause in refusal(world, file.write(tmp_path / "bad.glb"))


def test_bad_numbers_in_the_buffer(world, tmp_path):
    file = Gltf()
    file.node(mesh=file.mesh(indices=file.accessor([0, 1, 3], "uint8")))
    assert "indices 0 to 3, of 3 positions" in refusal(world, file.write(tmp_path / "index.glb"))
    file.json["nodes"][0]["mesh"] = file.mesh([(0, 0, float("nan"))] * 3)
    assert "NaN" in refusal(world, file.write(tmp_path / "nan.glb"))


@pytest.mark.parametrize("suffix", [".glb", ".gltf"])
def test_a_file_cut_anywhere(world, tmp_path, suffix):
    whole = character().write(tmp_path / f"whole{suffix}").read_bytes()
    for size in [*range(1, 30), *range(30, len(whole), 197)]:
        (path := tmp_path / f"{size}{suffix}").write_bytes(whole[:size])
        assert "cut short" in refusal(world, path)


def test_things_that_are_not_models(world, tmp_path):
    for name, content in {"empty.glb": "", "deep.gltf": "[" * 100_000, "list.gltf": "[]", "a.fbx": "x"}.items():
        (tmp_path / name).write_text(content)
    (tmp_path / "folder.glb").mkdir()
    causes = {"gone.glb": "does not exist", "folder.glb": "not a file", "empty.glb": "empty", "a.fbx": "as glTF"}
    for name, cause in (causes | {"deep.gltf": "not glTF", "list.gltf": "not glTF"}).items():
        assert cause in refusal(world, tmp_path / name)


def textured(uri):
    file = Gltf()
    use = {"index": file.add("textures", source=file.add("images", uri=uri))}
    file.node(mesh=file.mesh(material=file.add("materials", emissiveTexture=use)))
    return file


def test_a_corrupt_image_is_named_as_it_is_on_disk(world, tmp_path):
    (tmp_path / "my textures").mkdir()
    (tmp_path / "my textures" / "grass.png").write_bytes(b"cut short")
    model = textured("my%20textures%2Fgrass.png").write(tmp_path / "lawn.glb")
    assert "'my textures/grass.png'" in refusal(world, model)


@pytest.mark.parametrize("size", [(9000, 9000), (20_000, 1), (10**6, 10**6)])
def test_a_giant_image_is_refused_before_it_is_decoded(world, tmp_path, size):
    png = bytearray(image_bytes([[0]]))
    png[16:24] = struct.pack(">II", *size)
    png[29:33] = struct.pack(">I", zlib.crc32(png[12:29]))
    assert "scale it down" in refusal(world, textured(data_uri(png)).write(tmp_path / "giant.glb"))


def test_a_small_file_cannot_ask_for_a_great_deal(world, tmp_path):
    file = Gltf()
    spots = {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": file.accessor([(0, 0, 0)] * 10_000)}}}
    file.node(mesh=file.add("meshes", primitives=[file.primitive()] * 100), extensions=spots)
    instances = file.write(tmp_path / "instances.glb")
    file.json["nodes"] = [{"mesh": file.mesh([(0, 0, 0)] * 30_000, targets=[{}] * 20_000)}]
    morphs = file.write(tmp_path / "morphs.glb")
    file.json["nodes"] = [{"mesh": 2}]
    file.add("meshes", primitives=[{**file.json["meshes"][1]["primitives"][0], "targets": [{}] * 2000}])
    fewer_morphs = file.write(tmp_path / "fewer.glb")
    tracemalloc.start()
    try:
        assert f"limit of {limits.ENTITIES:,}" in refusal(world, instances)
        assert "unpacks to more than" in refusal(world, morphs)
        assert "unpacks to more than" in refusal(world, fewer_morphs)
        assert tracemalloc.get_traced_memory()[1] < 50e6
    finally:
        tracemalloc.stop()


def test_urls_are_never_fetched(world, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}/a"
        assert "never fetched" in refusal(world, textured("").write(tmp_path / "buffer.gltf", uri=url))
        with pytest.warns(GnomonWarning, match="never fetched"):
            load(world, textured(url).write(tmp_path / "image.glb"))
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


@pytest.mark.parametrize("uri", ["../outer.png", "..%2Fouter.png", "..\\outer.png", "{}/outer.png", "link.png"])
def test_files_outside_the_folder_need_a_wider_root(world, other_world, tmp_path, uri):
    (tmp_path / "outer.png").write_bytes(image_bytes([[(1, 2, 3)]]))
    (folder := tmp_path / "model").mkdir()
    if uri == "link.png":
        (folder / uri).symlink_to(tmp_path / "outer.png")
    file = textured(uri := uri.format(tmp_path))
    assert "outside the model's folder" in refusal(world, file.write(folder / "buffer.gltf", uri=uri))
    with pytest.warns(GnomonWarning, match="outside the model's folder.*root"):
        load(world, file.write(folder / "image.glb"))
    load(other_world, folder / "image.glb", root=tmp_path)
    assert not only_model(world).material.emission_texture and only_model(other_world).material.emission_texture


def test_a_load_that_is_interrupted_leaves_the_world_as_it_was(world, tmp_path):
    path = character().write(tmp_path / "model.glb")
    load(world, path)
    before = list(world.entities)

    def interrupt(share, doing):
        if len(world.entities) > len(before):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        load(world, path, progress=interrupt)
    world.sync()
    assert list(world.entities) == before and len(world.drawables.drawn_rows) == len(world.all(Model))


ODD_VALUES = [
    None,
    True,
    -1,
    0,
    1,
    2,
    3,
    7,
    0.5,
    1e-300,
    1e30,
    1e308,
    2**32,
    10**400,
    "",
    "a\0",
    "VEC4",
    [],
    {},
    [0],
    [[]],
]


def places(content, above=()):
    members = content.items() if isinstance(content, dict) else enumerate(content) if isinstance(content, list) else ()
    for key, value in members:
        yield (*above, key)
        yield from places(value, (*above, key))


def scrambled(dice, data):
    data = bytearray(data)
    for _ in range(dice.randint(1, 4)):
        start = dice.randrange(len(data))
        data[start : start + dice.choice([1, 1, 1, 0, 3])] = [dice.choice([*b"\0\x7f\xff -9/\n", dice.randrange(256)])]
    return bytes(data)


def mutated_glb(dice, content, data):
    if dice.random() < 0.1:
        return scrambled(dice, glb(content, data))
    if dice.random() < 0.2:
        return glb(content, scrambled(dice, data))
    content = copy.deepcopy(content)
    for _ in range(dice.choice([1, 1, 2])):
        *above, last = dice.choice(list(places(content)))
        if dice.random() < 0.2:
            del functools.reduce(operator.getitem, above, content)[last]
        else:
            put(content, (*above, last), copy.deepcopy(dice.choice(ODD_VALUES)))
    return glb(content, data)


@pytest.mark.parametrize("rounds", [400, pytest.param(20_000, marks=pytest.mark.soak)])
def test_fuzzed_files_load_and_play_or_are_refused(world, tmp_path, rounds):
    foreign = character()
    world.get(root := load(world, foreign.write(tmp_path / "seed.glb")), Animator).play("flex")
    (system := AnimationSystem(world)).process(0.5)
    save(world, tmp_path / "saved.glb")
    world.destroy(root)
    saved = (tmp_path / "saved.glb").read_bytes()
    end = 20 + int.from_bytes(saved[12:16], "little")
    points, faces = [*TRIANGLE, (1, 1, 0), (2, 2, 0)], [(0, 1, 2), (0, 1, 4, 3, 2)]
    others = [(".ply", ply(points, faces, form)) for form in ("ascii", "binary_little_endian")]
    others += [(".obj", obj(points, faces)), (".stl", STL.encode()), (".stl", binary_stl())]
    seeds = [(foreign.whole_json(), foreign.data), (json.loads(saved[20:end]), saved[end + 8 :])]
    loaded = 0
    for number in range(rounds):
        dice = random.Random(number)
        suffix, data = dice.choice(others) if number % 5 == 0 else (".glb", None)
        path = tmp_path / f"{number}{suffix}"
        path.write_bytes(scrambled(dice, data) if data else mutated_glb(dice, *dice.choice(seeds)))
        with warnings.catch_warnings(action="error"):
            warnings.simplefilter("ignore", GnomonWarning)
            try:
                root = load(world, path)
            except LoadError as error:
                assert str(error).isprintable() and not world.entities
            else:
                loaded += 1
                for animator in world.all(Animator).values():
                    for name in animator.clips:
                        animator.play(name, fade=0.4)
                        with contextlib.suppress(UsageError):  # A saved animator may have lost its targets.
                            system.process(0.3)
                world.sync()
                assert summarise(path).startswith(str(path))
                world.destroy(root)
        path.unlink()
    assert rounds / 10 < loaded < rounds * 0.9
