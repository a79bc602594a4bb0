"""Moves the cameras that have a rig."""

import math
from collections.abc import Callable

import esper
import numpy as np

from engine.components.body import Character
from engine.components.camera import Camera
from engine.components.camera_rigs import STEEPEST, FirstPersonCamera, FlyCamera, FollowCamera, OrbitCamera
from engine.components.input import Input
from engine.components.transform import Transform
from engine.geometry.arrays import Floats, length
from engine.world.world import World

_STICK_PIXELS = 1000
"""Pixels of mouse motion a second that a stick at full tilt is worth."""
_ZOOM = 0.88
"""What a notch of the wheel multiplies a distance by."""

_TRAILING, _BACKING, _SLIDING = 0.25, 0.2, 0.15
"""A follower's radius on each leg of its way. It shrinks, so that what ended one leg does not catch on the next."""
_HEADROOM = 1.5
"""How many times its target's own reach a follower keeps away."""

Clearance = Callable[[Floats, Floats, float, float, FollowCamera], float]
"""How far that camera can go from a point along a direction, at most so far, as a ball of that radius."""


class CameraRigSystem(esper.Processor):
    """`steer` reads the controls before the game moves, and `process` places the trackers after it has."""

    def __init__(self, world: World, controls: Input, clearance: Clearance) -> None:
        self._world, self._input, self._clearance = world, controls, clearance
        self._orbits, self._fliers = world.all(OrbitCamera), world.all(FlyCamera)
        self._eyes, self._followers = world.all(FirstPersonCamera), world.all(FollowCamera)
        self._pivots: dict[int, Floats] = {}
        world.listen(FirstPersonCamera, self._capture_mouse, self._free_mouse)

    def _capture_mouse(self, entity: int, rig: FirstPersonCamera) -> None:
        self._input.captured = True

    def _free_mouse(self, entity: int, rig: FirstPersonCamera) -> None:
        if self._eyes.keys() <= {entity}:
            self._input.captured = False

    @property
    def tracking(self) -> bool:
        """Whether `process` has anything to do."""
        return bool(self._eyes or self._followers)

    @property
    def wants_mouse(self) -> bool:
        return bool(self._eyes)

    def steer(self, real_dt: float, paused: bool, in_menu: bool) -> None:
        if self._pivots and not self._followers:  # `process`, which forgets them, may not be called.
            self._pivots = {}
        if not (self._orbits or self._fliers or self._eyes or self._followers):
            return
        if not in_menu:
            for entity, orbit in self._orbits.items():
                self._orbit(orbit, self._world.get(entity, Transform), self._world.get(entity, Camera), real_dt)
            for entity, flier in self._fliers.items():
                self._fly(flier, self._world.get(entity, Transform), self._world.get(entity, Camera), real_dt)
        if paused:
            return
        for eyes in self._eyes.values():
            if not in_menu:
                self._turn(eyes, real_dt)
                if not self._input.captured and self._input.consume("mouse_left"):
                    self._input.captured = True
            if eyes.speed and (character := self._world.all(Character).get(eyes.target)):
                speed = 0 if in_menu else eyes.speed * (1 + self._input.held("sprint"))
                character.walk = eyes.heading(self._input.move) * speed
                if eyes.jump and self._input.pressed("jump"):
                    character.jump(eyes.jump)
        if not in_menu:
            for follower in self._followers.values():
                self._turn(follower, real_dt, "mouse_right")

    def process(self, dt: float) -> None:
        transforms = self._world.all(Transform)
        for entity, eyes in self._eyes.items():
            if target := transforms.get(eyes.target):
                self._place(entity, np.add(target.world_position, (0, eyes.height, 0)), eyes.yaw, eyes.pitch)
        pivots = {}
        for entity, rig in self._followers.items():
            if target := transforms.get(rig.target):
                goal = np.add(target.world_position, (0, rig.height, 0))
                behind = math.exp(-dt / rig.lag) if rig.lag else 0.0
                pivot = pivots[entity] = goal + (self._pivots.get(entity, goal) - goal) * behind
                if rig.avoid_walls:
                    self._place(entity, *self._clear_view(rig, goal, pivot))
                else:
                    self._place(entity, pivot - _facing(rig.yaw, rig.pitch) * rig.distance, rig.yaw, rig.pitch)
        self._pivots = pivots

    def _clear_view(self, rig: FollowCamera, goal: Floats, pivot: Floats) -> tuple[Floats, float, float]:
        """A position, yaw and pitch that are out of the walls and out of the target."""
        if (trail := math.dist(goal, pivot)) > 1e-3:  # Trailing cuts corners, and so could go through one.
            way = (pivot - goal) / trail
            pivot = goal + way * self._clearance(goal, way, trail, _TRAILING, rig)
        back = -_facing(rig.yaw, rig.pitch)
        position = pivot + back * (distance := self._clearance(pivot, back, rig.distance, _BACKING, rig))
        if distance >= rig.distance - 1e-4 or math.dist(position, goal) >= (nearest := self._nearest(rig)):
            return position, rig.yaw, rig.pitch
        # It slides back along a floor, or up a wall, or under a low ceiling to one side.
        offset, right, stops = position - goal, rig.heading((1, 0)), []
        for way in [*[rig.heading((0, -1))] * (rig.pitch > 0), np.array([0.0, 1.0, 0.0]), right, -right]:
            along = float(offset @ way)
            needed = math.sqrt(along**2 + nearest**2 - offset @ offset) - along
            stops.append(position + way * (room := self._clearance(position, way, needed, _SLIDING, rig)))
            if room >= needed - 1e-4:
                break
        position = max(stops, key=lambda stop: math.dist(stop, goal))
        yaw, pitch = _angles(goal - position)
        is_overhead = not (position - goal)[::2].any() or (position - goal)[::2] @ back[::2] < 0
        return position, rig.yaw if is_overhead else yaw, pitch

    def _nearest(self, rig: FollowCamera) -> float:
        reach = abs(rig.height)
        if character := self._world.all(Character).get(rig.target):
            reach = max(reach, character.height - rig.height, character.radius)
        return min(_HEADROOM * reach if rig.nearest is None else rig.nearest, rig.distance)

    def _place(self, entity: int, position: Floats, yaw: float, pitch: float) -> None:
        """Put a camera there in the world, whatever carries it."""
        transform = self._world.get(entity, Transform)
        if transform.parent is None:
            transform.position, transform.rotation = position, (pitch, yaw, 0)
        else:
            parent_from_world = np.linalg.pinv(self._world.get(transform.parent, Transform).world_matrix)
            local = parent_from_world @ Transform(position, (pitch, yaw, 0)).matrix
            transform.position = local[:3, 3]
            transform.look_at(local[:3, 3] - local[:3, 2], up=local[:3, 1])

    def _look(self, dt: float, *drags: str) -> tuple[float, float]:
        """Pixels right and down that the player has asked to turn by."""
        controls = self._input
        right, down = controls.mouse_motion if controls.captured or any(map(controls.held, drags)) else (0.0, 0.0)
        right += controls.axis("look_left", "look_right") * _STICK_PIXELS * dt
        return right, down + controls.axis("look_up", "look_down") * _STICK_PIXELS * dt

    def _turn(self, rig: FirstPersonCamera | FollowCamera, dt: float, *drags: str) -> None:
        look = self._look(dt, *drags)
        if any(look):
            rig.yaw, rig.pitch = _turned(rig.yaw, rig.pitch, look, rig.sensitivity)

    def _orbit(self, rig: OrbitCamera, transform: Transform, camera: Camera, dt: float) -> None:
        controls, toward = self._input, np.subtract(rig.target, transform.position)
        if not toward.any():  # From the target itself there is nothing to circle.
            toward = _facing(0, -25) * 100 * (camera.near or 0.1)
        zoom, distance = _ZOOM**controls.scroll, float(length(toward))
        pans = controls.held("mouse_right") or controls.held("mouse_middle")
        look = self._look(dt, "mouse_left")
        if (
            zoom == 1
            and not any(look)
            and not pans
            and np.allclose(transform.forward * distance, toward, 0, 1e-9 * distance)
        ):
            return
        if zoom < 1 and not camera.height:
            zoom = max(zoom, min(camera.near / distance, 1))
        yaw, pitch = _turned(*_angles(toward), look, rig.sensitivity)
        transform.rotation = pitch, yaw, 0
        if pans:
            seen = camera.height or 2 * distance * math.tan(math.radians(camera.fov) / 2)
            right, down = np.multiply(controls.mouse_motion, seen / 720)
            rig.target = rig.target + transform.up * down - transform.right * right
        if camera.height:
            camera.height *= zoom
        else:
            distance *= zoom
        transform.position = rig.target - _facing(yaw, pitch) * distance

    def _fly(self, rig: FlyCamera, transform: Transform, camera: Camera, dt: float) -> None:
        controls = self._input
        speed = rig.speed or 50 * (camera.near or 0.1)
        if controls.scroll:
            rig.speed = speed = speed / _ZOOM**controls.scroll
        if any(look := self._look(dt, "mouse_left", "mouse_right")):
            yaw, pitch = _turned(*_angles(transform.forward), look, rig.sensitivity)
            transform.rotation = pitch, yaw, 0
        (right, forward), rise = controls.move, controls.axis("sink", "rise")
        if right or forward or rise:
            way = transform.right * right + transform.forward * forward + (0, rise, 0)
            transform.position += way * speed * dt * (4 if controls.held("sprint") else 1)


def _facing(yaw: float, pitch: float) -> Floats:
    yaw, pitch = math.radians(yaw), math.radians(pitch)
    return np.array([-math.sin(yaw) * math.cos(pitch), math.sin(pitch), -math.cos(yaw) * math.cos(pitch)])


def _angles(direction: Floats) -> tuple[float, float]:
    """The yaw and pitch that face that way."""
    x, y, z = direction.tolist()
    return math.degrees(math.atan2(-x, -z)) if x or z else 0.0, math.degrees(math.atan2(y, math.hypot(x, z)))


def _turned(yaw: float, pitch: float, pixels: tuple[float, float], sensitivity: float) -> tuple[float, float]:
    return yaw - pixels[0] * sensitivity, min(max(pitch - pixels[1] * sensitivity, -STEEPEST), STEEPEST)
