// What the prepass records of the nearest surface, in four floats: its depth, and the words of a `PackedSurface`.
// A surface that will be shaded forward has only the word with its facet's normal, then a zero, and its owner.
#include "common/frame.glsl"
#include "common/packing.glsl"
#include "common/table.glsl"

uniform sampler2DRect gbuffer;  // At each pixel's middle.

#ifdef SAMPLES
// Samples are kept in two layers. Most readers need only the first: a sample's key, of its depth and its last word,
// which tells surfaces apart.
uniform sampler2DMSArray sample_gbuffer;
vec2 sample_key(ivec2 pixel, int number) { return texelFetch(sample_gbuffer, ivec3(pixel, 0), number).xy; }
vec4 words_with(vec2 key, ivec2 pixel, int number) { return vec4(key.x, texelFetch(sample_gbuffer, ivec3(pixel, 1), number).xy, key.y); }
vec4 sample_words(ivec2 pixel, int number) { return words_with(sample_key(pixel, number), pixel, number); }
#define SAMPLE_COUNT SAMPLES
#else
vec4 sample_words(ivec2 pixel, int number) { return TEXEL(gbuffer, pixel); }
vec2 sample_key(ivec2 pixel, int number) { return sample_words(pixel, number).xw; }
#define SAMPLE_COUNT 1
#endif

struct GBufferSample {
    float depth;  // Negative for the sky.
    float owner;  // Zero unless it is shaded forward, as any model with a proxy is.
    vec3 position;
    vec3 normal;
};

ivec2 on_screen(ivec2 pixel) {
    return clamp(pixel, ivec2(0), ivec2(screen_size) - 1);
}

GBufferSample unpacked_sample(vec4 words, ivec2 pixel) {
    float owner = words.z == 0.0 ? words.w : 0.0;
    return GBufferSample(words.x, owner, position_at(vec2(pixel) + 0.5, words.x), surface_in(words.yzw).facet);
}

GBufferSample gbuffer_at(ivec2 pixel) {
    return unpacked_sample(TEXEL(gbuffer, on_screen(pixel)), on_screen(pixel));
}

GBufferSample sample_at(ivec2 pixel, int number) {
    return unpacked_sample(sample_words(on_screen(pixel), number), on_screen(pixel));
}
