"""Every feature, used as the manual shows. Each takes how many of a thing to make, which its docstring names.

Names are looked up in `engine` as they are used, so a checkout that lacks one feature can still run the rest.
"""

from benchmarks.features import drawing, play
from benchmarks.features.staging import FEATURES, stage

__all__ = ["FEATURES", "drawing", "play", "stage"]
