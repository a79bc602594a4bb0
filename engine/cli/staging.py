"""Sets files up as the command line asks, with a camera, a ground and a sun where they bring none."""

import dataclasses
import math
from argparse import Namespace
from typing import NamedTuple

import numpy as np

from engine import (
    PRESETS,
    AmbientOcclusion,
    Animator,
    App,
    Camera,
    LightSource,
    Material,
    Mesh,
    Model,
    Name,
    ShadowMaps,
    ShadowVolumes,
    TracedShadows,
    Transform,
)
from engine.cli.output import Progress
from engine.components.techniques import Technique
from engine.core.errors import LoadError, UsageError, suggestion
from engine.geometry.arrays import BOX_CORNERS, Floats, length, normalized, placed
from engine.geometry.posing import posed_positions
from engine.geometry.rotations import basis_along
from engine.levels.loading import load
from engine.world.extraction import POSED

_TOWARDS_CAMERA = normalized(np.array([0.55, 0.5, 1.0]))
_TOWARDS_SUN = (-0.75, 1.0, 0.6)
_FRAMING_FOV = 35.0


def stage(app: App, options: Namespace) -> None:
    """Load the files into an empty app, and apply every option."""
    load_files(app, options)
    add_what_is_missing(app)
    apply_options(app, options)


def load_files(app: App, options: Namespace) -> list[int]:
    """Load and pose them all, or none. Returns their root entities."""
    roots: list[int] = []
    try:
        for path in options.files:
            lit = options.physical_lights
            roots.append(load(app.world, path, root=options.root, physical_lights=lit, progress=Progress(path)))
        _pose(app, options.clip, options.time)
    except (LoadError, UsageError):
        for root in roots:
            app.destroy(root)
        raise
    return roots


def _pose(app: App, clip: str | None, time: float | None) -> None:
    if clip is None and time is None:
        return
    animators = list(app.world.all(Animator).values())
    names = [name for animator in animators for name in animator.clips]
    if not names:
        raise UsageError("these files have no animation: leave out --clip and --time")
    if clip is not None and clip not in names:
        raise UsageError(f"there is no clip {clip!r}: {suggestion(clip, names)}")
    for animator in animators:
        if clip is None or clip in animator.clips:
            animator.play(clip or animator.clips[0], loop=False, time=time or 0.0)
    app.step(0)


def model_box(app: App) -> Floats:
    """The (2, 3) corners around all that is seen. Bent models are measured exactly, to stand on the ground."""
    app.world.sync()
    drawables = app.world.drawables
    if not len(drawables.drawn_rows):
        return np.array([(-1.0, 0, -1), (1, 1, 1)])
    rigid = drawables.drawn_rows[drawables.flags[drawables.drawn_rows] & POSED == 0]
    points = [drawables.bounds[rigid].enclosure()] if len(rigid) else []
    for row in np.setdiff1d(drawables.drawn_rows, rigid).tolist():
        matrix, mesh = drawables.world_from_mesh[row], drawables.keys[drawables.draw_key[row]].mesh
        points.append(placed(posed_positions(mesh, drawables.poses[row]), matrix))
    every = np.concatenate(points)
    return np.array([every.min(axis=0), every.max(axis=0)])


def add_what_is_missing(app: App, box: Floats | None = None) -> list[int]:
    """Returns the entities that it added. `box` is the `model_box`, if that has been measured already."""
    added = []
    if not app.world.all(Camera):
        added += _frame(app, model_box(app) if box is None else box)
    if not app.world.all(LightSource):
        added.append(app.spawn(Transform().looking_at(np.negative(_TOWARDS_SUN)), LightSource.sun(), Name("sun")))
    return added


def diagonal(box: Floats) -> float:
    return float(length(box[1] - box[0])) or 1.0


