"""The surfaces that everything shares. Vertex colours tint them, so few are needed."""

from functools import cache

from engine import Material
from game_sample.art import textures

STONE, TRIM, SLATE = "#d9c4a5", "#eadcc4", "#54608c"
"""The colours of the courtyard and its hall."""
PAINT = Material("white", roughness=0.85)
_GLOW = """
void paint(inout Surface surface) {
    float rim = 1.0 - max(dot(surface.normal, surface.to_eye), 0.0);
    surface.emission = surface.color * (0.06 + 0.16 * max(surface.normal.y, 0.0) + 0.2 * rim * rim);
}
"""
THIEF = Material("white", roughness=0.7, shader=_GLOW)
"""It glows faintly, so that the player is never lost in the dark."""
IRON = Material("#34323a", metallic=0.6, roughness=0.5)
BRASS = Material("#f0c070", metallic=0.9, roughness=0.36)
GOLD = Material("#ffcf5a", metallic=0.7, roughness=0.3, emission="#ffa51f", emission_strength=0.55)
GEM = Material("#30e0d0", roughness=0.15, emission="#20ffd0", emission_strength=1.3)


def flame() -> Material:
    """A new one each time, so that one lamp can go out alone."""
    return Material("#302820", emission="#ffae52", emission_strength=9)


@cache
def masonry() -> Material:
    colors, normals = textures.stones(10, 5, seed=1)
    return Material("white", roughness=0.9, texture=colors, normal_texture=normals)


@cache
def paving() -> Material:
    colors, normals = textures.stones(8, 6, seed=4)
    return Material("white", roughness=0.8, texture=colors, normal_texture=normals, normal_scale=0.6)


@cache
def grass() -> Material:
    return Material("white", roughness=1, texture=textures.turf())


BREEZE = """
vec3 displace(Vertex vertex) {
    vec3 at = vertex.position;
    float gust = sin(1.1 * vertex.time + 0.3 * at.x) + 0.4 * sin(2.3 * vertex.time + 0.7 * at.z);
    vec3 rustle = sin(4.0 * vertex.time + 5.0 * at.yzx);
    return vec3(0.035, 0.0, 0.015) * gust * (vertex.mesh_position.y - 1.6) + 0.02 * rustle;
}
"""
RIPPLE = """
vec3 displace(Vertex vertex) {
    float drop = -vertex.mesh_position.y;
    float wave = sin(2.2 * vertex.time - 2.6 * drop + 1.3 * (vertex.position.x + vertex.position.z));
    return vertex.normal * 0.06 * drop * (1.0 + wave);
}
"""


@cache
def cloth() -> Material:
    """For a banner that hangs from its origin, with a wall behind it."""
    return Material("#c42e38", roughness=0.9, double_sided=True, max_displacement=0.3)


@cache
def foliage() -> Material:
    return Material("white", roughness=0.8, texture=textures.leaves(), double_sided=True, max_displacement=0.25)


@cache
def glass() -> Material:
    panes = textures.stained_glass()
    return Material(
        "white",
        texture=panes,
        transmission=1,
        double_sided=True,
        emission="white",
        emission_texture=panes,
        emission_strength=0.7,
    )
