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


def measures(character: Character) -> tuple[object, ...]:
    """All that a walker must be made afresh for a change in."""
    return character.radius, character.height, character.step, character.slope, character.layers, character.mask


class Walker:
    """Its shapes have their origin at the feet."""

    def __init__(self, character: Character, meets: rp.InteractionGroups) -> None:
        self.solids = rp.QueryFilter(rp.QueryFilterFlags.EXCLUDE_SENSORS, meets)
        """What stops it."""
        self.felt = rp.QueryFilter(groups=meets)
        radius = self._radius = character.radius
        gap, ends = _GAP * radius, ((0, radius, 0), (0, max(character.height - radius, radius), 0))
        self.shape = rp.SharedShape.capsule(*ends, radius - gap)
        self.feeler = rp.SharedShape.capsule(*ends, radius + 2 * gap)
        """A character never quite touches anything, so this slightly larger shape finds its contacts."""
        absolute, slope = rp.CharacterLength.absolute, math.radians(character.slope)
        self._snap, self._least_upness = absolute(max(character.step, radius)), math.cos(slope) - 1e-3
        self._controller = rp.KinematicCharacterController(
            offset=absolute(gap),
            autostep=None,  # It fails on a short or slanting stride, so `_climb` does the job.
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
        if character.knockback[0] or character.knockback[2]:
            thrown = character._spend_knockback(dt)
            x, z = x + thrown[0], z + thrown[1]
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
                _shove(world.rigid_bodies[body], normal, self.approach, character.strength * dt)
        ledge = None
        if lift and (walls := bumps and [bump for bump in bumps if bump.hit.normal1.y < self._least_upness]):
            ground = start[1] - lift
            end = self._settle(world, end, ground, solids)
            ledge = next(
                filter(None, (self._ledge(world, bump, ground, character.step, solids) for bump in walls)), None
            )
        if ledge and (over := self._climb(world, start, (x * dt, 0.0, z * dt), ledge[1], solids)) and over[1] > end[1]:
            end, self._floor = over, (ledge[0], world.colliders[ledge[0]].position)
        else:
            self._floor = self._footing(world, end, solids) if landed and rise <= 0 else None
        grounded, is_rising = self._floor is not None, rise > 0
        velocity = [(after - before) / dt for before, after in zip(start, end, strict=True)]
        if grounded or (is_rising and any(normal.y < -0.5 for normal in normals.values())):
            rise = 0.0
        elif rise < 0:  # Wedged in a steep gully it would otherwise gather speed for ever.
            rise = max(rise, min(velocity[1], 0.0) - 2)
        character._note_step((velocity[0], rise, velocity[2]), grounded, is_rising, dt)
        return end

    def _ledge(
        self, world: rp.PhysicsWorld, bump: rp.CharacterCollision, ground: float, step: float, solids: rp.QueryFilter
    ) -> tuple[rp.ColliderHandle, float] | None:
        """The top of what it has bumped into, and how high that is, if it is low and level enough to step on."""
        point, normal, gap = bump.hit.witness1, bump.hit.normal1, _GAP * self._radius
        if not (step and (level := math.hypot(normal.x, normal.z))):
            return None
        above = point.x - normal.x / level * gap, ground + step + gap / 2, point.z - normal.z / level * gap
        found = world.query_pipeline.cast_ray_and_get_normal(rp.Ray(above, (0, -1, 0)), step, True, solids)
        if not found or not found[1].time_of_impact or found[1].normal.y < self._least_upness:
            return None
        body = world.colliders[found[0]].parent
        return None if body and world.rigid_bodies[body].is_dynamic else (found[0], above[1] - found[1].time_of_impact)

    def _climb(
        self, world: rp.PhysicsWorld, start: Triple, stride: Triple, top: float, solids: rp.QueryFilter
    ) -> Triple | None:
        """Go up to that height, across and down. None if there is no room, or nothing to come down on."""
        gap, (x, y, z) = _GAP * self._radius, start
        if (rise := top + gap - y) <= 0 or self._room(world, start, (0, rise, 0), 0, solids) < 1:
            return None
        if self._room(world, (x, y + rise, z), stride, gap / 2, solids) < 1:
            return None
        x, z = x + stride[0], z + stride[2]
        fall = self._room(world, (x, y + rise, z), (0, -rise, 0), gap, solids)
        return (x, y + rise * (1 - fall), z) if fall < 1 else None

    def _settle(self, world: rp.PhysicsWorld, feet: Triple, ground: float, solids: rp.QueryFilter) -> Triple:
        """Against a wall the controller does not snap down, and would creep up it."""
        gap, (x, y, z) = _GAP * self._radius, feet
        if y <= ground:
            return feet
        drop = y - ground + gap
        return x, y - max(drop * self._room(world, feet, (0, -drop, 0), 0, solids) - gap, 0), z

    def _room(self, world: rp.PhysicsWorld, feet: Triple, way: Triple, gap: float, solids: rp.QueryFilter) -> float:
        """The share of a move that it can make and keep that gap."""
        options = rp.ShapeCastOptions(1.0, gap, stop_at_penetration=False)
        found = world.query_pipeline.cast_shape(rp.Isometry3(feet), way, self.shape, options, solids)
        return found[1].time_of_impact if found else 1.0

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


def _shove(rigid: rp.RigidBody, normal: rp.Vec3, approach: Triple, most: float) -> None:
    """Push level and through the centre of mass, up to the character's own speed, so that crates slide straight."""
    if (level := math.hypot(normal.x, normal.z)) > 0.5:
        x, z, velocity = -normal.x / level, -normal.z / level, rigid.linvel
        lacking = (approach[0] - velocity.x) * x + (approach[2] - velocity.z) * z
        if (impulse := min(lacking * rigid.mass, most)) > 0:
            rigid.apply_impulse((x * impulse, 0, z * impulse))
