"""Plays every animator's clips into the transforms' table and the morph weights.

A frame is a fixed number of array operations, however many animators and clips there are. When an animator's clips
change, its own rig is worked out again, and the rigs' arrays are joined anew.
"""

from engine.systems.simulation.animation.rigs import names_under
from engine.systems.simulation.animation.system import AnimationSystem

__all__ = ["AnimationSystem", "names_under"]
