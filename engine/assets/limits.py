"""How much one file may hold. Each is far above a real level, and stops a broken file from filling the memory."""

FILE_BYTES = 2 << 30
DECODED_BYTES = 4 << 30
"""Of all a model's meshes, keys and images together."""
EXPANSION, FREE_BYTES = 500, 128 << 20
"""Meshes and keys may be this many times the size of their files, and this much more. Draco reaches about 100."""
ENTITIES = 500_000
IMAGE_SIDE = 16_384
IMAGE_PIXELS = 8192 * 8192
MAGNITUDE = 1e18
"""The largest coordinate or scale whose square a GPU's floats still hold."""
