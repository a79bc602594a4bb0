// Chooses the nearest or the furthest sample of two by two pixels, as on a chessboard, so that both sides of any
// silhouette have rays of their own.
#include "shafts/depths.glsl"

layout(location = 0) out vec4 ray_end;  // The middle of its pixel, and its depth.
layout(location = 1) out vec4 sum;      // No light yet, and the same depth.

void main() {
    ivec2 block = ivec2(gl_FragCoord.xy);
    float side = ((block.x + block.y) & 1) == 0 ? 1.0 : -1.0;
    ray_end = vec4(0.0);
    for (int i = 0; i < 4 * SAMPLE_COUNT; ++i) {
        ivec2 pixel = on_screen(2 * block + ivec2(i & 1, i >> 1 & 1));
        float depth = ray_depth(pixel, i >> 2);
        bool is_better = ray_end.z == 0.0 || side * depth < side * ray_end.z;
        if (depth > 0.0 && is_better) ray_end.xyz = vec3(vec2(pixel) + 0.5, depth);
    }
    sum = vec4(0.0, 0.0, 0.0, ray_end.z);
}
