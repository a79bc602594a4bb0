"""How long files stay shared, and what names, encodings, permissions and memory do to them."""

import errno
import gc
import unicodedata
import weakref
from pathlib import Path

import numpy as np
import pytest

from engine import Animator, Clip, GnomonError, LoadError, Material, Mesh, Model, Texture, Track, Transform
from engine.assets import obj, reading
from engine.levels.loading import load
from engine.levels.saving import save

from .gltf_files import character, image_bytes, only_model

OBJ = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"


@pytest.fixture
def crowd_out(other_world, tmp_path, monkeypatch):
    """Reads another file, with no room for those that nothing uses."""
    monkeypatch.setattr(reading, "_KEPT_BYTES", 0)

    def read():
        (tmp_path / "other.obj").write_text(OBJ)
        load(other_world, tmp_path / "other.obj")
        gc.collect()

    return read


@pytest.mark.parametrize("held", [lambda model: model.mesh, lambda model: model.material.texture])
def test_a_file_is_shared_while_any_of_it_is_held_and_no_longer(world, tmp_path, crowd_out, held):
    def spawned(path):
        root = load(world, path)
        asset = next(held(model) for model in world.all(Model).values() if model.material.texture)
        world.destroy(root)
        world.sync()
        return asset

    (tmp_path / "in").mkdir()
    first = spawned(character().write(tmp_path / "a.glb"))
    crowd_out()
    assert spawned(tmp_path / "in" / ".." / "a.glb") is first
    first = weakref.ref(first)
    crowd_out()
    assert first() is None


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("name", ["a.obj", "a.mtl", "a.stl", "a.ply"])
def test_wide_text_is_refused_as_that(world, tmp_path, name, encoding):
    (tmp_path / "a.obj").write_text("mtllib a.mtl\n" + OBJ)
    (tmp_path / name).write_text("# Saved by Notepad\n" * 9, encoding)
    with pytest.raises(LoadError, match=f"is {encoding[:6].upper()} text: save it as UTF-8"):
        load(world, tmp_path / name.replace("mtl", "obj"))


def test_an_accent_is_found_however_it_is_stored(world, tmp_path):
    (tmp_path / unicodedata.normalize("NFD", "café.mtl")).write_text("newmtl a\nKd 1 0 0")
    (tmp_path / "a.obj").write_text("mtllib café.mtl\nusemtl a\n" + OBJ, "utf-8")
    load(world, tmp_path / "a.obj")
    assert only_model(world).material.color == (1, 0, 0, 1)


def test_running_out_of_memory_is_called_that(world, tmp_path, monkeypatch):
    monkeypatch.setattr(obj, "filled", lambda *_: np.empty(1 << 60, np.uint8))
    (tmp_path / "a.obj").write_text(OBJ)
    with pytest.raises(LoadError, match=r"a\.obj: there is not enough memory"):
        load(world, tmp_path / "a.obj")


def test_a_read_only_file_is_not_saved_over(world, tmp_path):
    (path := tmp_path / "world.glb").write_bytes(b"old")
    path.chmod(0o444)
    with pytest.raises(GnomonError, match="read-only"):
        save(world, path)
    assert path.read_bytes() == b"old"
    path.chmod(0o600)
    mode = path.stat().st_mode
    save(world, path)
    assert path.stat().st_mode == mode


def test_a_loaded_image_is_saved_as_it_came(world, other_world, tmp_path):
    photo = image_bytes(np.random.default_rng(0).integers(0, 256, (32, 32, 3)), "JPEG")
    (tmp_path / "a.jpg").write_bytes(photo)
    world.spawn(Transform(), Model(Mesh.box(), Material(texture=(texture := Texture.load(tmp_path / "a.jpg")))))
    save(world, tmp_path / "world.glb")
    assert photo in (tmp_path / "world.glb").read_bytes()
    load(other_world, tmp_path / "world.glb")
    assert only_model(other_world).material.texture.pixels is texture.pixels


def test_a_file_in_a_folder_that_may_not_be_read_is_not_called_missing(tmp_path, monkeypatch):
    def refuse(*_, **__):
        raise PermissionError(errno.EACCES, "Permission denied")

    with monkeypatch.context() as patch, pytest.raises(LoadError, match="Permission denied"):
        patch.setattr(Path, "stat", refuse)
        patch.setattr(Path, "is_file", lambda path: False)  # As Python 3.14 answers.
        patch.setattr(Path, "exists", lambda path: False)
        Texture.load(tmp_path / "wood.png")


def test_a_playing_clip_with_an_empty_name_comes_back(world, other_world, tmp_path):
    clip = Clip("", [Track(None, "position", [0, 1], [(0, 0, 0), (1, 0, 0)])])
    world.spawn(Transform(), Animator([clip]).play(""))
    save(world, tmp_path / "a.glb")
    load(other_world, tmp_path / "a.glb")
    assert [animator.playing for animator in other_world.all(Animator).values()] == [""]
