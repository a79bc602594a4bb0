// How deep the rays go.
#include "common/gbuffer.glsl"

uniform float furthest;  // Beyond it the fog hides all.

float opaque_depth(ivec2 pixel, int number) {
    float depth = sample_key(on_screen(pixel), number).x;
    return depth < 0.0 ? furthest : min(depth, furthest);
}

#ifdef TO_GLASS
uniform sampler2DRect glass_depths;
uniform vec4 depth_terms;  // The lens's matrix, from z and 1 to clip z and w.

// Zero where no glass is seen, and so no ray is needed.
float ray_depth(ivec2 pixel, int number) {
    float z = 2.0 * TEXEL(glass_depths, on_screen(pixel)).r - 1.0;
    float glass = z < 1.0 ? (depth_terms.y - depth_terms.w * z) / (depth_terms.x - depth_terms.z * z) : furthest;
    return glass < opaque_depth(pixel, number) ? glass : 0.0;
}
#else
#define ray_depth opaque_depth
#endif

// Near 1 for two depths on one surface, and near 0 across a silhouette.
float likeness(float depth, float other) {
    float gap = (depth - other) / (0.08 * min(depth, other) + 1e-20);
    gap = min(gap * gap, 1e8);
    return 1.0 / (1.0 + gap * gap);
}
