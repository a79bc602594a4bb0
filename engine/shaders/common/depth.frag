// Depth, less any holes.
#include "common/frame.glsl"
#include "common/base_color.glsl"

#define VARYING in
#include "common/model_varyings.glsl"

#ifdef PAINTS_HOLES
#include "common/material.glsl"
#include "user"
#endif
#include "common/holes.glsl"

out vec4 covered;

// Fill that share of the pixel's samples.
void cover(float share) {
#if !defined(SAMPLES)
    if (is_hole(share, phase)) discard;
#else
    int count = int(share * float(SAMPLES) + dither(phase));
    if (count == 0) discard;
#ifdef GL_ARB_sample_shading
    // Alpha to coverage would fill the same samples for every leaf, so that many would hide no more than one.
    int mask = (1 << count) - 1 << int(phase * float(SAMPLES));
    gl_SampleMask[0] = mask | mask >> SAMPLES;
#else
    covered.a = float(count) / float(SAMPLES);
#endif
#endif
}

void main() {
    covered = vec4(1.0);
#ifdef PAINTS_HOLES
    float side = gl_FrontFacing ? 1.0 : -1.0;
    Surface surface = surface_here(normalize(unbumped_direction(facet_direction(position), side)), side);
    paint(surface);
    float alpha = surface.alpha;
#else
    float alpha = base_color(MATERIAL.color * tint, uvs).a;
#endif
#if defined(BLEND)
    if (alpha < 0.98) discard;
#elif defined(CUTOUT)
    cover(solid_share(alpha));
#endif
}
