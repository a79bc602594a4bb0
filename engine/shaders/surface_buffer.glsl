// What the depth pass records of the nearest surface: its depth, its owner and its facet's normal.
#include "frame.glsl"

uniform sampler2D surface_buffer;

// Folds the sphere onto a square, through an octahedron.
vec2 folded(vec3 normal) {
    vec3 n = normal / (abs(normal.x) + abs(normal.y) + abs(normal.z));
    return n.z >= 0.0 ? n.xy : (1.0 - abs(n.yx)) * (step(0.0, n.xy) * 2.0 - 1.0);
}

vec3 unfolded(vec2 square) {
    float z = 1.0 - abs(square.x) - abs(square.y);
    return normalize(vec3(square + min(z, 0.0) * (step(0.0, square) * 2.0 - 1.0), z));
}

struct Seen {
    float depth;  // Negative for the sky.
    float owner;
    vec3 position;
    vec3 normal;
};

Seen seen_at(ivec2 pixel) {
    pixel = clamp(pixel, ivec2(0), ivec2(screen_size) - 1);
    vec4 texel = texelFetch(surface_buffer, pixel, 0);
    return Seen(texel.x, texel.y, position_at(vec2(pixel) + 0.5, texel.x), unfolded(texel.zw));
}
