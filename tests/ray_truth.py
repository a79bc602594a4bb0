"""The true shadows of an app's world, from Embree. It reads only components, and shares no code with the renderer."""

import pickle
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
from embreex.mesh_construction import TriangleMesh
from embreex.rtcore import EmbreeDevice
from embreex.rtcore_scene import EmbreeScene
from scipy.ndimage import maximum_filter, minimum_filter

from engine import Camera, LightSource, Model, Morph, ShadowCaster, Skin, Transform

_DEVICE = EmbreeDevice()


class Truth(NamedTuple):
    lit: np.ndarray
    judged: np.ndarray
    """Pixels that show a surface which faces the light, within its range and cone."""
    entity: np.ndarray
    points: np.ndarray
    normals: np.ndarray


class _Eye(NamedTuple):
    matrix: np.ndarray
    size: tuple
    fov: float
    height: float | None
    near: float
    far: float | None


class _Light(NamedTuple):
    matrix: np.ndarray
    kind: str
    range: float | None
    angle: float


def world_triangles(app, entity):
    mesh = app.get(entity, Model).mesh
    points = np.column_stack([mesh.positions, np.ones(len(mesh.positions))])
    if app.has(entity, Morph):
        points[:, :3] += np.tensordot(app.get(entity, Morph).weights, mesh.morph_positions, 1)
    if app.has(entity, Skin):
        skin = app.get(entity, Skin)
        bones = np.array([app.get(joint, Transform).world_matrix for joint in skin.joints]) @ skin.inverse_binds
        points = np.einsum("nk,nkij,nj->ni", mesh.weights, bones[mesh.joints], points)
    else:
        points = points @ app.get(entity, Transform).world_matrix.T
    return points[mesh.triangles, :3]


def _scene(triangles):
    scene = EmbreeScene(_DEVICE)
    TriangleMesh(scene, np.ascontiguousarray(triangles, np.float32))
    return scene


def _first_hits(scene, origins, directions):
    return scene.run(np.ascontiguousarray(origins, np.float32), np.ascontiguousarray(directions, np.float32), output=1)


def _unit(vectors):
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-300)


@cache
def sample_positions(samples):
    """Where the driver puts a pixel's samples, from its top left. A context must be current."""
    from pyglet import gl

    gl.glGetIntegerv(gl.GL_DRAW_FRAMEBUFFER_BINDING, before := gl.GLint())
    gl.glGenRenderbuffers(1, image := gl.GLuint())
    gl.glBindRenderbuffer(gl.GL_RENDERBUFFER, image)
    gl.glRenderbufferStorageMultisample(gl.GL_RENDERBUFFER, samples, gl.GL_RGBA8, 1, 1)
    gl.glGenFramebuffers(1, target := gl.GLuint())
    gl.glBindFramebuffer(gl.GL_DRAW_FRAMEBUFFER, target)
    gl.glFramebufferRenderbuffer(gl.GL_DRAW_FRAMEBUFFER, gl.GL_COLOR_ATTACHMENT0, gl.GL_RENDERBUFFER, image)
    positions = []
    for index in range(samples):
        gl.glGetMultisamplefv(gl.GL_SAMPLE_POSITION, index, place := (gl.GLfloat * 2)())
        positions.append((place[0], 1 - place[1]))
    gl.glBindFramebuffer(gl.GL_DRAW_FRAMEBUFFER, before.value)
    return positions


def _eye_rays(camera, within_pixel):
    """Rays through that place in each pixel that start on the near plane, relative to the eye."""
    matrix, (width, height) = camera.matrix, camera.size
    columns, rows = np.arange(width) + within_pixel[0], np.arange(height) + within_pixel[1]
    x, y = np.meshgrid((columns - width / 2) / height, (height / 2 - rows) / height)
    across, forward = np.stack([x, y], -1).reshape(-1, 2) @ matrix[:3, :2].T, -matrix[:3, 2]
    if camera.height:
        return across * camera.height + forward * camera.near, np.tile(forward, (len(across), 1))
    directions = forward + across * 2 * np.tan(np.radians(camera.fov / 2))
    return directions * camera.near, directions


