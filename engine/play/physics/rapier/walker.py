"""Moves one character, on top of rapier's controller."""

import math

import rapier3d as rp

from engine.components.body import Character
from engine.core.triples import Triple

_GAP = 0.03
"""The share of its radius that a character keeps between itself and all else."""
_UNDERFOOT = [(0.0, 0.0), *((math.cos(turn * math.pi / 4), math.sin(turn * math.pi / 4)) for turn in range(8))]
"""The x and z that rays look down for ground from, in radii from the feet."""
_NO_TIME = 1e-9
"""Given to the controller as its time step. It uses that only to ride platforms, and does so on some steps only."""


def measures(character: Character) -> tuple[float, ...]:
    """All that a walker must be made afresh for a change in."""
    return character.radius, character.height, character.step, character.slope


class Walker:
    """Its shapes have their origin at the feet."""

    def __init__(self, character: Character) -> None:
        self.measures = measures(character)
        radius = self._radius = character.radius
        gap, ends = _GAP * radius, ((0, radius, 0), (0, max(character.height - radius, radius), 0))
        self.shape = rp.SharedShape.capsule(*ends, radius - gap)
        self.feeler = rp.SharedShape.capsule(*ends, radius + 2 * gap)
        """A character never quite touches anything, so this slightly larger shape finds its contacts."""
        absolute, slope = rp.CharacterLength.absolute, math.radians(character.slope)
        self._snap, self._least_upness = absolute(max(character.step, radius)), math.cos(slope) - 1e-3
        ledge = rp.CharacterAutostep(absolute(character.step), absolute(radius / 2), include_dynamic_bodies=False)
        self._controller = rp.KinematicCharacterController(
            offset=absolute(gap),
            autostep=ledge if character.step else None,
            max_slope_climb_angle=slope,
            min_slope_slide_angle=slope,
        )
        self.approach = (0.0, 0.0, 0.0)
        """The velocity that it last tried for, before anything stopped it."""
        self._floor: tuple[rp.ColliderHandle, rp.Isometry3] | None = None
        """What it stands on, and where that was."""

    def walk(
        self,
        world: rp.PhysicsWorld,
        character: Character,
        feet: Triple,
        solids: rp.QueryFilter,
        dt: float,
        gravity: float,
    ) -> Triple:
        """Take one step, after all else has moved, and return where the feet end up."""
        (x, _, z), rise = character.walk, character.velocity[1]
        # On the ground it has no downward motion, which would only catch on seams; snapping keeps it there.
        rise = 0.0 if character.grounded and rise <= 0 else rise + gravity * dt
        self.approach = x, rise, z
        bumps: list[rp.CharacterCollision] = []

        def slide(start: Triple, way: Triple, snaps: bool) -> tuple[Triple, bool]:
            self._controller.snap_to_ground = self._snap if snaps else None
            pose, queries = rp.Isometry3(start), world.query_pipeline
            moved = self._controller.move_shape(
                _NO_TIME, None, None, queries, self.shape, pose, way, solids, bumps.append
            )
            dx, dy, dz = moved.translation.to_tuple()
            return (start[0] + dx, start[1] + dy, start[2] + dz), moved.grounded

        # Only when it is asked to stay still does the controller get out of what has moved into it.
        start, _ = slide(self._carried(world, feet), (0.0, 0.0, 0.0), snaps=False)
        # Within its gap of a kinematic floor the controller sticks fast, so it sets off from just above, and sinks
        # a little on the way, as it snaps down only after a move that has not risen.
        lift = _GAP * self._radius / 2 if self._floor and not rise and (x or z) else 0.0
        start = start[0], start[1] + lift, start[2]
        end, landed = slide(start, (x * dt, rise * dt - lift / 2, z * dt), snaps=rise <= 0)
        normals = {bump.handle: bump.hit.normal1 for bump in bumps}
        for handle, normal in normals.items():
            if (body := world.colliders[handle].parent) and world.rigid_bodies[body].is_dynamic:
                _shove(world.rigid_bodies[body], normal, character, dt)
        self._floor = self._footing(world, end, solids) if landed and rise <= 0 else None
        grounded, is_rising = self._floor is not None, rise > 0
        velocity = [(after - before) / dt for before, after in zip(start, end, strict=True)]
        if grounded or (is_rising and any(normal.y < -0.5 for normal in normals.values())):
            rise = 0.0
        elif rise < 0:  # Wedged in a steep gully it would otherwise gather speed for ever.
            rise = max(rise, min(velocity[1], 0.0) - 2)
        character._note_step((velocity[0], rise, velocity[2]), grounded, is_rising, dt)
        return end

    def lose_footing(self) -> None:
        self._floor = None

    def _carried(self, world: rp.PhysicsWorld, feet: Triple) -> Triple:
        if self._floor and self._floor[0] in world.colliders:
            now, then = world.colliders[self._floor[0]].position, self._floor[1]
            if not now.bitwise_equal(then):
                return now.transform_point(then.inverse().transform_point(feet)).to_tuple()
        return feet

    def _footing(
        self, world: rp.PhysicsWorld, feet: Triple, solids: rp.QueryFilter
    ) -> tuple[rp.ColliderHandle, rp.Isometry3] | None:
        """Rapier calls any slope ground. This asks for a gentle one, or a ledge, somewhere under the character."""
        (x, y, z), radius = feet, self._radius
        for dx, dz in _UNDERFOOT:
            ray = rp.Ray((x + dx * radius, y + radius, z + dz * radius), (0, -1, 0))
            found = world.query_pipeline.cast_ray_and_get_normal(ray, 1.2 * radius, True, solids)
            if found and found[1].normal.y >= self._least_upness:
                return found[0], world.colliders[found[0]].position
        return None


def _shove(rigid: rp.RigidBody, normal: rp.Vec3, character: Character, dt: float) -> None:
    """Push level and through the centre of mass, up to the character's own speed, so that crates slide straight."""
    if (level := math.hypot(normal.x, normal.z)) > 0.5:
        x, z, velocity = -normal.x / level, -normal.z / level, rigid.linvel
        lacking = (character.walk[0] - velocity.x) * x + (character.walk[2] - velocity.z) * z
        if (impulse := min(lacking * rigid.mass, character.strength * dt)) > 0:
            rigid.apply_impulse((x * impulse, 0, z * impulse))
