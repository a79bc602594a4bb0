// Lights the surfaces in the G-buffer: each once a pixel, however many small triangles share its block.
//
// With ONE_RUN it lights the samples from `first_sample` on that are alike, into a multisampled picture. Otherwise it
// lights them all, with the sky between them, and resolves them itself.
#define AFTER_SCREEN_RAYS
#include "common/gbuffer.glsl"

noperspective in vec3 ray_start;
noperspective in vec3 ray;

vec3 position;
float view_depth;
vec3 facet;
vec3 unbumped;
vec2 facet_lean;

#include "lighting/lighting.glsl"

uniform int first_sample;

out vec4 picture;

vec4 lit(vec4 words) {
    PackedSurface stored = surface_in(words.yzw);
    view_depth = words.x;
    position = ray_start + ray * view_depth;
    facet = stored.facet;
    unbumped = stored.normal;
    facet_lean = stored.lean;
    return shown(Surface(stored.color, 1.0, stored.metallic, stored.roughness, vec3(0.0), 1.0, stored.normal, -normalize(ray),
                         position + eye_in_world, vec2(0.0), time));
}

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
#if !defined(SAMPLES)
    picture = lit(texture(gbuffer, gl_FragCoord.xy));
#elif defined(ONE_RUN)
    vec4 words = sample_words(pixel, first_sample);
    if (words.z == 0.0 || (first_sample > 0 && words.xw == sample_key(pixel, max(first_sample - 1, 0)))) discard;
    find_own_samples(words.x);
    picture = lit(words);
#else
    vec2 keys[SAMPLES];
    int unlit = 0;
    picture = vec4(0.0);
    vec4 sky = sky_color(ray_start, ray) / float(SAMPLES);
    for (int i = 0; i < SAMPLES; ++i) {
        keys[i] = sample_key(pixel, i);
        if (keys[i].y == 0.0) picture += sky; else unlit |= 1 << i;
    }
    do {
        int first = SAMPLES - 1;
        vec2 key = keys[SAMPLES - 1];
        for (int i = SAMPLES - 2; i >= 0; --i) {
            if ((unlit >> i & 1) != 0) key = keys[i], first = i;
        }
        own_samples = 0;
        for (int i = 0; i < SAMPLES; ++i) own_samples |= int(floatBitsToInt(keys[i]) == floatBitsToInt(key)) << i;
        vec4 color = lit(words_with(key, pixel, first));
        if (unlit != 0) picture += color * (own_sample_count() / float(SAMPLES));
        unlit &= ~own_samples;
    } while (unlit != 0);
#endif
    picture = encoded(picture);
}
