// Shadows that were worked out on the screen, before shading.
//
// A hard mask is one bit of each sample, and a surface reads only those of its own samples. A soft mask is one byte of
// each pixel. Where the pixel's middle shows another surface, a neighbour's is read.
#include "lighting/light.glsl"
#include "lighting/samples.glsl"

uniform sampler2DArray soft_masks;
#ifdef SAMPLES
uniform sampler2DMSArray hard_sample_masks;
#else
uniform sampler2DArray hard_masks;
#endif
ivec2 soft_pixel;

void find_soft_pixel(float depth) {
    ivec2 pixel = soft_pixel = ivec2(gl_FragCoord.xy);
#if defined(SAMPLES) && defined(SOFT_MASKS)
    float nearest = abs(gbuffer_at(pixel).depth - depth) - 2.0 * pixel_size_at(depth);
    for (int i = 0; i < 4; ++i) {
        ivec2 neighbour = on_screen(pixel + ivec2(i == 0, i == 1) - ivec2(i == 2, i == 3));
        float gap = abs(gbuffer_at(neighbour).depth - depth);
        if (gap < nearest) {
            nearest = gap;
            soft_pixel = neighbour;
        }
    }
#endif
}

float channel_of(vec4 texel, float channel) {
    return dot(texel, vec4(equal(vec4(channel), vec4(0.0, 1.0, 2.0, 3.0))));
}

float soft_mask(float slice, float channel) {
    return channel_of(texelFetch(soft_masks, ivec3(soft_pixel, slice), 0), channel);
}

float bit_is_clear(vec4 texel, vec3 mask) {
    return float((int(channel_of(texel, mask.y) * 255.0 + 0.5) & int(mask.z)) == 0);
}

float mask_visibility(Light light) {
#if defined(SOFT_MASKS) || defined(HARD_MASKS)
    if (light.mask.z == 0.0) return 1.0;
#endif
#ifdef SOFT_MASKS
    if (light.mask.z < 0.0) return soft_mask(light.mask.x, light.mask.y);
#endif
#ifdef HARD_MASKS
    ivec3 at = ivec3(gl_FragCoord.xy, HARD_MASKS > 1 ? light.mask.x : 0.0);
#ifdef SAMPLES
    float sum = 0.0;
    for (int i = 0; i < SAMPLES; ++i) sum += is_own(i) * bit_is_clear(texelFetch(hard_sample_masks, at, i), light.mask);
    return sum / own_sample_count();
#else
    return bit_is_clear(texelFetch(hard_masks, at, 0), light.mask);
#endif
#else
    return 1.0;
#endif
}