def framing_position(box: Floats, fov: float, picture: tuple[int, int]) -> Floats:
    """Where a camera that looks at the middle of the box sees all of it."""
    corners = BOX_CORNERS * (box[1] - box[0]) / 2 @ basis_along(-_TOWARDS_CAMERA)
    half = math.tan(math.radians(fov) / 2) * np.array([picture[0] / picture[1], 1])
    distance = float((1.12 * np.abs(corners[:, :2]) / half + corners[:, 2:]).max()) or diagonal(box)
    position: Floats = box.mean(axis=0) + _TOWARDS_CAMERA * distance
    return position


def _frame(app: App, box: Floats) -> list[int]:
    middle, size = box.mean(axis=0), diagonal(box)
    eye = Transform(framing_position(box, _FRAMING_FOV, app.size)).looking_at(middle)
    camera = app.spawn(eye, Camera(_FRAMING_FOV, near=size / 50, far=size * 200), Name("camera"))
    floor = Transform((middle[0], box[0, 1] - 1e-3 * size, middle[2]), scale=size * 40)
    return [camera, app.spawn(floor, Model(Mesh.plane(), Material((0.42, 0.42, 0.4), roughness=0.9)), Name("ground"))]


def apply_options(app: App, options: Namespace) -> None:
    graphics = app.graphics
    graphics.samples, graphics.exposure, graphics.view = min(options.samples, 16), options.exposure, options.view
    graphics.sky.shadows = options.sky_shadows == "on"
    graphics.sky.traced = options.shadows == "traced" and options.view == "sky"
    if options.ao is not None:
        graphics.ambient_occlusion = AmbientOcclusion(radius=options.ao, traced=options.shadows == "traced")
    app.camera = named(app, options.camera, Camera, "camera") if options.camera else next(iter(app.world.all(Camera)))
    graphics.view_light = named(app, options.light, LightSource, "light") if options.light else None

    given = dict(options.set) | {name: value for name in ("extrusion", "counting") if (value := getattr(options, name))}
    fields = [field.name for kind in (ShadowMaps, ShadowVolumes, TracedShadows) for field in dataclasses.fields(kind)]
    for name in given.keys() - fields:
        raise UsageError(f"no technique has a field {name!r} to --set: {suggestion(name, fields)}")
    for light in app.world.all(LightSource).values():
        light.shadows = with_fields(PRESETS[options.shadows] if options.shadows else light.shadows, given)
    if lack := what_the_view_lacks(app):
        raise UsageError(f"--view {graphics.view} shows {lack.subject}: {lack.option}")


def with_fields(technique: Technique | None, fields: dict[str, object]) -> Technique | None:
    """`technique` with those of the fields that it has."""
    own = {name: value for name, value in fields.items() if hasattr(technique, name)}
    return technique and dataclasses.replace(technique, **own)  # type: ignore[arg-type]


class Lack(NamedTuple):
    subject: str
    option: str
    """The cure on the command line."""


def what_the_view_lacks(app: App) -> Lack | None:
    view, chosen = app.graphics.view, app.graphics.view_light
    lights = [light for entity, light in app.world.all(LightSource).items() if chosen in (None, entity)]
    if view in ("volumes", "silhouettes", "stencil", "overdraw") and not any(
        isinstance(x.shadows, ShadowVolumes) for x in lights
    ):
        return Lack("a light with shadow volumes", "add --shadows volume")
    if view == "cascades" and not any(x.kind == "sun" and isinstance(x.shadows, ShadowMaps) for x in lights):
        return Lack("a sun with shadow maps", "add --shadows map, or name one with --light")
    return None


def named(app: App, name: str, kind: type, noun: str) -> int:
    """The entity of that name that has a component of that kind."""
    names = app.world.all(Name)
    candidates = {names[entity].text: entity for entity in reversed(app.world.all(kind)) if entity in names}
    if name not in candidates:
        raise UsageError(f"there is no {noun} {name!r}: {suggestion(name, reversed(candidates))}")
    return candidates[name]
