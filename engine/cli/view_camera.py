"""The viewer's camera, whose planes and speed follow the zoom, so that a town and its doorsteps both look right."""

import numpy as np

from engine import App, Camera, FlyCamera, GnomonError, OrbitCamera, Transform
from engine.cli.staging import diagonal, framing_position
from engine.geometry.arrays import Floats, length, normalized

_SECONDS_TO_TARGET = 3.0
_NEAR_ORBITING, _NEAR_FLYING = 1e-2, 1e-3
"""Shares of the distance. A flier gets close to things without zooming."""
_GREAT_CHANGE = 2.0


class ViewCamera:
    """A free copy of the app's camera, which outlives a reload. It orbits what lies ahead of it."""

    def __init__(self, app: App, box: Floats) -> None:
        self._app, self._box, self._framed_size = app, box, diagonal(box)
        pose, lens = app.get(app.camera or 0, Transform).world_matrix, app.get(app.camera or 0, Camera)
        position, forward = pose[:3, 3], -normalized(pose[:3, 2])
        self._distance = max(float((box.mean(axis=0) - position) @ forward), 0.1 * self.size)
        self._first_distance, self._first_near = self._distance, lens.near
        target = position + forward * self._distance
        self.transform = Transform(position).looking_at(target)
        self._lens = Camera(lens.fov, lens.near, lens.far, lens.height)
        self.entity = app.camera = app.spawn(self.transform, self._lens, OrbitCamera(target))
        self._set_planes()

    @property
    def size(self) -> float:
        """The model's."""
        return diagonal(self._box)

    @property
    def flying(self) -> bool:
        return self._app.has(self.entity, FlyCamera)

    def toggle_flying(self) -> None:
        app, eye = self._app, self.transform
        if self.flying:
            app.remove(self.entity, FlyCamera)
            app.add(self.entity, OrbitCamera(eye.position + eye.forward * self._distance))
        else:
            app.remove(self.entity, OrbitCamera)
            app.add(self.entity, FlyCamera((self._lens.height or self._distance) / _SECONDS_TO_TARGET))

    def reframe(self) -> None:
        """Orbit the whole model."""
        if self.flying:
            self.toggle_flying()
        lens, middle, (width, height) = self._lens, self._box.mean(axis=0), self._app.window_size
        self.transform.position = framing_position(self._box, lens.fov, (width, height))
        self.transform.look_at(middle)
        self._app.get(self.entity, OrbitCamera).target = middle
        self._distance, self._framed_size = float(length(self.transform.position - middle)), self.size
        if lens.height:
            lens.height, lens.near, lens.far = self.size * max(height / width, 1), 0, self._distance + 20 * self.size
        self._set_planes()

    def set_box(self, box: Floats) -> None:
        """Take a reloaded model's box, and reframe if it has grown or shrunk greatly."""
        self._box = box
        if not 1 / _GREAT_CHANGE < self.size / self._framed_size < _GREAT_CHANGE:
            self._first_near *= self.size / self._framed_size
            self._first_distance *= self.size / self._framed_size
            self.reframe()

    def update(self) -> None:
        """Call after the rigs have steered."""
        app = self._app
        if self._lens.height:  # Its zoom moves nothing, so its planes stay right.
            return
        if self.flying:
            self._distance = (app.get(self.entity, FlyCamera).speed or 0) * _SECONDS_TO_TARGET
        else:
            rig = app.get(self.entity, OrbitCamera)
            if app.input.scroll:
                self._zoom_at_pointer(rig)
            self._distance = float(length(self.transform.position - rig.target))
        self._set_planes()

    def _zoom_at_pointer(self, rig: OrbitCamera) -> None:
        """Redo the rig's zoom about the surface under the pointer, as its target may be in the air or underground."""
        eye, direction = self.transform, self._app.ray()[1]
        zoom = float(length(eye.position - rig.target)) / self._distance
        start = rig.target - eye.forward * self._distance
        try:
            depth = self._depth_of_surface(start, direction)
        except GnomonError:  # Rays need embreex, which not every machine can have. The rig's own zoom stands.
            return
        if depth is not None and depth * zoom > self._lens.near:
            eye.position = start + direction * depth * (1 - zoom)
            rig.target = eye.position + eye.forward * depth * zoom * float(direction @ eye.forward)

    def _depth_of_surface(self, start: Floats, direction: Floats) -> float | None:
        """Shadow rays tell only whether they were stopped, so a fan of lengths narrows it down."""
        clear, stopped = 0.0, float(length(start - self._box.mean(axis=0))) + self.size
        starts, directions = np.tile(start, (64, 1)), np.tile(direction, (64, 1))
        for _ in range(4):
            lengths = np.linspace(clear, stopped, 65)
            is_dimmed = self._app.lighting.rays.transmittance(starts, directions, lengths[1:]).min(axis=1) < 1
            if not is_dimmed.any():
                return clear or None
            clear, stopped = lengths[is_dimmed.argmax() :][:2].tolist()
        return clear

    def _set_planes(self) -> None:
        if self._lens.height:
            return
        near = self._distance * (_NEAR_FLYING if self.flying else _NEAR_ORBITING)
        # A level's own camera may stand closer to something than to the middle.
        near = min(near, self._first_near * max(self._distance / self._first_distance, 1))
        to_far_side = float(length(self.transform.position - self._box.mean(axis=0))) + self.size
        self._lens.near, self._lens.far = max(near, 1e-6 * self.size), to_far_side + 100 * self._distance
