"""Catches what is most often handed to `spawn`, or assigned to the app, by mistake."""

import difflib

import numpy as np

from engine.assets.material import Material, Texture
from engine.core.errors import UsageError, with_article
from engine.geometry.mesh import Mesh
from engine.play.audio.sound import Sound

_CURES: dict[type, str] = {
    Mesh: "write Model(mesh)",
    Material: "write Model(mesh, material)",
    Texture: "write Model(mesh, Material(texture=texture))",
    Sound: "write app.audio.play(sound)",
    str: "write Name(text) or Text(text), or app.load(path) for a file",
    int: "if it is an entity, as from app.load, write app.add(entity, ...); keep a number in a class of your own",
    type(None): "leave it out",
    **dict.fromkeys((tuple, list, np.ndarray), "write Transform(position), or put * before several components"),
    **dict.fromkeys((float, bool, dict), "keep your own data in a class of your own"),
}


def check_components(components: tuple[object, ...]) -> None:
    kinds = set(map(type, components))
    if len(kinds) < len(components) or not kinds.isdisjoint(_CURES):
        seen = set()
        for kind in map(type, components):
            if kind in _CURES:
                raise UsageError(f"{with_article(kind.__name__)} is not a component: {_CURES[kind]}")
            if kind in seen and kind is not type:
                raise UsageError(f"an entity has only one {kind.__name__}: give the other to a child entity")
            seen.add(kind)


_SETTINGS_ELSEWHERE = {
    "paused": "time",
    "fixed_dt": "time",
    "gravity": "physics",
    "captured": "input",
    "volume": "audio",
    **dict.fromkeys(("sky", "fog", "bloom", "exposure"), "graphics"),
}
_PARTS = ("world", "time", "input", "physics", "audio", "lighting", "navigation")


def check_setting(app: object, name: str, value: object) -> None:
    """Refuse to replace a part of the app, or to add what was surely meant as a setting. A game may add any other."""
    if name in _PARTS and value is not getattr(app, name):
        raise UsageError(f"app.{name} cannot be replaced: change its fields, or keep your own value by another name")
    if name in vars(app) or hasattr(type(app), name):
        return
    if owner := _SETTINGS_ELSEWHERE.get(name):
        raise UsageError(f"App has no field {name!r}: did you mean app.{owner}.{name}?")
    if nearest := difflib.get_close_matches(name, [other for other in dir(app) if other[0] != "_"], 1, cutoff=0.85):
        raise UsageError(f"App has no field {name!r}: did you mean {nearest[0]!r}?")
