"""What a type checker and the API reference can tell a game's author."""

import dataclasses
import inspect
import re
import runpy
from pathlib import Path
from typing import get_args, get_type_hints

import pytest

import engine
from engine import App, Camera, Collider, LightSource, Particles, RenderTexture, Texture
from engine.core.checks import Vector, VectorField

ROOT = Path(__file__).parent.parent


@pytest.mark.parametrize(
    ("kind", "maker", "given"),
    [
        *((LightSource, maker, "kind") for maker in (LightSource.sun, LightSource.point, LightSource.spot)),
        *(
            (Collider, getattr(Collider, shape), "shape size source")
            for shape in ("box", "sphere", "capsule", "cylinder", "hull", "mesh")
        ),
        (Camera, Camera.orthographic, "height"),
        (Particles, Particles.puff, ""),
        (Texture, Texture.load, "pixels"),
        (Texture, RenderTexture.__init__, "pixels"),
    ],
)
def test_a_maker_s_keywords_are_typed_as_the_fields_are(kind, maker, given):
    (keywords,) = get_args(get_type_hints(maker)["fields"])
    types = {name: Vector if hint is VectorField else hint for name, hint in get_type_hints(kind).items()}
    wanted = {field.name: types[field.name] for field in dataclasses.fields(kind) if field.name not in given.split()}
    assert get_type_hints(keywords) == wanted


def test_the_reference_lists_every_field_and_no_internals():
    reference = runpy.run_path(str(ROOT / "docs" / "api_reference.py"))["api_reference"]()
    sections = dict(re.findall(r"^## (\w+)\n(.*?)(?=^## |\Z)", reference, re.MULTILINE | re.DOTALL))

    def listed(kind):
        text = "".join(sections.get(base.__name__, "") for base in kind.__mro__)
        return set(re.findall(r"^- `(\w+)", text, re.MULTILINE))

    for kind in filter(inspect.isclass, (getattr(engine, name) for name in engine.__all__)):
        assert set(getattr(kind, "field_checks", ())) <= listed(kind), kind
        assert not listed(kind) & {"advance", "prepare", "field_checks", "row", "serial"}, kind
        assert not any(name.startswith("_") for name in listed(kind)), kind
    with App(headless=True) as app:
        assert {name for name in dir(app) if name[0] != "_"} == listed(App)
    assert {"cancel", "done"} <= listed(engine.Timer) & listed(engine.Tween)
    assert "target" in listed(engine.FollowCamera)
    assert "first" in listed(engine.Collided)


def test_a_type_checker_takes_any_vector_for_a_field_and_allows_arithmetic_on_it(tmp_path, monkeypatch):
    mypy = pytest.importorskip("mypy.api")
    game = """
from engine import Body, Character
body = Body(velocity=[1, 2, 3])
body.velocity += (0, 5, 0)
body.spin = body.velocity * 0.5 - Character().walk
height: float = body.velocity.y
body.velocity = 3
"""
    monkeypatch.chdir(ROOT)
    (tmp_path / "game.py").write_text(game)
    report, _, _ = mypy.run([str(tmp_path / "game.py")])
    assert re.findall(r"game.py:(\d+): error", report) == ["7"]
