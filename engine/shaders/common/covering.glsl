// Leaves a cutout's holes out of a pixel's samples.
#include "common/holes.glsl"

// Fills that share of them. Returns the alpha that does the same by alpha to coverage, if the driver has no other way.
float cover(float share) {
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
    return float(count) / float(SAMPLES);
#endif
#endif
    return 1.0;
}
