// Which of a pixel's samples show the surface that is being lit.
#include "common/gbuffer.glsl"

int own_samples = (1 << SAMPLE_COUNT) - 1;  // A bit for each.

float is_own(int number) {
    return float(own_samples >> number & 1);
}

float own_sample_count() {
    float count = 0.0;
    for (int i = 0; i < SAMPLE_COUNT; ++i) count += is_own(i);
    return max(count, 1.0);
}

#ifdef SAMPLES
// They are those where the prepass recorded this same depth.
void find_own_samples(float depth) {
    float gaps[SAMPLES], least = 1e30;
    for (int i = 0; i < SAMPLES; ++i) least = min(least, gaps[i] = abs(sample_key(ivec2(gl_FragCoord.xy), i).x - depth));
    own_samples = 0;
    for (int i = 0; i < SAMPLES; ++i) own_samples |= int(gaps[i] <= least + 1e-6 * abs(depth)) << i;
}

// A transparent surface is not recorded. Where it is hidden at the pixel's middle, its own samples are those at which
// it lies before the plane of what hides it.
void find_unhidden_samples(vec3 position, float depth) {
    int nearest = 0, unhidden = 0;
    float least = depth;
    for (int i = 0; i < SAMPLES; ++i) {
        float recorded = sample_key(ivec2(gl_FragCoord.xy), i).x;
        if (recorded >= 0.0 && recorded < least) least = recorded, nearest = i;
    }
    GBufferSample wall = sample_at(ivec2(gl_FragCoord.xy), nearest);
    float gap = dot(position - wall.position, wall.normal);
    vec2 gap_a_pixel = vec2(dot(dFdx(position), wall.normal), dot(dFdy(position), wall.normal));
    for (int i = 0; i < SAMPLES; ++i) unhidden |= int(gap + dot(gap_a_pixel, vec2[](SAMPLE_OFFSETS)[i]) > 0.0) << i;
    if (least < depth && unhidden != 0) own_samples = unhidden;
}

// Surfaces are shaded at the pixel's middle, which at an edge may lie beyond them: through a wall, say. This is the
// point of the same plane at the centroid of their own samples.
vec3 at_own_samples(vec3 position, float depth, vec3 normal) {
    vec2 offset = vec2(0.0);
    for (int i = 0; i < SAMPLES; ++i) offset += is_own(i) * vec2[](SAMPLE_OFFSETS)[i];
    offset *= inverse_screen_size * (2.0 * mix(1.0, depth, perspective) / own_sample_count());
    vec3 aside = half_right * offset.x + half_up * offset.y;
    vec3 sight = mix(forward * depth, position + aside, perspective);
    return position + aside - sight * clamp(dot(aside, normal) / min(dot(sight, normal), -1e-30), -0.5, 0.5);
}
#else
void find_own_samples(float depth) {}
void find_unhidden_samples(vec3 position, float depth) {}
vec3 at_own_samples(vec3 position, float depth, vec3 normal) { return position; }
#endif
