"""Meshes, topology, bounds and batched maths: numpy only, with no GL and no esper."""
