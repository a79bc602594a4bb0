"""Poses and colliders in rapier's terms."""

import numpy as np
import rapier3d as rp

from engine.components.collider import Collider
from engine.components.transform_table import POSITION, ROTATION
from engine.play.physics.places import Placement
from engine.play.physics.solids import Solid

_TRIGGER_PAIRS = rp.ActiveCollisionTypes.all() - rp.ActiveCollisionTypes.FIXED_FIXED


def isometry(placement: Placement) -> rp.Isometry3:
    x, y, z, w = placement[ROTATION]
    return rp.Isometry3(list(placement[POSITION]), rp.Rotation3.from_quaternion(w, x, y, z))


def shape_of(solid: Solid) -> tuple[rp.SharedShape, list[float]]:
    """And its place on its body."""
    x, y, z = solid.half.tolist()
    points, radius = np.ascontiguousarray(solid.points, np.float32), max(x, z)
    match solid.shape:
        case "box":
            shape = rp.SharedShape.cuboid(x, y, z)
        case "sphere":
            shape = rp.SharedShape.ball(max(x, y, z))
        case "capsule":
            shape = rp.SharedShape.capsule_y(max(y - radius, 0), radius)
        case "cylinder":
            shape = rp.SharedShape.cylinder(y, radius)
        case "hull":
            return rp.SharedShape.convex_hull(points), [0.0] * 3
        case "mesh":
            # Welding lets things slide over the seams between triangles.
            flags = rp.TriMeshFlags.FIX_INTERNAL_EDGES_TWO_SIDED | rp.TriMeshFlags.MERGE_DUPLICATE_VERTICES
            return rp.SharedShape.trimesh(points, solid.triangles.astype(np.uint32), flags), [0.0] * 3
    return shape, solid.center.tolist()


def collider_of(shape: rp.SharedShape, collider: Collider) -> rp.ColliderBuilder:
    part = rp.Collider.new(shape).friction(collider.friction).restitution(collider.bounce)
    part = part.restitution_combine_rule(rp.CoefficientCombineRule.MAX).active_events(rp.ActiveEvents.COLLISION_EVENTS)
    pairs = rp.ActiveCollisionTypes.all() if collider.walls else _TRIGGER_PAIRS
    return part.sensor(True).active_collision_types(pairs) if collider.trigger else part
