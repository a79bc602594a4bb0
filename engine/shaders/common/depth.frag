// Depth, less any holes.
#include "common/frame.glsl"

#define VARYING in
#include "common/model_varyings.glsl"
#include "common/base_color.glsl"

#ifdef PAINTS_HOLES
#include "common/material.glsl"
#include "user"
#endif
#include "common/covering.glsl"

out vec4 covered;

void main() {
    covered = vec4(1.0);
#ifdef PAINTS_HOLES
    float side = gl_FrontFacing ? 1.0 : -1.0;
    Surface surface = surface_here(normalize(unbumped_direction(facet_direction(position), side)), side);
    paint(surface);
    float alpha = surface.alpha;
#else
    float alpha = base_color(MATERIAL.color * tint).a;
#endif
#if defined(BLEND)
    if (alpha < 0.98) discard;
#elif defined(CUTOUT)
    covered.a = cover(solid_share(alpha));
#endif
}
