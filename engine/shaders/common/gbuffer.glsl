// What the depth pass records of each pixel's nearest surface, in four words:
//   its depth, as a float;  its facet's normal and `lean`;  its own normal and roughness;  its colour and metalness.
// A surface that will be shaded forward has only the first two, and its owner as the last.
#include "common/frame.glsl"
#include "common/packing.glsl"
#include "common/table.glsl"

uniform usampler2DRect gbuffer;

struct GBufferSample {
    float depth;  // Negative for the sky.
    float owner;  // Zero unless it is shaded forward, as any model with a proxy is.
    vec3 position;
    vec3 normal;
};

GBufferSample gbuffer_at(ivec2 pixel) {
    pixel = clamp(pixel, ivec2(0), ivec2(screen_size) - 1);
    uvec4 words = TEXEL(gbuffer, pixel);
    float depth = uintBitsToFloat(words.x), owner = words.z == 0u ? float(int(words.w)) : 0.0;
    return GBufferSample(depth, owner, position_at(vec2(pixel) + 0.5, depth), unpacked_normal(words.y).xyz);
}
