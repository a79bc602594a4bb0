"""Headings on the ground, in degrees to the left of north."""

import math

from game_sample.art.shapes import Array


def yaw_of(way: Array) -> float:
    return math.degrees(math.atan2(-way[0], -way[2]))


def yaw_between(start: float, goal: float) -> float:
    """The shorter turn, from -180 to 180."""
    return (goal - start + 180) % 360 - 180


def turned(yaw: float, goal: float, most: float) -> float:
    return yaw + max(-most, min(most, yaw_between(yaw, goal)))


def ground_distance(way: Array) -> float:
    return math.hypot(way[0], way[2])