def _nearest_seen(camera, parts, origins, directions):
    """Each ray's entity (0 for none), point and normal. It passes through the backs of one-sided triangles."""
    kept, owners = [], []
    for entity, is_double_sided, volume, corners in parts:
        normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
        towards = (normals * (directions[0] if camera.height else corners[:, 0])).sum(axis=1)
        kept.append(corners if is_double_sided else corners[towards * np.sign(volume) < 0])
        owners += [entity] * len(kept[-1])
    corners = np.concatenate(kept)
    hits = _first_hits(_scene(corners), origins, directions)
    a, b, c = corners[hits["primID"]].transpose(1, 0, 2)
    normals = _unit(np.cross(b - a, c - a))
    slant = (normals * directions).sum(axis=1, keepdims=True)
    travel = ((a - origins) * normals).sum(axis=1, keepdims=True) / np.where(slant == 0, 1, slant)
    depth = travel[:, 0] + camera.near
    entity = np.where((hits["primID"] >= 0) & (depth < (camera.far or np.inf)), np.array(owners)[hits["primID"]], 0)
    return entity, origins + directions * travel, normals * -np.sign(slant)


def trace(app, light=None, least_cosine=0.15, within_pixel=(0.5, 0.5)):
    light = light or app.graphics.view_light or next(app.each(LightSource))[0]
    source, (viewer, camera) = app.get(light, LightSource), next(app.each(Camera))
    lens = _Eye(app.get(viewer, Transform).world_matrix, app.size, camera.fov, camera.height, camera.near, camera.far)
    lamp, eye = (
        _Light(app.get(light, Transform).world_matrix, source.kind, source.range, source.angle),
        lens.matrix[:3, 3],
    )
    parts = [
        (entity, model.material.double_sided, np.linalg.det(place.world_matrix), world_triangles(app, entity) - eye)
        for entity, model, place in app.each(Model, Transform)
        if model.visible
    ]
    casters = [
        world_triangles(app, caster) - eye
        for caster, model, casts in app.each(Model, ShadowCaster)
        if casts.enabled and (model.visible or casts.when_hidden)
    ]
    return Truth(*map(np.copy, _traced(pickle.dumps((lens, lamp, parts, casters, least_cosine, within_pixel)))))


@lru_cache(80)
def _traced(question):
    """Each scene is asked about for one technique after another."""
    camera, source, parts, casters, least_cosine, within_pixel = pickle.loads(question)
    eye, pose = camera.matrix[:3, 3], source.matrix
    entity, points, normals = _nearest_seen(camera, parts, *_eye_rays(camera, within_pixel))

    to_light = np.tile(pose[:3, 2], (len(points), 1)) if source.kind == "sun" else pose[:3, 3] - eye - points
    distance = np.full(len(points), np.inf) if source.kind == "sun" else np.linalg.norm(to_light, axis=1)
    to_light = _unit(to_light)
    judged = (entity > 0) & ((normals * to_light).sum(axis=1) > least_cosine)
    if source.kind != "sun" and source.range:
        judged &= distance < 0.95 * source.range
    if source.kind == "spot":
        judged &= to_light @ pose[:3, 2] > np.cos(np.radians(0.95 * source.angle))

    lit = np.ones(len(points), bool)
    if casters:
        lift = 2e-5 * np.linalg.norm(points, axis=1, keepdims=True)
        hits = _first_hits(_scene(np.concatenate(casters)), points + normals * lift, to_light)
        lit = (hits["primID"] < 0) | (hits["tfar"] > distance)
    shape = camera.size[::-1]
    return Truth(
        lit.reshape(shape),
        judged.reshape(shape),
        entity.reshape(shape),
        points.reshape(*shape, 3) + eye,
        normals.reshape(*shape, 3),
    )


def trace_samples(app, light=None, least_cosine=0.15):
    """The share of each pixel's samples that is lit, and whether all of them are judged."""
    samples = app.graphics.samples
    places = sample_positions(samples) if samples > 1 else [(0.5, 0.5)]
    truths = [trace(app, light, least_cosine, place) for place in places]
    return np.mean([one.lit for one in truths], axis=0), np.all([one.judged for one in truths], axis=0)


def near_edges(margin, *images):
    """Pixels within `margin` of a change in any of the images."""
    near = np.zeros(images[0].shape[:2], bool)
    for image in images:
        near |= minimum_filter(image, 2 * margin + 1) != maximum_filter(image, 2 * margin + 1)
    return near
